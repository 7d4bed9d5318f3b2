import { NO_CAPABILITIES, namesIn } from "../../capabilities/capability-set";
import { methodNamed } from "../../capabilities/net-policy";
import { DEFAULT_NET_POLICY, type NetPolicy, type Policy, policyToJson } from "../../capabilities/policy";
import type { Project } from "../project";
import type { Workflow } from "../workflows/workflow";
import { needsOfStep, sourceOf } from "./needs";
import { reachOf } from "./reach";

/** The text of a policy file that allows what the workflow lists and needs, and nothing else. */
export function leastPolicyText(project: Project, workflow: Workflow): string {
  return policyText(leastPolicy(project, workflow));
}

export function policyText(policy: Policy): string {
  return `${JSON.stringify(policyToJson(policy), undefined, 2)}\n`;
}

export function leastPolicy(project: Project, workflow: Workflow): Policy {
  const wanted = workflow.steps.reduce((set, step) => set | step.listed | needsOfStep(project, step), NO_CAPABILITIES);
  const rules = new Map(namesIn(wanted).map((name) => [name, { allow: true, budget: 0 }]));
  const net = leastNetPolicy(project, workflow);
  return { defaultAllow: false, rules, ...(net && { net }) };
}

function leastNetPolicy(project: Project, workflow: Workflow): NetPolicy | undefined {
  const sources = new Set(workflow.steps.flatMap((step) => sourceOf(step) ?? []));
  const touches = [...sources].flatMap((source) => reachOf(project, source));
  const requests = touches.filter(({ capability }) => capability === "net.fetch");
  // A host such as `*.example.com` is a legal URL, but would turn into a wildcard.
  const allowedDomains = ifAllKnown(requests.map(({ target: { text } }) => (text.includes("*") ? undefined : text)));
  const allowedMethods = ifAllKnown(requests.map(({ action }) => methodNamed(action ?? "")));
  return allowedDomains.length > 0 ? { ...DEFAULT_NET_POLICY, allowedDomains, allowedMethods } : undefined;
}

function ifAllKnown(values: readonly (string | undefined)[]): string[] {
  return values.every((value): value is string => Boolean(value)) ? [...new Set(values)].sort() : [];
}
