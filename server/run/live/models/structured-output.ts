// Asks a model for a value of the program's own type, and reads it from the reply.
import { jsonKeyOf } from "../../../language/data-types";
import { showType } from "../../../language/show";
import { decodeJson } from "../../../vm/convert/json";
import { type ValueType, type VariantType, variantsOf } from "../../../vm/value-type";
import { encode } from "../../../vm/values/text";
import { type TypedValue, ValueError } from "../../../vm/values/value";
import { failure } from "../../failures";

type Schema = Record<string, unknown>;

export interface StructuredOutput {
  readonly type: ValueType;
  /** Providers take only an object, so any other value is asked for as `{"value": …}`. */
  readonly isWrapped: boolean;
  readonly schema: Schema;
  /** OpenAI's strict mode has no objects with free keys, which a Map is. */
  readonly isStrict: boolean;
}

const SIMPLE_TYPES: { readonly [Kind in ValueType["kind"]]?: string } = {
  int: "integer",
  float: "number",
  bool: "boolean",
  string: "string",
};

/** The schema has every key as required and no other key allowed, as strict modes demand. */
export function structuredOutputFor(type: ValueType): StructuredOutput {
  const uses = countUses(type);
  const names = new Map<ValueType, string>();
  const definitions: Schema = {};
  let isStrict = true;

  /** A declared type that is used twice, or within itself, is defined once and referred to. */
  function refer(part: ValueType): Schema {
    if (!("id" in part) || uses.get(part) === 1) return describe(part);
    if (!names.has(part)) {
      const name = `${part.name.replace(/\W/g, "_")}_${names.size}`;
      names.set(part, name);
      definitions[name] = describe(part);
    }
    return { $ref: `#/$defs/${names.get(part)}` };
  }

  function describe(part: ValueType): Schema {
    switch (part.kind) {
      case "list":
        return { type: "array", items: refer(part.item) };
      case "map":
        isStrict = false;
        return { type: "object", additionalProperties: refer(part.value) };
      case "record":
        return objectOf(part.fields.map((field) => [jsonKeyOf(field.name), refer(field.type)]));
      case "option":
        return { anyOf: [refer(part.value), { type: "null" }] };
      case "enum":
      case "result":
        return choiceOf(variantsOf(part));
      default:
        return { type: SIMPLE_TYPES[part.kind] ?? "null" };
    }
  }

  function choiceOf(variants: readonly VariantType[]): Schema {
    const bare = variants.filter(({ payload }) => !payload).map(({ name }) => name);
    const carrying = variants.flatMap(({ name, payload }) => (payload ? [objectOf([[name, refer(payload)]])] : []));
    const words = { type: "string", enum: bare };
    return carrying.length === 0 ? words : { anyOf: bare.length > 0 ? [words, ...carrying] : carrying };
  }

  const isWrapped = type.kind !== "record" && type.kind !== "map";
  const root = isWrapped ? objectOf([["value", refer(type)]]) : describe(type);
  return { type, isWrapped, isStrict, schema: names.size > 0 ? { ...root, $defs: definitions } : root };
}

/** Decodes the reply, less one code fence around it, or its part at `pointer`. */
export function readStructured({ type, isWrapped }: StructuredOutput, reply: string, pointer = ""): TypedValue {
  const json = encode(/^\s*```(?:[\w-]*[ \t]*\r?\n|json)?([\s\S]*)```\s*$/.exec(reply)?.[1] ?? reply);
  // A server that pays no heed to the schema may give the value as it is.
  const hasWrapper = isWrapped && (pointer !== "" || /^[^{["]*\{\s*"value"\s*:/.test(reply));
  try {
    return decodeJson(json, type, encode(hasWrapper ? `${pointer}/value` : pointer));
  } catch (error) {
    throw error instanceof ValueError
      ? failure(`the reply does not fit \`${showType(type)}\`${error.place}`, { detail: error.message })
      : error;
  }
}

function objectOf(entries: readonly (readonly [string, Schema])[]): Schema {
  const required = entries.map(([key]) => key);
  return { type: "object", properties: Object.fromEntries(entries), required, additionalProperties: false };
}

function countUses(root: ValueType): Map<ValueType, number> {
  const uses = new Map<ValueType, number>();
  const pending = [root];
  for (let type = pending.pop(); type; type = pending.pop()) {
    uses.set(type, (uses.get(type) ?? 0) + 1);
    if ("id" in type && uses.get(type) !== 1) continue;
    if (type.kind === "record") pending.push(...type.fields.map((field) => field.type));
    else if (type.kind === "list") pending.push(type.item);
    else if (type.kind === "map") pending.push(type.value);
    else pending.push(...variantsOf(type).flatMap(({ payload }) => payload ?? []));
  }
  return uses;
}
