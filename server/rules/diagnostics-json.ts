import type { FileId, Location } from "../language/location";
import type { Route } from "../project/analysis/why";
import type { Project } from "../project/project";
import { lineRange, type SourceText } from "../project/source-text";
import { applyEdits, type TextEdit } from "../project/text-edit";
import type { DiagnosticJson, LineEdit, LocationJson, PatchJson } from "../protocol/diagnostics";
import type { RunFinding } from "../protocol/run-report";
import type { Finding, Fix } from "./finding";

type NameFile = (file: FileId) => string;

/** Each finding in a call chain has a patch as long as the chain, so the patches of one report are bounded. */
const MAX_PATCH_CHARACTERS = 2_000_000;

const PATCH_KINDS: Record<Fix["kind"], Pick<PatchJson, "confidence" | "rationale">> = {
  safe: { confidence: "high", rationale: "It is the one right repair." },
  choice: { confidence: "medium", rationale: "It is a guess at what was meant." },
  widening: { confidence: "low", rationale: "It grants more than before, which only a person should decide." },
};

/** The findings in the shape of the reference's `lang check --json`. */
export function diagnosticsJson(project: Project, findings: readonly Finding[], nameFile: NameFile): DiagnosticJson[] {
  let room = MAX_PATCH_CHARACTERS;
  // A file that is out of sight may exist all the same.
  const overwritesNothing = ({ newFiles = [] }: Fix): boolean =>
    newFiles.every(({ file }) => project.files.read(file).kind === "missing");
  return findings.map(({ code, rule, severity, message, location, related = [], fixes }) => {
    const patches = ((room > 0 && fixes?.()) || []).filter(overwritesNothing).map((fix, index) => ({
      id: `${rule}-${index + 1}`,
      description: fix.title,
      ...PATCH_KINDS[fix.kind],
      edits: lineEdits(project, fix, nameFile),
    }));
    for (const { edits } of patches) for (const edit of edits) room -= edit.old_text.length + edit.new_text.length;
    return {
      id: code ?? rule,
      rule,
      severity,
      message,
      location: locationJson(project, location, nameFile),
      related: related.map((each) => ({ ...each, location: locationJson(project, each.location, nameFile) })),
      suggested_patches: patches,
    };
  });
}

export function locationJson(project: Project, location: Location, nameFile: NameFile): LocationJson {
  return { file: nameFile(location.file), ...lineRange(project.text(location.file), location) };
}

export function lineEdits(
  project: Project,
  { edits, newFiles = [] }: Pick<Fix, "edits" | "newFiles">,
  nameFile: NameFile,
): LineEdit[] {
  const groups: { file: FileId; first: number; last: number; edits: TextEdit[] }[] = [];
  for (const edit of edits.toSorted((left, right) => left.file.localeCompare(right.file) || left.start - right.start)) {
    const text = project.text(edit.file);
    const first = text.positionAt(edit.start).line;
    const last = text.positionAt(edit.end).line;
    const open = groups.at(-1);
    if (open?.file === edit.file && first <= open.last) {
      open.last = last;
      open.edits.push(edit);
    } else groups.push({ file: edit.file, first, last, edits: [edit] });
  }
  const changes = groups.map((group) => {
    const text = project.text(group.file);
    const from = text.offsetAt({ line: group.first, character: 0 });
    const old = text.text.slice(from, text.offsetAt({ line: group.last, character: Number.POSITIVE_INFINITY }));
    const moved = group.edits.map((edit) => ({ ...edit, start: edit.start - from, end: edit.end - from }));
    return { file: nameFile(group.file), start_line: group.first + 1, old_text: old, new_text: applyEdits(old, moved) };
  });
  const created = newFiles.map(({ file, text }) => ({
    file: nameFile(file),
    start_line: 1,
    old_text: "",
    new_text: text,
  }));
  return [...changes, ...created];
}

/** The short form, which the reports of runs, tests and apps have. */
export function findingJson(
  project: Project,
  { rule, message, location }: Pick<RunFinding, "rule" | "message"> & { readonly location: Location },
  nameFile: NameFile,
): RunFinding {
  return { rule, message, location: locationJson(project, location, nameFile) };
}

export type RouteJson = readonly { readonly label: string; readonly location: LocationJson }[];

export function routesJson(project: Project, routes: readonly Route[], nameFile: NameFile): RouteJson[] {
  return routes.map((route) =>
    route.map(({ label, location }) => ({ label, location: locationJson(project, location, nameFile) })),
  );
}

/** The reverse of `locationJson`, given the file and the text that the place is in. */
export function locationFromJson(file: FileId, { offsetAt }: SourceText, place: LocationJson): Location {
  const start = offsetAt({ line: place.line - 1, character: place.col - 1 });
  return { file, start, end: offsetAt({ line: place.end_line - 1, character: place.end_col - 1 }) };
}
