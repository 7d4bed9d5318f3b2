import type { FileSpan } from "../../../grammar/ast";
import { walk } from "../../../grammar/walk";
import { capability } from "../../capabilities/capabilities";
import { namesIn } from "../../capabilities/capability-set";
import { type FileId, inFile, inItem, overlaps, touches } from "../../language/location";
import { type CheckedFunction, directNeeds, type Module } from "../../language/module";
import { showNeeds, showType } from "../../language/show";
import { declaredTypesIn, sameDeclaration, type Type } from "../../language/types";
import type { RunVerdicts } from "../../project/analysis/verdict";
import type { Project } from "../../project/project";
import { runsOf, showVerdicts, verdictsOnUses } from "../capability-hover";
import { code, list } from "../markup";
import type { InlayHint, InlayHintKinds } from "../results";
import { type PlacedItem, place } from "./names";

export function inlayHints(project: Project, file: FileId, range: FileSpan, kinds: InlayHintKinds): InlayHint[] {
  const module = project.module(file);
  if (!module) return [];
  const hasMarks = kinds.capabilities && module.functions.some((checked) => directNeeds(checked));
  const runs = hasMarks ? runsOf(project, module) : [];
  return module.functions
    .map((checked) => place(module, checked))
    .filter(({ checked, base }) => overlaps(inFile(checked.item, base), range))
    .flatMap((placed) => [
      ...(kinds.types ? typeHints(placed, range) : []),
      ...(kinds.capabilities ? capabilityHints(project, runs, placed, range) : []),
    ])
    .sort((left, right) => left.offset - right.offset);
}

function typeHints({ module, checked, base }: PlacedItem<CheckedFunction>, range: FileSpan): InlayHint[] {
  const hints: InlayHint[] = [];
  const part = inItem(range, base);
  walk(checked.item, (node) => {
    if (!overlaps(node, part)) return false;
    if (node.kind !== "let" || node.type || !node.name || !touches(range, base + node.name.end)) return;
    const local = checked.referentOf(node.name);
    if (local?.kind !== "local" || local.type.kind === "unknown" || local.type.kind === "never") return;
    const shown = showType(local.type);
    const isInsertable = canBeWritten(shown, local.type, module);
    hints.push({ offset: base + node.name.end, kind: "type", label: `: ${shown}`, isInsertable });
  });
  return hints;
}

/** A type may have an undecided part, or come from a package that only a library imports. */
function canBeWritten(shown: string, type: Type, { scope }: Module): boolean {
  if (/\b_\b|…/.test(shown)) return false;
  return declaredTypesIn(type).every((each) => {
    const inScope = scope.types.get(each.name);
    return inScope !== undefined && sameDeclaration(inScope, each);
  });
}

/** A call that the gateway will refuse says so in its mark. Its finding lies at the cause, which may be in another file. */
function capabilityHints(
  project: Project,
  runs: readonly RunVerdicts[],
  placed: PlacedItem<CheckedFunction>,
  range: FileSpan,
): InlayHint[] {
  return placed.checked.uses.flatMap((use) => {
    const offset = placed.base + (("call" in use && use.call) || use).end;
    const needs = touches(range, offset) && showNeeds(use.needs);
    if (!needs) return [];
    const names = namesIn(use.needs);
    const denials = names
      .flatMap((name) => verdictsOnUses(project, runs, placed, [use], name))
      .filter(({ kind }) => kind === "denied");
    const permits = list(names.map((name) => [code(name), ` permits ${capability(name).permits}`]));
    const label = denials.length > 0 ? `${needs} denied` : needs;
    return [{ offset, kind: "capabilities", label, tooltip: [permits, ...showVerdicts(denials)] }];
  });
}
