import { payloadType, type ValueType } from "../value-type";
import { type Int, sameInt } from "./int";
import { type List, peekItem } from "./list";
import { everyEntry, type MapValue, valueOfKey } from "./map";
import { fieldOf } from "./record";
import { sameText, type Text } from "./text";
import type { FunctionValue, Value, Variant } from "./value";

/** Told how much work a long operation has done, so that it can be interrupted. */
export interface Meter {
  spend(work: number): void;
}

/** A comparison that has opened this many pairs starts to remember them, since its values may share their parts. */
const REMEMBER_AFTER = 1000;

interface Comparison {
  /** Left value, right value and type of each pair that is still to open. */
  readonly pending: (Value | ValueType)[];
  readonly meter: Meter;
  work: number;
  opened: Map<Value, Set<Value> | Value> | undefined;
}

/** Deep and without recursion. The same object on both sides proves nothing, as it may hold a NaN. */
export function equal(left: Value, right: Value, type: ValueType, meter: Meter): boolean {
  const pending: Comparison["pending"] = [];
  if (!mayBeEqual(left, right, type, pending)) return false;
  const comparison: Comparison = { pending, meter, work: 0, opened: undefined };
  while (pending.length > 0) {
    const nextType = pending.pop() as ValueType;
    const other = pending.pop() as Value;
    const one = pending.pop() as Value;
    if (!wasOpened(one, other, nextType, comparison) && !partsMayBeEqual(one, other, nextType, comparison))
      return false;
  }
  return true;
}

/** Compares what needs no look inside, and leaves the rest pending. */
function mayBeEqual(left: Value, right: Value, type: ValueType, pending: Comparison["pending"]): boolean {
  switch (type.kind) {
    case "int":
      return sameInt(left as Int, right as Int);
    case "string":
      return sameText(left as Text, right as Text);
    case "function":
      return (left as FunctionValue).index === (right as FunctionValue).index;
    case "enum":
    case "option":
    case "result":
      if ((left as Variant).tag !== (right as Variant).tag) return false;
      if ((left as Variant).payload !== null) pending.push(left, right, type);
      return true;
    case "list":
    case "map":
    case "record":
      pending.push(left, right, type);
      return true;
    default:
      return left === right;
  }
}

function partsMayBeEqual(left: Value, right: Value, type: ValueType, comparison: Comparison): boolean {
  const { pending } = comparison;
  if (type.kind === "list") {
    const { length } = left as List;
    if (length !== (right as List).length) return false;
    spend(comparison, length);
    for (let index = 0; index < length; index++) {
      if (!mayBeEqual(peekItem(left as List, index), peekItem(right as List, index), type.item, pending)) return false;
    }
    return true;
  }
  if (type.kind === "map") {
    const [one, other] = [left as MapValue, right as MapValue];
    if (one.size !== other.size) return false;
    spend(comparison, one.size);
    return everyEntry(one, (key, value) => {
      const partner = valueOfKey(other, key);
      return partner !== undefined && mayBeEqual(value, partner, type.value, pending);
    });
  }
  spend(comparison, 1);
  if (type.kind === "record") {
    return type.fields.every((field, index) =>
      mayBeEqual(fieldOf(left, index), fieldOf(right, index), field.type, pending),
    );
  }
  const { tag, payload } = left as Variant;
  return mayBeEqual(payload, (right as Variant).payload, payloadType(type, tag) as ValueType, pending);
}

function spend(comparison: Comparison, work: number): void {
  comparison.work += work;
  comparison.meter.spend(work);
}

/** Remembers a pair only after some work since the last, which keeps the table small and the repeats bounded. */
function wasOpened(left: Value, right: Value, type: ValueType, comparison: Comparison): boolean {
  if (comparison.opened === undefined) {
    if (comparison.work < REMEMBER_AFTER) return false;
    comparison.opened = new Map();
  }
  const partners = comparison.opened.get(left);
  if (partners === right || (partners instanceof Set && partners.has(right))) return true;
  const size = type.kind === "list" ? (left as List).length : type.kind === "map" ? (left as MapValue).size : 1;
  if (comparison.work + size < 16) return false;
  comparison.work = 0;
  if (partners instanceof Set) partners.add(right);
  else comparison.opened.set(left, partners === undefined ? right : new Set([partners, right]));
  return false;
}
