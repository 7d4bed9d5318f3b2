import type { FileId } from "../language/location";
import { type SourceUsers, usersInProject } from "../project/analysis/source-users";
import { SOURCE_EXTENSION } from "../project/file-names";
import { type Project, perProject } from "../project/project";
import type { RuleLevel } from "../project/settings";
import type { Finding } from "./finding";
import { RULES } from "./registry";
import { type Report, type Rule, toFinding } from "./rule";

export interface Checker {
  /** In the order of the text, after the user's settings. The same array for as long as nothing behind it changes. */
  findingsIn(file: FileId): readonly Finding[];
}

const NO_FINDINGS: readonly Finding[] = [];

export function createChecker(project: Project): Checker {
  const scope = { users: usersInProject(project), isWanted: () => true };
  return { findingsIn: project.memoize((file: FileId) => checkFile(project, file, scope)) };
}

export interface CheckScope {
  readonly users: SourceUsers;
  isWanted(rule: Rule, file: FileId): boolean;
}

/** Runs only the wanted rules, for a command that needs no more. Unlike a `Checker`, it remembers nothing. */
export function checkFile(project: Project, file: FileId, { users, isWanted }: CheckScope): readonly Finding[] {
  const role = project.roleOf(file);
  if (!role || project.content(file).kind === "missing") return NO_FINDINGS;
  const module = role === "source" ? project.module(file) : undefined;
  const workflow = role === "workflow" ? project.workflow(file) : undefined;
  const manifest = role === "manifest" ? project.manifest(file) : undefined;
  const findings: Finding[] = [];
  const collect = (rule: Rule, reports: Iterable<Report> | undefined): void => {
    let settle: Settle | undefined;
    for (const report of reports ?? []) {
      settle ??= settingsOf(project, rule, file);
      const finding = settle(report);
      if (finding) findings.push(finding);
    }
  };
  for (const rule of RULES) {
    if (!isWanted(rule, file)) continue;
    collect(rule, rule.file?.(file, project));
    if (module) collect(rule, rule.source?.(module, project, users));
    if (workflow) collect(rule, rule.workflow?.(workflow, project));
    if (manifest) collect(rule, rule.manifest?.(manifest, project));
  }
  return findings.length === 0 ? NO_FINDINGS : findings.sort(byPlace);
}

function byPlace(left: Finding, right: Finding): number {
  return left.location.start - right.location.start;
}

/** The finding as `boruna.json` and `// boruna-ignore` would have it, or undefined if they silence it. */
export function applySettings(project: Project, rule: Rule, report: Report): Finding | undefined {
  return settingsOf(project, rule, report.location.file)(report);
}

type Settle = (report: Report) => Finding | undefined;

function settingsOf(project: Project, rule: Rule, file: FileId): Settle {
  const ignored = ignoredLines(project, file);
  const level = levelSet(project, rule, file);
  return (report) => {
    if ((rule.isFatal || report.isFatal) && report.severity === "error") return toFinding(rule, report);
    const line = ignored.size > 0 ? project.text(file).positionAt(report.location.start).line : -1;
    return level === "off" || ignored.get(line)?.has(rule.name) ? undefined : toFinding(rule, report, level);
  };
}

/** False if all that the rule could find in the file would be hints. */
export function mayExceedHint(project: Project, rule: Rule, file: FileId): boolean {
  const level = levelSet(project, rule, file) ?? "hint";
  return !rule.givesOnlyHints || (level !== "hint" && level !== "off");
}

function levelSet(project: Project, { name }: Rule, file: FileId): RuleLevel | undefined {
  const { rules, portable } = project.settingsFor(file);
  return portable && (name === "reference-differs" || name === "reference-rejects") ? "error" : rules.get(name);
}

const MAY_IGNORE = /boruna-ignore/;
const IGNORE_COMMENT = /^\/\/\s*boruna-ignore\s+([\w-]+(?:\s*,\s*[\w-]+)*)/;

type IgnoredLines = ReadonlyMap<number, ReadonlySet<string>>;

/** A comment covers the next line; if that holds only a comment too, the line after it. */
const ignoredLines: (project: Project, file: FileId) => IgnoredLines = perProject((project, file) => {
  const lines = new Map<number, Set<string>>();
  const tree = file.endsWith(SOURCE_EXTENSION) ? project.module(file)?.tree : undefined;
  const items = tree?.itemsMatching(MAY_IGNORE);
  if (!tree || !items?.length) return lines;
  const source = project.text(file);
  for (const item of items) {
    const offset = tree.offsetOf(item);
    for (const { start, end } of item.comments) {
      const { line, character } = source.positionAt(offset + start);
      const standsAlone = source.lineText(line).slice(0, character).trim() === "";
      const own = IGNORE_COMMENT.exec(source.text.slice(offset + start, offset + end))?.[1]?.split(/\s*,\s*/) ?? [];
      const names = [...own, ...((standsAlone && lines.get(line)) || [])];
      if (names.length > 0) lines.set(line + 1, new Set(names));
    }
  }
  return lines;
});
