import { setTimeout as sleep } from "node:timers/promises";
import type { Retry } from "../../project/workflows/workflow";
import { toTaggedJson } from "../../vm/convert/tagged";
import type { RunError } from "../../vm/run-error";
import { ValueError } from "../../vm/values/value";
import type { RunFailure, StepOutcome } from "../outcome";
import type { PlannedSourceStep } from "../plan";
import { ProgramRun, type RunContext } from "../program-run";
import { sha256 } from "../sha256";
import { interruptionOf } from "./interruption";
import type { StepValues } from "./step-values";

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 5000;

export async function executeSourceStep(
  context: RunContext,
  step: PlannedSourceStep,
  values: StepValues,
): Promise<StepOutcome> {
  const { id, program, listed, maxCalls, timeoutMs, location } = step;
  // One gateway for all attempts, so that a retry resets no budget.
  const gateway = context.gateway.forStep({ id, listed, maxCalls });
  const run = new ProgramRun(context, { program, gateway, step: id, timeoutMs, input: values.readerFor(step) });
  const inputHash = values.inputHash(step);
  context.hooks.onProgramStart?.(id, inputHash);
  let attempts = 1;
  const fail = (error: RunFailure): StepOutcome => {
    return { ...run.finish(undefined), id, status: "failed", attempts, capabilities: [], inputHash, error };
  };

  let outcome = await run.attempt();
  while (outcome.status === "failed") {
    if (!isRetried(step.retry, outcome.error, attempts)) return fail(outcome.error);
    const waitMs = Math.min(FIRST_WAIT_MS * 2 ** (attempts - 1), LONGEST_WAIT_MS);
    await Promise.allSettled([sleep(waitMs, undefined, { signal: context.hooks.signal })]);
    const interruption = interruptionOf(context.hooks, step);
    if (interruption) return fail(interruption);
    attempts += 1;
    outcome = await run.attempt();
  }

  try {
    const tagged = toTaggedJson(outcome.value);
    values.set(step, tagged);
    const { capabilities } = step;
    return {
      ...run.finish(outcome.value),
      id,
      status: "completed",
      attempts,
      capabilities,
      inputHash,
      outputHash: sha256(tagged),
    };
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return fail({
      kind: "SizeLimitExceeded",
      message: `the step's result cannot be passed on: ${error.message}`,
      location,
    });
  }
}

function isRetried(retry: Retry | undefined, error: RunError, attempts: number): boolean {
  if (!retry || attempts >= retry.maxAttempts || error.denial || error.kind === "Interrupted") return false;
  return retry.retryOn.length > 0 ? retry.retryOn.includes(error.retryClass) : retry.onTransient;
}
