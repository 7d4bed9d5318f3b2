import { checkItemCount } from "../limits";
import { append, concatLists, itemAt, type List, listFrom, listReading, sliceList } from "./list";
import { type Bytes, flatten, type Text } from "./text";
import type { Value } from "./value";
import { everyValue, type Vector, valueAt, vectorFrom, withoutValueAt, withValueAt } from "./vector";

/** Below what a JavaScript Map can hold. */
const MAX_SLOTS = 16_000_000;
const MIN_SLOTS_TO_COMPACT = 64;
/** V8 hashes a longer string by its length alone, so that all keys of one length would collide. */
const MAX_HASHED_LENGTH = 16_383;

/** A number for each key, shared by a Map and all that are made from it. Keys are only ever added. */
class Slots {
  readonly keys: Bytes[] = [];
  readonly byKey = new Map<Bytes, number>();
  /** The slots of the keys that are too long for `byKey`, in the order of those keys. */
  private ofLongKeys: number[] | undefined = undefined;
  /** How many entries may yet be copied to new slots. Added keys pay for that, each time that their count has doubled. */
  credit = 0;
  private nextCreditAt = MIN_SLOTS_TO_COMPACT;

  find(key: Bytes): number | undefined {
    if (key.length <= MAX_HASHED_LENGTH) return this.byKey.get(key);
    const slot = this.ofLongKeys?.[this.placeAmongLongKeys(key)];
    return slot !== undefined && this.keys[slot] === key ? slot : undefined;
  }

  add(key: Bytes): number {
    const slot = this.keys.push(key) - 1;
    if (key.length <= MAX_HASHED_LENGTH) this.byKey.set(key, slot);
    else this.addLongKey(key, slot);
    if (slot === this.nextCreditAt) {
      this.credit = slot;
      this.nextCreditAt = slot * 2;
    }
    return slot;
  }

  private addLongKey(key: Bytes, slot: number): void {
    this.ofLongKeys ??= [];
    this.ofLongKeys.splice(this.placeAmongLongKeys(key), 0, slot);
  }

  private placeAmongLongKeys(key: Bytes): number {
    const slots = this.ofLongKeys ?? [];
    return placeOf(key, slots.length, (index) => this.keys[slots[index] as number] as Bytes);
  }
}

/** The sorted keys of a Map or of an earlier one, and the keys that have come or gone since, the latest first. */
interface KeyOrder {
  readonly sorted: List;
  readonly changeCount: number;
  readonly changed?: Bytes;
  readonly before?: KeyOrder;
}

/**
 * Its entries never change, but the way that it holds them may: it moves to new slots, and it sorts its keys only once
 * something asks for their order.
 */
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
    bySlot[slots.find(key) ?? slots.add(key)] = values[index] as Value;
    checkItemCount("Map", bySlot.length);
  }
  return new MapValue(bySlot.length, slots, vectorFrom(bySlot), undefined);
}

export function valueOfKey(map: MapValue, key: Text): Value | undefined {
  const slot = map.slots.find(flatten(key));
  return slot === undefined ? undefined : valueAt(map.values, slot);
}

export function withEntry(map: MapValue, text: Text, value: Value): MapValue {
  const key = flatten(text);
  // All Maps start from the empty one, and must not share its slots.
  if (map.size === 0) return mapFrom([key], [value]);
  compactIfSparse(map);
  const slot = map.slots.find(key) ?? map.slots.add(key);
  const values = withValueAt(map.values, slot, value);
  if (valueAt(map.values, slot) !== undefined) return new MapValue(map.size, map.slots, values, map.order);
  checkItemCount("Map", map.size + 1);
  return new MapValue(map.size + 1, map.slots, values, orderAfter(map, key));
}

export function withoutEntry(map: MapValue, text: Text): MapValue {
  const key = flatten(text);
  compactIfSparse(map);
  const slot = map.slots.find(key);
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

/**
 * A Map whose slots are mostly those of removed keys, or of other Maps, gets new ones and lets go of those keys. Every
 * change asks, since a Map that stays may never add a key itself while the copies of its copies do.
 */
function compactIfSparse(map: MapValue): void {
  const { slots, size } = map;
  const count = slots.keys.length;
  if (count < MAX_SLOTS && (size * 2 > count || slots.credit <= 0)) return;
  slots.credit -= size;
  compact(map);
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
  const place = placeOf(key, sorted.length, (index) => itemAt(sorted, index) as Bytes);
  const before = sliceList(sorted, 0, place);
  if (place < sorted.length && itemAt(sorted, place) === key)
    return concatLists(before, sliceList(sorted, place + 1, sorted.length));
  return concatLists(append(before, key), sliceList(sorted, place, sorted.length));
}

/** How many of the sorted keys come before this one. */
function placeOf(key: Bytes, count: number, keyAt: (index: number) => Bytes): number {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >> 1;
    if (keyAt(middle) < key) low = middle + 1;
    else high = middle;
  }
  return low;
}
