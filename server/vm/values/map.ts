import { checkItemCount } from "../limits";
import { append, concatLists, itemAt, type List, listFrom, listReading, sliceList } from "./list";
import { type Bytes, flatten, type Text } from "./text";
import type { Value } from "./value";
import { everyValue, type Vector, valueAt, vectorFrom, withoutValueAt, withValueAt } from "./vector";

/** Below what a JavaScript Map can hold. */
const MAX_SLOTS = 16_000_000;
const MIN_SLOTS_TO_COMPACT = 64;

/** A number for each key, shared by a Map and all that are made from it. Keys are only ever added. */
class Slots {
  readonly byKey = new Map<Bytes, number>();
  readonly keys: Bytes[] = [];
  /** At this many keys, a Map that adds one sees whether it uses most of them. */
  nextCheck = MIN_SLOTS_TO_COMPACT;

  add(key: Bytes): number {
    this.byKey.set(key, this.keys.length);
    return this.keys.push(key) - 1;
  }
}

/** The sorted keys of a Map or of an earlier one, and the keys that have come or gone since, the latest first. */
interface KeyOrder {
  readonly sorted: List;
  readonly changeCount: number;
  readonly changed?: Bytes;
  readonly before?: KeyOrder;
}

/** Its entries never change. Keys are found by their hashes, and sorted only once something asks for their order. */
export class MapValue {
  declare readonly size: number;
  declare slots: Slots;
  declare values: Vector;
  declare order: KeyOrder | undefined;

  constructor(size: number, slots: Slots, values: Vector, order: KeyOrder | undefined) {
    this.size = size;
    this.slots = slots;
    this.values = values;
    this.order = order;
  }
}

export const EMPTY_MAP = mapFrom([], []);

/** Of two equal keys the later wins. */
export function mapFrom(keys: readonly Bytes[], values: readonly Value[]): MapValue {
  const slots = new Slots();
  const bySlot: Value[] = [];
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index] as Bytes;
    bySlot[slots.byKey.get(key) ?? slots.add(key)] = values[index] as Value;
    checkItemCount("Map", bySlot.length);
  }
  return new MapValue(bySlot.length, slots, vectorFrom(bySlot), undefined);
}

export function valueOfKey(map: MapValue, key: Text): Value | undefined {
  const slot = map.slots.byKey.get(flatten(key));
  return slot === undefined ? undefined : valueAt(map.values, slot);
}

export function withEntry(map: MapValue, text: Text, value: Value): MapValue {
  const key = flatten(text);
  // All Maps start from the empty one, and must not share its slots.
  if (map.size === 0) return mapFrom([key], [value]);
  const slot = map.slots.byKey.get(key) ?? addSlot(map, key);
  const values = withValueAt(map.values, slot, value);
  if (valueAt(map.values, slot) !== undefined) return new MapValue(map.size, map.slots, values, map.order);
  checkItemCount("Map", map.size + 1);
  return new MapValue(map.size + 1, map.slots, values, orderAfter(map, key));
}

export function withoutEntry(map: MapValue, text: Text): MapValue {
  const key = flatten(text);
  const slot = map.slots.byKey.get(key);
  if (slot === undefined || valueAt(map.values, slot) === undefined) return map;
  return new MapValue(map.size - 1, map.slots, withoutValueAt(map.values, slot), orderAfter(map, key));
}

export function keysOf(map: MapValue): List {
  if (map.size === 0) return listFrom([]);
  if (map.order?.changeCount === 0) return map.order.sorted;
  let sorted = map.order?.sorted ?? listFrom(keysInUse(map).sort());
  for (let order = map.order; order?.before; order = order.before) sorted = toggled(sorted, order.changed as Bytes);
  map.order = { sorted, changeCount: 0 };
  return sorted;
}

/** In the order of their keys. */
export function valuesOf(map: MapValue): List {
  const keys = keysOf(map);
  return listReading(keys.length, (index) => valueOfKey(map, itemAt(keys, index) as Bytes) as Value);
}

/** Goes through the entries in no order, until one fails the test. */
export function everyEntry({ slots, values }: MapValue, test: (key: Bytes, value: Value) => boolean): boolean {
  return everyValue(values, (value, slot) => test(slots.keys[slot] as Bytes, value));
}

/** A Map whose slots are mostly those of removed keys, or of other Maps, first gets new ones and lets go of those keys. */
function addSlot(map: MapValue, key: Bytes): number {
  const count = map.slots.keys.length;
  if (count >= map.slots.nextCheck) {
    map.slots.nextCheck = Math.min(count * 2, MAX_SLOTS);
    if (map.size * 2 <= count || count >= MAX_SLOTS) compact(map);
  }
  return map.slots.add(key);
}

function compact(map: MapValue): void {
  const keys = keysInUse(map);
  const { slots, values } = mapFrom(
    keys,
    keys.map((key) => valueOfKey(map, key) as Value),
  );
  map.slots = slots;
  map.values = values;
}

function keysInUse(map: MapValue): Bytes[] {
  const keys: Bytes[] = [];
  everyEntry(map, (key) => keys.push(key) > 0);
  return keys;
}

/** After many changes, sorting anew is the cheaper way. */
function orderAfter({ order, size }: MapValue, changed: Bytes): KeyOrder | undefined {
  if (!order || order.changeCount > 8 + size / 32) return undefined;
  return { sorted: order.sorted, changeCount: order.changeCount + 1, changed, before: order };
}

/** Takes the key out if it is there, and else puts it in. Any order of such changes gives the same list. */
function toggled(sorted: List, key: Bytes): List {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((itemAt(sorted, middle) as Bytes) < key) low = middle + 1;
    else high = middle;
  }
  const before = sliceList(sorted, 0, low);
  if (low < sorted.length && itemAt(sorted, low) === key)
    return concatLists(before, sliceList(sorted, low + 1, sorted.length));
  return concatLists(append(before, key), sliceList(sorted, low, sorted.length));
}
