import { CAPABILITIES } from "../../capabilities/capabilities";
import { BUILT_IN_POLICIES, type Policy, verdictOf } from "../../capabilities/policy";
import { locateName, mainOf } from "../../language/call-graph";
import type { FileId } from "../../language/location";
import { sourceOf } from "../../project/analysis/needs";
import { whyWithin } from "../../project/analysis/why-within";
import { workflowGraph } from "../../project/analysis/workflow-graph";
import { childOf, folderOf, foldersUpFrom, isInside, relativePath } from "../../project/paths";
import type { PolicyInForce } from "../../project/policies/policy-file";
import type { Project } from "../../project/project";
import type { Workflow } from "../../project/workflows/workflow";
import { WORKFLOW_GRAPH, type WorkflowGraph } from "../../protocol/graph";
import type { FileParameters } from "../../protocol/options";
import { POLICY_CHOICES, POLICY_STATUS, type PolicyChoice, type PolicyStatus } from "../../protocol/policies";
import { type CapabilityRoute, WHY, type WhyParameters } from "../../protocol/routes";
import { answer, type Session } from "../session";

const CHOSEN_BY: Record<PolicyInForce["chosenBy"], string> = {
  option: "It was chosen in the editor.",
  settings: "`boruna.json` names it.",
  nearest: "It is the nearest `policy.json`.",
  nothing: "No policy is chosen, so a run uses `default`, which denies everything.",
};

/** Our own requests: what a client needs for a graph, a status bar, a picker and a list of routes. */
export function serveProjectViews(session: Session): void {
  const { project, uris, convert } = session;

  answer(session, WORKFLOW_GRAPH, ({ file }: FileParameters): WorkflowGraph | null => {
    const workflow = workflowOf(project, uris.fileOf(file));
    return workflow ? graphOf(session, workflow) : null;
  });

  answer(session, POLICY_STATUS, (parameters: FileParameters): PolicyStatus | null => {
    const file = uris.fileOf(parameters.file);
    if (!project.roleOf(file)) return null;
    const inForce = project.policyFor(workflowOf(project, file)?.file ?? file);
    return {
      name: inForce.name,
      detail: inForce.kind === "valid" ? CHOSEN_BY[inForce.chosenBy] : inForce.reason,
      file: inForce.file && uris.uriOf(inForce.file),
      isValid: inForce.kind === "valid",
    };
  });

  answer(session, POLICY_CHOICES, ({ file }: FileParameters) => policyChoices(session, uris.fileOf(file)));

  answer(session, WHY, ({ file, capability: wanted }: WhyParameters): CapabilityRoute[] =>
    CAPABILITIES.filter(({ name, alias }) => wanted === undefined || wanted === name || wanted === alias).flatMap(
      ({ name }) =>
        whyWithin(project, [uris.fileOf(file)], name)
          .flatMap(({ routes }) => routes)
          .map((route) => ({
            capability: name,
            hops: route.map(({ label, location }) => ({ label, location: convert.location(location) })),
          })),
    ),
  );
}

/** The file itself, or the first workflow that runs it. */
export function workflowOf(project: Project, file: FileId): Workflow | undefined {
  const role = project.roleOf(file);
  if (role === "source") return project.stepsUsing(file)[0]?.workflow;
  return role === "workflow" ? project.workflow(file) : undefined;
}

function graphOf({ project, uris, convert }: Session, workflow: Workflow): WorkflowGraph {
  const { steps, edges } = workflowGraph(project, workflow);
  return {
    workflow: uris.uriOf(workflow.file),
    name: workflow.name,
    policy: project.policyFor(workflow.file).name,
    edges,
    steps: steps.map(({ step, capabilities }) => {
      const file = sourceOf(step);
      const module = file && project.module(file);
      const main = mainOf(module);
      return {
        id: step.id,
        kind: step.kind,
        location: convert.location(step.idLocation),
        source: module && convert.location(main ? locateName(main) : { file: module.file, start: 0, end: 0 }),
        capabilities: capabilities.map(({ name, verdict }) => ({
          name,
          verdict: verdict.kind,
          reason: verdict.reason,
        })),
      };
    }),
  };
}

function policyChoices({ project, uris }: Session, file: FileId): PolicyChoice[] {
  const chosen = project.options.policy;
  const root = project.rootOf(file);
  const files = new Set(policyFilesNear(project, file, root));
  if (chosen !== undefined && !BUILT_IN_POLICIES.has(chosen)) files.add(chosen as FileId);
  return [
    { label: "Automatic", description: "boruna.json, else the nearest policy.json", isCurrent: chosen === undefined },
    ...[...files].map((each) => ({
      policy: uris.uriOf(each),
      label: relativePath(root, each),
      description: describePolicy(project.policyFile(each)?.policy),
      isCurrent: chosen === each,
    })),
    ...[...BUILT_IN_POLICIES].map(([name, policy]) => ({
      policy: name,
      label: name,
      description: describePolicy(policy),
      isCurrent: chosen === name,
    })),
  ];
}

function describePolicy(policy: Policy | undefined): string {
  if (!policy) return "cannot be read as a policy";
  const allowed = CAPABILITIES.map(({ name }) => name).filter((name) => verdictOf(policy, name).allow);
  if (allowed.length === 0) return "denies every capability";
  return `allows ${allowed.length === CAPABILITIES.length ? "every capability" : allowed.join(", ")}`;
}

/** The valid policies, by any name that says so, in each folder from the file's up to the root, and in its `policies/`. */
function policyFilesNear(project: Project, file: FileId, root: FileId): FileId[] {
  return foldersUpFrom(folderOf(file))
    .filter((folder) => isInside(folder, root))
    .flatMap((folder) => [folder, childOf(folder, "policies")])
    .flatMap((folder) => project.files.list(folder).map(({ name }) => childOf(folder, name)))
    .filter((each) => /(policy[^/]*|\/policies\/[^/]*)\.json$/i.test(each) && project.roleOf(each) !== "package-policy")
    .filter((each) => project.policyFile(each)?.policy !== undefined);
}
