/** The previous list if the new one is equal to it, so that what was built on it stays. */
export function keepList<Item>(
  previous: readonly Item[] | undefined,
  next: readonly Item[],
  isSame: (left: Item, right: Item) => boolean = Object.is,
): readonly Item[] {
  const isEqual =
    previous?.length === next.length && next.every((item, index) => isSame(previous[index] as Item, item));
  return isEqual ? previous : next;
}

/** The previous object if each of its fields is the very value that the new one has. */
export function keepObject<Value extends object>(previous: Value | undefined, next: Value): Value {
  return previous && haveSameFields(previous, next) ? previous : next;
}

export function haveSameFields<Value extends object>(left: Value, right: Value): boolean {
  for (const key in left) if (left[key] !== right[key]) return false;
  for (const key in right) if (left[key] !== right[key]) return false;
  return true;
}
