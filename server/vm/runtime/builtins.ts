import { findTestBuiltin, type PureBuiltinName, type TestBuiltinName } from "../../language/builtins";
import type { Location } from "../../language/location";
import { showType } from "../../language/show";
import { replaceEach } from "../../protocol/text";
import { decodeJson, encodeJson } from "../convert/json";
import { Fault } from "../run-error";
import { type FunctionValueType, payloadType, type ValueType } from "../value-type";
import type { Meter } from "../values/equal";
import { floatToText, parseFloatText } from "../values/float";
import { type Int, parseInteger, roundToInt, toFloat } from "../values/int";
import { append, concatLists, itemAt, type List, listFrom, reverse, sliceList, tail } from "../values/list";
import { contains, range, sortBy } from "../values/list-operations";
import { keysOf, type MapValue, valueOfKey, valuesOf, withEntry, withoutEntry } from "../values/map";
import { concatTexts, encode, flatten, mapText, sliceText, type Text } from "../values/text";
import { characters, hasPartAt, join, replace, split, trim } from "../values/text-operations";
import { formatTime, parseTime } from "../values/time";
import {
  ExplainedErr,
  NONE,
  optional,
  TypedValue,
  type Value,
  ValueError,
  Variant,
  WRAPPER_TAGS,
} from "../values/value";
import { type CurrentRun, isReporting, type ReportingBuiltin, reportingBuiltin } from "./checks-and-debug";

/** The translator writes the lengths in place, and the compiler writes a function for the sort. */
type WrittenInPlace = "list_len" | "__builtin_string_len" | "list_sort_by";

type PlainBuiltin = Exclude<
  PureBuiltinName,
  WrittenInPlace | ReportingBuiltin | TestBuiltinName | keyof typeof TYPED_BUILTINS
>;

type Implementation = (...values: never[]) => Value;

/** The types of one call. */
type Signature = Omit<FunctionValueType, "kind">;

export function implementationOf(
  name: PureBuiltinName,
  signature: Signature,
  run: CurrentRun,
  meter: Meter,
  location: Location,
): Implementation {
  if (findTestBuiltin(name)) {
    return (...values: Value[]) => {
      const { options } = run;
      if (!options.testBuiltin) throw new Fault("TestFailed", `\`${name}\` works only while a test runs`);
      const typed = signature.parameters.map((type, index) => new TypedValue(values[index] as Value, type));
      options.testBuiltin(name as TestBuiltinName, typed, location, meter);
      return null;
    };
  }
  if (isReporting(name)) return reportingBuiltin(name, signature.parameters, run, meter);
  if (name in TYPED_BUILTINS) return TYPED_BUILTINS[name as keyof typeof TYPED_BUILTINS](signature, meter);
  return PLAIN_BUILTINS[name as PlainBuiltin];
}

/** Whether a builtin without a capability prints, logs or tells a test. */
export function hasOutput(name: PureBuiltinName): boolean {
  return isReporting(name) || findTestBuiltin(name) !== undefined;
}

/** The builtins that need the types of the call. Each tells the meter how much work it does. */
const TYPED_BUILTINS = {
  json_encode:
    ({ parameters: [type] }, meter) =>
    (value: Value) => {
      const text = encodeJson(new TypedValue(value, type as ValueType));
      meter.spend(text.length);
      return text;
    },
  json_decode: jsonDecoder,
  json_get: jsonDecoder,
  list_contains:
    ({ parameters: [, type] }, meter) =>
    (list: List, item: Value) =>
      contains(list, item, type as ValueType, meter),
  list_sort:
    ({ result }, meter) =>
    (list: List) =>
      sortBy(list, list, result, meter),
} satisfies Partial<Record<PureBuiltinName, (signature: Signature, meter: Meter) => Implementation>>;

function jsonDecoder({ result }: Signature, meter: Meter): Implementation {
  const type = payloadType(result, WRAPPER_TAGS.Ok) as ValueType;
  return (text: Text, pointer?: Text) => {
    meter.spend(text.length);
    try {
      return new Variant(WRAPPER_TAGS.Ok, decodeJson(text, type, pointer).value);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      return new ExplainedErr(
        encode(error.message),
        `the decoded text does not fit \`${showType(type)}\`${error.place}`,
      );
    }
  };
}

/** The builtins whose time grows with the length of their first argument, or of their result. */
export const LINEAR_BUILTINS = {
  parse_int: (text: Text) => parseInteger(flatten(trim(text))) ?? 0,
  try_parse_int(text: Text): Variant {
    const value = parseInteger(flatten(trim(text)));
    if (value !== undefined) return new Variant(WRAPPER_TAGS.Ok, value);
    return new Variant(WRAPPER_TAGS.Err, concatTexts(encode("invalid integer: "), text));
  },
  __builtin_int_parse: (text: Text) => optional(parseInteger(flatten(text))),
  __builtin_float_parse: (text: Text) => optional(parseFloatText(flatten(text))),
  __builtin_string_chars: (text: Text) => listFrom(characters(text)),
  str_contains: (text: Text, part: Text) => flatten(text).includes(flatten(part)),
  __builtin_string_to_upper: (text: Text) => mapText(text, toUpperCase),
  __builtin_string_to_lower: (text: Text) => mapText(text, toLowerCase),
  __builtin_string_trim: trim,
  __builtin_string_join: join,
  __builtin_string_split: split,
  __builtin_string_replace: replace,
  __builtin_map_keys: keysOf,
  __builtin_map_values: valuesOf,
  list_range: range,
  string_find(text: Text, part: Text): Variant {
    const offset = flatten(text).indexOf(flatten(part));
    return optional(offset < 0 ? undefined : offset);
  },
  url_encode: (text: Text) => encode(replaceEach(flatten(text), /[^\w.~-]/g, percentEncode)),
  time_parse: (text: Text) => optional(parseTime(flatten(text))),
} satisfies Partial<Record<PlainBuiltin, Implementation>>;

const PLAIN_BUILTINS: Readonly<Record<PlainBuiltin, Implementation>> = {
  ...LINEAR_BUILTINS,
  list_get(list: List, index: Int): Value {
    if (typeof index === "number" && index >= 0 && index < list.length) return itemAt(list, index);
    throw outOfBounds(list, index);
  },
  list_push: append,
  __builtin_list_is_empty: (list: List) => list.length === 0,
  __builtin_list_head: (list: List) => (list.length === 0 ? NONE : new Variant(WRAPPER_TAGS.Some, itemAt(list, 0))),
  __builtin_list_tail: tail,
  __builtin_list_reverse: reverse,
  __builtin_list_concat: concatLists,
  __builtin_int_to_string: (value: Int) => `${value}` as Text,
  __builtin_float_to_string: (value: number) => floatToText(value) as Text,
  __builtin_bool_to_string: (value: boolean) => (value ? "true" : "false") as Text,
  str_starts_with: (text: Text, prefix: Text) => hasPartAt(text, prefix, 0),
  __builtin_string_ends_with: (text: Text, suffix: Text) => hasPartAt(text, suffix, text.length - suffix.length),
  __builtin_string_slice: (text: Text, start: Int, end: Int) =>
    typeof start === "number" && typeof end === "number" ? sliceText(text, start, end) : encode(""),
  __builtin_map_get: (map: MapValue, key: Text) => optional(valueOfKey(map, key)),
  __builtin_map_set: withEntry,
  __builtin_map_remove: withoutEntry,
  __builtin_map_contains_key: (map: MapValue, key: Text) => valueOfKey(map, key) !== undefined,
  __builtin_map_len: (map: MapValue) => map.size,
  int_to_float: toFloat,
  float_round: roundToInt,
  list_slice: (list: List, start: Int, end: Int) => sliceList(list, toFloat(start), toFloat(end)),
  time_format: (ms: Int) => formatTime(ms) as Text,
};

function toUpperCase(text: string): string {
  return text.toUpperCase();
}

function toLowerCase(text: string): string {
  return text.toLowerCase();
}

function percentEncode(byte: string): string {
  return `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
}

function outOfBounds(list: List, index: Int): Fault {
  return new Fault("IndexOutOfBounds", `list index out of bounds: index ${index}, length ${list.length}`);
}
