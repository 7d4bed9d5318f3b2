// Data is what can leave a program: as JSON, or as a step's result that another step takes.
import { KEYWORDS } from "../../grammar/notation";
import { type DeclaredType, isDeclared, membersOf, partsOf, type Type } from "./types";

/** No field can be named like a keyword, so `type_` stands for the key `type`. */
export function jsonKeyOf(field: string): string {
  return field.endsWith("_") && KEYWORDS.has(field.slice(0, -1)) ? field.slice(0, -1) : field;
}

/** The first type in it, at any depth, that has no JSON form: a function, an actor, or an Option directly in an Option. */
export function partWithoutJson(type: Type): Type | undefined {
  return findPart(type, (part) => isLocalToRun(part) || (part.kind === "option" && part.value.kind === "option"));
}

/** The first place at which a reader's type cannot take a value of a writer's. */
export type Misfit = {
  /** The fields and variants that lead there. */
  readonly path: readonly string[];
  /** The writer's and the reader's record or enum that has the last of those. */
  readonly owners: readonly DeclaredType[];
} & (
  | { readonly kind: "type" | "not-data"; readonly given: Type; readonly taken: Type }
  | {
      /** The writer lacks the field, the reader lacks the variant, or only one of them gives it a payload. */
      readonly kind: "field" | "variant" | "payload";
      readonly given: DeclaredType;
      readonly taken: DeclaredType;
      readonly member: string;
    }
);

interface Pair {
  readonly given: Type;
  readonly taken: Type;
  readonly member?: string;
  readonly outer?: Pair;
}

/**
 * A value crosses by the names of fields and variants, so the reader's types may have other names, fewer fields and more
 * variants. What is unknown or broken has its own error, and fits.
 */
export function findMisfit(given: Type, taken: Type): Misfit | undefined {
  const seen = new Map<Type, Set<Type>>();
  const pairs: Pair[] = [{ given, taken }];
  for (const pair of pairs) {
    const { given, taken } = pair;
    const partners = seen.get(given) ?? new Set();
    if (partners.has(taken) || isUnclear(given) || isUnclear(taken)) continue;
    seen.set(given, partners.add(taken));
    if (isLocalToRun(taken)) return { kind: "not-data", given, taken, ...placeOf(pair) };
    if (given.kind !== taken.kind) return { kind: "type", given, taken, ...placeOf(pair) };
    const takenParts = partsOf(taken);
    for (const [index, part] of partsOf(given).entries()) {
      pairs.push({ given: part, taken: takenParts[index] as Type, outer: pair });
    }
    if (!isDeclared(given) || !isDeclared(taken)) continue;
    const [givenMembers, takenMembers] = [membersOf(given), membersOf(taken)];
    for (const { name: member } of given.kind === "record" ? takenMembers : givenMembers) {
      const from = givenMembers[given.positions.get(member) ?? -1];
      const to = takenMembers[taken.positions.get(member) ?? -1];
      if (!from || !to || !from.type !== !to.type) {
        return { kind: from ? (to ? "payload" : "variant") : "field", given, taken, member, ...placeOf(pair) };
      }
      if (from.type && to.type) pairs.push({ given: from.type, taken: to.type, member, outer: pair });
    }
  }
  return undefined;
}

function placeOf(last: Pair): Pick<Misfit, "path" | "owners"> {
  const members: Pair[] = [];
  for (let pair: Pair | undefined = last; pair; pair = pair.outer) if (pair.member) members.push(pair);
  const owner = members[0]?.outer;
  const owners = owner ? [owner.given, owner.taken].filter(isDeclared) : [];
  return { path: members.map(({ member }) => member as string).reverse(), owners };
}

function isUnclear(type: Type): boolean {
  return type.kind === "unknown" || (isDeclared(type) && !type.isWhole);
}

const HOLDS_FUNCTION = new WeakMap<Type, boolean>();

/** Whether a value of the type is a function or may have one inside. It is asked of every local. */
export function holdsFunction(type: Type): boolean {
  if (!isDeclared(type) && partsOf(type).length === 0) return false;
  const known = HOLDS_FUNCTION.get(type);
  if (known !== undefined) return known;
  const holds = findPart(type, ({ kind }) => kind === "function") !== undefined;
  HOLDS_FUNCTION.set(type, holds);
  return holds;
}

/** A function or an actor means nothing outside the program that made it. */
function isLocalToRun({ kind }: Type): boolean {
  return kind === "function" || kind === "actor";
}

export function findPart(root: Type, isWanted: (part: Type) => boolean): Type | undefined {
  const types = new Set([root]);
  for (const type of types) {
    if (isWanted(type)) return type;
    for (const part of partsOf(type)) types.add(part);
    if (isDeclared(type)) for (const member of membersOf(type)) if (member.type) types.add(member.type);
  }
  return undefined;
}
