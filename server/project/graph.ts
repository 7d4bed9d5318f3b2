import { visitGroups } from "../language/groups";
import { keepList, type Memo } from "./memo";

/** Adds to `groups` the strongly connected component, sorted, of each key that `start` reaches. */
export function findGroups<Key extends string>(
  start: Key,
  successors: (key: Key) => readonly Key[],
  groups: Map<Key, readonly Key[]>,
): void {
  const isGrouped = (key: Key): boolean => groups.has(key);
  visitGroups(start, successors, isGrouped, (group) => {
    for (const member of group.sort()) groups.set(member, group);
  });
}

/** A shortest way from `from` to `to`, with both ends and at least one edge. */
export function shortestPath<Key>(from: Key, to: Key, successors: (key: Key) => Iterable<Key>): Key[] | undefined {
  const cameFrom = new Map<Key, Key | undefined>([[from, undefined]]);
  for (const key of cameFrom.keys()) {
    for (const next of successors(key)) {
      if (next === to) {
        const path = [to];
        for (let each: Key | undefined = key; each !== undefined; each = cameFrom.get(each)) path.push(each);
        return path.reverse();
      }
      if (!cameFrom.has(next)) cameFrom.set(next, key);
    }
  }
  return undefined;
}

/** Implements `Project.memoizeGraph`, which is described there. */
export function memoizeGraph<Key extends string, Value>(
  memo: Memo,
  findSuccessors: (key: Key) => readonly Key[],
  summarize: (group: readonly Key[], below: readonly Value[]) => Value,
): (key: Key) => Value {
  const successors = memo.memoize<Key, readonly Key[]>((key, previous) => keepList(previous, findSuccessors(key)));
  const groupOf = memoizeGroups(memo, successors);
  const leaderOf = (key: Key): Key => groupOf(key)[0] as Key;
  const valueOfGroup = memo.memoize((leader: Key): Value => {
    const group = groupOf(leader);
    const below = new Set(group.flatMap((member) => successors(member).map(leaderOf)));
    below.delete(group[0] as Key);
    return summarize(group, [...below].map(valueOfGroup));
  });
  return (key) => valueOfGroup(leaderOf(key));
}

/** For each key, the sorted keys that it both reaches and is reached by, itself included. One search serves all keys. */
export function memoizeGroups<Key extends string>(
  memo: Memo,
  successors: (key: Key) => readonly Key[],
): (key: Key) => readonly Key[] {
  const withGroups = memo.growing(() => new Map<Key, readonly Key[]>());
  return memo.memoize((key: Key, previous: readonly Key[] | undefined) => {
    const group = withGroups((groups) => {
      findGroups(key, successors, groups);
      return groups.get(key) as readonly Key[];
    });
    return keepList(previous, group);
  });
}
