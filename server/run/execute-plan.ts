import type { RunReport } from "../protocol/run-report";
import { fromPlain } from "../vm/convert/plain";
import { CapabilityGateway } from "../vm/gateway";
import { entryTypeOf } from "../vm/link";
import { encode } from "../vm/values/text";
import { DemoAnswers } from "./demo-answers";
import type { EngineHooks, Machine } from "./hooks";
import type { FilePlan, RunPlan } from "./plan";
import { ProgramRun, type RunContext } from "./program-run";
import { type Ending, Reporter } from "./reporter";
import type { RunState } from "./state";
import { argumentFromText } from "./step-arguments";
import { executeSteps } from "./workflow/execute-steps";

/** Runs a plan in this process, from where its state has come. */
export async function executePlan(
  machine: Machine,
  plan: RunPlan,
  state: RunState,
  hooks: EngineHooks = {},
): Promise<RunReport<string>> {
  const reporter = new Reporter(plan.basis, hooks.detail);
  const demo = plan.mode === "demo" ? new DemoAnswers(plan, reporter) : undefined;
  const context = { plan, state, machine, hooks, reporter, demo, gateway: new CapabilityGateway(plan.policy) };
  const ending = await (plan.kind === "file" ? executeFile(context, plan) : executeSteps(context, plan));
  const answers = demo?.finish(ending.status === "completed" && plan.basis.workflow?.step === null);
  return { ...reporter.report(ending), ...answers };
}

async function executeFile(context: RunContext, plan: FilePlan): Promise<Ending> {
  const { reporter, gateway } = context;
  const { program, inputs } = plan;
  const input = (name: string): string | undefined =>
    inputs.has(name) ? JSON.stringify({ String: inputs.get(name) }) : undefined;
  const run = new ProgramRun(context, {
    program,
    gateway,
    arguments:
      plan.arguments && entryTypeOf(program).parameters.map((type, at) => fromPlain(plan.arguments?.[at], type)),
    argument: (name, type) =>
      inputs.has(name) ? argumentFromText(encode(inputs.get(name) as string), type) : undefined,
    input: inputs.size > 0 ? input : undefined,
  });
  const outcome = await run.attempt();
  const unrecorded = run.record();
  const failure = outcome.status === "failed" ? run.explain(outcome.error) : undefined;
  if (failure && unrecorded)
    reporter.notes.add("The event log is not whole: it ends with the last event that could be written.");
  const error = failure ?? (unrecorded ? { kind: "RecordFailed", message: unrecorded } : undefined);
  return {
    status: error ? "failed" : "completed",
    error: error && reporter.error(error),
    program: run.finish(outcome.status === "completed" ? outcome.value : outcome.error),
    durationMs: run.durationMs,
  };
}
