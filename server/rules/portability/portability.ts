import type { Span } from "../../../grammar/ast";
import { type FileId, isTestFile, type Location } from "../../language/location";
import { type CheckedFunction, type CheckedType, locate, type Module } from "../../language/module";
import { type Project, perProject } from "../../project/project";
import type { Fix } from "../finding";
import type { Report, Rule } from "../rule";
import { reportAdditions } from "./additions";
import { type Found, minor, type Repair } from "./difference";
import { droppedValues } from "./dropped-values";
import { extensionsIn, firstEscape } from "./extensions";
import { FunctionFacts, flatten } from "./flat-program";
import { importLines, pastedImports } from "./imports";
import { jsonFileDifferences, manifestDifferences } from "./json-files";
import { fileLimits, workflowLimits } from "./limits";
import { findMemberClashes, type MemberClashes, memberPositions } from "./member-positions";
import { builtinNames, capturedLocals } from "./name-clashes";
import { pendingOperands } from "./pending-operands";
import { type GuardedFunction, skippedOperands } from "./short-circuit";
import { surveyFunction } from "./survey";
import { workflowDifferences, workflowSteps } from "./workflows";

export const referenceDiffers: Rule = {
  name: "reference-differs",
  summary: "Boruna's Rust implementation runs this code to another result.",
  source: (module, project, users) => [
    ...portabilityOf(project, module.file).differs,
    ...fileLimits(module, project, users),
  ],
  workflow: workflowLimits,
};

export const referenceRejects: Rule = {
  name: "reference-rejects",
  summary: "Boruna's Rust implementation does not accept this.",
  givesOnlyHints: true,
  source(module, project, users) {
    const { rejects, isOursAlone } = portabilityOf(project, module.file);
    const inSteps = isOursAlone ? [] : workflowSteps(project, module, users);
    return [...rejects, ...inSteps.map((found) => toReport(project, module, found))];
  },
  workflow: workflowDifferences,
  manifest: manifestDifferences,
  file: jsonFileDifferences,
};

interface Portability {
  readonly differs: readonly Report[];
  readonly rejects: readonly Report[];
  /** Whether the file uses our additions and is not meant to be portable, so that one hint says all. */
  readonly isOursAlone: boolean;
  /** Handed on to the next version of the file. */
  readonly facts: FunctionFacts;
  readonly clashes: MemberClashes | undefined;
}

/** Every known way in which the reference would reject a source file as such, or run it to another result. */
const portabilityOf: (project: Project, file: FileId) => Portability = perProject((project, file, previous) => {
  const facts = previous?.facts ?? new FunctionFacts();
  const module = project.module(file);
  // The reference never runs a test file.
  if (!module || isTestFile(file)) return { differs: [], rejects: [], isOursAlone: false, facts, clashes: undefined };
  const { portable } = project.settingsFor(file);
  const additions = reportAdditions(module, portable);
  if (additions && !portable)
    return { differs: [], rejects: [additions], isOursAlone: true, facts, clashes: undefined };
  const program = flatten(module);
  const clashes = findMemberClashes(program, previous?.clashes);

  const local: Found[] = [];
  const waits: Found[] = [];
  const guarded: GuardedFunction[] = [];
  const withLoneIf: CheckedFunction[] = [];
  for (const [checked, { differences, guards, hasLoneIf, receives }] of facts.foundIn(module, surveyFunction)) {
    for (const difference of differences) local.push([checked.item, difference]);
    if (guards.length > 0) guarded.push({ checked, guards });
    for (const receive of receives) waits.push([checked.item, minor(receive, RECEIVE)]);
    if (hasLoneIf) withLoneIf.push(checked);
  }
  for (const { item } of module.typesWhere(isExtended)) {
    for (const difference of extensionsIn(item)) local.push([item, difference]);
  }
  const found = [
    local,
    // The hint at a `spawn` says the same.
    waits.length > 0 && module.functionsWhere(spawns).length > 0 ? [] : waits,
    firstEscape(module),
    skippedOperands(program, facts, guarded),
    memberPositions(program, facts, clashes),
    pendingOperands(program, facts),
    droppedValues(program, facts, withLoneIf),
    builtinNames(program, facts),
    capturedLocals(program, facts),
    pastedImports(program),
    importLines(project, module),
  ].flat();

  const differs: Report[] = [];
  const rejects: Report[] = additions ? [additions] : [];
  for (const each of found) (each[1].kind === "rejects" ? rejects : differs).push(toReport(project, module, each));
  return { differs, rejects, isOursAlone: false, facts, clashes };
});

const RECEIVE = {
  fact: "`receive` waits for a message here, but the reference's commands run no actors, and it gives `()` there.",
};

function isExtended({ item }: CheckedType): boolean {
  return item.extensions.length > 0 && item.problems.length === 0;
}

function spawns({ uses }: CheckedFunction): boolean {
  return uses.some(({ kind }) => kind === "spawned");
}

function toReport(project: Project, module: Module, [item, difference]: Found): Report {
  const { kind, explanation, related, repair } = difference;
  const place = ({ start, end }: Span): Location =>
    item ? locate(module, item, { start, end }) : { file: module.file, start, end };
  const toFix = ({ title, isSafe, edits }: Repair): Fix => {
    const textOf = (span: Span): string => module.tree.text.slice(place(span).start, place(span).end);
    // What only the reference rejects is good code here, so it is rewritten unasked only for those who want portability.
    const isWanted = kind === "differs" || project.settingsFor(module.file).portable;
    const placed = edits(textOf).map((edit) => ({ ...place(edit), text: edit.text }));
    return { title, kind: isSafe && isWanted ? "safe" : "choice", edits: placed };
  };
  return {
    severity: kind === "differs" ? "warning" : "hint",
    location: place(difference),
    ...explanation,
    ...(related && { related }),
    ...(repair && { fixes: () => [toFix(repair)] }),
  };
}
