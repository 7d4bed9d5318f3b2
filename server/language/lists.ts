export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** Adds the item, and tells whether the set lacked it. */
export function addNew<Item>(set: Set<Item>, item: Item): boolean {
  return set.size < set.add(item).size;
}

export function sameElements<Element>(left: readonly Element[], right: readonly Element[]): boolean {
  if (left.length !== right.length) return false;
  for (let index = 0; index < left.length; index++) if (left[index] !== right[index]) return false;
  return true;
}

/** For each item, what the previous check made of that very item. */
export function earlierResults<Result extends { readonly item: object }>(
  items: readonly object[],
  previous: readonly Result[],
): (Result | undefined)[] {
  const results = new Array<Result | undefined>(items.length).fill(undefined);
  const shared = Math.min(items.length, previous.length);
  const shift = previous.length - items.length;
  // An edit is nearly always in one place, so only what lies between the unchanged ends needs a Map.
  let start = 0;
  for (; start < shared && previous[start]?.item === items[start]; start++) results[start] = previous[start];
  let end = items.length;
  for (; end > start && end + shift > start && previous[end + shift - 1]?.item === items[end - 1]; end--) {
    results[end - 1] = previous[end + shift - 1];
  }
  const between = new Map(previous.slice(start, end + shift).map((result) => [result.item, result]));
  if (between.size > 0)
    for (let index = start; index < end; index++) results[index] = between.get(items[index] as object);
  return results;
}

/** The order of UTF-8 bytes, in which the reference sorts. JavaScript's own differs past U+FFFF. */
export function compareUtf8(left: string, right: string): number {
  let index = 0;
  while (index < left.length && left[index] === right[index]) index += 1;
  return (left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1);
}
