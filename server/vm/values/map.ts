import type BTree from "sorted-btree";
import { EmptyBTree } from "sorted-btree";
import { checkItemCount } from "../limits";
import { type Bytes, flatten, type Text } from "./text";
import type { Value } from "./value";

/** Never changed in place. A changed copy shares all but one path with the original. */
export type MapValue = BTree<Bytes, Value>;

export const EMPTY_MAP: MapValue = EmptyBTree;

export function withEntry(map: MapValue, key: Text, value: Value): MapValue {
  const copy = map.clone();
  copy.set(flatten(key), value);
  checkItemCount("Map", copy.size);
  return copy;
}

/** Of two equal keys the later wins. */
export function mapFrom(keys: readonly Bytes[], values: readonly Value[]): MapValue {
  const map = EMPTY_MAP.clone();
  for (const [index, key] of keys.entries()) map.set(key, values[index] as Value);
  checkItemCount("Map", map.size);
  return map;
}
