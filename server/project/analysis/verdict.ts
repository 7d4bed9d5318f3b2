import type { CapabilityName } from "../../capabilities/capabilities";
import { hasCapability, namesIn } from "../../capabilities/capability-set";
import { type Policy, ruleFor } from "../../capabilities/policy";
import { type KnownText, type TargetPart, targetLayout, UNKNOWN_TEXT } from "../../capabilities/target";
import { judgeTarget, limitsTarget, type PolicyKey, type Refusal, refusalOf } from "../../capabilities/verdict";
import { CallCounts } from "../../language/flow/call-counts";
import { type Known, knownText } from "../../language/flow/known-values";
import type { GatewayCall, Instance, Program } from "../../language/flow/program";
import type { FileId, Location } from "../../language/location";
import { locateIn, locateName, mainOf, type PlacedFunction } from "../../language/module";
import { counted } from "../../protocol/text";
import { describeFlow, type Flow } from "../flows/flow";
import { deniedBy, sinksNamedBy } from "../flows/flows";
import { keyLocation, valueAt } from "../json/nodes";
import type { PolicyInForce } from "../policies/policy-file";
import { type Project, perProject } from "../project";
import type { Step } from "../workflows/workflow";
import { needsOfMain, needsOfStep, sourceOf } from "./needs";
import { programOfMain } from "./programs";
import { showTarget, touchesOf } from "./reach";
import type { Runner } from "./source-users";

// The gateway's verdict, applied to what is known of a call before it is made. Findings, hovers and the graph all show this.

export interface Verdict {
  /** `unknown` while no usable policy is chosen, or where only a run will tell what the call touches. */
  readonly kind: "allowed" | "denied" | "unknown";
  /** Sentences, with names in backticks. */
  readonly reason: string;
  /** What decides it: a function, a step, or a place in the policy. */
  readonly location?: Location | undefined;
}

/** A part of a call's target that the policy limits, as one of the texts that it may be. */
export interface JudgedTarget {
  readonly part: TargetPart;
  readonly known: Known | undefined;
  readonly text: KnownText | undefined;
  /** Undefined if no policy allows it. */
  readonly key: PolicyKey | undefined;
  /** A clause, if the policy refuses it. Otherwise too little is known to tell. */
  readonly refusal: string | undefined;
  readonly isSure: boolean;
}

export const NO_POLICY = "No policy is chosen, so a run uses `default`, which denies everything.";

export function judgePolicy(inForce: PolicyInForce, name: CapabilityName): Verdict {
  if (inForce.kind !== "valid") return { kind: "unknown", reason: inForce.reason };
  if (inForce.chosenBy === "nothing") return { kind: "unknown", reason: NO_POLICY };
  const { policy, source } = inForce;
  const { allow, budget } = ruleFor(policy, name);
  const calls = budget > 0 ? `, for ${counted(budget, "call")} in a run` : "";
  const byDefault =
    source && !policy.rules.has(name) ? `: it has no rule for it, and \`default_allow\` is ${allow}` : "";
  const live = allow && name.startsWith("fs.") && !policy.fs ? " A live run also needs an `fs_policy`." : "";
  return {
    kind: allow ? "allowed" : "denied",
    reason: `The policy \`${inForce.name}\` ${allow ? `allows \`${name}\`${calls}` : `denies \`${name}\``}${byDefault}.${live}`,
    location:
      source &&
      (locateKey(inForce, ["rules", name]) ?? locateKey(inForce, ["default_allow"]) ?? locateKey(inForce, [])),
  };
}

/** The key at the end of the path in the policy's file; with no path, the file's start. */
export function locateKey({ source }: PolicyInForce, path: readonly string[]): Location | undefined {
  const key = path.at(-1);
  if (!source || key === undefined) return source && { file: source.file, start: 0, end: 1 };
  return keyLocation(source.json, path.slice(0, -1).reduce(valueAt, source.json.root), key);
}

/** Whether the policy allows the capability, but not for every target. */
export function limitsTargets(policy: Policy, name: CapabilityName): boolean {
  return ruleFor(policy, name).allow && targetLayout(name, 0).some(([part]) => limitsTarget(policy, part));
}

/** The call's possible targets that the policy is not known to allow. */
export function judgeTargets(program: Program, policy: Policy, call: GatewayCall): JudgedTarget[] {
  if (!limitsTargets(policy, call.capability)) return [];
  const parts = program.targetOf(call);
  // A call that names no model takes the one of `--model`, of which nothing is known yet.
  if (parts.length === 0) {
    const verdict = judgeTarget(policy, "model", UNKNOWN_TEXT);
    const open = { part: "model", known: undefined, text: undefined, refusal: undefined, isSure: true } as const;
    return verdict.kind === "allowed" ? [] : [{ ...open, key: verdict.key }];
  }
  return parts.flatMap(([part, source]) =>
    (typeof source === "object" ? source : [undefined]).flatMap((known): JudgedTarget | [] => {
      const text = known ? knownText(known) : typeof source === "string" ? { text: source, isWhole: true } : undefined;
      const verdict = judgeTarget(policy, part, text);
      if (verdict.kind === "allowed") return [];
      const refusal = verdict.kind === "denied" ? verdict.reason : undefined;
      return { part, known, text, key: verdict.key, refusal, isSure: known?.isSure ?? true };
    }),
  );
}

/** The first call that every run makes with no budget left. */
export interface Overdraft {
  /** Undefined for the reading of a parameter of `main`. */
  readonly call: GatewayCall | undefined;
  readonly location: Location;
  readonly earlierInStep: number;
  readonly earlierInRun: number;
  /** How many calls every run of the step makes. */
  readonly total: number;
}

/** Under `max_calls: 0` it is the first call at all, whether or not every run makes it. */
export function overdraftOf(
  project: Project,
  { source, use }: Runner,
  policy: Policy | undefined,
  name: CapabilityName,
): Overdraft | undefined {
  const budget = (policy && ruleFor(policy, name).budget) || Number.POSITIVE_INFINITY;
  const maxCalls = use?.step.maxCalls ?? Number.POSITIVE_INFINITY;
  if (Math.min(budget, maxCalls) === Number.POSITIVE_INFINITY) return undefined;
  const isBudgeted = use && budget < Number.POSITIVE_INFINITY;
  const before = isBudgeted ? (callsBeforeSteps(project, `${name} ${use.workflow.file}`).get(use.step) ?? 0) : 0;
  // An earlier step has passed the budget already, and has the finding.
  const left = Math.min(maxCalls, before > budget ? Number.POSITIVE_INFINITY : budget - before);
  const counts = countsOf(project, `${name} ${source}`);
  const first =
    maxCalls === 0 ? programOfMain(project, source).calls.find((each) => each.capability === name) : undefined;
  const parameters = parameterReads(project, source, name);
  const total = parameters.length + counts.total;
  const parameter = parameters[left];
  const call = parameter ? undefined : total > left ? counts.after(left - parameters.length) : first;
  const location = call ? locateIn(call.owner, call.at) : parameter;
  return location && { call, location, earlierInStep: left, earlierInRun: before + left, total };
}

/** Each parameter of `main` is one call of `step.input`, made before any other. */
function parameterReads(project: Project, source: FileId, name: CapabilityName): Location[] {
  const main = name === "step.input" ? mainOf(project.module(source)) : undefined;
  return main?.checked.item.parameters.map((parameter) => locateIn(main, parameter.name)) ?? [];
}

const countsOf = perProject((project, key: string) => {
  const [name, source] = splitKey(key);
  return new CallCounts(programOfMain(project, source), name);
});

const callsBeforeSteps = perProject((project, key: string, previous: ReadonlyMap<Step, number> | undefined) => {
  const [name, file] = splitKey(key);
  const before = new Map<Step, number>();
  let total = 0;
  for (const step of project.workflow(file)?.order ?? []) {
    before.set(step, total);
    const source = hasCapability(needsOfStep(project, step), name) && sourceOf(step);
    if (source) total += parameterReads(project, source, name).length + countsOf(project, `${name} ${source}`).total;
  }
  return previous && [...before].every(([step, count]) => previous.get(step) === count) ? previous : before;
});

function splitKey(key: string): [CapabilityName, FileId] {
  const space = key.indexOf(" ");
  return [key.slice(0, space) as CapabilityName, key.slice(space + 1) as FileId];
}

/** The verdicts on one run of a step or a program. */
export class RunVerdicts {
  private readonly program: Program;
  private readonly inForce: PolicyInForce;
  private readonly policy: Policy | undefined;
  private readonly found = new Map<CapabilityName, { whole: Verdict; byPlace: Map<string, Verdict> }>();
  private deniedFlows: ReadonlyMap<string, Flow> | undefined;

  constructor(
    private readonly project: Project,
    readonly runner: Runner,
  ) {
    this.inForce = project.policyFor(runner.file);
    this.program = programOfMain(project, runner.source);
    this.policy = this.inForce.chosenBy === "nothing" ? undefined : this.inForce.policy;
  }

  /** The worst verdict on any call of the capability; with no call, that on the step and the policy. */
  onCapability(name: CapabilityName): Verdict {
    return this.judgeAll(name).whole;
  }

  /** The same for the call whose name starts there, and all that it leads to. Undefined if no run gets there. */
  onCall(name: CapabilityName, { file, start }: Location): Verdict | undefined {
    return this.judgeAll(name).byPlace.get(`${start} ${file}`);
  }

  private judgeAll(name: CapabilityName): { whole: Verdict; byPlace: Map<string, Verdict> } {
    const known = this.found.get(name);
    if (known) return known;
    const { program, project, runner, policy } = this;
    const undeclared = program.undeclaredOnStack(name);
    const overdraft = overdraftOf(project, runner, policy, name);
    const verdicts = program.calls
      .filter(({ capability }) => capability === name)
      .map((call) => ({ call, verdict: this.judge(name, undeclared.get(call.instance), call, overdraft) }))
      .sort((left, right) => RANKS[right.verdict.kind] - RANKS[left.verdict.kind]);
    const byPlace = new Map<string, Verdict>();
    const marked = new Set<Instance>();
    for (const { call, verdict } of verdicts) {
      const links = [{ caller: call.instance, call: call.call }];
      for (const { caller, call: made } of links) {
        const { file, start } = locateIn(caller.function, made.at);
        if (!byPlace.has(`${start} ${file}`)) byPlace.set(`${start} ${file}`, verdict);
        if (!marked.has(caller)) for (const link of caller.callers) links.push(link);
        marked.add(caller);
      }
    }
    const ofParameter = overdraft && !overdraft.call ? this.judge(name, undefined, undefined, overdraft) : undefined;
    const found = { whole: ofParameter ?? verdicts[0]?.verdict ?? this.judge(name), byPlace };
    this.found.set(name, found);
    return found;
  }

  /** Without a call, only the function, the step and the policy's rule are asked. */
  judge(capability: CapabilityName, undeclaredIn?: PlacedFunction, call?: GatewayCall, overdraft?: Overdraft): Verdict {
    const { policy, inForce } = this;
    const step = this.runner.use?.step;
    const targets = policy && call ? judgeTargets(this.program, policy, call) : [];
    const refused = targets.find(({ refusal, isSure }) => refusal && isSure);
    const isOverdrawn = overdraft !== undefined && overdraft.call === call;
    const refusal = refusalOf(policy, {
      capability,
      undeclaredIn: undeclaredIn?.checked.signature.name,
      step: step && (call || isOverdrawn ? step : { ...step, maxCalls: undefined }),
      target: refused ? [[refused.part, refused.text]] : [],
      earlierInStep: isOverdrawn ? overdraft.earlierInStep : 0,
      earlierInRun: isOverdrawn ? overdraft.earlierInRun : 0,
    });
    const byPolicy = judgePolicy(inForce, capability);
    if (refusal?.by === "policy" && (refusal.cause === "rule" || refusal.cause === "default")) return byPolicy;
    if (refusal) {
      const inPolicy = refused ? refused.key && locateKey(inForce, refused.key) : byPolicy.location;
      const location = undeclaredIn ? locateName(undeclaredIn) : refusal.by === "step" ? step?.idLocation : inPolicy;
      return { kind: "denied", reason: refusalSentence(capability, refusal), location };
    }
    const flow = call && this.deniedFlowTo(call);
    if (flow) {
      const reason = `The policy \`${inForce.name}\` denies this flow: ${describeFlow(flow)}.`;
      return { kind: "denied", reason, location: locateKey(inForce, ["deny_flows"]) };
    }
    const [open] = targets;
    if (!open) return byPolicy;
    const reason = open.refusal
      ? `${byPolicy.reason} But the call may be refused, since ${open.refusal}.`
      : `${byPolicy.reason} Only a run will tell whether the call keeps to \`${open.key?.join(".")}\`.`;
    return { kind: "unknown", reason, location: open.key && locateKey(inForce, open.key) };
  }

  /** The gateway does not hold these rules, but a run that breaks one is refused before it starts. */
  private deniedFlowTo(call: GatewayCall): Flow | undefined {
    const { project, runner, policy } = this;
    const rules = (policy?.denyFlows ?? []).filter((rule) => hasCapability(sinksNamedBy(rule), call.capability));
    if (rules.length === 0) return undefined;
    const keyOf = ({ file, start }: Location, target: KnownText): string => `${start} ${file} ${showTarget(target)}`;
    this.deniedFlows ??= new Map(
      (policy?.denyFlows ?? [])
        .flatMap((rule) => deniedBy(project, runner.file, rule, runner.use?.step).flows)
        .map((flow) => [keyOf(flow.to.location, flow.to.target), flow]),
    );
    return touchesOf(this.program, call)
      .map(({ location, target }) => this.deniedFlows?.get(keyOf(location, target)))
      .find(Boolean);
  }
}

const RANKS: Record<Verdict["kind"], number> = { allowed: 0, unknown: 1, denied: 2 };

export function worstOf(verdicts: readonly Verdict[]): Verdict | undefined {
  return verdicts.toSorted((left, right) => RANKS[right.kind] - RANKS[left.kind])[0];
}

/** In the gateway's own words. */
function refusalSentence(capability: CapabilityName, { reason }: Refusal): string {
  return `The gateway refuses \`${capability}\` here, since ${reason}.`;
}

/** The capabilities that a run may ask for. */
export function capabilitiesOf(project: Project, { source }: Runner): CapabilityName[] {
  return namesIn(needsOfMain(project, source));
}
