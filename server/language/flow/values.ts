import type { Expression, Span, StringLiteral } from "../../../grammar/ast";
import type { CapabilityName } from "../../capabilities/capabilities";
import type { Signature } from "../module";
import type { Type } from "../types";

/**
 * What a value in one function may come from. There are no variables here: a use of one is the value that it holds at
 * that point, and a loop is a cycle through an `either`.
 */
export type Value =
  | { readonly kind: "constant" }
  | { readonly kind: "text"; readonly literal: StringLiteral }
  | { readonly kind: "function"; readonly signature: Signature }
  | { readonly kind: "parameter"; readonly index: number }
  /** Whatever decides, in its callers, that the function is called. */
  | { readonly kind: "entry" }
  /** A record, a variant or a collection. */
  | { readonly kind: "structure"; readonly parts: readonly (readonly [Key, Value])[]; readonly at?: Span }
  | { readonly kind: "part"; readonly of: Value; readonly key: Key; readonly at?: Span | undefined }
  | Either
  | Computed
  /** Texts, one after the other. */
  | { readonly kind: "joined"; readonly parts: readonly Value[] }
  | Decoded
  | Message
  | Call;

/** One of the options. Which one depends on the values in `by`, though not on their parts. */
export interface Either {
  readonly kind: "either";
  readonly options: Value[];
  readonly by: readonly Value[];
  /** `control` for a branch or a loop, `data` for an index or a key. */
  readonly strength: Strength;
  /** Whether the code picks among the options, so that some may never get here. */
  readonly isFiltered: boolean;
  /** The condition, for a route. */
  readonly at?: Span | undefined;
}

/** Made from every part of the values in `from`, in a way that is not followed. */
export interface Computed {
  readonly kind: "computed";
  readonly from: readonly Value[];
  readonly strength: Strength;
  /** Whether it is the text of a number. */
  readonly isNumeral?: boolean;
  /** Set if it is the JSON of a value of this type, whose fields a later decoding takes apart again. */
  readonly encodes?: Type | undefined;
}

/** The `Result` of reading a JSON text, or the part of it at a pointer. */
export interface Decoded {
  readonly kind: "decoded";
  readonly text: Value;
  readonly pointer: Value | undefined;
  readonly type: Type;
  readonly at: Span;
}

export interface Message {
  readonly kind: "message";
  readonly type: Type;
  readonly control: Value;
  readonly at: Span;
}

export interface Call {
  readonly kind: "call";
  /** Undefined for a call of the gateway. A `spawn` is such a call, and then one of its function. */
  readonly callee: Value | undefined;
  readonly gateway: { readonly capability: CapabilityName; readonly name: string } | undefined;
  readonly isSpawned: boolean;
  readonly arguments: readonly Value[];
  /** The arguments as they are written. The gateway may get more. */
  readonly written: readonly Expression[];
  readonly type: Type;
  /** Whatever decides, in this function, whether and how often the call is made. */
  readonly control: Value;
  /** The name, the keyword or the expression that is called. */
  readonly at: Span;
}

/** How much of one value is in another. A way through several is as strong as its weakest step. */
export const Strength = {
  /** It only steers branches and loops. */
  control: 0,
  data: 1,
  /** Its text is in there, percent-encoded. */
  encoded: 2,
  text: 3,
} as const;
export type Strength = (typeof Strength)[keyof typeof Strength];

export const CONSTANT: Value = { kind: "constant" };
export const ENTRY: Value = { kind: "entry" };

/** A field's name, a variant's name, or one of those below. */
export type Key = string;
/** Any item of a list, or any value of a map. */
export const ITEM: Key = "[]";
export const MAP_KEY: Key = "[key]";

/**
 * A place inside a value: keys, each followed by `/`. It stands for what the value itself says there, which for a list
 * is its length and for a variant its name. With `*` at the end, it stands for everything below the place too.
 */
export type Path = string;
export const ITSELF: Path = "";
export const WHOLE: Path = "*";

/** For a call, it stands for whether the call succeeds at all. */
export const SUCCESS_KEY: Key = "[success]";
export const SUCCESS: Path = `${SUCCESS_KEY}/`;

/** Recursive types have endless paths. */
const MAX_PATH_KEYS = 10;

export function pathInto(key: Key, rest: Path): Path {
  return shortened(`${key}/${rest}`, MAX_PATH_KEYS);
}

/** A path of at most that many keys, which stands for no less than the one given. */
export function shortened(path: Path, keys: number): Path {
  let end = 0;
  for (let count = 0; count < keys; count++) {
    end = path.indexOf("/", end) + 1;
    if (end === 0) return path;
  }
  return end === path.length ? path : path.slice(0, end) + WHOLE;
}

/** The first key and the rest. Undefined for `ITSELF` and `WHOLE`. */
export function splitPath(path: Path): readonly [Key, Path] | undefined {
  const end = path.indexOf("/");
  return end < 0 ? undefined : [path.slice(0, end), path.slice(end + 1)];
}

/**
 * Calls `visit` with each place whose value may be, unchanged, the one at that path. False for a value that does more
 * than to put others together or take them apart.
 */
export function forEachSame(value: Value, path: Path, visit: (value: Value, path: Path) => void): boolean {
  if (value.kind === "part") visit(value.of, pathInto(value.key, path));
  else if (value.kind === "either") for (const option of value.options) visit(option, path);
  else if (value.kind === "structure") {
    const [key, rest] = splitPath(path) ?? [undefined, path];
    for (const [name, part] of value.parts) if (key === name || path === WHOLE) visit(part, rest);
  } else return value.kind === "constant";
  return true;
}

export function either(options: Value[], by: readonly Value[] = [], strength: Strength = Strength.data): Value {
  const [only] = options;
  if (only && options.length === 1 && by.length === 0) return only;
  return { kind: "either", options, by, strength, isFiltered: false };
}

export function filtered(value: Value): Either {
  return { kind: "either", options: [value], by: [], strength: Strength.data, isFiltered: true };
}

/** The value that this one always is, through any `let`s. */
export function sole(value: Value): Value {
  let inner = value;
  while (inner.kind === "either" && inner.options.length === 1) inner = inner.options[0] as Value;
  return inner;
}

export function partOf(of: Value, key: Key, at?: Span): Value {
  return of === CONSTANT ? of : { kind: "part", of, key, at };
}

export function holding(key: Key, value: Value): Value {
  return { kind: "structure", parts: [[key, value]] };
}

/** Only a String carries text, so a number or a Bool that is made from one does not. */
export function computed(from: readonly Value[], type: Type): Value {
  if (!isScalar(type.kind === "option" ? type.value : type)) return { kind: "computed", from, strength: Strength.text };
  const varying = from.filter((value) => value !== CONSTANT && value.kind !== "text");
  return varying.length === 0 ? CONSTANT : { kind: "computed", from: varying, strength: Strength.data };
}

/** Whether a value of the type holds no text, no function and no other value. */
export function isScalar({ kind }: Type): boolean {
  return kind === "int" || kind === "bool" || kind === "float" || kind === "unit" || kind === "actor";
}
