import type { FileSpan } from "../../../grammar/ast";
import { walk } from "../../../grammar/walk";
import { capability } from "../../capabilities/capabilities";
import { namesIn } from "../../capabilities/capability-set";
import { type FileId, inFile, inItem, overlaps, touches } from "../../language/location";
import type { CheckedFunction, Module } from "../../language/module";
import { showNeeds, showType } from "../../language/show";
import { declaredTypesIn, sameDeclaration, type Type } from "../../language/types";
import type { Project } from "../../project/project";
import { code, list } from "../markup";
import type { InlayHint, InlayHintKinds } from "../results";
import { type PlacedItem, place } from "./names";

export function inlayHints(project: Project, file: FileId, range: FileSpan, kinds: InlayHintKinds): InlayHint[] {
  const module = project.module(file);
  if (!module) return [];
  return module.functions
    .map((checked) => place(module, checked))
    .filter(({ checked, base }) => overlaps(inFile(checked.item, base), range))
    .flatMap((placed) => [
      ...(kinds.types ? typeHints(placed, range) : []),
      ...(kinds.capabilities ? capabilityHints(placed, range) : []),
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

function capabilityHints({ checked, base }: PlacedItem<CheckedFunction>, range: FileSpan): InlayHint[] {
  return checked.uses.flatMap((use) => {
    const offset = base + (("call" in use && use.call) || use).end;
    const label = touches(range, offset) && showNeeds(use.needs);
    if (!label) return [];
    const tooltip = [list(namesIn(use.needs).map((name) => [code(name), ` permits ${capability(name).permits}`]))];
    return [{ offset, kind: "capabilities", label, tooltip }];
  });
}
