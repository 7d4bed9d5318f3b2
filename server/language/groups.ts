/**
 * Hands each strongly connected component that `start` reaches to `onGroup`, after all those that it leads to.
 * `isGrouped` must hold for a key from then on. This is Tarjan's algorithm with a stack of its own, since chains may be
 * thousands long.
 */
export function visitGroups<Key extends string | object>(
  start: Key,
  successors: (key: Key) => readonly Key[],
  isGrouped: (key: Key) => boolean,
  onGroup: (group: Key[]) => void,
): void {
  const open: Key[] = [];
  const places = new Map<Key, number>();
  const path: { readonly place: number; lowest: number; readonly unvisited: Key[] }[] = [];
  const enter = (key: Key): void => {
    places.set(key, open.length);
    path.push({ place: open.length, lowest: open.length, unvisited: [...successors(key)] });
    open.push(key);
  };
  if (!isGrouped(start)) enter(start);
  for (let visit = path.at(-1); visit; visit = path.at(-1)) {
    const next = visit.unvisited.pop();
    if (next === undefined) {
      path.pop();
      const parent = path.at(-1);
      if (visit.lowest === visit.place) onGroup(open.splice(visit.place));
      else if (parent) parent.lowest = Math.min(parent.lowest, visit.lowest);
    } else if (!isGrouped(next)) {
      const place = places.get(next);
      if (place === undefined) enter(next);
      else visit.lowest = Math.min(visit.lowest, place);
    }
  }
}
