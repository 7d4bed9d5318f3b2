import type { CapabilityName } from "../../capabilities/capabilities";
import { namesIn, setOf } from "../../capabilities/capability-set";
import { ruleFor } from "../../capabilities/policy";
import type { FileId } from "../../language/location";
import { sourceOf } from "../../project/analysis/needs";
import { judgePolicy } from "../../project/analysis/verdict";
import { listingOf } from "../../project/analysis/why";
import { setAllowed } from "../../project/policies/net-lists";
import type { PolicyInForce } from "../../project/policies/policy-file";
import type { Project } from "../../project/project";
import type { Step, Workflow } from "../../project/workflows/workflow";
import type { Finding, Fix } from "../finding";
import { type Report, type Rule, toFinding } from "../rule";
import { createPolicyFixes, WAYS_TO_CHOOSE_A_POLICY } from "./no-policy";
import { routeFromMain } from "./origins";
import { REFUSED_TARGETS, UNROOTED_FILE_CALLS } from "./refused-targets";
import { reportsOfRun, runHooks } from "./run-rule";

const TARGETS = runHooks(REFUSED_TARGETS);

export const policyDenies: Rule = {
  name: "policy-denies",
  summary:
    "The policy in force denies a capability that a step lists, or a host, a method or a path that the source shows.",

  workflow(workflow: Workflow, project: Project): Report[] {
    const inForce = project.policyFor(workflow.file);
    return inForce.chosenBy === "nothing" ? [] : deniedNames(project, workflow, inForce);
  },

  source: TARGETS.source,

  underPolicy(file, project, inForce): Report[] {
    const workflow = project.roleOf(file) === "workflow" ? project.workflow(file) : undefined;
    return [
      ...(workflow ? deniedNames(project, workflow, inForce) : []),
      ...TARGETS.underPolicy(file, project, inForce),
    ];
  },
};

/** What a live run of a workflow or a file would be denied, unless its own handlers serve the file calls. */
export function unrootedFileCalls(project: Project, file: FileId, inForce: PolicyInForce): Finding[] {
  return reportsOfRun(UNROOTED_FILE_CALLS, project, file, inForce).map((report) => toFinding(policyDenies, report));
}

function deniedNames(project: Project, workflow: Workflow, inForce: PolicyInForce): Report[] {
  const { policy } = inForce;
  if (!policy) return [];
  return workflow.steps.flatMap((step) =>
    namesIn(step.listed)
      .filter((name) => !ruleFor(policy, name).allow)
      .map((name) => denied(project, workflow, step, name, inForce)),
  );
}

function denied(
  project: Project,
  workflow: Workflow,
  step: Step,
  name: CapabilityName,
  inForce: PolicyInForce,
): Report {
  const { reason, location } = judgePolicy(inForce, name);
  const isByInputs = !step.capabilities.some(({ capability }) => capability === name);
  const cause = `Step \`${step.id}\` ${isByInputs ? `has inputs, and so lists \`${name}\`` : `lists \`${name}\``}.`;
  const isUnchosen = inForce.chosenBy === "nothing";
  const wayOut = isUnchosen
    ? WAYS_TO_CHOOSE_A_POLICY
    : `${inForce.source ? "Allow it in the policy" : "Choose a policy that allows it"}, or take it out of the step.`;
  return {
    severity: "error",
    location: listingOf(step, name),
    concerns: [{ workflow: workflow.file, step: step.id }],
    denied: setOf(name),
    fact: reason,
    cause,
    wayOut,
    related: [
      ...(location ? [{ location, message: `the policy denies \`${name}\` here` }] : []),
      ...routeFromMain(project, sourceOf(step), name),
    ],
    fixes: () => (isUnchosen ? createPolicyFixes(project, workflow) : allowFixes(inForce, name)),
  };
}

function allowFixes({ source, name: policyName }: PolicyInForce, name: CapabilityName): Fix[] {
  if (!source) return [];
  return [
    { title: `Allow \`${name}\` in ${policyName}`, kind: "widening", edits: [setAllowed(source.json, name, true)] },
  ];
}
