import type { Call } from "../../../grammar/ast";
import { BUILTIN_PREFIX, type Builtin } from "../builtins";
import { findPart } from "../data-types";
import { BOOL, INT, STRING, type Type, UNKNOWN } from "../types";
import { CONSTANT, computed, either, filtered, holding, ITEM, MAP_KEY, partOf, Strength, type Value } from "./values";

/** A call of a builtin that needs no capability. */
export interface BuiltinCall {
  readonly builtin: Builtin;
  readonly values: readonly Value[];
  readonly types: readonly Type[];
  readonly result: Type;
  readonly at: Call;
  /** Notes that the builtin calls a function that it was given, and gives that call's result. */
  call(callee: Value, values: readonly Value[], steering: Value): Value;
}

/** What a builtin's result comes from. Without a row in the table, every part of it comes from every part of every argument. */
export function builtinValue(call: BuiltinCall): Value {
  const { builtin, values, types, result } = call;
  const model = MODELS.get(builtin.name.replace(BUILTIN_PREFIX, ""));
  if (model && values.length === builtin.parameters.length) return model(call, ...(values as [Value, Value, Value]));
  const from = [...values];
  const all = computed(from, types.some(({ kind }) => kind === "function") ? UNKNOWN : result);
  for (const [index, type] of types.entries()) {
    if (type.kind !== "function") continue;
    const given = type.parameters.map(() => all);
    from.push(call.call(values[index] as Value, given, all));
  }
  return all;
}

/** What decides whether the call fails. Undefined if it cannot. */
export function builtinSuccess({ builtin: { name, canFail }, values, types: [first] }: BuiltinCall): Value | undefined {
  const mayBeNaN = ({ kind }: Type): boolean => kind === "float" || kind === "unknown";
  if (!canFail || (name === "json_encode" && first && !findPart(first, mayBeNaN))) return undefined;
  if (name === "list_get") return either([CONSTANT], values);
  return computed(name === "__builtin_guard" ? values.slice(1, 2) : values, BOOL);
}

type Model = (call: BuiltinCall, first: Value, second: Value, third: Value) => Value;

const keysOf = (map: Value): Value => partOf(map, MAP_KEY);
const itemOf = (collection: Value): Value => partOf(collection, ITEM);
const sizeOf: Model = (_, collection) => either([CONSTANT], [collection]);
const numeral: Model = (_, value) => ({ kind: "computed", from: [value], strength: Strength.data, isNumeral: true });
const decoded: Model = ({ values: [, pointer], result, at }, text) => ({
  kind: "decoded",
  text,
  pointer,
  type: result,
  at,
});

/** The rows keep apart the fields of items, which the default would mix. Names are without `__builtin_`. */
const MODELS: ReadonlyMap<string, Model> = new Map(
  Object.entries<Model>({
    list_len: sizeOf,
    list_is_empty: sizeOf,
    list_get: (_, list, index) => (index === CONSTANT ? filtered(itemOf(list)) : either([itemOf(list)], [index])),
    list_head: (_, list) => either([holding("Some", filtered(itemOf(list)))], [list]),
    list_push: (_, list, item) => either([list, holding(ITEM, item)], [list]),
    list_concat: (_, first, second) => either([first, second], [first]),
    list_tail: (_, list) => filtered(list),
    list_reverse: (_, list) => either([list], [list]),
    list_slice: (_, list, start, end) => either([filtered(list)], [list, start, end]),
    list_sort: (_, list) => either([list], [list, itemOf(list)]),
    list_sort_by: ({ call }, list, key) => either([list], [list, computed([call(key, [itemOf(list)], list)], BOOL)]),
    map_len: sizeOf,
    map_contains_key: (_, map, key) => either([CONSTANT], [map, keysOf(map), key]),
    map_get: (_, map, key) => either([holding("Some", filtered(itemOf(map)))], [map, keysOf(map), key]),
    map_set: (_, map, key, value) =>
      either([map, holding(ITEM, value), holding(MAP_KEY, key)], [map, keysOf(map), key]),
    map_remove: (_, map, key) => either([filtered(map)], [map, keysOf(map), key]),
    map_keys: (_, map) => either([holding(ITEM, keysOf(map))], [map]),
    map_values: (_, map) => either([holding(ITEM, itemOf(map))], [map, keysOf(map)]),
    debug: (_, value) => value,
    debug_msg: (_, _label, value) => value,
    guard: (_, value) => value,
    int_to_string: numeral,
    // Its `Err` quotes the text.
    try_parse_int: (_, text) =>
      either([holding("Ok", computed([text], INT)), holding("Err", computed([text], STRING))], [text]),
    url_encode: (_, text) => ({ kind: "computed", from: [text], strength: Strength.encoded }),
    json_encode: ({ types: [encodes] }, value) => ({
      kind: "computed",
      from: [value],
      strength: Strength.text,
      encodes,
    }),
    json_decode: decoded,
    json_get: decoded,
  }),
);
