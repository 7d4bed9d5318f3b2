// The reference's two JSON forms of a value. Tagged JSON is in logs, hashes and `step_input`.
import type { ValueType } from "../value-type";
import { floatToJson } from "../values/float";
import { decode, type Text } from "../values/text";
import { type FunctionValue, type TypedValue, type Value, ValueError } from "../values/value";
import { build, type PlainKind } from "./build";
import type { Layout } from "./layout";
import { describePlain, isObject, PlainSource } from "./plain";
import { ValueWriter } from "./write";

const MAX_JSON_LENGTH = 256 * 1024 * 1024;

export function toTaggedJson(value: TypedValue): string {
  return toJson(value, TAGGED);
}

/** The JSON in which the reference's MCP server answers. */
export function toMcpJson(value: TypedValue): string {
  return toJson(value, MCP);
}

/** Reads parsed tagged JSON. Type numbers are not compared: they change with every declaration that is added. */
export function fromTagged(json: unknown, type: ValueType): TypedValue {
  return build(new TaggedSource(json), type);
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

/** Throws a `ValueError` for a value that is too large. */
export function toJson(value: TypedValue, writer: ValueWriter): string {
  try {
    const text = writer.write(value, MAX_JSON_LENGTH);
    if (text.length <= MAX_JSON_LENGTH) return text;
  } catch (error) {
    // Escapes make one String up to six times as long, which can pass the longest text that JavaScript has.
    if (!(error instanceof RangeError)) throw error;
  }
  throw new ValueError("the value is too large to write as JSON (max 256 MiB)");
}

const SIMPLE_TAGS: ReadonlyMap<string, string> = new Map([
  ["int", "Int"],
  ["float", "Float"],
  ["bool", "Bool"],
  ["string", "String"],
  ["actor", "ActorId"],
  ["function", "FnRef"],
]);

const LABELS = { separator: ",", fieldLabel: () => "", keyLabel: (key: Text) => `${bare(key, "string")}:` };

const TAGGED = new ValueWriter({
  ...LABELS,
  simple(value, kind) {
    const tag = SIMPLE_TAGS.get(kind);
    return tag ? `{"${tag}":${bare(value, kind)}}` : '"Unit"';
  },
  brackets({ type, names, parts }, tag) {
    if (type.kind === "record") return [`{"Record":{"type_id":${type.id},"fields":[`, "]}}"];
    if (type.kind === "enum") {
      return [`{"Enum":{"type_id":${type.id},"variant":${tag},"payload":`, parts[tag] ? "}}" : '"Unit"}}'];
    }
    if (names.length > 0) return parts[tag] ? [`{"${names[tag]}":`, "}"] : ['"None"', ""];
    return type.kind === "list" ? ['{"List":[', "]}"] : ['{"Map":{', "}}"];
  },
});

const MCP = new ValueWriter({
  ...LABELS,
  simple(value, kind) {
    if (kind === "actor") return `{"actor_id":${bare(value, kind)}}`;
    return kind === "function" ? `{"fn_ref":${bare(value, kind)}}` : bare(value, kind);
  },
  brackets({ type, names, parts }, tag) {
    if (type.kind === "record") return [`{"type":"record","type_id":${type.id},"fields":[`, "]}"];
    if (type.kind === "enum") {
      return [`{"type":"enum","type_id":${type.id},"variant":${tag},"payload":`, parts[tag] ? "}" : "null}"];
    }
    if (names.length > 0) return [`{"${type.kind}":"${names[tag]}"${parts[tag] ? ',"value":' : ""}`, "}"];
    return type.kind === "list" ? ["[", "]"] : ["{", "}"];
  },
});

function bare(value: Value, kind: Layout["kind"]): string {
  if (kind === "string") return JSON.stringify(decode(value as Text));
  if (kind === "function") return String((value as FunctionValue).id);
  if (kind !== "float") return String(value);
  return Number.isFinite(value) ? floatToJson(value as number) : "null";
}

const UNFIT = Symbol("unfit");

/** Takes the tags off each value as the converter reaches it, which leaves a plain one. */
class TaggedSource extends PlainSource {
  private tagged: unknown;

  override get shared(): undefined {
    return undefined;
  }

  override peek(layout: Layout): PlainKind {
    this.tagged = this.current;
    this.current = untag(this.current, layout);
    return super.peek(layout);
  }

  override describe(): string {
    return describePlain(this.tagged);
  }
}

/** The outermost level as a plain value, with its parts still tagged. */
function untag(json: unknown, { kind, names, parts, isNullable }: Layout): unknown {
  if (json === (kind === "unit" ? "Unit" : "None")) return null;
  const entries = isObject(json) ? Object.entries(json) : [];
  const [tag, content] = (entries.length === 1 && entries[0]) || [];
  switch (kind) {
    case "option":
    case "result":
      if (tag === undefined) return UNFIT;
      return isNullable ? (tag === "Some" && content) || UNFIT : json;
    case "list":
    case "map":
      return tag === (kind === "list" ? "List" : "Map") ? content : UNFIT;
    case "record": {
      const fields = tag === "Record" && isObject(content) ? content.fields : undefined;
      if (!Array.isArray(fields) || fields.length !== names.length) return UNFIT;
      return new Map(names.map((name, index) => [name, fields[index]]));
    }
    case "enum": {
      if (tag !== "Enum" || !isObject(content) || typeof content.variant !== "number") return UNFIT;
      const name = names[content.variant];
      return parts[content.variant] ? new Map([[name, content.payload]]) : name;
    }
    default:
      if (tag === undefined || tag !== SIMPLE_TAGS.get(kind)) return UNFIT;
      // JSON has no NaN and no infinity: both were written as null.
      return kind === "float" && content === null ? Number.NaN : content;
  }
}
