import { isFunctionUse } from "../../language/call-graph";
import type { FileId } from "../../language/location";
import type { CheckedFunction, Module, Referent, Signature } from "../../language/module";
import type { Project } from "../../project/project";
import type { Occurrence } from "../results";
import { modulesMentioning, modulesSharingType, searchedPathOf } from "../search";
import { nameOfReferent, sameFunction, sameReferent } from "./declarations";
import { locationIn, nameAt, namesWrittenIn, type PlacedItem, place, placedItems, type WrittenName } from "./names";

export type Mention = PlacedItem & WrittenName;

export function references(project: Project, opened: FileId, offset: number): Occurrence[] {
  const file = searchedPathOf(project, opened);
  const found = occurrencesAt(project, file, offset, (at, referent) => mentionsInProject(project, referent, at));
  return found.map((each) => (each.file === file ? { ...each, file: opened } : each));
}

export function highlights(project: Project, file: FileId, offset: number): Occurrence[] {
  return occurrencesAt(project, file, offset, (at, referent) =>
    referent.kind === "local" ? mentionsInItem(at, referent) : mentionsInModule(at.module, referent),
  );
}

/** `user` is the item in which the referent was met. */
export function mentionsInProject(project: Project, referent: Referent, user: PlacedItem): Mention[] {
  if (referent.kind === "local") return mentionsInItem(user, referent);
  const modules = modulesMentioning(project, user.module, spellingsOf(referent));
  const mentions = modules.flatMap((module) => mentionsInModule(module, referent));
  const declaring = mentions.filter(({ role }) => role === "declaration").map(({ module }) => module);
  if (new Set(declaring).size < 2) return mentions;
  // Two programs that happen to declare the same type have nothing to do with each other.
  const sharing = modulesSharingType(project, user.module, declaring);
  return mentions.filter(({ module }) => sharing.has(module));
}

function toOccurrence(mention: Mention): Occurrence {
  return { ...locationIn(mention, mention.name), role: mention.role };
}

function occurrencesAt(
  project: Project,
  file: FileId,
  offset: number,
  search: (at: PlacedItem, referent: Referent) => Mention[],
): Occurrence[] {
  const module = project.module(file);
  const at = module && nameAt(module, offset);
  return at?.referent ? search(at, at.referent).map(toOccurrence) : [];
}

function mentionsInModule(module: Module, referent: Referent): Mention[] {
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

function mentionsInItem({ module, checked, base }: PlacedItem, referent: Referent): Mention[] {
  return namesWrittenIn(checked.item)
    .filter(({ name }) => sameReferent(referent, checked.referentOf(name)))
    .map(({ name, role, node }) => ({ module, checked, base, name, role, node }));
}

function spellingsOf(referent: Referent): readonly string[] {
  return referent.kind === "builtin" ? referent.builtin.names : [nameOfReferent(referent)];
}
