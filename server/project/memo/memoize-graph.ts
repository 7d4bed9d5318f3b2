import { findGroups } from "../graph";
import { keepList } from "./keep";
import type { Memo } from "./memo";

/** See `Project.memoizeGraph`. */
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
