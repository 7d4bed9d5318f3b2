import type { RunOutcome, StepOutcome } from "../outcome";
import type { PlannedStep, WorkflowPlan } from "../plan";
import type { RunContext } from "../program-run";
import { interruptionOf } from "./interruption";
import { executeSourceStep } from "./source-step";
import { StepValues } from "./step-values";
import { executeGate, executeTrigger } from "./waiting-steps";

/** One step at a time, up to the first that fails or waits. */
export async function executeSteps(
  context: RunContext,
  plan: WorkflowPlan,
): Promise<Pick<RunOutcome, "status" | "error" | "steps">> {
  const { hooks } = context;
  const values = new StepValues();
  const steps: StepOutcome[] = [];
  for (const step of plan.steps) {
    // A signal is only seen on a turn of the event loop, which steps without a waiting call never take.
    if (hooks.isResponsive) await new Promise(setImmediate);
    const interruption = interruptionOf(hooks, step);
    if (interruption) return { status: "failed", error: interruption, steps };

    hooks.onStepStart?.({ step: step.id, position: steps.length + 1, total: plan.steps.length });
    const outcome = await executeStep(context, step, values);
    steps.push(outcome);
    hooks.onStepEnd?.(outcome);
    if (outcome.error) return { status: "failed", error: { ...outcome.error, step: step.id }, steps };
    if (outcome.status === "completed") continue;
    const error = hooks.signal?.aborted ? interruptionOf(hooks, step) : undefined;
    return { status: error ? "failed" : "paused", error, steps };
  }
  return { status: "completed", error: undefined, steps };
}

function executeStep(context: RunContext, step: PlannedStep, values: StepValues): Promise<StepOutcome> | StepOutcome {
  if (step.kind === "source") return executeSourceStep(context, step, values);
  return step.kind === "approval_gate" ? executeGate(context, step, values) : executeTrigger(context, step, values);
}
