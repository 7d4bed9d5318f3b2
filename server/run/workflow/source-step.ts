// A step that runs a program: its attempts, its result, and its replay.
import type { Retry } from "../../project/workflows/workflow";
import { convertByName, fromPlain } from "../../vm/convert/plain";
import type { Outcome } from "../../vm/execution";
import type { RunError } from "../../vm/run-error";
import type { ValueType } from "../../vm/value-type";
import { type TypedValue, ValueError } from "../../vm/values/value";
import { failure as callFailure } from "../failures";
import type { PlannedParameter, PlannedSourceStep, PlannedStep } from "../plan";
import { ProgramRun, type RunContext } from "../program-run";
import { cancellationOf, type Failure } from "../reporter";
import { type StoredResult, stepState } from "../state";
import { argumentFrom, errReturnedBy, errTakenBy, isErr } from "../step-arguments";
import { CallJournal } from "./call-journal";
import { isOwnFailure, wayOn } from "./going-on";
import type { StepEnding, StepResults } from "./step-results";
import { programStepReport } from "./stored-report";

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 5000;

export async function executeSourceStep(
  context: RunContext,
  step: PlannedSourceStep,
  results: StepResults,
): Promise<StepEnding> {
  const { journal, storedReporter } = context;
  const { id, location } = step;
  const state = stepState(journal.state, id);
  const isResumed = state.attempts > 0;
  const run = programRun(context, step, results);
  const inputHash = results.inputHash(step);
  const end = (ending: TypedValue | RunError | undefined, failure?: Failure, result?: StoredResult): StepEnding => {
    const program = Object.assign(run.summary(), { capabilities: step.capabilities });
    const error = failure && storedReporter.error({ ...failure, call: undefined }, id);
    const failedCall = ending && "kind" in ending ? run.callBehind(ending)?.number : undefined;
    journal.add({
      kind: "step-end",
      step: id,
      status: error ? "failed" : "completed",
      result,
      error,
      failedCall,
      program,
    });
    // A step that has completed never goes on, so its calls need not stay in memory.
    if (!error) state.calls.clear();
    return { report: programStepReport(context, id, { ...state, inputHash }, run.finish(ending), failure), failure };
  };

  const earlierErr = errTakenBy(step, (source) => results.valueOf(source));
  if (earlierErr) return end(undefined, earlierErr);
  for (;;) {
    journal.add({ kind: "attempt", step: id, inputHash });
    const outcome = await attempt(step, run, journal.isKept || step.retry ? new CallJournal(context, id) : undefined);
    if (outcome.status === "completed") {
      try {
        return end(outcome.value, undefined, results.complete(step, outcome.value));
      } catch (error) {
        if (!(error instanceof ValueError)) throw error;
        const message = `the step's result cannot be passed on: ${error.message}`;
        return end(undefined, { kind: "SizeLimitExceeded", message, location });
      }
    }
    const { error } = outcome;
    const failed = run.callBehind(error);
    const isWanted = isRetried(step.retry, error, run.attempts) && !journal.trouble;
    const broken = { kind: error.kind, failedCall: failed?.number };
    const way = isWanted || isResumed ? wayOn(journal, id, broken, "retry") : undefined;
    if (!isWanted || way?.kind !== "ready") {
      const failure = run.explain(error);
      const remark = way && "why" in way ? ` (the step is not retried: ${way.why})` : "";
      return end(error, { ...failure, message: failure.message + remark, summary: error.summary + remark });
    }
    for (const entry of way.entries) journal.add(entry);
    const backOffMs = Math.min(FIRST_WAIT_MS * 2 ** (run.attempts - 1), LONGEST_WAIT_MS);
    const askedMs = failed?.retryAfterMs ?? run.retryAfterMs ?? 0;
    // A test has no server to spare.
    if (!context.hooks.testAnswers) await sleep(Math.max(backOffMs, askedMs), context.hooks.signal);
    const interruption = interruptionOf(context, step);
    if (interruption) return end(error, interruption);
  }
}

/** Runs the step once on its stored answers. `isSame` tells that it ended as it did then. */
export async function replaySourceStep(
  context: RunContext,
  step: PlannedSourceStep,
  results: StepResults,
): Promise<StepEnding & { readonly isSame: boolean }> {
  const { id, location } = step;
  const state = stepState(context.journal.state, id);
  const { result, error: before } = state.end ?? {};
  const run = programRun(context, step, results);
  const calls = new CallJournal(context, id);
  const outcome = await attempt(step, run, calls);
  const [value, error] = outcome.status === "completed" ? [outcome.value] : [undefined, outcome.error];
  let failure = error && run.explain(error);
  let isSame = error?.kind !== "ReplayMismatch" && !context.hooks.signal?.aborted;
  // A step that was cut short from outside has no ending of its own to compare.
  const isCompared = result || (before && isOwnFailure(before.kind) && !ENDS_NO_REPLAY.includes(before.kind));
  const isAlike = value
    ? results.hash(value) === result?.hash
    : error?.kind === before?.kind && before?.message.startsWith(error?.message ?? "");
  if (isSame && isCompared && !isAlike) {
    const now = error ? `fails with ${error.kind}` : result ? "gives another result" : "completes";
    const message = `the step \`${id}\` now ${now}, where the stored run ${before ? `failed with ${before.kind}` : "completed"}`;
    failure = { kind: "ReplayMismatch", message, location: error?.location ?? location };
    isSame = false;
  }
  return { report: programStepReport(context, id, state, run.finish(value ?? error), failure), failure, isSame };
}

/** A replay takes no time and has no database, so it cannot end in these ways. */
const ENDS_NO_REPLAY = ["WallTimeExceeded", "TransactionLeftOpen", "SizeLimitExceeded"];

function programRun(context: RunContext, step: PlannedSourceStep, results: StepResults): ProgramRun {
  const { spent, tokens } = stepState(context.journal.state, step.id);
  // One gateway for all attempts, so that neither a retry nor a pause resets a budget.
  const gateway = context.gateway.forStep(step, spent);
  for (const count of tokens) gateway.spendTokens(count ?? undefined);
  const [input, argument] = [results.readerFor(step), argumentReader(context, step, results)];
  return new ProgramRun(context, { program: step.program, gateway, step, input, argument });
}

async function attempt(step: PlannedSourceStep, run: ProgramRun, calls: CallJournal | undefined): Promise<Outcome> {
  const outcome = await run.attempt(calls);
  if (outcome.status === "failed") return outcome;
  const error =
    isErr(outcome.value) && !step.isErrTaken ? errReturnedBy(step, outcome.value) : calls?.finish(step.location);
  return error ? { ...outcome, status: "failed", error } : outcome;
}

function argumentReader({ plan, journal: { state } }: RunContext, step: PlannedSourceStep, results: StepResults) {
  return (name: string, type: ValueType): TypedValue | undefined => {
    const given = plan.kind === "workflow" ? plan.given?.get(name) : undefined;
    if (given) return fromPlain(given.plain, type);
    const parameter = step.parameters.get(name) as PlannedParameter;
    // A demo run of one step passes a trigger that has no payload.
    const isMadeUp = parameter.takes === "payload" && state.steps.get(parameter.source)?.payload === undefined;
    if (isMadeUp && type.kind !== "string") return undefined;
    const argument = argumentFrom(results.valueOf(parameter.source) as TypedValue, parameter, type);
    const source = stepState(state, parameter.source);
    if (source.attempts === 0 || source.sources >= state.sources.length - 1) return argument;
    // The checker has held the parameter only against what the step's new code returns.
    try {
      return convertByName(argument, type);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      const summary = `the step \`${parameter.source}\` completed before the code changed, and its result does not fit \`${name}\``;
      throw callFailure(summary, { detail: error.message });
    }
  };
}

function isRetried(retry: Retry | undefined, error: RunError, attempts: number): boolean {
  if (!retry || attempts >= retry.maxAttempts || !isOwnFailure(error.kind)) return false;
  return retry.retryOn.length > 0 ? retry.retryOn.includes(error.retryClass) : retry.onTransient;
}

/** Why the run must stop, at a moment when no program runs. */
export function interruptionOf({ hooks, journal }: RunContext, { location }: PlannedStep): Failure | undefined {
  const { signal, interruption } = hooks;
  if (signal?.aborted) return { ...cancellationOf(signal), location };
  const message = journal.trouble ?? interruption?.();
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
