import type { FileSpan } from "../../grammar/ast";
import { type FileId, overlaps } from "../language/location";
import { isRewritable } from "../project/file-names";
import { isInside } from "../project/paths";
import type { Project } from "../project/project";
import { narrowEdit, type TextEdit } from "../project/text-edit";
import { counted } from "../protocol/text";
import type { Checker } from "../rules/checker";
import type { Finding, Fix } from "../rules/finding";
import { fixAll } from "../rules/fix-all";

export interface OfferedFix {
  readonly finding: Finding;
  readonly fix: Fix;
}

export interface SafeFixes {
  readonly edits: readonly TextEdit[];
  /** A sentence for the user. */
  readonly summary: string;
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

export function safeFixesIn(project: Project, checker: Checker, files: readonly FileId[]): SafeFixes {
  // Fixing analyses the files afresh, which a save with nothing to fix should not wait for.
  const isFixable = ({ fixes }: Finding): boolean => fixes?.().some(({ kind }) => kind === "safe") === true;
  const fixed = files.some((file) => checker.findingsIn(file).some(isFixable)) ? fixAll(project, files) : [];
  const count = fixed.reduce((sum, { fixes }) => sum + fixes.length, 0);
  return {
    edits: fixed.flatMap(({ file, text }) => narrowEdit(file, project.text(file).text, text)),
    summary:
      count === 0
        ? "No finding has a safe fix."
        : `Fixed ${counted(count, "finding")} in ${counted(fixed.length, "file")}.`,
  };
}

/** The files that are the user's own to change, each once, however many links lead to it. */
export function filesToFix(project: Project, from: FileId | undefined, folders: readonly FileId[]): FileId[] {
  const isInFolders = from !== undefined && folders.some((folder) => isInside(from, folder));
  // A lone file may lie in any folder, whose other files the user has not opened and is shown no findings for.
  if (from && !isInFolders) return [from];
  const roots = from ? [project.rootOf(from)] : folders;
  const files = [...(from ? [from] : []), ...roots.flatMap((root) => project.filesIn(root))];
  const own = files.filter((file) => file === from || isRewritable(project.files, file, roots));
  return [...new Map(own.toReversed().map((file) => [project.files.realPath(file), file])).values()].reverse();
}
