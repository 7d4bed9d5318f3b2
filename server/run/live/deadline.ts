/** Node fires a longer timer at once. This is nearly 25 days. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs `work` with a signal that aborts when `outer` does, or with `late()` as its reason when the time is up. */
export async function withDeadline<Result>(
  milliseconds: number,
  outer: AbortSignal,
  late: () => Error,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  outer.throwIfAborted();
  const controller = new AbortController();
  const passOn = (): void => controller.abort(outer.reason);
  const timer = setTimeout(() => controller.abort(late()), Math.min(milliseconds, LONGEST_TIMER_MS));
  outer.addEventListener("abort", passOn);
  try {
    return await work(controller.signal);
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    clearTimeout(timer);
    outer.removeEventListener("abort", passOn);
  }
}
