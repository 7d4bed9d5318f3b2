import type { LocalHooks } from "../hooks";
import { cancellationOf, type RunFailure } from "../outcome";
import type { PlannedStep } from "../plan";

/** Why the run must stop, at a moment when no program runs. */
export function interruptionOf(
  { signal, interruption }: LocalHooks,
  { location }: PlannedStep,
): RunFailure | undefined {
  if (signal?.aborted) return { ...cancellationOf(signal), location };
  const message = interruption?.();
  return message === undefined ? undefined : { kind: "Interrupted", message, location };
}
