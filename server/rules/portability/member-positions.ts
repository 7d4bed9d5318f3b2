import type { Name } from "../../../grammar/ast";
import { joinSentences } from "../../../grammar/explanation";
import { type Node, walk } from "../../../grammar/walk";
import { reachableFrom } from "../../language/flow/call-graph";
import { sameElements } from "../../language/lists";
import { type CheckedFunction, type CheckedType, locate, type Module } from "../../language/module";
import type { DeclaredType } from "../../language/types";
import type { Related } from "../finding";
import { type Difference, differs, type Found } from "./difference";
import { type FlatProgram, type FunctionFacts, isSound } from "./flat-program";

/** The reference takes the position of a field or a variant from the first type that has its name. */
export interface MemberClashes {
  /** Of each module. */
  readonly types: readonly (readonly CheckedType[])[];
  /** Undefined when all types agree on every position. The same function for as long as the types are the same. */
  readonly misreadIn: ((checked: CheckedFunction) => readonly Misread[] | undefined) | undefined;
}

interface Misread {
  readonly name: Name;
  readonly meant: DeclaredType;
  readonly taken: DeclaredType;
  /** Whether it is the type's own name that is taken for another's. */
  readonly isTypeName: boolean;
}

export function findMemberClashes(program: FlatProgram, previous: MemberClashes | undefined): MemberClashes {
  const types = program.modules.map((module) => module.types);
  if (previous && sameElements(previous.types, types)) return previous;
  const first = { record: new Map<string, DeclaredType>(), enum: new Map<string, DeclaredType>() };
  const firstNamed = new Map<string, DeclaredType>();
  let hasClash = false;
  for (const { type } of types.flat()) {
    if (!type.isWhole) continue;
    const namesake = firstNamed.get(type.name);
    if (namesake) hasClash ||= !haveSameMembers(namesake, type);
    else firstNamed.set(type.name, type);
    for (const [member, position] of type.positions) {
      const owner = first[type.kind].get(member);
      if (owner) hasClash ||= owner.positions.get(member) !== position;
      else first[type.kind].set(member, type);
    }
  }
  const misreadAt = (checked: CheckedFunction, node: Node, parent: Node | undefined): Misread | undefined => {
    const typeName = typeNameNeededBy(node);
    const name = typeName ?? memberNameIn(node, parent);
    const referent = name && checked.referentOf(name);
    if (!name || !referent) return undefined;
    if (referent.kind === "type") {
      const taken = firstNamed.get(name.text) ?? referent.type;
      return haveSameMembers(taken, referent.type)
        ? undefined
        : { name, meant: referent.type, taken, isTypeName: true };
    }
    if (referent.kind !== "field" && referent.kind !== "variant") return undefined;
    const meant = referent.kind === "field" ? referent.record : referent.enum;
    const taken = first[meant.kind].get(name.text) ?? meant;
    const agrees = !meant.isWhole || taken.positions.get(name.text) === referent.index;
    return agrees ? undefined : { name, meant, taken, isTypeName: false };
  };
  const misreadIn = (checked: CheckedFunction): Misread[] | undefined => {
    if (!isSound(checked)) return undefined;
    const misreads: Misread[] = [];
    walk(checked.item, (node, parent) => {
      const misread = misreadAt(checked, node, parent);
      if (misread) misreads.push(misread);
    });
    return misreads.length > 0 ? misreads : undefined;
  };
  return { types, misreadIn: hasClash ? misreadIn : undefined };
}

export function memberPositions(program: FlatProgram, facts: FunctionFacts, { misreadIn }: MemberClashes): Found[] {
  if (!misreadIn) return [];
  const { own, libraries } = program;
  const found = facts
    .foundIn(own, misreadIn)
    .flatMap(([checked, misreads]) => misreads.map((misread): Found => [checked.item, explain(program, misread)]));
  if (libraries.length < 2) return found;
  // A library that is right by itself can go wrong behind an earlier import.
  const starts = own.functions.map((checked) => ({ module: own, checked }));
  const unreported = new Map(libraries.map(({ module, item }) => [module, item]));
  const pasted = (file: string): Module | undefined => program.modules.find((module) => module.file === file);
  for (const { module, checked } of reachableFrom(starts, pasted)) {
    const item = unreported.get(module);
    const misread = item && facts.of(checked, misreadIn)?.find(({ taken }) => taken.file !== module.file);
    if (!item || !misread) continue;
    unreported.delete(module);
    const { explanation, related = [] } = explain(program, misread);
    const site = { location: locate(module, checked.item, misread.name), message: "The library uses it here." };
    const inLibrary = {
      fact: `After the imports above it, \`${checked.signature.name}\` of this library goes wrong.`,
      cause: joinSentences(explanation.fact, explanation.cause),
      wayOut: explanation.wayOut,
    };
    found.push([item, { ...differs(item.name ?? item, inLibrary), related: [site, ...related] }]);
  }
  return found;
}

/** A spread and a variant look their type up by its name. */
function typeNameNeededBy(node: Node): Name | undefined {
  if (node.kind === "variant-literal") return node.enumName;
  return node.kind === "record-literal" && node.base ? node.name : undefined;
}

/** Inner patterns are never tested, and qualified ones never compile. */
function memberNameIn(node: Node, parent: Node | undefined): Name | undefined {
  const isTested = node.kind === "variant-pattern" && !node.enumName && parent?.kind === "match";
  return node.kind === "field" || isTested ? node.name : undefined;
}

function haveSameMembers(one: DeclaredType, other: DeclaredType): boolean {
  return one === other || (one.kind === other.kind && `${[...one.positions]}` === `${[...other.positions]}`);
}

function explain(program: FlatProgram, { name, meant, taken, isTypeName }: Misread): Difference {
  const [type, member] = meant.kind === "record" ? ["record", "field"] : ["enum", "variant"];
  const ordinal = (owner: DeclaredType): number => (owner.positions.get(name.text) ?? 0) + 1;
  const explanation = isTypeName
    ? {
        fact: `The reference takes the first type named \`${name.text}\`, which an import declares with other members.`,
        wayOut: "Rename one of them.",
      }
    : {
        fact: `The reference finds a ${member} through the first ${type} that has its name.`,
        cause: `\`${name.text}\` is ${member} ${ordinal(taken)} of \`${taken.name}\` but ${member} ${ordinal(meant)} of \`${meant.name}\`, so it would use the wrong one.`,
        wayOut: "Give it one position in both, or rename it.",
      };
  return { ...differs(name, explanation), related: declarationOf(program, taken) };
}

function declarationOf({ modules }: FlatProgram, type: DeclaredType): Related[] {
  const module = modules.find(({ file }) => file === type.file);
  const item = module?.typeNamed(type.name)?.item;
  if (!module || !item) return [];
  return [{ location: locate(module, item, item.name ?? item), message: `\`${type.name}\` is declared first.` }];
}
