import type { ValueType } from "../value-type";
import { floatToJson } from "../values/float";
import { decode, type Text } from "../values/text";
import { type FunctionValue, type TypedValue, ValueError, type Variant } from "../values/value";
import { build, isObject, type Reading, soleEntry } from "./build";
import { type Notation, type Parts, write } from "./parts";
import { readVariant, simpleFromPlain } from "./plain";

const MAX_JSON_LENGTH = 256 * 1024 * 1024;

/** The reference's compact tagged JSON, which logs, hashes and `step_input` use. */
export function toTaggedJson(value: TypedValue): string {
  return toJson(value, TAGGED);
}

/** The JSON in which the reference's MCP server answers. */
export function toMcpJson(value: TypedValue): string {
  return toJson(value, MCP);
}

function toJson(value: TypedValue, notation: Notation): string {
  try {
    const text = write(value, notation, MAX_JSON_LENGTH);
    if (text.length <= MAX_JSON_LENGTH) return text;
  } catch (error) {
    // Escapes make one String up to six times as long, which can pass the longest text that JavaScript has.
    if (!(error instanceof RangeError)) throw error;
  }
  throw new ValueError("the value is too large to write as JSON (max 256 MiB)");
}

export const SIMPLE_TAGS: ReadonlyMap<string, string> = new Map([
  ["int", "Int"],
  ["float", "Float"],
  ["bool", "Bool"],
  ["string", "String"],
  ["actor", "ActorId"],
  ["function", "FnRef"],
]);

const TAGGED: Notation = {
  separator: ",",
  simple(value: TypedValue): string {
    const tag = SIMPLE_TAGS.get(value.type.kind);
    return tag ? `{"${tag}":${bare(value)}}` : '"Unit"';
  },
  brackets({ whole: { value, type }, variant, count }: Parts): [string, string] {
    if (type.kind === "record") return [`{"Record":{"type_id":${type.id},"fields":[`, "]}}"];
    if (type.kind === "enum") {
      const open = `{"Enum":{"type_id":${type.id},"variant":${(value as Variant).tag},"payload":`;
      return [open, count === 0 ? '"Unit"}}' : "}}"];
    }
    if (variant) return count === 0 ? ['"None"', ""] : [`{"${variant.name}":`, "}"];
    return type.kind === "list" ? ['{"List":[', "]}"] : ['{"Map":{', "}}"];
  },
  label,
};

const MCP: Notation = {
  separator: ",",
  simple(value: TypedValue): string {
    if (value.type.kind === "actor") return `{"actor_id":${bare(value)}}`;
    return value.type.kind === "function" ? `{"fn_ref":${bare(value)}}` : bare(value);
  },
  brackets({ whole: { value, type }, variant, count }: Parts): [string, string] {
    if (type.kind === "record") return [`{"type":"record","type_id":${type.id},"fields":[`, "]}"];
    if (type.kind === "enum") {
      const open = `{"type":"enum","type_id":${type.id},"variant":${(value as Variant).tag},"payload":`;
      return [open, count === 0 ? "null}" : "}"];
    }
    if (variant) return [`{"${type.kind}":"${variant.name}"${count === 0 ? "" : ',"value":'}`, "}"];
    return type.kind === "list" ? ["[", "]"] : ["{", "}"];
  },
  label,
};

function label(parts: Parts, index: number): string {
  return parts.whole.type.kind === "map" ? `${JSON.stringify(parts.nameAt(index))}:` : "";
}

function bare({ value, type }: TypedValue): string {
  if (type.kind === "string") return JSON.stringify(decode(value as Text));
  if (type.kind === "function") return String((value as FunctionValue).id);
  if (type.kind !== "float") return String(value);
  return Number.isFinite(value) ? floatToJson(value as number) : "null";
}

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
