import { CapabilityGateway } from "../vm/gateway";
import type { LocalHooks } from "./hooks";
import { Journal } from "./journal";
import { taggedString } from "./json-text";
import type { RunOutcome } from "./outcome";
import type { FilePlan, RunPlan } from "./plan";
import { ProgramRun, type RunContext } from "./program-run";

/** Runs a plan in this process. */
export async function executePlan(plan: RunPlan, hooks: LocalHooks = {}): Promise<RunOutcome> {
  const journal = new Journal(hooks.detail);
  const context = { plan, hooks, journal, gateway: new CapabilityGateway(plan.policy) };
  const started = performance.now();
  // Steps are hashed, and the run of a file need not wait for `node:crypto` to load.
  const result =
    plan.kind === "file"
      ? await executeFile(context, plan)
      : await (await import("./workflow/execute-steps")).executeSteps(context, plan);
  return {
    program: undefined,
    steps: [],
    ...result,
    durationMs: performance.now() - started,
    notes: [...journal.notes],
    usedDemoFile: journal.usedDemoFile,
    demoStarter: journal.starter?.text(),
  };
}

async function executeFile(
  context: RunContext,
  plan: FilePlan,
): Promise<Pick<RunOutcome, "status" | "error" | "program">> {
  const input = (name: string): string | undefined => {
    const text = plan.inputs.get(name);
    return text === undefined ? undefined : taggedString(text);
  };
  const run = new ProgramRun(context, {
    program: plan.program,
    gateway: context.gateway,
    input: plan.inputs.size > 0 ? input : undefined,
  });
  const outcome = await run.attempt();
  const unrecorded = run.record();
  const failure = outcome.status === "failed" ? outcome.error : undefined;
  if (failure && unrecorded)
    context.journal.notes.add("The event log is not whole: it ends with the last event that could be written.");
  const error = failure ?? (unrecorded ? { kind: "RecordFailed", message: unrecorded } : undefined);
  const program = run.finish(outcome.status === "completed" ? outcome.value : undefined);
  return { status: error ? "failed" : "completed", error, program };
}
