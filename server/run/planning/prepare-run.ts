import { messageOf } from "../../../grammar/explanation";
import type { CapabilitySet } from "../../capabilities/capability-set";
import { type FileId, isTestFile } from "../../language/location";
import type { Module } from "../../language/module";
import { whyUnreadable } from "../../project/file-system";
import { readDocument } from "../../project/json/read-document";
import { nameOf, relativePath } from "../../project/paths";
import type { PolicyInForce } from "../../project/policies/policy-file";
import { POLICY_FORMAT } from "../../project/policies/policy-format";
import { readPolicy } from "../../project/policies/read-policy";
import { type Project, perProject } from "../../project/project";
import { UsageProblem } from "../../project/usage-problem";
import { isError } from "../../protocol/diagnostics";
import type { RunFinding } from "../../protocol/run-report";
import { unrootedFileCalls } from "../../rules/capabilities/policy-denies";
import type { Checker } from "../../rules/checker";
import { findingJson } from "../../rules/diagnostics-json";
import type { Finding } from "../../rules/finding";
import { filesBehind, findingsBehind } from "../../rules/findings-behind";
import { isCapabilityRule } from "../../rules/registry";
import type { Program } from "../../vm/bytecode";
import { compile } from "../../vm/compile/compile";
import type { Machine } from "../hooks";
import type { Journal } from "../journal";
import type { FilePlan, PlanBase, ReportBasis, RunMode, RunPlan } from "../plan";
import type { Failure } from "../reporter";
import type { Entry } from "../state";
import { requireFileInputs } from "./given-inputs";

/** What planning needs of an open project. */
export interface Planner {
  readonly host: Machine & { readonly workingFolder: FileId };
  readonly project: Project;
  readonly checker: Checker;
  nameFile(file: FileId): string;
}

export interface RunRequest {
  /** In place of the project's choice: a built-in name, a FileId, or what a policy file would hold. */
  readonly policy?: string | object | undefined;
  readonly mode?: RunMode;
  readonly maxSteps?: number | undefined;
  /** Compiles every program with the debugger's hooks. */
  readonly debug?: boolean;
  /** For a test that expects a denial: a whole workflow goes ahead until the gateway refuses a call. */
  readonly expectsDenial?: boolean;
}

export interface FileRunRequest extends RunRequest {
  readonly file: FileId;
  /** The function to call, if not `main`. */
  readonly entry?: string | undefined;
  /** What that function is called with, as plain values. */
  readonly arguments?: readonly unknown[] | undefined;
  /** By name: the text for a parameter of `main`, and the String that `step_input` gives. */
  readonly inputs?: ReadonlyMap<string, string> | undefined;
}

/** A plan or a refusal, with what its report needs. It holds nothing that a later edit changes. */
export type PreparedRun<Plan extends PlanBase = RunPlan> = {
  readonly basis: ReportBasis;
  readonly policy: PolicyInForce;
  /** The errors that refuse the run, or those that it goes ahead despite. */
  readonly findings: readonly Finding[];
  /** For a live run, to be shown before it starts. */
  readonly warnings: readonly Finding[];
  /** For a live run: the errors that refuse it after all, unless its own handlers serve their capability. */
  readonly unrooted: readonly (RunFinding & { readonly denied: CapabilitySet; readonly failure: Failure })[];
  /** What is decided before the run starts. */
  readonly decisions: readonly Entry[];
  /** For a replay of a stored run: its answers and results. */
  readonly journal?: Journal;
} & ({ readonly plan: Plan; readonly refusal: undefined } | { readonly plan: undefined; readonly refusal: Failure });

interface RunSubject<Plan extends PlanBase> {
  /** A source file or a workflow. */
  readonly file: FileId;
  /** The ids of the steps that run, if not all do. */
  readonly steps?: readonly string[] | undefined;
  readonly workflow?: ReportBasis["workflow"];
  readonly decisions?: readonly Entry[];
  /** The `demo.json` that answers, if not the one beside the file. */
  readonly demoFile?: FileId | undefined;
  /** Called only when no error refuses the run. */
  plan(base: PlanBase): Plan | { readonly refusal: Failure };
}

/** Throws a `UsageProblem` for a file or a chosen policy that cannot be read. */
export function planFile(planner: Planner, request: FileRunRequest): PreparedRun<FilePlan> {
  const { project } = planner;
  const { file, entry = "main", inputs = new Map(), debug = false } = request;
  if (project.files.kindOf(file) === "folder") {
    throw new UsageProblem("That is a folder. Name an `.ax` file, or run a workflow with `boruna workflow run`.");
  }
  requireReadable(project, file);
  if (project.roleOf(file) !== "source") {
    throw new UsageProblem(`\`${nameOf(file)}\` is not an \`.ax\` file. A workflow runs with \`boruna workflow run\`.`);
  }
  if (isTestFile(file)) throw new UsageProblem(`\`${nameOf(file)}\` is a test file. Run it with \`boruna test\`.`);
  return prepareRun<FilePlan>(planner, request, {
    file,
    plan(base) {
      if (!project.module(file)?.functionNamed(entry)) {
        const message = `\`${nameOf(file)}\` has no \`${entry}\` function, so there is nothing to run.`;
        return { refusal: { kind: "CheckFailed", message } };
      }
      const program = programOf(project, file, debug, entry);
      if (!request.arguments) requireFileInputs(program, inputs, base);
      return { ...base, kind: "file", program, inputs, arguments: request.arguments };
    },
  });
}

/** Decides whether a run may start, and if so plans it. */
export function prepareRun<Plan extends PlanBase>(
  { host, project, checker, nameFile }: Planner,
  request: RunRequest,
  subject: RunSubject<Plan>,
): PreparedRun<Plan> {
  const { file, steps, workflow, decisions = [] } = subject;
  const { mode = "demo", maxSteps } = request;
  const policy = policyOf(project, file, request);
  const demoFile = subject.demoFile ?? project.demoFileFor(file);
  // A store holds the code that ran, and not all that a check looks at.
  const isStoredReplay = mode === "replay" && workflow !== undefined;
  const isCode = (each: FileId): boolean => each === file || project.roleOf(each) === "source";
  const ofDemo = subject.demoFile ? checker.findingsIn(subject.demoFile) : [];
  const all = [...findingsBehind(project, checker, file, { steps, policy }), ...ofDemo].filter(
    ({ location }) => mode === "demo" || (isStoredReplay ? isCode(location.file) : location.file !== demoFile),
  );
  const findings = all.filter(isError);
  const warnings = all.filter(({ severity }) => severity === "warning" && mode === "live");
  const reported = (finding: Finding): RunFinding => findingJson(project, finding, nameFile);
  const files = [
    ...filesBehind(project, [file], steps && new Set(steps)),
    ...findings.map(({ location }) => location.file),
    ...(subject.demoFile ? [subject.demoFile] : []),
  ];
  const basis: ReportBasis = {
    files: new Map(files.map((each) => [each, { name: nameFile(each), text: project.text(each).text }])),
    summary: {
      mode,
      policy: policy.name,
      demo_file: null,
      findings: findings.map(reported),
      ...(warnings.length > 0 && { warnings: warnings.map(reported) }),
    },
    workflow,
  };
  const unrooted = (mode === "live" ? unrootedFileCalls(project, file, policy) : [])
    .filter(({ concerns }) => !steps || concerns?.some(({ step }) => steps.includes(step)))
    .map((each) => ({ ...reported(each), denied: each.denied ?? 0, failure: refusalFor([each], each) }));
  const common = { basis, policy, findings, warnings, unrooted, decisions };
  const refused = (refusal: Failure): PreparedRun<Plan> => ({ ...common, plan: undefined, refusal });

  // A demo run of one program goes ahead, so that the user sees the gateway refuse the very call.
  const meetsGateway =
    isStoredReplay ||
    (mode !== "live" && (!workflow || workflow.step !== null)) ||
    (mode === "demo" && request.expectsDenial);
  const stopping = findings.filter(({ rule, isFatal }) => !meetsGateway || isFatal || !isCapabilityRule(rule));
  const [first] = stopping;
  if (first) return refused(refusalFor(stopping, first));
  if (policy.kind !== "valid") return refused({ kind: "CheckFailed", message: policy.reason });
  const answers = mode === "demo" && demoFile ? project.demo(demoFile)?.answers : undefined;
  const demo = demoFile && answers && { name: nameFile(demoFile), text: project.text(demoFile).text, answers };
  // A demo run has no handler that could find out where a relative path leads.
  const fs = mode === "demo" && policy.policy.fs && { ...policy.policy.fs, workingFolder: host.workingFolder };
  const plan = subject.plan({ mode, policy: { ...policy.policy, ...(fs && { fs }) }, demo, maxSteps, basis });
  return "refusal" in plan ? refused(plan.refusal) : { ...common, plan, refusal: undefined };
}

function refusalFor(errors: readonly Finding[], { message, location }: Finding): Failure {
  const count = errors.length === 1 ? "an error" : `${errors.length} errors, the first`;
  return { kind: "CheckFailed", message: `the run was refused for ${count}: ${message}`, location };
}

export function requireReadable(project: Project, file: FileId): void {
  const content = project.content(file);
  // A file past the limit has a finding of its own.
  if (content.kind === "text" || content.kind === "too-large") return;
  throw new UsageProblem(`\`${relativePath(project.rootOf(file), file)}\` ${whyUnreadable(content)}`);
}

export function programOf(project: Project, file: FileId, debug: boolean, entry = "main"): Program {
  if (!debug && entry === "main") return compiledMain(project, file);
  return compile(project.module(file) as Module, { debug, entry });
}

const compiledMain = perProject((project: Project, file: FileId) => compile(project.module(file) as Module));

function policyOf(project: Project, file: FileId, { mode, policy: choice }: RunRequest): PolicyInForce {
  if (typeof choice === "object") return givenPolicy(file, choice);
  const policy = project.policyFor(file, mode === "replay" ? "allow-all" : choice);
  if (mode === "live" && policy.chosenBy !== "option") {
    throw new UsageProblem(
      "`--live` needs an explicit `--policy`, so that a workflow cannot bring its own permissions",
    );
  }
  if (policy.kind === "unreadable" && policy.chosenBy === "option") throw new UsageProblem(policy.reason);
  return policy;
}

/** It has no file for findings to point into, so it counts as a built-in policy does. */
function givenPolicy(file: FileId, given: object): PolicyInForce {
  const { policy, problems } = readPolicy(readDocument({ file, text: JSON.stringify(given) }, POLICY_FORMAT));
  if (!policy) throw new UsageProblem(`The policy is invalid. ${problems[0] && messageOf(problems[0])}`);
  return { name: "given", chosenBy: "option", file: undefined, kind: "valid", policy, source: undefined };
}
