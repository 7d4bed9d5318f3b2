import type { CapabilityName } from "../../capabilities/capabilities";
import { namesIn, setOf } from "../../capabilities/capability-set";
import { ruleFor } from "../../capabilities/policy";
import type { FileId } from "../../language/location";
import type { Module } from "../../language/module";
import { sourceOf } from "../../project/analysis/needs";
import { runnersReaching, type SourceUsers } from "../../project/analysis/source-users";
import { mayHoldTextFor } from "../../project/analysis/text-origins";
import { judge } from "../../project/analysis/verdict";
import { listingOf } from "../../project/analysis/why";
import { setAllowed } from "../../project/policies/net-lists";
import type { PolicyInForce } from "../../project/policies/policy-file";
import type { Project } from "../../project/project";
import type { Step, Workflow } from "../../project/workflows/workflow";
import type { Fix } from "../finding";
import type { Report, Rule } from "../rule";
import { createPolicyFixes, WAYS_TO_CHOOSE_A_POLICY } from "./no-policy";
import { callsNeeding } from "./origins";
import { type Requester, refusedRequests, restrictsRequests } from "./refused-requests";

export const policyDenies: Rule = {
  name: "policy-denies",
  summary: "The policy in force denies a capability that a step lists, or a literal URL or method.",

  workflow(workflow: Workflow, project: Project): Report[] {
    const inForce = project.policyFor(workflow.file);
    return inForce.chosenBy === "nothing" ? [] : deniedNames(project, workflow, inForce);
  },

  source(module: Module, project: Project, users: SourceUsers): Report[] {
    if (!mayHoldTextFor(module, "net.fetch")) return [];
    const requesters = runnersReaching(project, users, module, isRestricted).map(
      ({ file, use, source }): Requester => ({
        inForce: project.policyFor(file),
        source,
        concern: use && { workflow: file, step: use.step.id },
      }),
    );
    return refusedRequests(project, requesters, module.file);
  },
};

function isRestricted(project: Project, file: FileId): boolean {
  return restrictsRequests(project.policyFor(file));
}

/** What the policy denies of a workflow or of a file that is run, whether or not it is the one in force. */
export function policyDenials(project: Project, file: FileId, inForce: PolicyInForce): Report[] {
  const workflow = project.roleOf(file) === "workflow" ? project.workflow(file) : undefined;
  if (!workflow) return refusedRequests(project, [{ inForce, source: file }]);
  const requesters = workflow.steps.flatMap((step): Requester | [] => {
    const source = restrictsRequests(inForce) && sourceOf(step);
    return source ? { inForce, source, concern: { workflow: file, step: step.id } } : [];
  });
  return [...deniedNames(project, workflow, inForce), ...refusedRequests(project, requesters)];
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
  const { reason, location } = judge(inForce, name);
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
      ...callsNeeding(project, sourceOf(step), name),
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
