import type { PureBuiltinName } from "../../language/builtins";
import { Fault } from "../run-error";
import { floatToText, parseFloatText } from "../values/float";
import { type Int, parseInteger } from "../values/int";
import { append, concatLists, itemAt, itemsOf, type List, listFrom, tail } from "../values/list";
import { type MapValue, withEntry } from "../values/map";
import { concatTexts, decode, encode, flatten, sliceText, type Text } from "../values/text";
import { characters, hasPartAt, join, replace, split, trim } from "../values/text-operations";
import { NONE, optional, type Value, Variant, WRAPPER_TAGS } from "../values/value";

/** These need the run, or the types of their arguments. */
export type ReportingBuiltin = "__builtin_debug" | "__builtin_debug_msg" | "__builtin_guard";

/** The translator writes these in place. */
type LengthBuiltin = "list_len" | "__builtin_string_len";

type PlainBuiltin = Exclude<PureBuiltinName, ReportingBuiltin | LengthBuiltin>;

type Implementation = (...values: never[]) => Value;

/** Those whose time grows with the length of their first argument, or of their result. */
export const LINEAR_BUILTINS = {
  __builtin_list_reverse: (list: List) => listFrom(itemsOf(list).reverse()),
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
  __builtin_string_to_upper: (text: Text) => encode(decode(text).toUpperCase()),
  __builtin_string_to_lower: (text: Text) => encode(decode(text).toLowerCase()),
  __builtin_string_trim: trim,
  __builtin_string_join: join,
  __builtin_string_split: split,
  __builtin_string_replace: replace,
  __builtin_map_keys: (map: MapValue) => listFrom(map.keysArray()),
  __builtin_map_values: (map: MapValue) => listFrom(map.valuesArray()),
} satisfies Partial<Record<PlainBuiltin, Implementation>>;

export const PLAIN_BUILTINS: Readonly<Record<PlainBuiltin, Implementation>> = {
  ...LINEAR_BUILTINS,
  list_get(list: List, index: Int): Value {
    if (typeof index === "number" && index >= 0 && index < list.length) return itemAt(list, index);
    throw outOfBounds(list, index);
  },
  list_push: append,
  __builtin_list_is_empty: (list: List) => list.length === 0,
  __builtin_list_head: (list: List) => (list.length === 0 ? NONE : new Variant(WRAPPER_TAGS.Some, itemAt(list, 0))),
  __builtin_list_tail: tail,
  __builtin_list_concat: concatLists,
  __builtin_int_to_string: (value: Int) => `${value}` as Text,
  __builtin_float_to_string: (value: number) => floatToText(value) as Text,
  __builtin_bool_to_string: (value: boolean) => (value ? "true" : "false") as Text,
  str_starts_with: (text: Text, prefix: Text) => hasPartAt(text, prefix, 0),
  __builtin_string_ends_with: (text: Text, suffix: Text) => hasPartAt(text, suffix, text.length - suffix.length),
  __builtin_string_slice: (text: Text, start: Int, end: Int) =>
    typeof start === "number" && typeof end === "number" ? sliceText(text, start, end) : encode(""),
  __builtin_map_get: (map: MapValue, key: Text) => optional(map.get(flatten(key))),
  __builtin_map_set: withEntry,
  __builtin_map_remove: (map: MapValue, key: Text) => map.without(flatten(key), true),
  __builtin_map_contains_key: (map: MapValue, key: Text) => map.has(flatten(key)),
  __builtin_map_len: (map: MapValue) => map.size,
};

function outOfBounds(list: List, index: Int): Fault {
  return new Fault("IndexOutOfBounds", `list index out of bounds: index ${index}, length ${list.length}`);
}
