/**
 * Adds to `groups` the strongly connected component, sorted, of each key that `start` reaches. This is Tarjan's
 * algorithm with a stack of its own, since chains may be thousands long.
 */
export function findGroups<Key extends string>(
  start: Key,
  successors: (key: Key) => readonly Key[],
  groups: Map<Key, readonly Key[]>,
): void {
  const open: Key[] = [];
  const places = new Map<Key, number>();
  const path: { readonly place: number; readonly ahead: Key[]; lowest: number }[] = [];
  const enter = (key: Key): void => {
    places.set(key, open.length);
    path.push({ place: open.length, ahead: [...successors(key)], lowest: open.length });
    open.push(key);
  };
  if (!groups.has(start)) enter(start);
  for (let visit = path.at(-1); visit; visit = path.at(-1)) {
    const next = visit.ahead.pop();
    if (next === undefined) {
      path.pop();
      const caller = path.at(-1);
      if (caller && visit.lowest < visit.place) {
        caller.lowest = Math.min(caller.lowest, visit.lowest);
      } else {
        const group = open.splice(visit.place).sort();
        for (const member of group) groups.set(member, group);
      }
    } else if (!groups.has(next)) {
      const place = places.get(next);
      if (place === undefined) enter(next);
      else visit.lowest = Math.min(visit.lowest, place);
    }
  }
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

const MAX_NAMES_SHOWN = 12;

/** "`a` -> `b` -> `a`", less the middle of a long one. */
export function showPath(names: readonly string[]): string {
  const shown = names.map((name) => `\`${name}\``);
  const surplus = shown.length - MAX_NAMES_SHOWN;
  if (surplus > 1) shown.splice(MAX_NAMES_SHOWN / 2, surplus, `(${surplus} more)`);
  return shown.join(" -> ");
}
