import { type ValueType, variantsOf } from "../value-type";
import { type Int, intOf } from "../values/int";
import { decode, encode, type Text } from "../values/text";
import { type FunctionValue, TypedValue, type Value, WRAPPER_TAGS } from "../values/value";
import { build, isObject, type Reading, soleEntry } from "./build";
import { isCompound, Parts, SharedParts } from "./parts";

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
  const value = simpleFromPlain(plain, type);
  return value === undefined ? build(plain, type, read) : new TypedValue(value, type);
}

export function simpleFromPlain(plain: unknown, type: ValueType): Value | undefined {
  switch (type.kind) {
    case "string":
      return typeof plain === "string" ? encode(plain) : undefined;
    case "int":
    case "actor":
      if (typeof plain === "bigint") return intOf(plain);
      return Number.isSafeInteger(plain) ? (plain as number) + 0 : undefined;
    case "float":
      return typeof plain === "number" || typeof plain === "bigint" ? Number(plain) : undefined;
    case "bool":
      return typeof plain === "boolean" ? plain : undefined;
    case "unit":
      return plain === null || plain === undefined ? null : undefined;
    default:
      return undefined;
  }
}

function simpleToPlain({ value, type }: TypedValue): unknown {
  if (type.kind === "string") return decode(value as Text);
  if (type.kind === "function") return (value as FunctionValue).name;
  return type.kind === "int" ? (value as Int).valueOf() : value;
}

function compoundToPlain(parts: Parts, items: readonly unknown[]): unknown {
  const { type } = parts.whole;
  if (type.kind === "list") return items;
  if (type.kind === "option" && (items.length === 0 || !canBeNull(type.value))) return items[0] ?? null;
  if (parts.variant && items.length === 0) return parts.variant.name;
  return Object.fromEntries(items.map((item, index) => [parts.nameAt(index), item]));
}

function canBeNull(type: ValueType): boolean {
  return type.kind === "option" || type.kind === "unit";
}

function read(plain: unknown, type: ValueType): Reading | undefined {
  if (!isCompound(type)) {
    const value = simpleFromPlain(plain, type);
    return value === undefined ? undefined : { value };
  }
  if (type.kind === "list") return Array.isArray(plain) ? { parts: plain } : undefined;
  if (type.kind === "map" || type.kind === "record") {
    if (!isObject(plain)) return undefined;
    const entries = new Map<unknown, unknown>(plain instanceof Map ? plain : Object.entries(plain));
    if (type.kind === "record") return { parts: type.fields.map(({ name }) => entries.get(name)) };
    return { keys: [...entries.keys()].map(String), parts: [...entries.values()] };
  }
  if (type.kind === "option") {
    if (plain === null || plain === undefined) return { tag: WRAPPER_TAGS.None, parts: [] };
    if (!canBeNull(type.value)) return { tag: WRAPPER_TAGS.Some, parts: [plain] };
  }
  return readVariant(plain, type);
}

/** Reads `"Name"` or `{Name: payload}`. */
export function readVariant(input: unknown, type: ValueType): Reading | undefined {
  const [name, ...parts] = soleEntry(input) ?? [input];
  const tag = variantsOf(type).findIndex(
    (variant) => variant.name === name && parts.length === (variant.payload ? 1 : 0),
  );
  return tag < 0 ? undefined : { tag, parts };
}
