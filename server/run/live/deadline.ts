/** Node fires a longer timer at once. This is nearly 25 days. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A step's calls share a signal, and listening to it anew for each would be a large part of a quick request. */
const waitingOn = new WeakMap<AbortSignal, Set<Stop>>();

type Stop = (reason: unknown) => void;

/**
 * Calls `stop` with the signal's reason when it aborts, or with `late()` when the time is up. Answers how to cancel
 * both. Throws if the signal has aborted already.
 */
export function deadline(milliseconds: number, signal: AbortSignal, late: () => Error, stop: Stop): () => void {
  signal.throwIfAborted();
  const waiting = waitingOn.get(signal) ?? listenTo(signal);
  // The work itself keeps the process alive, and a timer that need not is much cheaper to set and clear.
  const timer = setTimeout(() => stop(late()), Math.min(milliseconds, LONGEST_TIMER_MS)).unref();
  waiting.add(stop);
  return () => {
    clearTimeout(timer);
    waiting.delete(stop);
  };
}

function listenTo(signal: AbortSignal): Set<Stop> {
  const waiting = new Set<Stop>();
  waitingOn.set(signal, waiting);
  signal.addEventListener("abort", () => {
    for (const stop of waiting) stop(signal.reason);
  });
  return waiting;
}
