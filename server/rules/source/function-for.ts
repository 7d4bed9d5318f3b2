import { BUILTINS } from "../../language/builtins";
import { closestName } from "../../language/suggest";
import { sameType, type Type } from "../../language/types";
import type { Site } from "./site";

/** What other languages call the builtins' last words. */
const FOREIGN_METHODS: ReadonlyMap<string, string> = new Map([
  ["length", "len"],
  ["size", "len"],
  ["count", "len"],
  ["first", "head"],
  ["includes", "contains"],
  ["insert", "set"],
  ["str", "to_string"],
]);

/** The function or builtin that takes such a value first, and does what a method of that name would. */
export function functionFor(method: string, owner: Type, site: Site): string | undefined {
  const first = site.module.scope.functions.get(method)?.parameters[0];
  if (first && sameType(first.type, owner)) return method;
  const byMethod = new Map<string, string>();
  for (const { names, name, parameters } of BUILTINS) {
    if (parameters[0]?.type.kind !== owner.kind) continue;
    for (const spelling of names)
      byMethod.set(spelling.replace(/^(__builtin_)?(list_|map_|string_|str_|int_|float_|bool_)?/, ""), name);
  }
  return (
    byMethod.get(FOREIGN_METHODS.get(method) ?? method) ?? byMethod.get(closestName(method, byMethod.keys()) ?? "")
  );
}
