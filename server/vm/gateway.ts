import { CAPABILITIES, type CapabilityName } from "../capabilities/capabilities";
import { type Policy, type PolicyRule, ruleFor } from "../capabilities/policy";
import { targetLayout } from "../capabilities/target";
import { type JudgedCall, limitsTarget, refusalOf, type StepGrant } from "../capabilities/verdict";
import type { Location } from "../language/location";
import type { CapabilitySite } from "./handlers";
import type { Denial } from "./run-error";
import { Fault } from "./run-error";
import { decode, type Text } from "./values/text";
import type { Value } from "./values/value";

/** Calls that are left. Undefined is unlimited. */
export interface Budget {
  readonly capability: CapabilityName;
  readonly policy: number | undefined;
  readonly step: number | undefined;
}

type Spent = ReadonlyMap<CapabilityName, number>;

/** One call, as the gateway judges it. */
export interface GatewayRequest {
  /** The capability's id. */
  readonly id: number;
  readonly site: CapabilitySite;
  readonly values: readonly Value[];
  /** The innermost function on the stack that does not declare the capability. */
  readonly undeclaredIn: { readonly name: string; readonly declaration: Location } | undefined;
}

/** Tokens are known only once a model has answered, so they are no part of the verdict that `check` shares. */
type GatewayStep = StepGrant & { readonly maxTokens?: number | undefined };

/** Holds each call against the functions on the stack, the step and the policy, and counts the budgets. */
export class CapabilityGateway {
  private readonly policy: Policy;
  private readonly rules: readonly PolicyRule[];
  /** Whether the policy limits what a call may touch. Only then are its arguments decoded. */
  private readonly isLimited: readonly boolean[];
  /** Whether a call that its functions declare is allowed, whatever it touches and however many came before. */
  private readonly isAlwaysAllowed: (boolean | undefined)[] = CAPABILITIES.map(() => undefined);
  private runCalls: number[];
  private stepCalls = countsOf(new Map());
  private step: GatewayStep | undefined;
  private tokensSpent = 0;

  /** `spent` counts the calls that the run made in earlier processes. */
  constructor(policy: Policy, spent: Spent = new Map()) {
    this.runCalls = countsOf(spent);
    this.policy = policy;
    this.rules = CAPABILITIES.map(({ name }) => ruleFor(policy, name));
    this.isLimited = CAPABILITIES.map(({ name }) => targetLayout(name, 0).some(([part]) => limitsTarget(policy, part)));
  }

  /** The gateway for all attempts of one step. It spends this one's policy budgets. */
  forStep(step: GatewayStep, spent: Spent = new Map()): CapabilityGateway {
    const gateway = new CapabilityGateway(this.policy);
    gateway.runCalls = this.runCalls;
    gateway.stepCalls = countsOf(spent);
    gateway.step = step;
    return gateway;
  }

  /** Counts a call that may go ahead, or gives the reason why it may not. One that is paid for needs only permission. */
  admit(request: GatewayRequest, isPaidFor = false): Fault | undefined {
    const { id } = request;
    if (isPaidFor) return this.judge(request, true);
    this.isAlwaysAllowed[id] ??= this.allowsAnyCall(request);
    if (request.undeclaredIn || !this.isAlwaysAllowed[id]) {
      const refusal = this.judge(request) ?? this.judgeTokens(request);
      if (refusal) return refusal;
    }
    (this.runCalls[id] as number)++;
    (this.stepCalls[id] as number)++;
    return undefined;
  }

  /** Counts a model's reply against the step's `max_tokens`. One without a count spends all that is left. */
  spendTokens(count: number | undefined): void {
    this.tokensSpent += count ?? Number.POSITIVE_INFINITY;
  }

  budgets(): Budget[] {
    return CAPABILITIES.map(({ id, name }) => ({
      capability: name,
      policy: this.runLeft(id),
      step: this.stepLeft(id),
    }));
  }

  private allowsAnyCall({ id, site: { capability } }: GatewayRequest): boolean {
    const { policy, step } = this;
    if (this.isLimited[id] || step?.maxTokens !== undefined) return false;
    const earlier = { earlierInStep: Number.POSITIVE_INFINITY, earlierInRun: Number.POSITIVE_INFINITY };
    return !refusalOf(policy, { capability, undeclaredIn: undefined, step, target: [], ...earlier });
  }

  private judge(request: GatewayRequest, isPaidFor = false): Fault | undefined {
    const { id, site, undeclaredIn } = request;
    const { capability } = site;
    const { policy, step } = this;
    const refusal = refusalOf(policy, {
      capability,
      undeclaredIn: undeclaredIn?.name,
      step,
      target: this.isLimited[id] ? targetOf(request) : [],
      earlierInStep: isPaidFor ? -1 : (this.stepCalls[id] as number),
      earlierInRun: isPaidFor ? -1 : (this.runCalls[id] as number),
    });
    if (!refusal) return undefined;
    const { reason, ...refuser } = refusal;
    const culprit = undeclaredIn
      ? { function: undeclaredIn.name, declaration: undeclaredIn.declaration }
      : refuser.by === "step" && { step: step?.id };
    return refuse({ capability, ...refuser, ...culprit } as Denial, reason);
  }

  private judgeTokens({ site: { capability } }: GatewayRequest): Fault | undefined {
    const { step, tokensSpent } = this;
    if (capability !== "llm.call" || step?.maxTokens === undefined || tokensSpent < step.maxTokens) return undefined;
    const spent = Number.isFinite(tokensSpent) ? `has spent ${tokensSpent}` : "a reply did not say how many it spent";
    const reason = `the step \`${step.id}\` has \`max_tokens\` ${step.maxTokens}, and ${spent}`;
    return refuse({ capability, by: "step", step: step.id, cause: "budget" }, reason);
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

function countsOf(spent: Spent): number[] {
  return CAPABILITIES.map(({ name }) => spent.get(name) ?? 0);
}

export function refuse(denial: Denial, reason: string): Fault {
  return denial.by !== "function" && denial.cause === "budget"
    ? new Fault("CapabilityBudgetExceeded", `capability budget exceeded: ${denial.capability} (${reason})`, denial)
    : new Fault("CapabilityDenied", `capability denied: ${denial.capability} (${reason})`, denial);
}

function targetOf({ site: { capability, parameters }, values }: GatewayRequest): JudgedCall["target"] {
  return targetLayout(capability, values.length).map(([part, source]) => {
    if (typeof source !== "number") return [part, source === undefined ? undefined : { text: source, isWhole: true }];
    const isText = parameters[source]?.kind === "string";
    return [part, isText ? { text: decode(values[source] as Text), isWhole: true } : undefined];
  });
}
