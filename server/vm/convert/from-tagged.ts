import type { ValueType } from "../value-type";
import type { TypedValue } from "../values/value";
import { build, isObject, type Reading, soleEntry } from "./build";
import { SIMPLE_TAGS } from "./json";
import { readVariant, simpleFromPlain } from "./plain";
import { ValueError } from "./value-error";

/** Reads parsed tagged JSON. Type numbers are not compared: they change with every declaration that is added. */
export function fromTagged(json: unknown, type: ValueType): TypedValue {
  return build(json, type, read);
}

/** A JSON parser that gives a bigint for a whole number past 2^53. It throws a `ValueError`. */
export async function loadJsonParser(): Promise<(text: string) => unknown> {
  const { parse, isInteger } = await import("lossless-json");
  const parseNumber = (digits: string): number | bigint =>
    isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits);
  return (text) => {
    try {
      return parse(text, null, parseNumber);
    } catch (error) {
      throw new ValueError(error instanceof RangeError ? "the JSON is nested too deeply" : (error as Error).message);
    }
  };
}

function read(json: unknown, type: ValueType): Reading | undefined {
  if (type.kind === "unit") return json === "Unit" ? { value: null } : undefined;
  if (type.kind === "option" || type.kind === "result") return readVariant(json, type);
  const [tag, content] = soleEntry(json) ?? [];
  switch (type.kind) {
    case "list":
      return tag === "List" && Array.isArray(content) ? { parts: content } : undefined;
    case "map":
      return tag === "Map" && isObject(content)
        ? { keys: Object.keys(content), parts: Object.values(content) }
        : undefined;
    case "record": {
      const parts = tag === "Record" && isObject(content) ? content.fields : undefined;
      return Array.isArray(parts) && parts.length === type.fields.length ? { parts } : undefined;
    }
    case "enum": {
      if (tag !== "Enum" || !isObject(content) || typeof content.variant !== "number") return undefined;
      const variant = type.variants[content.variant];
      return variant && { tag: content.variant, parts: variant.payload ? [content.payload] : [] };
    }
    default: {
      if (tag !== SIMPLE_TAGS.get(type.kind)) return undefined;
      // JSON has no NaN and no infinity: both were written as null.
      const value = type.kind === "float" && content === null ? Number.NaN : simpleFromPlain(content, type);
      return value === undefined ? undefined : { value };
    }
  }
}
