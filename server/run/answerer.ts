import type { CapabilityCall, CapabilitySite, Handlers } from "../vm/handlers";
import { findAnswer, giveAnswer } from "./demo/own-answers";
import { stockAnswerer } from "./demo/stock-answer";
import type { RunPlan } from "./plan";

export type Answerer = Handlers["handle"];

export interface AnswerSources {
  readonly effects: Handlers | undefined;
  /** What `step_input` gives for a name, if the run has such an input. Undefined for a run that has none at all. */
  readonly input: ((name: string) => string | undefined) | undefined;
  onDemoFileAnswer(): void;
}

/** Decides, once for each site, who answers its calls. Only a demo run can get a demo answer. */
export function answererFor(site: CapabilitySite, plan: RunPlan, sources: AnswerSources): Answerer {
  const { effects, input } = sources;
  const readsInput =
    site.capability === "step.input" && site.parameters[0]?.kind === "string" && site.result.kind === "string";
  const inputFor = (call: CapabilityCall): string | undefined => input?.(call.arguments[0] as string);
  if (plan.mode === "demo") {
    const demo = demoAnswerer(site, plan, sources);
    return readsInput && input ? (call) => inputFor(call) ?? demo(call) : demo;
  }
  if (plan.mode === "live" && readsInput && site.origin === "builtin") return (call) => inputFor(call) ?? "";
  if (!effects) throw new Error(`a ${plan.mode} run has no handlers`);
  return (call) => effects.handle(call);
}

function demoAnswerer(site: CapabilitySite, { demoAnswers }: RunPlan, { onDemoFileAnswer }: AnswerSources): Answerer {
  if (site.origin === "keyword") return () => null;
  const stock = stockAnswerer(site);
  const own = demoAnswers.filter(({ capability }) => capability === site.capability);
  if (own.length === 0) return stock;
  return (call) => {
    const answer = findAnswer(own, call);
    if (!answer) return stock(call);
    onDemoFileAnswer();
    return giveAnswer(answer, call);
  };
}
