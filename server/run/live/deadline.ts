/** Node fires a longer timer at once. This is nearly 25 days. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Calls `stop` with the signal's reason when it aborts, or with `late()` when the time is up. Answers how to cancel
 * both. Throws if the signal has aborted already.
 */
export function deadline(
  milliseconds: number,
  signal: AbortSignal,
  late: () => Error,
  stop: (reason: unknown) => void,
): () => void {
  signal.throwIfAborted();
  const passOn = (): void => stop(signal.reason);
  const timer = setTimeout(() => stop(late()), Math.min(milliseconds, LONGEST_TIMER_MS));
  signal.addEventListener("abort", passOn);
  return () => {
    clearTimeout(timer);
    signal.removeEventListener("abort", passOn);
  };
}
