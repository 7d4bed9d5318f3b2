// The one converter from plain values to the VM's. JSON text, JavaScript values and tagged JSON are its sources.
import { showType } from "../../language/show";
import { shorten } from "../../protocol/text";
import { checkItemCount, MAX_ITEMS } from "../limits";
import { Fault } from "../run-error";
import type { ValueType } from "../value-type";
import type { Int } from "../values/int";
import { listFrom } from "../values/list";
import { mapFrom } from "../values/map";
import { recordFrom } from "../values/record";
import { type Bytes, decode } from "../values/text";
import { NONE, TypedValue, type Value, ValueError, Variant, WRAPPER_TAGS } from "../values/value";
import { type Layout, layoutOf } from "./layout";
import { SharedParts } from "./parts";

export type PlainKind = "null" | "boolean" | "number" | "string" | "array" | "object" | "other";

/** A cursor over a plain value. After `peek`, the value is read, entered or skipped. */
export interface Source {
  /** What stands at the cursor, where a value of that type is due. */
  peek(layout: Layout): PlainKind;
  boolean(): boolean;
  /** Undefined for a number that is not whole, or does not fit. */
  int(): Int | undefined;
  float(): number;
  string(): Bytes;
  skip(): void;
  /** Goes into an array or an object. */
  enter(layout: Layout): void;
  /** Moves to the next item, or leaves the array. */
  nextItem(): boolean;
  /** Moves to the next member's value and gives its key, or leaves the object. `likely` is a guess at the key. */
  nextKey(likely: string | undefined): Bytes | undefined;
  /** What the last `peek` met, for a message. It shows no text, which may be long or secret. */
  describe(): string;
  /** The object at the cursor, in a source that can hold one object in several places. */
  readonly shared: unknown;
}

/** A source's own complaint, such as a syntax error. The converter adds the place. */
export class SourceError extends Error {
  constructor(
    readonly wordedAt: (place: string) => string,
    /** Where in the value it is, written as the place of a `ValueError`. */
    readonly place: string,
  ) {
    super(wordedAt(""));
  }
}

/** A compound value whose parts are being read. One serves all the values at its depth, which spares the collector. */
class Open {
  /** The parts so far: a record's by the index of the field, all others in the order of the input. */
  readonly values: (Value | undefined)[] = [undefined];
  readonly keys: Bytes[] = [];
  count = 0;
  shared: unknown;
  /** Whether it goes into a `Some` when it is done. */
  isSome = false;
  /** The index of the current item or field, or the variant's tag. */
  position = -1;
  /** The key of the current part, in an object. */
  key: Bytes | undefined;
  isInPart = false;

  constructor(public layout: Layout) {}
}

/** Ends an input that contains itself. */
const MAX_DEPTH = 2_500_000;
const MOST_STEPS_SHOWN = 32;
const LONGEST_STEP_SHOWN = 100;
const MOST_VARIANTS_SHOWN = 12;

/** Reads one value, without recursion. A `ValueError` names the place by a JSON Pointer, which starts with `prefix`. */
export function build(source: Source, type: ValueType, prefix = ""): TypedValue {
  return new TypedValue(new Builder(source, prefix).build(layoutOf(type)), type);
}

/** The words that give a JSON Pointer in a message. The empty one needs none. */
export function atPointer(pointer: string): string {
  return pointer === "" ? "" : ` at \`${pointer}\``;
}

class Builder {
  private readonly stack: Open[] = [];
  private depth = 0;
  private built: SharedParts<unknown, TypedValue> | undefined;

  constructor(
    private readonly source: Source,
    private readonly prefix: string,
  ) {}

  build(root: Layout): Value {
    try {
      return this.read(root);
    } catch (error) {
      if (error instanceof SourceError) throw new ValueError(error.wordedAt(this.place()), error.place);
      throw error instanceof Fault ? new ValueError(`${error.message}${this.place()}`) : error;
    }
  }

  private read(root: Layout): Value {
    const { stack } = this;
    let value = this.start(root);
    while (this.depth > 0) {
      const top = stack[this.depth - 1] as Open;
      if (value !== undefined) top.values[top.layout.kind === "record" ? top.position : top.count++] = value;
      const part = this.nextPart(top);
      value = part ? this.start(part) : this.finish(top);
    }
    return value as Value;
  }

  /** Gives the value if it is read at once. Otherwise it is now open. */
  private start(expected: Layout): Value | undefined {
    const { source } = this;
    let layout = expected;
    let found = source.peek(layout);
    if (found === "null" && (layout.kind === "option" || layout.kind === "unit")) {
      source.skip();
      return layout.kind === "unit" ? null : NONE;
    }
    const isSome = layout.isNullable;
    if (isSome) {
      layout = layout.parts[WRAPPER_TAGS.Some] as Layout;
      found = source.peek(layout);
    }
    let value: Value | undefined;
    if (!layout.isCompound || found !== (layout.kind === "list" ? "array" : "object")) {
      value = this.readWhole(layout, found);
      if (value === undefined) throw this.mismatch(layout, source.describe());
    } else {
      const known = this.built?.get(source.shared);
      if (known?.type !== layout.type) return this.open(layout, isSome);
      value = known.value;
    }
    return isSome ? new Variant(WRAPPER_TAGS.Some, value) : value;
  }

  private open(layout: Layout, isSome: boolean): undefined {
    const { source, stack } = this;
    if (this.depth === MAX_DEPTH) throw new ValueError("the value is nested too deeply, or contains itself");
    if (this.depth === stack.length) stack.push(new Open(layout));
    const open = stack[this.depth] as Open;
    open.layout = layout;
    open.shared = source.shared;
    open.isSome = isSome;
    open.position = -1;
    open.key = undefined;
    open.count = layout.kind === "record" ? layout.parts.length : 0;
    for (let index = 0; index < open.count; index++) open.values[index] = undefined;
    source.enter(layout);
    this.depth++;
    return undefined;
  }

  private readWhole(layout: Layout, found: PlainKind): Value | undefined {
    const { source } = this;
    switch (layout.kind) {
      case "string":
        return found === "string" ? source.string() : undefined;
      case "int":
      case "actor":
        return found === "number" ? source.int() : undefined;
      case "float":
        return found === "number" ? source.float() : undefined;
      case "bool":
        return found === "boolean" ? source.boolean() : undefined;
      case "enum":
      case "option": {
        const tag = found === "string" ? layout.positionOfKey.get(source.string()) : undefined;
        return tag === undefined ? undefined : layout.bareVariants[tag];
      }
      default:
        return undefined;
    }
  }

  /** Moves to the next part and gives its layout, unless the value ends. */
  private nextPart(open: Open): Layout | undefined {
    const { source } = this;
    const { layout } = open;
    open.isInPart = false;
    if (layout.kind === "list") {
      if (!source.nextItem()) return undefined;
      if (++open.position === MAX_ITEMS) checkItemCount("List", open.position + 1);
      open.isInPart = true;
      return layout.parts[0];
    }
    for (;;) {
      const next = open.position + 1;
      const likely = layout.kind === "record" && next < layout.keys.length ? layout.keys[next] : undefined;
      const key = source.nextKey(likely);
      if (key === undefined) return undefined;
      const position = key === likely ? next : layout.positionOfKey.get(key);
      const part = position === undefined ? undefined : layout.parts[position];
      const isVariant = layout.kind !== "record" && layout.kind !== "map";
      if (isVariant && (!part || open.position >= 0)) throw this.unknownVariant(layout);
      open.key = key;
      open.isInPart = true;
      if (layout.kind === "map") {
        open.keys[open.count] = key;
        return layout.parts[0];
      }
      if (part) {
        open.position = position as number;
        return part;
      }
      source.skip();
      open.isInPart = false;
    }
  }

  private finish(open: Open): Value {
    const { layout, values, keys, count, shared } = open;
    let value: Value;
    if (layout.kind === "record") value = this.finishRecord(open);
    else if (layout.kind === "list") value = listFrom(values.slice(0, count) as Value[]);
    else if (layout.kind === "map") value = mapFrom(keys.slice(0, count), values as Value[]);
    else if (open.position >= 0) value = new Variant(open.position, values[0] as Value);
    else throw this.unknownVariant(layout);
    this.depth--;
    if (shared !== undefined) {
      this.built ??= new SharedParts();
      this.built.remember(shared, count, new TypedValue(value, layout.type));
    }
    return open.isSome ? new Variant(WRAPPER_TAGS.Some, value) : value;
  }

  private finishRecord(open: Open): Value {
    const { layout, values, count } = open;
    for (let index = 0; index < count; index++) {
      if (values[index] !== undefined) continue;
      const field = layout.parts[index] as Layout;
      values[index] = NONE;
      if (field.kind === "option") continue;
      open.key = layout.keys[index] as Bytes;
      open.isInPart = true;
      throw this.mismatch(field, "nothing");
    }
    return recordFrom(values as Value[], count);
  }

  private unknownVariant(layout: Layout): ValueError {
    return this.mismatch(layout, "another object");
  }

  private mismatch({ type, kind, names, parts }: Layout, found: string): ValueError {
    const variants = (kind === "record" ? [] : names.slice(0, MOST_VARIANTS_SHOWN)).map((name, tag) =>
      parts[tag] ? `{"${name}": …}` : `"${name}"`,
    );
    const forms = variants.length > 0 ? ` (${variants.join(", ")}${names.length > variants.length ? ", …" : ""})` : "";
    const got = forms ? found.replace(/^an? (?=string)/, "another ") : found;
    return new ValueError(`expected ${showType(type)}${forms}${this.place()}, got ${got}`, this.place(true));
  }

  /** A Map's keys are data, and so may be a pointer that the program made. Both can be hidden. */
  private place(hidesData = false): string {
    const steps = this.stack
      .slice(Math.max(0, this.depth - MOST_STEPS_SHOWN), this.depth)
      .map(({ layout, key, position, isInPart }) => {
        if (!isInPart) return "";
        if (hidesData && layout.kind === "map") return "/*";
        const name = key === undefined ? String(position) : shorten(decode(key), LONGEST_STEP_SHOWN);
        return `/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`;
      });
    const prefix = hidesData && this.prefix ? (steps.some(Boolean) ? "…" : "") : this.prefix;
    return atPointer(`${prefix}${this.depth > MOST_STEPS_SHOWN ? "/…" : ""}${steps.join("")}`);
  }
}
