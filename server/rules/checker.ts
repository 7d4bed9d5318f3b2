import type { FileId } from "../language/location";
import { type SourceUsers, usersInProject } from "../project/analysis/source-users";
import type { Project } from "../project/project";
import { applySettings } from "./apply-settings";
import type { Finding } from "./finding";
import { RULES } from "./registry";
import type { Report, Rule } from "./rule";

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

/** For a command that needs less than a `Checker` knows. The findings are not kept. */
export function checkFile(project: Project, file: FileId, { users, isWanted }: CheckScope): readonly Finding[] {
  const role = project.roleOf(file);
  if (!role || project.content(file).kind === "missing") return NO_FINDINGS;
  const module = role === "source" ? project.module(file) : undefined;
  const workflow = role === "workflow" ? project.workflow(file) : undefined;
  const manifest = role === "manifest" ? project.manifest(file) : undefined;
  const findings: Finding[] = [];
  const collect = (rule: Rule, reports: Iterable<Report> | undefined): void => {
    for (const report of reports ?? []) {
      const finding = applySettings(project, rule, report);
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
