// Every place that names a declared thing, in its own program and in the other steps of a workflow.
import { addNew, addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import { type CheckedFunction, isFunctionUse, type Module, type Referent, type Signature } from "../../language/module";
import { type DeclaredType, isDeclared, membersOf, partsOf, type Type } from "../../language/types";
import { offeredTypeOf, parametersOf, resultTypeOf } from "../../project/analysis/step-parameters";
import type { Project } from "../../project/project";
import { filesAround, modulesMentioning, modulesSharingType } from "../search";
import { nameOfReferent, sameFunction, sameReferent, topLevelDeclarationOf } from "./declarations";
import { namesWrittenIn, type PlacedItem, place, placedItems, type WrittenName } from "./names";

export type Mention = PlacedItem & WrittenName;

/** One declared thing, with every place that names it. */
export interface Mentioned {
  readonly referent: Referent;
  readonly mentions: readonly Mention[];
}

/**
 * The referent comes first. A value passes between steps by the names of its fields and variants, so such a member also
 * has counterparts in the types that take or give it in other steps, whatever those types are called.
 */
export function withCounterparts(project: Project, referent: Referent, user: PlacedItem): Mentioned[] {
  const found: Mentioned[] = [{ referent, mentions: mentionsInProject(project, referent, user) }];
  const start = ownerOfMember(referent);
  if (!start) return found;
  const name = nameOfReferent(referent);
  const partners = partnersAround(project, user.module.file);
  const seen = new Set<string>();
  const queue: DeclaredType[] = [];
  const visit = (type: DeclaredType): void => {
    if (addNew(seen, keyOf(type))) queue.push(...(partners.get(keyOf(type)) ?? []));
  };
  const visitAll = (each: Mentioned): void => {
    for (const type of ownersIn(each)) visit(type);
  };
  visitAll(found[0] as Mentioned);
  for (const type of queue) {
    const index = type.positions.get(name);
    if (index === undefined || seen.has(keyOf(type))) continue;
    const member: Referent =
      type.kind === "record" ? { kind: "field", record: type, index } : { kind: "variant", enum: type, index };
    const declaration = topLevelDeclarationOf(project, member);
    const counterpart = {
      referent: member,
      mentions: declaration ? mentionsInProject(project, member, declaration) : [],
    };
    found.push(counterpart);
    visitAll(counterpart);
  }
  return found;
}

/** The types that have the member. Identical declarations that meet through an import are one type, so there may be several. */
export function ownersIn({ referent, mentions }: Mentioned): DeclaredType[] {
  const declared = mentions.flatMap(
    ({ role, checked, name }) => (role === "declaration" && checked.referentOf(name)) || [],
  );
  return [referent, ...declared].flatMap((each) => ownerOfMember(each) ?? []);
}

/** `user` is the item in which the referent was met. */
function mentionsInProject(project: Project, referent: Referent, user: PlacedItem): Mention[] {
  if (referent.kind === "local") return mentionsInItem(user, referent);
  const modules = modulesMentioning(project, user.module, spellingsOf(referent));
  const mentions = modules.flatMap((module) => mentionsInModule(module, referent));
  const declaring = mentions.filter(({ role }) => role === "declaration").map(({ module }) => module);
  if (new Set(declaring).size < 2) return mentions;
  // Two programs that happen to declare the same type have nothing to do with each other.
  const sharing = modulesSharingType(project, user.module, declaring);
  return mentions.filter(({ module }) => sharing.has(module));
}

export function mentionsInModule(module: Module, referent: Referent): Mention[] {
  if (referent.kind === "function") {
    return module.functions
      .filter((checked) => namesFunction(checked, referent.signature))
      .flatMap((checked) => mentionsInItem(place(module, checked), referent));
  }
  const spellings = spellingsOf(referent);
  return placedItems(module).flatMap((placed) => {
    const text = module.tree.text.slice(placed.base, placed.base + placed.checked.item.end);
    return spellings.some((spelling) => text.includes(spelling)) ? mentionsInItem(placed, referent) : [];
  });
}

function namesFunction({ signature, uses }: CheckedFunction, wanted: Signature): boolean {
  return sameFunction(signature, wanted) || uses.some((use) => isFunctionUse(use) && sameFunction(use.callee, wanted));
}

export function mentionsInItem({ module, checked, base }: PlacedItem, referent: Referent): Mention[] {
  return namesWrittenIn(checked.item)
    .filter(({ name }) => sameReferent(referent, checked.referentOf(name)))
    .map(({ name, role, node }) => ({ module, checked, base, name, role, node }));
}

function spellingsOf(referent: Referent): readonly string[] {
  return referent.kind === "builtin" ? referent.builtin.names : [nameOfReferent(referent)];
}

function ownerOfMember(referent: Referent): DeclaredType | undefined {
  return referent.kind === "field" ? referent.record : referent.kind === "variant" ? referent.enum : undefined;
}

/** For each record and enum, those that stand in its place at the other end of some step's input. */
function partnersAround(project: Project, from: FileId): Map<string, DeclaredType[]> {
  const pairs = filesAround(project, from).flatMap((file): [Type, Type][] => {
    const workflow = project.roleOf(file) === "workflow" ? project.workflow(file) : undefined;
    return (workflow?.steps.flatMap((step) => parametersOf(project, workflow, step)) ?? []).flatMap(
      ({ source, takes, type }) =>
        source ? [[(takes === "ok" ? offeredTypeOf : resultTypeOf)(project, source), type]] : [],
    );
  });
  const partners = new Map<string, DeclaredType[]>();
  const met = new Map<Type, Set<Type>>();
  for (const [given, taken] of pairs) {
    const known = met.get(given) ?? new Set();
    if (given.kind !== taken.kind || known.has(taken)) continue;
    met.set(given, known.add(taken));
    for (const [index, part] of partsOf(given).entries()) pairs.push([part, partsOf(taken)[index] ?? part]);
    if (!isDeclared(given) || !isDeclared(taken)) continue;
    addTo(partners, keyOf(given), taken);
    addTo(partners, keyOf(taken), given);
    const takenMembers = membersOf(taken);
    for (const { name, type } of membersOf(given)) {
      const other = takenMembers[taken.positions.get(name) ?? -1]?.type;
      if (type && other) pairs.push([type, other]);
    }
  }
  return partners;
}

function keyOf({ name, file }: DeclaredType): string {
  return `${name} ${file}`;
}
