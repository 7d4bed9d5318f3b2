import { floatToJson } from "../values/float";
import { decode, type Text } from "../values/text";
import type { FunctionValue, TypedValue, Variant } from "../values/value";
import type { Parts } from "./parts";
import { ValueError } from "./value-error";
import { type Notation, write } from "./write";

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
