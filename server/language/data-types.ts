// Data is what can leave a program: as JSON, or as a step's result that another step takes.
import { KEYWORDS } from "../../grammar/notation";
import { partsOf, type Type } from "./types";

/** No field can be named like a keyword, so `type_` stands for the key `type`. */
export function jsonKeyOf(field: string): string {
  return field.endsWith("_") && KEYWORDS.has(field.slice(0, -1)) ? field.slice(0, -1) : field;
}

/** The first type in it, at any depth, that has no JSON form: a function, an actor, or an Option directly in an Option. */
export function partWithoutJson(type: Type): Type | undefined {
  return findPart(type, (part) => isLocalToRun(part) || (part.kind === "option" && part.value.kind === "option"));
}

/** A function or an actor means nothing outside the program that made it. */
function isLocalToRun({ kind }: Type): boolean {
  return kind === "function" || kind === "actor";
}

function findPart(root: Type, isWanted: (part: Type) => boolean): Type | undefined {
  const types = new Set([root]);
  for (const type of types) {
    if (isWanted(type)) return type;
    for (const part of partsOf(type)) types.add(part);
    if (type.kind === "record") for (const field of type.fields) types.add(field.type);
    if (type.kind === "enum") for (const { payload } of type.variants) if (payload) types.add(payload);
  }
  return undefined;
}
