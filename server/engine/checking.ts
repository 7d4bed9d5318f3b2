import type { FileId } from "../language/location";
import { usersAmong, usersInProject } from "../project/analysis/source-users";
import { canonicalDefinition } from "../project/workflows/canonical";
import { type DiagnosticJson, isError } from "../protocol/diagnostics";
import { checkFile, mayExceedHint } from "../rules/checker";
import { diagnosticsJson } from "../rules/diagnostics-json";
import type { Finding } from "../rules/finding";
import { filesBehind, findingsBehind, withoutRepeats } from "../rules/findings-behind";
import type { Rule } from "../rules/rule";
import { openedFiles, openedWorkflow, type Workspace } from "./workspace";

export interface Checking {
  /**
   * All findings in the opened files, and the errors of whatever else they rest on, since those would stop a run.
   * With `hints: false` it saves the time of the rules that give only hints.
   */
  check(options?: { readonly hints?: boolean }): CheckResult;
  /** Checks the opened workflow with its steps, their libraries and its policy. */
  checkWorkflow(): WorkflowCheck;
  /** The findings as `check --json` gives them, with lines, columns and patches. */
  diagnostics(findings: readonly Finding[]): DiagnosticJson[];
}

export interface CheckResult {
  readonly files: readonly FileId[];
  readonly findings: readonly Finding[];
}

export interface WorkflowCheck {
  readonly file: FileId;
  readonly name: string;
  readonly version: string;
  /** Undefined if the definition has errors. */
  readonly hash: string | undefined;
  /** The steps' ids, in the order in which they run. */
  readonly order: readonly string[];
  /** The name of the policy in force, if one was chosen. */
  readonly policy: string | undefined;
  readonly findings: readonly Finding[];
}

export function createChecking(workspace: Workspace): Checking {
  return {
    check: ({ hints = true } = {}) => check(workspace, hints),
    checkWorkflow: () => checkWorkflow(workspace),
    diagnostics: (findings) => diagnosticsJson(workspace.project, findings, workspace.nameFile),
  };
}

function check(workspace: Workspace, areHintsWanted: boolean): CheckResult {
  const { project } = workspace;
  const files = openedFiles(workspace);
  const asked = new Set(files);
  const isLoud = (rule: Rule, file: FileId): boolean => mayExceedHint(project, rule, file);
  const inFull = { users: usersInProject(project), isWanted: areHintsWanted ? () => true : isLoud };
  const behind = { users: usersAmong(project, files), isWanted: isLoud };
  const findings = filesBehind(project, files).flatMap((file) =>
    asked.has(file) ? checkFile(project, file, inFull) : checkFile(project, file, behind).filter(isError),
  );
  return { files, findings: withoutRepeats(project, findings) };
}

function checkWorkflow(workspace: Workspace): WorkflowCheck {
  const { host, project, checker } = workspace;
  const workflow = openedWorkflow(workspace);
  const { file, name, version } = workflow;
  const policy = project.policyFor(file);
  return {
    file,
    name,
    version,
    hash: workflow.problems.some(isError) ? undefined : host.sha256(canonicalDefinition(workflow)),
    order: workflow.order.map(({ id }) => id),
    policy: policy.chosenBy === "nothing" ? undefined : policy.name,
    findings: findingsBehind(project, checker, file),
  };
}
