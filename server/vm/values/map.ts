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
