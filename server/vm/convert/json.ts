// JSON text to and from a program's own types. Both are Strings of the VM: use `encode` and `decode` around them.
import { showType } from "../../language/show";
import { shorten } from "../../protocol/text";
import { checkStringSize, MAX_STRING_BYTES } from "../limits";
import { Fault } from "../run-error";
import type { ValueType } from "../value-type";
import { floatLiteral, floatToJson } from "../values/float";
import { type Bytes, decode, flatten, type Text } from "../values/text";
import { type FunctionValue, NONE, TypedValue, ValueError } from "../values/value";
import { atPointer, build, SourceError } from "./build";
import { JsonSource } from "./json-source";
import { ValueWriter } from "./write";

const LONGEST_POINTER_SHOWN = 500;

/** Reads the text, or its part at an RFC 6901 pointer. A `ValueError` gives the place, what was expected and what was found. */
export function decodeJson(text: Text, type: ValueType, pointer: Text = "" as Bytes): TypedValue {
  const steps = pointer.length === 0 ? [""] : flatten(pointer).split("/");
  const shown = (count: number): string =>
    shorten(decode(steps.slice(0, count).join("/") as Bytes), LONGEST_POINTER_SHOWN);
  if (steps[0] !== "" || steps.some((step) => /~(?![01])/.test(step))) {
    const rule = "it starts with `/`, and has `~0` for `~` and `~1` for `/` in a key";
    throw new ValueError(`\`${shown(steps.length)}\` is not a JSON Pointer: ${rule}`);
  }
  const source = new JsonSource(flatten(text));
  let level = 1;

  /** Passes the whole value at the cursor, since all of the text must be JSON. Gives the part, or why there is none. */
  const find = (): TypedValue | string => {
    if (level === steps.length) return build(source, type, shown(level));
    const wanted = (steps[level] as string).replaceAll("~1", "/").replaceAll("~0", "~");
    const kind = source.peek();
    if (kind !== "array" && kind !== "object") {
      const problem = `expected an array or an object${atPointer(shown(level))}, got ${source.describe()}`;
      if (kind === "string") source.skip();
      return problem;
    }
    let found: TypedValue | string | undefined;
    source.enter();
    for (let index = 0; ; index++) {
      const key = kind === "object" ? source.nextKey(undefined) : source.nextItem() ? String(index) : undefined;
      if (key === undefined) break;
      if (key !== wanted) {
        source.skip();
        continue;
      }
      level++;
      found = find();
      level--;
    }
    if (found !== undefined) return found;
    const isLast = level === steps.length - 1;
    if (isLast && kind === "object" && type.kind === "option") return new TypedValue(NONE, type);
    return `expected ${isLast ? showType(type) : "an array or an object"}${atPointer(shown(level + 1))}, got nothing`;
  };

  try {
    const found = find();
    source.finish();
    if (typeof found === "string") throw new ValueError(found, ", as the pointer leads to nothing");
    return found;
  } catch (error) {
    throw error instanceof SourceError ? new ValueError(error.wordedAt(atPointer(shown(level))), error.place) : error;
  }
}

/** Why the text is no JSON, by line and column. Unlike `JSON.parse`, it quotes one character at most. */
export function jsonProblem(text: Bytes): string | undefined {
  const source = new JsonSource(text);
  try {
    source.skip();
    source.finish();
    return undefined;
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    return error.message;
  }
}

/** Compact JSON of the plain value. It throws a `Fault` for a Float that JSON lacks, and past the largest String. */
export function encodeJson(value: TypedValue): Bytes {
  const text = JSON_TEXT.write(value, MAX_STRING_BYTES);
  checkStringSize(text.length);
  return text as Bytes;
}

const JSON_TEXT = new ValueWriter({
  separator: ",",
  simple(value, kind) {
    if (kind === "string") return quote(flatten(value as Text));
    if (kind === "function") return JSON.stringify((value as FunctionValue).name);
    if (kind !== "float") return `${value}`;
    if (Number.isFinite(value)) return floatToJson(value as number);
    throw new Fault("InvalidArgument", `JSON cannot hold the Float ${floatLiteral(value as number)}`);
  },
  brackets({ kind, keys, parts, isNullable }, tag) {
    if (kind === "list") return ["[", "]"];
    if (kind === "map" || kind === "record") return ["{", "}"];
    if (!parts[tag]) return [kind === "option" ? "null" : `"${keys[tag]}"`, ""];
    return isNullable ? ["", ""] : [`{"${keys[tag]}":`, "}"];
  },
  fieldLabel: ({ keys }, index) => `"${keys[index]}":`,
  keyLabel: (key) => `${quote(key)}:`,
});

/** `JSON.stringify` leaves the bytes past ASCII as they are, but starting it costs more than reading a short text. */
function quote(bytes: Bytes): string {
  return /[^ !#-[\]-\xff]/.test(bytes) ? JSON.stringify(bytes) : `"${bytes}"`;
}
