import { showType } from "../../language/show";
import { Fault } from "../run-error";
import { type ValueType, variantsOf } from "../value-type";
import { listFrom } from "../values/list";
import { EMPTY_MAP, withEntry } from "../values/map";
import { encode } from "../values/text";
import { recordFrom, TypedValue, type Value, ValueError, Variant } from "../values/value";
import { SharedParts } from "./parts";

/** What an input holds at one level: a finished simple value, or the inputs for the parts of a compound one. */
export type Reading =
  | { readonly value: Value }
  | { readonly parts: readonly unknown[]; readonly keys?: readonly string[]; readonly tag?: number };

/** Gives undefined for an input that does not have the type. */
type Reader = (input: unknown, type: ValueType) => Reading | undefined;

interface Open {
  readonly input: unknown;
  readonly type: ValueType;
  readonly reading: Extract<Reading, { parts: unknown }>;
  readonly values: Value[];
}

/** Ends an input that contains itself. */
const MAX_DEPTH = 2_500_000;

/** Builds a value from some other form of it, without recursion. */
export function build(input: unknown, type: ValueType, read: Reader): TypedValue {
  try {
    return new TypedValue(buildValue(input, type, read), type);
  } catch (error) {
    throw error instanceof Fault ? new ValueError(error.message) : error;
  }
}

export function isObject(input: unknown): input is Readonly<Record<string, unknown>> {
  return typeof input === "object" && input !== null && !Array.isArray(input);
}

/** The one key of an object, with its value. */
export function soleEntry(input: unknown): [string, unknown] | undefined {
  const entries = isObject(input) ? Object.entries(input) : [];
  return entries.length === 1 ? entries[0] : undefined;
}

function buildValue(root: unknown, rootType: ValueType, read: Reader): Value {
  const stack: Open[] = [];
  const built = new SharedParts<unknown, TypedValue>();
  let input = root;
  let type = rootType;
  while (stack.length < MAX_DEPTH) {
    const known = built.get(input);
    const reading = known?.type === type ? { value: known.value } : read(input, type);
    if (!reading) throw new ValueError(`expected ${showType(type)}${pathOf(stack)}, got ${describe(input)}`);
    let done = "value" in reading ? reading.value : undefined;
    if ("parts" in reading) stack.push({ input, type, reading, values: [] });
    let top = stack.at(-1);
    for (; top; top = stack.at(-1)) {
      if (done !== undefined) top.values.push(done);
      if (top.values.length < top.reading.parts.length) break;
      done = finish(top);
      built.remember(top.input, top.values.length, new TypedValue(done, top.type));
      stack.pop();
    }
    if (!top) return done as Value;
    input = top.reading.parts[top.values.length];
    type = nextPart(top).type;
  }
  throw new ValueError("the value is nested too deeply, or contains itself");
}

function nextPart({ type, reading, values }: Open): { readonly name: string; readonly type: ValueType } {
  const index = values.length;
  if (type.kind === "list") return { name: String(index), type: type.item };
  if (type.kind === "map") return { name: JSON.stringify(reading.keys?.[index]), type: type.value };
  if (type.kind === "record") return type.fields[index] as ReturnType<typeof nextPart>;
  const variant = variantsOf(type)[reading.tag ?? 0];
  return { name: variant?.name ?? "", type: variant?.payload as ValueType };
}

function finish({ type, reading, values }: Open): Value {
  if (type.kind === "list") return listFrom(values);
  if (type.kind === "record") return recordFrom(values);
  if (type.kind !== "map") return new Variant(reading.tag ?? 0, values[0] ?? null);
  return (reading.keys ?? []).reduce(
    (map, key, index) => withEntry(map, encode(key), values[index] as Value),
    EMPTY_MAP,
  );
}

function pathOf(stack: readonly Open[]): string {
  const names = stack.slice(-8).map((open) => nextPart(open).name);
  return names.length === 0 ? "" : ` at \`${names.join(".")}\``;
}

/** Says what kind of thing it is, not what it holds: that may be long, or secret. */
function describe(input: unknown): string {
  if (input === undefined) return "nothing";
  if (typeof input === "object") return input === null ? "null" : Array.isArray(input) ? "an array" : "an object";
  return ["number", "bigint", "boolean"].includes(typeof input) ? String(input) : `a ${typeof input}`;
}
