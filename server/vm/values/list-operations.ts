import { checkItemCount } from "../limits";
import type { ValueType } from "../value-type";
import { equal, type Meter } from "./equal";
import { add, type Int } from "./int";
import { itemAt, itemsOf, type List, listFrom } from "./list";
import { Rope } from "./rope";
import { flatten, SHORT_TEXT, type Text } from "./text";
import type { Value } from "./value";

type ListType = Extract<ValueType, { kind: "list" }>;

export function range(start: Int, end: Int): List {
  const count = Math.max(0, Number(BigInt(end.valueOf()) - BigInt(start.valueOf())));
  checkItemCount("List", count);
  const items: Int[] = [];
  const isSafe = typeof start === "number" && typeof end === "number";
  for (let index = 0; index < count; index++) items.push(isSafe ? start + index : add(start, index));
  return listFrom(items);
}

export function contains(list: List, wanted: Value, type: ValueType, meter: Meter): boolean {
  if (list instanceof Rope)
    return contains(list.left, wanted, type, meter) || contains(list.right, wanted, type, meter);
  // An Int has one form, and so has a short String, so JavaScript's own comparison is right for them.
  const isPlain = typeof wanted === "string" ? wanted.length <= SHORT_TEXT : typeof wanted !== "object";
  meter.spend(list.length);
  for (let index = 0; index < list.length; index++) {
    const item = itemAt(list, index);
    if (isPlain ? item === wanted : equal(item, wanted, type, meter)) return true;
  }
  return false;
}

/** Stable, with NaN last. `keys` has an Int, a Float or a String for each item. */
export function sortBy(list: List, keys: List, keysType: ValueType, meter: Meter): List {
  const isText = (keysType as ListType).item.kind === "string";
  const items = itemsOf(list);
  // JavaScript's `<` is exact on any two Ints, and on Strings once they are flat.
  const order = (isText ? (itemsOf(keys) as Text[]).map(flatten) : itemsOf(keys)) as number[];
  const positions = items.map((_, index) => index);
  positions.sort((left, right) => {
    const one = order[left] as number;
    const other = order[right] as number;
    meter.spend(1);
    if (one < other) return -1;
    return one > other ? 1 : Number(Number.isNaN(one)) - Number(Number.isNaN(other));
  });
  return listFrom(positions.map((position) => items[position] as Value));
}
