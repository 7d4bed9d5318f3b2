import { CAPABILITIES, type CapabilityName } from "../capabilities/capabilities";
import { type CapabilitySet, NO_CAPABILITIES, setOf } from "../capabilities/capability-set";
import { type FileId, isTestFile } from "./location";
import {
  BOOL,
  FLOAT,
  INT,
  listOf,
  mapOf,
  NET_REPLY,
  optionOf,
  resultOf,
  STRING,
  type Type,
  type TypedSlot,
  UNIT,
} from "./types";

export type TestBuiltinName = keyof typeof TEST_ROWS;

type BuiltinName = keyof typeof TABLE | TestBuiltinName;

/** The builtins that need no capability, and so do not pass the gateway. */
export type PureBuiltinName =
  | {
      [Name in keyof typeof TABLE]: (typeof TABLE)[Name] extends { capability: string } ? never : Name;
    }[keyof typeof TABLE]
  | TestBuiltinName;

export interface Builtin {
  /** What the toolchain knows it by: the reference's first spelling, if it has one. */
  readonly name: BuiltinName;
  /** The spelling to write: `name` without the prefix. */
  readonly shortName: string;
  /** Every spelling, `shortName` first. */
  readonly names: readonly string[];
  /** The spellings that the reference has. The others lose to any function or local of the user's. */
  readonly referenceNames: readonly string[];
  /** A type parameter is an unknown type with a name. */
  readonly parameters: readonly TypedSlot[];
  readonly result: Type;
  /** A type parameter that does not stand for just any type. */
  readonly bound: Bound | undefined;
  readonly doc: string;
  readonly capability: CapabilityName | undefined;
  /** `capability` as a set. */
  readonly declared: CapabilitySet;
  /** What the gateway receives after the call's own arguments. */
  readonly extraArguments: readonly string[];
  /** Whether a well-typed call can end the run, the limits on size aside. */
  readonly canFail: boolean;
  readonly writesOutput: boolean;
  /** Whether a call by one of `referenceNames` reaches the builtin even where a function has its name. */
  readonly beatsFunctions: boolean;
}

export interface Bound {
  readonly parameter: Type;
  /** `json` has a JSON form; `decoded` has one, and must be known in full; `ordered` is an Int, a Float or a String. */
  readonly kind: "json" | "decoded" | "ordered";
}

interface Row {
  readonly alias?: string;
  readonly takes: Readonly<Record<string, Type>>;
  readonly gives: Type;
  readonly bound?: Bound;
  readonly doc: string;
  readonly capability?: CapabilityName;
  readonly extraArguments?: readonly string[];
  readonly canFail?: true;
  readonly writesOutput?: true;
}

export const BUILTIN_PREFIX = "__builtin_";

const T: Type = { kind: "unknown", name: "T" };
const L: Type = { kind: "unknown", name: "L" };
const K: Type = { kind: "unknown", name: "K" };
const LIST = listOf(T);
const MAP = mapOf(T);
const STRINGS = listOf(STRING);

/** The builtins that the reference has too. */
const REFERENCE_ROWS = {
  list_len: { alias: "__builtin_list_len", takes: { list: LIST }, gives: INT, doc: "The number of items in the list." },
  list_get: {
    takes: { list: LIST, index: INT },
    gives: T,
    doc: "The item at the index, counted from 0. An index outside the list ends the run.",
    canFail: true,
  },
  list_push: {
    alias: "__builtin_list_append",
    takes: { list: LIST, item: T },
    gives: LIST,
    doc: "A copy of the list with the item added last.",
  },
  __builtin_list_is_empty: { takes: { list: LIST }, gives: BOOL, doc: "Whether the list has no items." },
  __builtin_list_head: {
    takes: { list: LIST },
    gives: optionOf(T),
    doc: "The first item, or `None` for an empty list.",
  },
  __builtin_list_tail: {
    takes: { list: LIST },
    gives: LIST,
    doc: "The list without its first item. The tail of `[]` is `[]`.",
  },
  __builtin_list_reverse: { takes: { list: LIST }, gives: LIST, doc: "The items in reverse order." },
  __builtin_list_concat: {
    takes: { first: LIST, second: LIST },
    gives: LIST,
    doc: "The items of the first list, then those of the second.",
  },
  parse_int: {
    takes: { text: STRING },
    gives: INT,
    doc: "The Int that the trimmed text spells, or 0 if it spells none.",
  },
  try_parse_int: {
    takes: { text: STRING },
    gives: resultOf(INT, STRING),
    doc: "The Int that the trimmed text spells, or an `Err` that quotes the text.",
  },
  __builtin_int_parse: {
    takes: { text: STRING },
    gives: optionOf(INT),
    doc: "The Int that the text spells, or `None`. It does not trim.",
  },
  __builtin_float_parse: {
    takes: { text: STRING },
    gives: optionOf(FLOAT),
    doc: "The Float that the text spells (also `1e3`, `inf`, `nan`), or `None`. It does not trim.",
  },
  __builtin_int_to_string: { takes: { value: INT }, gives: STRING, doc: "The Int in decimal." },
  __builtin_float_to_string: {
    takes: { value: FLOAT },
    gives: STRING,
    doc: "The shortest digits that give the Float back, with no exponent and no `.0`.",
  },
  __builtin_bool_to_string: { takes: { value: BOOL }, gives: STRING, doc: "The text `true` or `false`." },
  __builtin_string_len: { takes: { text: STRING }, gives: INT, doc: "The length in UTF-8 bytes." },
  __builtin_string_chars: { takes: { text: STRING }, gives: STRINGS, doc: "One String for each Unicode scalar value." },
  str_contains: {
    alias: "__builtin_string_contains",
    takes: { text: STRING, part: STRING },
    gives: BOOL,
    doc: "Whether the part occurs in the text.",
  },
  str_starts_with: {
    alias: "__builtin_string_starts_with",
    takes: { text: STRING, prefix: STRING },
    gives: BOOL,
    doc: "Whether the text starts with the prefix.",
  },
  __builtin_string_ends_with: {
    takes: { text: STRING, suffix: STRING },
    gives: BOOL,
    doc: "Whether the text ends with the suffix.",
  },
  __builtin_string_to_upper: {
    takes: { text: STRING },
    gives: STRING,
    doc: "The text in upper case, by the full Unicode mapping.",
  },
  __builtin_string_to_lower: {
    takes: { text: STRING },
    gives: STRING,
    doc: "The text in lower case, by the full Unicode mapping.",
  },
  __builtin_string_trim: {
    takes: { text: STRING },
    gives: STRING,
    doc: "The text without Unicode whitespace at either end.",
  },
  __builtin_string_join: {
    takes: { parts: STRINGS, separator: STRING },
    gives: STRING,
    doc: "The parts with the separator between them.",
  },
  __builtin_string_split: {
    takes: { text: STRING, separator: STRING },
    gives: STRINGS,
    doc: "The pieces between separators, empty ones too. An empty separator splits into characters.",
  },
  __builtin_string_replace: {
    takes: { text: STRING, from: STRING, to: STRING },
    gives: STRING,
    doc: "The text with every occurrence of `from` replaced by `to`.",
  },
  __builtin_string_slice: {
    takes: { text: STRING, start: INT, end: INT },
    gives: STRING,
    doc: "The bytes from `start` up to `end`. A range that leaves the text or cuts a character gives an empty String.",
  },
  __builtin_map_get: {
    takes: { map: MAP, key: STRING },
    gives: optionOf(T),
    doc: "The value under the key, or `None`.",
  },
  __builtin_map_set: {
    takes: { map: MAP, key: STRING, value: T },
    gives: MAP,
    doc: "A copy of the map with the value under the key.",
  },
  __builtin_map_remove: {
    takes: { map: MAP, key: STRING },
    gives: MAP,
    doc: "A copy of the map without the key, which need not be in it.",
  },
  __builtin_map_contains_key: { takes: { map: MAP, key: STRING }, gives: BOOL, doc: "Whether the map has the key." },
  __builtin_map_len: { takes: { map: MAP }, gives: INT, doc: "The number of keys in the map." },
  __builtin_map_keys: { takes: { map: MAP }, gives: STRINGS, doc: "The keys, sorted by their bytes." },
  __builtin_map_values: { takes: { map: MAP }, gives: LIST, doc: "The values, in the order of their keys." },
  __builtin_debug: {
    takes: { value: T },
    gives: T,
    doc: "Prints the value to the run's output and gives it back.",
    writesOutput: true,
  },
  __builtin_debug_msg: {
    takes: { label: L, value: T },
    gives: T,
    doc: "Prints the label and the value to the run's output and gives the value back.",
    writesOutput: true,
  },
  __builtin_guard: {
    takes: { value: T, holds: BOOL, label: STRING },
    gives: T,
    doc: "Gives the value back if the condition holds, else ends the run with the label.",
    canFail: true,
  },
  net_fetch: {
    takes: { url: STRING },
    gives: STRING,
    doc: "The body of the answer to a GET request.",
    capability: "net.fetch",
  },
  net_request: {
    takes: { url: STRING, method: STRING, body: STRING },
    gives: STRING,
    doc: "The body of the answer to an HTTP request.",
    capability: "net.fetch",
  },
  llm_call: {
    takes: { prompt: STRING, model: STRING },
    gives: STRING,
    doc: "The model's reply to the prompt.",
    capability: "llm.call",
  },
  fs_read: { takes: { path: STRING }, gives: STRING, doc: "The text of the file.", capability: "fs.read" },
  fs_list: {
    takes: { folder: STRING },
    gives: STRINGS,
    doc: "The names in the folder, sorted.",
    capability: "fs.read",
    extraArguments: ["list"],
  },
  fs_write: {
    takes: { path: STRING, text: STRING },
    gives: BOOL,
    doc: "Replaces the file's content with the text.",
    capability: "fs.write",
  },
  fs_append: {
    takes: { path: STRING, text: STRING },
    gives: BOOL,
    doc: "Adds the text to the end of the file.",
    capability: "fs.write",
    extraArguments: ["append"],
  },
  fs_delete: {
    takes: { path: STRING },
    gives: BOOL,
    doc: "Deletes the file.",
    capability: "fs.write",
    extraArguments: ["", "delete"],
  },
  time_now: { takes: {}, gives: INT, doc: "The time in milliseconds since 1970.", capability: "time.now" },
  random_int: {
    takes: { low: INT, high: INT },
    gives: INT,
    doc: "A random Int from `low` to `high`, both included.",
    capability: "random",
  },
  step_input: {
    takes: { name: STRING },
    gives: STRING,
    doc: "The step's input of that name, as tagged JSON.",
    capability: "step.input",
  },
} satisfies Record<string, Row>;

/** The builtins that only we have. */
const OWN_ROWS = {
  json_encode: {
    takes: { value: T },
    gives: STRING,
    bound: { parameter: T, kind: "json" },
    doc: "The value as compact JSON. NaN or an infinity in it ends the run.",
    canFail: true,
  },
  json_decode: {
    takes: { text: STRING },
    gives: resultOf(T, STRING),
    bound: { parameter: T, kind: "decoded" },
    doc: "The JSON text as a value of the type that is expected of the call, or an `Err` that says where it does not fit.",
  },
  json_get: {
    takes: { text: STRING, pointer: STRING },
    gives: resultOf(T, STRING),
    bound: { parameter: T, kind: "decoded" },
    doc: "As `json_decode`, for the part of the text at a JSON Pointer such as `/orders/0/id`.",
  },
  int_to_float: { takes: { value: INT }, gives: FLOAT, doc: "The nearest Float." },
  float_round: {
    takes: { value: FLOAT },
    gives: INT,
    doc: "The nearest Int, with halves away from zero. NaN, or a Float outside the range of an Int, ends the run.",
    canFail: true,
  },
  list_range: {
    takes: { start: INT, end: INT },
    gives: listOf(INT),
    doc: "The Ints from `start` up to `end`, without `end`.",
  },
  list_slice: {
    takes: { list: LIST, start: INT, end: INT },
    gives: LIST,
    doc: "The items from index `start` up to `end`, without `end`, as far as the list has them.",
  },
  list_contains: { takes: { list: LIST, item: T }, gives: BOOL, doc: "Whether any item of the list equals this one." },
  list_sort: {
    takes: { list: LIST },
    gives: LIST,
    bound: { parameter: T, kind: "ordered" },
    doc: "The Ints, Floats or Strings in ascending order, with NaN last.",
  },
  list_sort_by: {
    takes: { list: LIST, key: { kind: "function", parameters: [T], result: K } as Type },
    gives: LIST,
    bound: { parameter: K, kind: "ordered" },
    doc: "The items in the order of the Int, Float or String that the pure function `key` gives for each. Equal ones keep their order.",
    canFail: true,
  },
  string_find: {
    takes: { text: STRING, part: STRING },
    gives: optionOf(INT),
    doc: "The byte offset at which the part first occurs in the text, or `None`.",
  },
  url_encode: {
    takes: { text: STRING },
    gives: STRING,
    doc: "The text with all but `A-Z a-z 0-9 - . _ ~` percent-encoded, for a part of a URL's path or query.",
  },
  time_format: {
    takes: { ms: INT },
    gives: STRING,
    doc: "Milliseconds since 1970 as `2023-11-14T22:13:20.000Z`. A year outside 0 to 9999 ends the run.",
    canFail: true,
  },
  time_parse: {
    takes: { text: STRING },
    gives: optionOf(INT),
    doc: "The milliseconds since 1970 of an RFC 3339 time such as `2023-11-15T00:13:20+02:00`, or `None`.",
  },
  net_send: {
    takes: { url: STRING, method: STRING, body: STRING, headers: mapOf(STRING) },
    gives: resultOf(NET_REPLY, STRING),
    doc: "The reply to an HTTP request, whatever its status, or an `Err` if no reply came.",
    capability: "net.fetch",
  },
} satisfies Record<string, Row>;

/** The builtins that only test files have. */
const TEST_ROWS = {
  assert: {
    takes: { holds: BOOL, message: STRING },
    gives: UNIT,
    doc: "Fails the test with the message, unless the condition holds.",
    canFail: true,
  },
  assert_eq: {
    takes: { actual: T, expected: T },
    gives: UNIT,
    doc: "Fails the test unless the values are equal, and shows where they differ.",
    canFail: true,
  },
  demo_answer: {
    takes: { capability: STRING, value: T },
    gives: UNIT,
    doc: "Queues the answer to the capability's next call. The test fails if no call takes it.",
    canFail: true,
  },
  demo_failure: {
    takes: { capability: STRING, message: STRING },
    gives: UNIT,
    doc: "Makes the capability's next call fail with the message. The test fails if there is no such call.",
    canFail: true,
  },
} satisfies Record<string, Row>;

/** Their first argument names a capability. */
export const ANSWERING_BUILTINS: readonly string[] = ["demo_answer", "demo_failure"] satisfies TestBuiltinName[];

const TABLE = { ...REFERENCE_ROWS, ...OWN_ROWS };

const builtinOf = ([name, row]: [string, Row]): Builtin => ({
  name: name as BuiltinName,
  ...spellingsOf(name, row),
  bound: row.bound,
  parameters: Object.entries(row.takes).map(([parameter, type]) => ({ name: parameter, type })),
  result: row.gives,
  doc: row.doc,
  capability: row.capability,
  declared: row.capability ? setOf(row.capability) : NO_CAPABILITIES,
  extraArguments: row.extraArguments ?? [],
  canFail: row.canFail ?? row.capability !== undefined,
  writesOutput: row.writesOutput ?? false,
  beatsFunctions: name in REFERENCE_ROWS && (row.capability === undefined || row.capability === "step.input"),
});

/** The builtins that every file has. A test file has more. */
export const BUILTINS: readonly Builtin[] = Object.entries<Row>(TABLE).map(builtinOf);

const TEST_BUILTINS = new Map(Object.entries<Row>(TEST_ROWS).map((entry) => [entry[0], builtinOf(entry)]));

export function builtinsIn(file: FileId): readonly Builtin[] {
  return isTestFile(file) ? [...BUILTINS, ...TEST_BUILTINS.values()] : BUILTINS;
}

function spellingsOf(name: string, { alias }: Row): Pick<Builtin, "shortName" | "names" | "referenceNames"> {
  const written = alias ? [name, alias] : [name];
  const short = written.map((spelling) => spelling.replace(BUILTIN_PREFIX, ""));
  return {
    shortName: short[0] as string,
    names: [...new Set([...short, ...written])],
    referenceNames: name in REFERENCE_ROWS ? written : [],
  };
}

const BY_SPELLING = new Map(BUILTINS.flatMap((builtin) => builtin.names.map((name) => [name, builtin] as const)));

/** With a test file, the builtins of tests count too. */
export function findBuiltin(spelling: string, file?: FileId): Builtin | undefined {
  return BY_SPELLING.get(spelling) ?? (file && isTestFile(file) ? findTestBuiltin(spelling) : undefined);
}

export function findTestBuiltin(name: string): Builtin | undefined {
  return TEST_BUILTINS.get(name);
}

/** How a suggestion writes the builtin: short, unless the file is to stay portable or has that name for something else. */
export function spellingOf(builtin: Builtin, isPortable: boolean, isTaken: (name: string) => boolean): string {
  return isPortable || isTaken(builtin.shortName) ? builtin.name : builtin.shortName;
}

/** The builtin that such a call reaches even where a function has that name. */
export function builtinThatBeats(name: string, argumentCount: number): Builtin | undefined {
  const builtin = findBuiltin(name);
  if (!builtin?.beatsFunctions || !builtin.referenceNames.includes(name)) return undefined;
  return builtin.parameters.length === argumentCount ? builtin : undefined;
}

const NEEDS = new Map<string, CapabilitySet>(
  CAPABILITIES.flatMap(({ name, keyword }) => (keyword ? [[keyword, setOf(name)] as const] : [])),
);

export function needsOfKeyword(word: string): CapabilitySet {
  return NEEDS.get(word) ?? NO_CAPABILITIES;
}
