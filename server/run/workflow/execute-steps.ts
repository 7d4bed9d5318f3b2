import type { Retry } from "../../project/workflows/workflow";
import type { StepReport } from "../../protocol/run-report";
import { fromPlain } from "../../vm/convert/plain";
import type { Outcome } from "../../vm/execution";
import type { RunError } from "../../vm/run-error";
import type { ValueType } from "../../vm/value-type";
import { type TypedValue, ValueError } from "../../vm/values/value";
import type { LocalHooks } from "../hooks";
import type { PlannedParameter, PlannedSourceStep, PlannedStep, WorkflowPlan } from "../plan";
import { ProgramRun, type RunContext } from "../program-run";
import { cancellationOf, type Ending, type Failure } from "../reporter";
import { argumentFrom, errReturnedBy, errTakenBy, isErr } from "../step-arguments";
import { type StepEnding, StepResults, stepReport } from "./step-results";
import { executeGate, executeTrigger } from "./waiting-steps";

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 5000;

/** One step at a time, up to the first that fails or waits. */
export async function executeSteps(context: RunContext, plan: WorkflowPlan): Promise<Ending> {
  const { hooks, reporter } = context;
  const results = new StepResults(context.machine, plan);
  const steps: StepReport<string>[] = [];
  const started = performance.now();
  const end = (status: Ending["status"], error?: Ending["error"]): Ending => {
    return { status, error, steps, durationMs: performance.now() - started };
  };
  for (const step of plan.steps) {
    // A signal is only seen on a turn of the event loop, which steps without a waiting call never take.
    if (hooks.isResponsive) await new Promise(setImmediate);
    const interruption = interruptionOf(hooks, step);
    if (interruption) return end("failed", reporter.error(interruption));

    hooks.onStepStart?.({ step: step.id, position: steps.length + 1, total: plan.steps.length });
    const { report, failure } = await executeStep(context, step, results);
    const error = failure && reporter.error(failure, step.id);
    steps.push(report);
    hooks.onStepEnd?.(report, error);
    if (error) return end("failed", error);
    if (report.status === "completed") continue;
    return hooks.signal?.aborted ? end("failed", reporter.error(cancellationOf(hooks.signal))) : end("paused");
  }
  return end("completed");
}

function executeStep(context: RunContext, step: PlannedStep, results: StepResults): Promise<StepEnding> {
  if (step.kind === "source") return executeSourceStep(context, step, results);
  return step.kind === "approval_gate" ? executeGate(context, step, results) : executeTrigger(context, step, results);
}

async function executeSourceStep(
  context: RunContext,
  step: PlannedSourceStep,
  results: StepResults,
): Promise<StepEnding> {
  const { id, program, location } = step;
  // One gateway for all attempts, so that a retry resets no budget.
  const gateway = context.gateway.forStep(step);
  const run = new ProgramRun(context, {
    program,
    gateway,
    step,
    input: results.readerFor(step),
    argument: argumentReader(context, step, results),
  });
  const inputHash = results.inputHash(step);
  context.hooks.onProgramStart?.(id, inputHash);
  const end = (ending: Parameters<ProgramRun["finish"]>[0], failure?: Failure): StepEnding => {
    const ran = run.finish(ending);
    const calls = ran.calls.map(({ capability, allowed }) => ({ capability, allowed }));
    const report = stepReport(id, failure ? "failed" : "completed", {
      output_hash: results.hashOf(id) ?? null,
      duration_ms: Math.round(run.durationMs),
      capabilities_used: failure ? [] : step.capabilities,
      error: failure ? context.reporter.error(failure).message : null,
      attempt_count: run.attempts,
      input_hash: inputHash,
      ...(calls.length > 0 && { capability_calls: calls }),
      ...ran,
    });
    return { report, failure };
  };

  const attempt = async (): Promise<Outcome> => {
    const outcome = await run.attempt();
    const isFailure = outcome.status === "completed" && isErr(outcome.value) && !step.isErrTaken;
    return isFailure ? { ...outcome, status: "failed", error: errReturnedBy(step, outcome.value) } : outcome;
  };

  const earlierErr = errTakenBy(step, (source) => results.valueOf(source));
  if (earlierErr) return end(undefined, earlierErr);
  let outcome = await attempt();
  while (outcome.status === "failed") {
    if (!isRetried(step.retry, outcome.error, run.attempts)) return end(outcome.error, run.explain(outcome.error));
    await sleep(Math.min(FIRST_WAIT_MS * 2 ** (run.attempts - 1), LONGEST_WAIT_MS), context.hooks.signal);
    const interruption = interruptionOf(context.hooks, step);
    if (interruption) return end(outcome.error, interruption);
    outcome = await attempt();
  }
  try {
    results.set(step, outcome.value);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    const message = `the step's result cannot be passed on: ${error.message}`;
    return end(undefined, { kind: "SizeLimitExceeded", message, location });
  }
  return end(outcome.value);
}

function argumentReader({ plan, state }: RunContext, step: PlannedSourceStep, results: StepResults) {
  return (name: string, type: ValueType): TypedValue | undefined => {
    const given = plan.kind === "workflow" ? plan.given?.get(name) : undefined;
    if (given) return fromPlain(given.plain, type);
    const parameter = step.parameters.get(name) as PlannedParameter;
    // A demo run of one step passes a trigger that has no payload.
    const isMadeUp = parameter.takes === "payload" && state.steps.get(parameter.source)?.payload === undefined;
    if (isMadeUp && type.kind !== "string") return undefined;
    return argumentFrom(results.valueOf(parameter.source) as TypedValue, parameter, type);
  };
}

function isRetried(retry: Retry | undefined, error: RunError, attempts: number): boolean {
  if (!retry || attempts >= retry.maxAttempts || error.denial || error.kind === "Interrupted") return false;
  return retry.retryOn.length > 0 ? retry.retryOn.includes(error.retryClass) : retry.onTransient;
}

/** Why the run must stop, at a moment when no program runs. */
function interruptionOf({ signal, interruption }: LocalHooks, { location }: PlannedStep): Failure | undefined {
  if (signal?.aborted) return { ...cancellationOf(signal), location };
  const message = interruption?.();
  return message === undefined ? undefined : { kind: "Interrupted", message, location };
}

/** Ends early when the signal aborts. */
function sleep(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signal?.aborted ? 0 : milliseconds);
    signal?.addEventListener("abort", wake);
  });
}
