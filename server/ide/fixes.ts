import type { FileSpan } from "../../grammar/ast";
import { type FileId, overlaps } from "../language/location";
import type { Project } from "../project/project";
import { narrowEdit, type TextEdit } from "../project/text-edit";
import type { Checker } from "../rules/checker";
import type { Finding, Fix } from "../rules/finding";
import { fixAll } from "../rules/fix-all";

export interface OfferedFix {
  readonly finding: Finding;
  readonly fix: Fix;
}

/** Each fix is worked out for the request, and a selection may hold thousands of findings. */
const MAX_FINDINGS = 50;

export function fixesAt(findings: readonly Finding[], span: FileSpan): OfferedFix[] {
  const offered = new Map<string, OfferedFix>();
  for (const finding of findings.filter(({ location }) => overlaps(location, span)).slice(0, MAX_FINDINGS)) {
    for (const fix of finding.fixes?.() ?? []) {
      // Several calls in one function have the same repair.
      const key = JSON.stringify([fix.title, fix.edits]);
      if (!offered.has(key)) offered.set(key, { finding, fix });
    }
  }
  return [...offered.values()];
}

export function findFix(findings: readonly Finding[], offset: number, rule: string, title: string): Fix | undefined {
  const distance = ({ location }: Finding): number => Math.abs(location.start - offset);
  const nearestFirst = findings
    .filter((each) => each.rule === rule)
    .sort((one, other) => distance(one) - distance(other));
  for (const finding of nearestFirst) {
    const fix = finding.fixes?.().find((each) => each.title === title);
    if (fix) return fix;
  }
  return undefined;
}

/** The edits that apply every safe fix in the files. */
export function safeEditsIn(project: Project, checker: Checker, files: readonly FileId[]): TextEdit[] {
  // Fixing analyses the files afresh, which a save with nothing to fix should not wait for.
  const isFixable = ({ fixes }: Finding): boolean => fixes?.().some(({ kind }) => kind === "safe") === true;
  if (!files.some((file) => checker.findingsIn(file).some(isFixable))) return [];
  return fixAll(project, files).flatMap(({ file, text }) => narrowEdit(file, project.text(file).text, text));
}
