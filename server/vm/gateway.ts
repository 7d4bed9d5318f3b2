import { CAPABILITIES, type CapabilityName } from "../capabilities/capabilities";
import type { CapabilitySet } from "../capabilities/capability-set";
import { domainRefusal, methodRefusal } from "../capabilities/net-policy";
import { type NetPolicy, type Policy, type PolicyRule, verdictOf } from "../capabilities/policy";
import type { Location } from "../language/location";
import type { CapabilitySite } from "./handlers";
import type { Denial } from "./run-error";
import { Fault } from "./run-error";
import { decode, type Text } from "./values/text";
import type { Value } from "./values/value";

interface StepGrant {
  readonly id: string;
  readonly listed: CapabilitySet;
  /** For each capability, over all attempts. */
  readonly maxCalls: number | undefined;
}

/** Calls that are left. Undefined is unlimited. */
export interface Budget {
  readonly capability: CapabilityName;
  readonly policy: number | undefined;
  readonly step: number | undefined;
}

/** One call, as the gateway judges it. */
export interface Request {
  /** The capability's id. */
  readonly id: number;
  readonly site: CapabilitySite;
  readonly values: readonly Value[];
  /** The innermost function on the stack that does not declare the capability. */
  readonly undeclaredIn: { readonly name: string; readonly declaration: Location } | undefined;
}

/** Holds each call against the functions on the stack, the step and the policy, and counts the budgets. */
export class CapabilityGateway {
  private readonly policy: Policy;
  private readonly rules: readonly PolicyRule[];
  private runCalls = CAPABILITIES.map(() => 0);
  private readonly stepCalls = CAPABILITIES.map(() => 0);
  private step: StepGrant | undefined;

  constructor(policy: Policy) {
    this.policy = policy;
    this.rules = CAPABILITIES.map(({ name }) => verdictOf(policy, name));
  }

  /** The gateway for all attempts of one step. It spends this one's policy budgets. */
  forStep(step: StepGrant): CapabilityGateway {
    const gateway = new CapabilityGateway(this.policy);
    gateway.runCalls = this.runCalls;
    gateway.step = step;
    return gateway;
  }

  /** Counts a call that may go ahead, or gives the reason why it may not. */
  admit(request: Request): Fault | undefined {
    const refusal = this.missingPermission(request) ?? this.spentBudget(request);
    if (refusal) return refusal;
    (this.runCalls[request.id] as number)++;
    (this.stepCalls[request.id] as number)++;
    return undefined;
  }

  budgets(): Budget[] {
    return CAPABILITIES.map(({ id, name }) => ({
      capability: name,
      policy: this.runLeft(id),
      step: this.stepLeft(id),
    }));
  }

  private missingPermission({ id, site, values, undeclaredIn }: Request): Fault | undefined {
    const { capability } = site;
    const { step, policy } = this;
    if (undeclaredIn) {
      const { name, declaration } = undeclaredIn;
      const denial: Denial = { capability, by: "function", function: name, declaration };
      return refuse(denial, `the function \`${name}\` does not declare it`);
    }
    if (step && (step.listed & (1 << id)) === 0) {
      const denial: Denial = { capability, by: "step", step: step.id, cause: "not-listed" };
      return refuse(denial, `the step \`${step.id}\` does not list it`);
    }
    if (!this.rules[id]?.allow) {
      const cause = policy.rules.has(capability) ? "rule" : "default";
      return refuse({ capability, by: "policy", cause }, "the policy does not allow it");
    }
    const reason = capability === "net.fetch" && policy.net ? netRefusal(policy.net, site, values) : undefined;
    if (reason === undefined) return undefined;
    return refuse({ capability, by: "policy", cause: "net-policy" }, `the policy does not allow it: ${reason}`);
  }

  private spentBudget({ id, site: { capability } }: Request): Fault | undefined {
    const { step } = this;
    if (step && this.stepLeft(id) === 0) {
      const denial: Denial = { capability, by: "step", step: step.id, cause: "budget" };
      return refuse(denial, `the step \`${step.id}\` has \`max_calls\` ${step.maxCalls}`);
    }
    if (this.runLeft(id) !== 0) return undefined;
    return refuse({ capability, by: "policy", cause: "budget" }, `the policy's budget is ${this.rules[id]?.budget}`);
  }

  private runLeft(id: number): number | undefined {
    const { budget } = this.rules[id] as PolicyRule;
    return budget === 0 ? undefined : Math.max(0, budget - (this.runCalls[id] as number));
  }

  private stepLeft(id: number): number | undefined {
    const maxCalls = this.step?.maxCalls;
    return maxCalls === undefined ? undefined : Math.max(0, maxCalls - (this.stepCalls[id] as number));
  }
}

export function refuse(denial: Denial, reason: string): Fault {
  return denial.by !== "function" && denial.cause === "budget"
    ? new Fault("CapabilityBudgetExceeded", `capability budget exceeded: ${denial.capability} (${reason})`, denial)
    : new Fault("CapabilityDenied", `capability denied: ${denial.capability} (${reason})`, denial);
}

/** A host function whose signature does not show the URL or the method cannot pass a list that limits them. */
function netRefusal(net: NetPolicy, { parameters }: CapabilitySite, values: readonly Value[]): string | undefined {
  const textAt = (index: number): string | undefined =>
    parameters[index]?.kind === "string" ? decode(values[index] as Text) : undefined;
  const refusal = domainRefusal(net, textAt(0) ?? "");
  if (refusal !== undefined || net.allowedMethods.length === 0) return refusal;
  const method = parameters.length === 1 ? "GET" : parameters.length === 3 ? textAt(1) : undefined;
  if (method === undefined) return "the call has no method to hold against `net_policy.allowed_methods`";
  return methodRefusal(net, method);
}
