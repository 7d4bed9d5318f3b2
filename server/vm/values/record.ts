import type { Value } from "./value";
import { Vector, valueAt, vectorFrom } from "./vector";

/** An object with a numbered key for each field, or for a wide record a vector, which is cheap to copy with a change. */
export type RecordValue = { readonly [field: `f${number}`]: Value } | Vector;

const MAX_NARROW_FIELDS = 64;
const FIELD_KEYS = Array.from({ length: MAX_NARROW_FIELDS }, (_, index) => `f${index}`);

export function isWideRecord(fieldCount: number): boolean {
  return fieldCount > MAX_NARROW_FIELDS;
}

/** The JavaScript that makes a narrow record of these expressions. */
export function recordLiteral(fields: readonly string[]): string {
  return `{${fields.map((field, index) => `${FIELD_KEYS[index]}:${field}`).join()}}`;
}

/** The JavaScript that reads a narrow record's field. */
export function fieldAccess(record: string, index: number): string {
  return `${record}.${FIELD_KEYS[index]}`;
}

export function fieldOf(record: Value, index: number): Value {
  if (record instanceof Vector) return valueAt(record, index) as Value;
  return (record as Readonly<Record<string, Value>>)[FIELD_KEYS[index] as string] as Value;
}

export function fieldsOf(record: Value, count: number): Value[] {
  if (!isWideRecord(count)) return Object.values(record as object);
  return Array.from({ length: count }, (_, index) => fieldOf(record, index));
}

type RecordMaker = (fields: readonly Value[]) => RecordValue;

/** By the number of fields. Only a literal gives a record the shape that translated code gives it, and is as quick. */
const recordMakers: RecordMaker[] = [];

export function recordFrom(fields: readonly Value[], count = fields.length): RecordValue {
  if (isWideRecord(count)) return vectorFrom(fields, count);
  let make = recordMakers[count];
  if (!make) {
    const literal = recordLiteral(Array.from({ length: count }, (_, index) => `fields[${index}]`));
    make = new Function("fields", `return ${literal}`) as RecordMaker;
    recordMakers[count] = make;
  }
  return make(fields);
}
