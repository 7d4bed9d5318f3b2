import type { Type } from "../../language/types";
import type { ValueType } from "../value-type";
import { type Int, intOf } from "../values/int";
import { type Bytes, decode, encode, SHORT_TEXT, type Text } from "../values/text";
import { type FunctionValue, TypedValue, type Value, ValueError } from "../values/value";
import { build, type PlainKind, type Source } from "./build";
import { haveSameLayout, isCompound, type Layout, layoutOf } from "./layout";
import { Parts, SharedParts } from "./parts";

/**
 * The value as JavaScript would hold it. Unit is null, an Int a number or past 2^53 a bigint, a List an array, a Map or a
 * record an object, and a variant `"Name"` or `{Name: payload}`. An Option is null or its value, unless that could be null
 * too: then `Some` is written like any variant.
 */
export function toPlain(root: TypedValue): unknown {
  return isCompound(root.type) ? treeToPlain(root) : simpleToPlain(root);
}

function treeToPlain(root: TypedValue): unknown {
  const converted = new SharedParts<Value, unknown>();
  const stack = [{ parts: new Parts(root), items: [] as unknown[] }];
  let plain: unknown;
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const { parts, items } = top;
    if (items.length === parts.count) {
      plain = compoundToPlain(parts, items);
      converted.remember(parts.whole.value, parts.count, plain);
      stack.pop();
      stack.at(-1)?.items.push(plain);
      continue;
    }
    const part = parts.at(items.length);
    if (!isCompound(part.type)) items.push(simpleToPlain(part));
    else if (converted.has(part.value)) items.push(converted.get(part.value));
    else stack.push({ parts: new Parts(part), items: [] });
  }
  return plain;
}

/** The reverse of `toPlain`. A record ignores keys that it has no field for, and undefined stands for null. */
export function fromPlain(plain: unknown, type: ValueType): TypedValue {
  // Most calls are answered with one of these two, which need no converter.
  if (type.kind === "string" && typeof plain === "string" && plain.length <= SHORT_TEXT) {
    return new TypedValue(encode(plain), type);
  }
  if (type.kind === "int" && Number.isSafeInteger(plain)) return new TypedValue((plain as number) + 0, type);
  return build(new PlainSource(plain), type);
}

/** Gives a value of another program the type, by the names of its fields and variants and never by their positions. */
export function convertByName(value: TypedValue, type: ValueType): TypedValue {
  if (value.type === type) return value;
  return haveSameLayout(value.type, type) ? new TypedValue(value.value, type) : fromPlain(toPlain(value), type);
}

export function isObject(input: unknown): input is Readonly<Record<string, unknown>> {
  return typeof input === "object" && input !== null && !Array.isArray(input);
}

/** Reads JavaScript values. An object may also be a Map. */
export class PlainSource implements Source {
  private readonly open: { readonly keys: readonly string[]; readonly values: readonly unknown[]; next: number }[] = [];

  constructor(protected current: unknown) {}

  get shared(): unknown {
    return this.current;
  }

  peek(_layout: Layout): PlainKind {
    const { current } = this;
    if (current === null || current === undefined) return "null";
    const kind = typeof current;
    if (kind === "object") return Array.isArray(current) ? "array" : "object";
    if (kind === "number" || kind === "bigint") return "number";
    return kind === "string" || kind === "boolean" ? kind : "other";
  }

  boolean(): boolean {
    return this.current as boolean;
  }

  /** A number past 2^53 may have been rounded, so only a bigint is taken there. */
  int(): Int | undefined {
    const { current } = this;
    if (typeof current === "bigint") return intOf(current);
    return Number.isSafeInteger(current) ? (current as number) + 0 : undefined;
  }

  float(): number {
    return Number(this.current);
  }

  string(): Bytes {
    return encode(this.current as string);
  }

  skip(): void {}

  enter({ kind, names, keys }: Layout): void {
    const { current } = this;
    if (Array.isArray(current)) {
      this.open.push({ keys: [], values: current, next: 0 });
      return;
    }
    const members: Map<unknown, unknown> =
      current instanceof Map ? current : new Map(Object.entries(current as object));
    if (kind === "record") {
      // Files and handlers that give the field `type_` by that very name keep working.
      const values = names.map((name, index) => members.get(members.has(name) ? name : keys[index]));
      this.open.push({ keys, values, next: 0 });
    } else {
      this.open.push({ keys: [...members.keys()].map(String), values: [...members.values()], next: 0 });
    }
  }

  nextItem(): boolean {
    const top = this.open.at(-1) as (typeof this.open)[number];
    const hasNext = top.next < top.values.length;
    if (hasNext) this.current = top.values[top.next++];
    else this.open.pop();
    return hasNext;
  }

  nextKey(): Bytes | undefined {
    const top = this.open.at(-1) as (typeof this.open)[number];
    return this.nextItem() ? encode(top.keys[top.next - 1] as string) : undefined;
  }

  describe(): string {
    return describePlain(this.current);
  }
}

export function describePlain(input: unknown): string {
  if (input === undefined) return "nothing";
  if (typeof input === "object") return input === null ? "null" : Array.isArray(input) ? "an array" : "an object";
  return ["number", "bigint", "boolean"].includes(typeof input) ? String(input) : `a ${typeof input}`;
}

function simpleToPlain({ value, type }: TypedValue): unknown {
  if (type.kind === "string") return decode(value as Text);
  if (type.kind === "function") return (value as FunctionValue).name;
  return type.kind === "int" ? (value as Int).valueOf() : value;
}

function compoundToPlain(parts: Parts, items: readonly unknown[]): unknown {
  const { kind, keys, isNullable } = layoutOf(parts.whole.type);
  if (kind === "list") return items;
  if (kind === "option" && (items.length === 0 || isNullable)) return items[0] ?? null;
  if (parts.variant && items.length === 0) return parts.variant.name;
  return Object.fromEntries(items.map((item, index) => [kind === "record" ? keys[index] : parts.nameAt(index), item]));
}

/** Why a plain value does not have a type, as in "expected Int, got a string". Undefined if it has. */
export function misfitOf(plain: unknown, type: Type): string | undefined {
  try {
    // Only tagged JSON needs the numbers that a `ValueType` adds.
    fromPlain(plain, type as ValueType);
    return undefined;
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return error.message;
  }
}
