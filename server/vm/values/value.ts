import type { ValueType } from "../value-type";
import type { Int } from "./int";
import type { List } from "./list";
import type { MapValue } from "./map";
import type { RecordValue } from "./record";
import type { Text } from "./text";

/** Values carry no tag: the verified type says what each one is. Unit is null; Floats and actors are numbers. */
export type Value = null | boolean | Int | Text | List | MapValue | RecordValue | Variant | FunctionValue;

/** A value as it leaves or enters the VM. Read and build it with the functions in `convert/`. */
export class TypedValue {
  declare readonly value: Value;
  declare readonly type: ValueType;

  constructor(value: Value, type: ValueType) {
    this.value = value;
    this.type = type;
  }
}

/** A value of an enum, an Option or a Result. Fields are only declared, here and in the other values, so that each is stored once. */
export class Variant {
  declare readonly tag: number;
  declare readonly payload: Value;

  constructor(tag: number, payload: Value) {
    this.tag = tag;
    this.payload = payload;
  }
}

export const WRAPPER_TAGS = { None: 0, Some: 1, Ok: 0, Err: 1 } as const;

/** The `Err` of a builtin, with a cause that can be told where a run shows no values. */
export class ExplainedErr extends Variant {
  constructor(
    message: Value,
    readonly summary: string,
  ) {
    super(WRAPPER_TAGS.Err, message);
  }
}

export const NONE = new Variant(WRAPPER_TAGS.None, null);

export function optional(value: Value | undefined): Variant {
  return value === undefined ? NONE : new Variant(WRAPPER_TAGS.Some, value);
}

export interface FunctionValue {
  /** Its place in `Program.functions`. */
  readonly index: number;
  /** Its place among the declarations, which tagged JSON shows. */
  readonly id: number;
  readonly name: string;
}

/** A value that does not have the type asked for, or is too large to write. The message is for the user. */
export class ValueError extends Error {
  constructor(
    message: string,
    /** Where it does not fit, in words that quote none of the data. */
    readonly place = "",
  ) {
    super(message);
  }
}
