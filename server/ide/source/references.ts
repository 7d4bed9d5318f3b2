import type { FileId } from "../../language/location";
import type { Referent } from "../../language/module";
import type { Project } from "../../project/project";
import type { Occurrence } from "../results";
import { searchedPathOf } from "../search";
import { type Mention, mentionsInItem, mentionsInModule, withCounterparts } from "./mentions";
import { locationIn, nameAt, type PlacedItem } from "./names";

export function references(project: Project, opened: FileId, offset: number): Occurrence[] {
  const file = searchedPathOf(project, opened);
  const found = occurrencesAt(project, file, offset, (at, referent) =>
    withCounterparts(project, referent, at).flatMap(({ mentions }) => mentions),
  );
  return found.map((each) => (each.file === file ? { ...each, file: opened } : each));
}

export function highlights(project: Project, file: FileId, offset: number): Occurrence[] {
  return occurrencesAt(project, file, offset, (at, referent) =>
    referent.kind === "local" ? mentionsInItem(at, referent) : mentionsInModule(at.module, referent),
  );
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
