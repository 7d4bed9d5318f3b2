import { messageOf } from "../../grammar/explanation";
import { CAPABILITIES, type CapabilityName, findCapability } from "../capabilities/capabilities";
import { namesIn } from "../capabilities/capability-set";
import { describeFlowRule } from "../capabilities/flow-rules";
import { BUILT_IN_POLICIES, DEFAULT_NET_POLICY, type Policy, policyToJson, ruleFor } from "../capabilities/policy";
import { compareUtf8 } from "../language/lists";
import { leastPolicy, lostLimitsSentence, unreachedSentence } from "../project/analysis/least-policy";
import { capabilitiesOfPackage } from "../project/analysis/package-capabilities";
import type { Verdict } from "../project/analysis/verdict";
import { whyWithin } from "../project/analysis/why";
import { judgeWorkflow } from "../project/analysis/workflow-graph";
import { MANIFEST_FILE } from "../project/file-names";
import { whyUnreadable } from "../project/file-system";
import type { FileProblem } from "../project/json/document";
import { childOf } from "../project/paths";
import { type PolicyError, type PolicyFile, policyErrors } from "../project/policies/policy-file";
import { UsageProblem } from "../project/usage-problem";
import type { Step } from "../project/workflows/workflow";
import { isError } from "../protocol/diagnostics";
import { counted } from "../protocol/text";
import { notACapability } from "../rules/capabilities/wording";
import { type RouteJson, routesJson } from "../rules/diagnostics-json";
import type { Finding } from "../rules/finding";
import { hidingErrors } from "../rules/findings-behind";
import { type FlowReport, type ReachReport, reportFlows, reportReach } from "./flows";
import { compareWithRevision, type RevisionDiff } from "./revision-diff";
import { openedFiles, openedWorkflow, type Workspace } from "./workspace";

/**
 * Says what the opened files can do. An answer comes with the `errors` that may have hidden something from it, so
 * that an answer about broken files is never taken for a clean one.
 */
export interface Explaining {
  /** Every route from a step, a package or a program to the calls that need the capability. */
  why(capability: string): Reasons;
  /** What each step and program can touch. */
  reach(): ReachReport;
  /** Whose data can get to which call. */
  flows(): FlowReport;
  /** The opened workflow's steps, with the verdict on each of their capabilities. */
  graph(): GraphReport;
  /** The least policy under which the opened workflow runs. */
  leastPolicy(): LeastPolicyReport;
  /** The opened packages, and all that they depend on. */
  packages(): Packages;
  /** Reads a built-in name or the path of a policy file. */
  policy(choice: string, options?: { readonly mustBeFile: boolean }): PolicyReading;
  /** What was gained and lost since a git revision. */
  diff(revision: string): Promise<RevisionDiff>;
}

export interface Reasons {
  readonly capability: CapabilityName;
  readonly routes: readonly RouteJson[];
  /** Whether there were too many to list, so that only the shortest are given. */
  readonly isCut: boolean;
  /** False if routes were cut, or errors may hide some. */
  readonly complete: boolean;
  readonly errors: readonly Finding[];
}

export interface GraphReport {
  readonly name: string;
  readonly version: string;
  /** As they are written. */
  readonly steps: readonly GraphReportStep[];
  /** The ids as they run, less those on or behind a cycle. */
  readonly order: readonly string[];
  /** Every dependency, however it is written. */
  readonly edges: readonly { readonly from: string; readonly to: string }[];
  /** The entries of `edges` in the file, or of the order that an array of steps implies. */
  readonly writtenEdges: number;
  /** What is wrong with the definition itself, whatever its sources hold. */
  readonly problems: readonly (Pick<FileProblem, "kind" | "path"> & { readonly message: string })[];
  readonly errors: readonly Finding[];
}

export interface GraphReportStep {
  readonly id: string;
  readonly kind: Step["kind"];
  /** Its list, as it is written. */
  readonly capabilities: readonly string[];
  readonly depends_on: readonly string[];
  /** For each capability that it lists or needs. */
  readonly verdicts: readonly { capability: CapabilityName; verdict: Verdict["kind"]; reason: string }[];
}

export interface LeastPolicyReport {
  /** The text of a policy file. Undefined if there are errors. */
  readonly text: string | undefined;
  /** What it could not narrow, and what is left for the user to add. */
  readonly notes: readonly string[];
  readonly errors: readonly Finding[];
}

export interface Packages {
  /** The opened ones first. */
  readonly packages: readonly PackageSummary[];
  readonly openedCount: number;
  readonly errors: readonly Finding[];
}

export interface PackageSummary {
  readonly name: string;
  readonly version: string | null;
  readonly file: string;
  readonly own: readonly CapabilityName[];
  readonly inherited: readonly CapabilityName[];
  readonly transitive: readonly CapabilityName[];
  /** One that was not found has a `reason` in place of a `file`. */
  readonly dependencies: readonly { name: string; version: string; file: string | null; reason: string | undefined }[];
}

export type PolicyReading =
  | { readonly kind: "valid"; readonly json: Record<string, unknown>; readonly description: readonly string[] }
  | { readonly kind: "unreadable"; readonly errors: readonly [PolicyError] }
  /** The same problems twice: in the reference's words, and as findings with places. */
  | { readonly kind: "invalid"; readonly errors: readonly PolicyError[]; readonly findings: readonly Finding[] };

export function createExplaining(workspace: Workspace): Explaining {
  return {
    why: (capability) => why(workspace, capability),
    reach: () => reportReach(workspace),
    flows: () => reportFlows(workspace),
    graph: () => graph(workspace),
    leastPolicy: () => leastPolicyOf(workspace),
    packages: () => packages(workspace),
    policy: (choice, options) => readPolicy(workspace, choice, options?.mustBeFile),
    diff: (revision) => compareWithRevision(workspace, revision),
  };
}

function why(workspace: Workspace, written: string): Reasons {
  const { project, nameFile } = workspace;
  const capability = findCapability(written)?.name;
  if (!capability) throw new UsageProblem(messageOf(notACapability(written)));
  const files = openedFiles(workspace);
  const found = whyWithin(project, files, capability);
  const routes = found.flatMap((each) => routesJson(project, each.routes, nameFile));
  const isCut = found.some(({ isComplete }) => !isComplete);
  const errors = hidingErrors(project, files);
  return { capability, routes, isCut, complete: !isCut && errors.length === 0, errors };
}

function graph(workspace: Workspace): GraphReport {
  const { project } = workspace;
  const workflow = openedWorkflow(workspace);
  const { steps, edges } = judgeWorkflow(project, workflow);
  const idsOf = (some: readonly Step[]): string[] => some.map(({ id }) => id);
  return {
    name: workflow.name,
    version: workflow.version,
    steps: steps.map(({ step, capabilities }) => ({
      id: step.id,
      kind: step.kind,
      capabilities: step.capabilities.map(({ text }) => text),
      depends_on: idsOf(workflow.dependenciesOf(step)).sort(compareUtf8),
      verdicts: capabilities.map(({ name, verdict }) => ({
        capability: name,
        verdict: verdict.kind,
        reason: verdict.reason,
      })),
    })),
    order: idsOf(workflow.order),
    edges,
    writtenEdges: (workflow.isSequence ? edges : workflow.edges).length,
    problems: workflow.problems
      .filter(isError)
      .map((problem) => ({ kind: problem.kind, path: problem.path, message: messageOf(problem) })),
    errors: hidingErrors(project, [workflow.file]),
  };
}

function leastPolicyOf(workspace: Workspace): LeastPolicyReport {
  const { project } = workspace;
  const workflow = openedWorkflow(workspace);
  // The policy in force may be the empty file that the shell has just made for this output.
  const { policy: old, file, name } = project.policyFor(workflow.file);
  const errors = hidingErrors(project, [workflow.file]).filter(({ location }) => location.file !== file);
  if (errors.length > 0) return { text: undefined, notes: [], errors };
  const { text, notes, unreached } = leastPolicy(project, workflow, old);
  const listings = unreached.map((each) => `${unreachedSentence(each)} Remove it from the step's list.`);
  return { text, notes: [...(old ? [] : [lostLimitsSentence(name)]), ...listings, ...notes], errors };
}

function packages(workspace: Workspace): Packages {
  const { project, paths, nameFile } = workspace;
  const own = paths.map((path) => childOf(path, MANIFEST_FILE)).filter((file) => project.files.kindOf(file));
  const files = own.length > 0 ? own : openedFiles(workspace).filter((file) => project.roleOf(file) === "manifest");
  if (files.length === 0) {
    throw new UsageProblem(`There is no ${MANIFEST_FILE} in \`${paths.map(nameFile).join(" ")}\` or below it.`);
  }
  const all = new Set(files.flatMap((file) => project.manifest(file) ?? []));
  const openedCount = all.size;
  for (const each of all) for (const { manifest } of project.dependenciesOf(each)) if (manifest) all.add(manifest);
  const summaries = [...all].map((manifest): PackageSummary => {
    const { own, inherited, transitive } = capabilitiesOfPackage(project, manifest);
    return {
      name: manifest.name,
      version: manifest.version ?? null,
      file: nameFile(manifest.file),
      own: namesIn(own),
      inherited: namesIn(inherited),
      transitive: namesIn(transitive),
      dependencies: project.dependenciesOf(manifest).map((each) => ({
        name: each.name.text,
        version: each.version.text,
        file: each.manifest ? nameFile(each.manifest.file) : null,
        reason: each.manifest ? undefined : each.reason,
      })),
    };
  });
  return { packages: summaries, openedCount, errors: hidingErrors(project, files) };
}

function readPolicy({ host, project }: Workspace, choice: string, mustBeFile = false): PolicyReading {
  const valid = (policy: Policy): PolicyReading => ({
    kind: "valid",
    json: policyToJson(policy),
    description: describePolicy(policy),
  });
  const builtIn = BUILT_IN_POLICIES.get(choice);
  if (builtIn && !mustBeFile) return valid(builtIn);
  const file = host.resolve(choice);
  const content = project.content(file);
  if (content.kind !== "text") {
    const message = `\`${choice}\` ${whyUnreadable(content)}.`;
    return { kind: "unreadable", errors: [{ error_kind: "policy.io_error", message }] };
  }
  const read = project.policyFile(file) as PolicyFile;
  if (read.policy) return valid(read.policy);
  const findings = read.problems.map(
    (problem): Finding => ({ ...problem, rule: "invalid-policy", message: messageOf(problem) }),
  );
  return { kind: "invalid", errors: policyErrors(read), findings };
}

function describePolicy(policy: Policy): string[] {
  const row = (label: string, text: string): string => `  ${label.padEnd(13)}${text}`;
  const anyOr = (entries: readonly string[]): string => entries.join(", ") || "any";
  const { allowedDomains, allowedMethods, maxResponseBytes, timeoutMs, allowRedirects } =
    policy.net ?? DEFAULT_NET_POLICY;
  const { fs } = policy;
  return [
    ...CAPABILITIES.map(({ name }) => {
      const { allow, budget } = ruleFor(policy, name);
      const calls = allow && budget > 0 ? `, ${counted(budget, "call")} in a run` : "";
      return row(name, `${allow ? "allowed" : "denied"}${calls}${policy.rules.has(name) ? "" : " (by default)"}`);
    }),
    "Requests",
    row("domains", anyOr(allowedDomains)),
    row("methods", anyOr(allowedMethods)),
    row(
      "limits",
      `${maxResponseBytes} bytes, ${timeoutMs} ms, redirects ${allowRedirects ? "followed" : "not followed"}`,
    ),
    "Files",
    ...(fs
      ? [
          row("roots", fs.allowedRoots.join(", ")),
          row("limits", `${fs.maxReadBytes} bytes a read, ${fs.maxListEntries} entries a listing`),
          row("deleting", fs.allowDelete ? "allowed" : "denied"),
        ]
      : [row("roots", "none, so every live file call is refused")]),
    "Models",
    row("allowed", anyOr(policy.allowedModels ?? [])),
    "Database",
    row("changes", policy.isDatabaseReadOnly ? "denied" : "allowed"),
    ...(policy.denyFlows?.length
      ? ["Denied flows", ...policy.denyFlows.map((rule) => `  ${describeFlowRule(rule)}`)]
      : []),
  ];
}
