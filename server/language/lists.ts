export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** Adds the item, and tells whether the set lacked it. */
export function addNew<Item>(set: Set<Item>, item: Item): boolean {
  return set.size < set.add(item).size;
}

/** Pushing to an empty array makes room for seventeen elements, and most of a graph's lists stay at one or two. */
export function withAdded<Item>(list: Item[], item: Item): Item[] {
  if (list.length === 0) return [item];
  if (list.length === 1) return [list[0] as Item, item];
  list.push(item);
  return list;
}

export function sameElements<Element>(left: readonly Element[], right: readonly Element[]): boolean {
  if (left === right) return true;
  if (left.length !== right.length) return false;
  for (let index = 0; index < left.length; index++) if (left[index] !== right[index]) return false;
  return true;
}

/** For each item, what the previous check made of that very item. */
export function earlierResults<Result extends { readonly item: object }>(
  items: readonly object[],
  previous: readonly Result[],
): (Result | undefined)[] {
  const byItem = new Map(previous.map((result) => [result.item, result]));
  return items.map((item) => byItem.get(item));
}

/** The order of UTF-8 bytes, in which the reference sorts. JavaScript's own differs past U+FFFF. */
export function compareUtf8(left: string, right: string): number {
  let index = 0;
  while (index < left.length && left[index] === right[index]) index += 1;
  return (left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1);
}
