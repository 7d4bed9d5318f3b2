import type { FileId } from "../../language/location";
import type { Module } from "../../language/module";
import { perProject } from "../../project/analysis/per-project";
import { whyUnreadable } from "../../project/file-system";
import { relativePath } from "../../project/paths";
import type { PolicyInForce } from "../../project/policies/policy-file";
import type { Project } from "../../project/project";
import { UsageProblem } from "../../project/usage-problem";
import type { Checker } from "../../rules/checker";
import { filesBehind, findingsBehind } from "../../rules/findings-behind";
import { isCapabilityRule } from "../../rules/registry";
import type { Program } from "../../vm/bytecode";
import { compile } from "../../vm/compile/compile";
import type { RunFailure } from "../outcome";
import type { RunPlan } from "../plan";
import type { PreparedRun, RunRequest } from "./prepared-run";

interface RunSubject<Plan extends RunPlan> {
  /** A source file or a workflow. */
  readonly file: FileId;
  /** The ids of the steps that run, if not all do. */
  readonly steps?: readonly string[] | undefined;
  readonly isWholeWorkflow: boolean;
  /** Called only when no error refuses the run. */
  plan(base: Pick<RunPlan, "mode" | "policy" | "demoAnswers" | "maxSteps">): Plan | { readonly refusal: RunFailure };
}

/** Decides whether a run may start, and if so plans it. */
export function prepare<Plan extends RunPlan>(
  project: Project,
  checker: Checker,
  request: RunRequest,
  subject: RunSubject<Plan>,
): PreparedRun<Plan> {
  const { file, steps } = subject;
  const { mode = "demo", maxSteps } = request;
  const policy = policyOf(project, file, request);
  const answersFile = project.demoFileFor(file);
  const demoFile = mode === "demo" ? answersFile : undefined;
  const findings = findingsBehind(project, checker, file, { steps, policy }).filter(
    ({ severity, location }) => severity === "error" && (mode === "demo" || location.file !== answersFile),
  );
  const files = [
    ...filesBehind(project, [file], steps && new Set(steps)),
    ...findings.map(({ location }) => location.file),
  ];
  const basis = { mode, policy, demoFile, findings, texts: new Map(files.map((each) => [each, project.text(each)])) };
  const refused = (refusal: RunFailure): PreparedRun<Plan> => ({ ...basis, plan: undefined, refusal });

  const meetsGateway = mode !== "live" && !subject.isWholeWorkflow;
  const stopping = findings.filter(({ rule }) => !meetsGateway || !isCapabilityRule(rule));
  const [first] = stopping;
  if (first) {
    const count = stopping.length === 1 ? "an error" : `${stopping.length} errors, the first`;
    return refused({
      kind: "CheckFailed",
      message: `the run was refused for ${count}: ${first.message}`,
      location: first.location,
    });
  }
  if (policy.kind !== "valid") return refused({ kind: "CheckFailed", message: policy.reason });
  const demoAnswers = (demoFile && project.demo(demoFile)?.answers) || [];
  const plan = subject.plan({ mode, policy: policy.policy, demoAnswers, maxSteps });
  return "refusal" in plan ? refused(plan.refusal) : { ...basis, plan, refusal: undefined };
}

export function requireReadable(project: Project, file: FileId): void {
  const content = project.content(file);
  // A file past the limit has a finding of its own.
  if (content.kind === "text" || content.kind === "too-large") return;
  throw new UsageProblem(`\`${relativePath(project.rootOf(file), file)}\` ${whyUnreadable(content)}`);
}

export function programOf(project: Project, file: FileId, isDebugged: boolean): Program {
  return isDebugged ? compile(project.module(file) as Module, { debug: true }) : compiled(project, file);
}

const compiled = perProject((project: Project, file: FileId) => compile(project.module(file) as Module));

function policyOf(project: Project, file: FileId, { mode, policy: choice }: RunRequest): PolicyInForce {
  const policy = project.policyFor(file, mode === "replay" ? "allow-all" : choice);
  if (mode === "live" && policy.chosenBy !== "option") {
    throw new UsageProblem(
      "`--live` needs an explicit `--policy`, so that a workflow cannot bring its own permissions",
    );
  }
  if (policy.kind === "unreadable" && policy.chosenBy === "option") throw new UsageProblem(policy.reason);
  return policy;
}
