import type { Limits } from "../execution";
import { Fault } from "../run-error";
import { Wait } from "./fiber";

const ASKING_INTERVAL_MS = 4;
/** Node fires a longer timer at once. This is nearly 25 days. */
const MAX_TIMER_MS = 2 ** 31 - 1;

const listenersOf = new WeakMap<AbortSignal, Set<() => void>>();

/** Answers how to stop listening. A signal's own listeners cost too much to add and remove for every quick call. */
function onAbort(signal: AbortSignal, listener: () => void): () => void {
  const listeners = listenersOf.get(signal) ?? new Set();
  if (!listenersOf.has(signal)) {
    listenersOf.set(signal, listeners);
    signal.addEventListener("abort", () => {
      for (const each of listeners) each();
    });
  }
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Ends a run that is out of time or interrupted, whether it computes or waits. */
export class Watchdog {
  private readonly limits: Limits;
  private readonly isNeeded: boolean;
  private deadline = Number.POSITIVE_INFINITY;
  private lastAsked = 0;
  private lastTurn = 0;
  private controller: AbortController | undefined;

  constructor(limits: Limits) {
    this.limits = limits;
    this.isNeeded = limits.timeoutMs !== undefined || limits.signal !== undefined || limits.interruption !== undefined;
  }

  /** Aborted when a wait is cut short. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    return this.controller.signal;
  }

  start(now: number): void {
    this.deadline = now + (this.limits.timeoutMs ?? Number.POSITIVE_INFINITY);
    this.lastTurn = now;
  }

  check(): void {
    if (!this.isNeeded) return;
    if (this.limits.signal?.aborted) throw this.interrupted();
    const now = performance.now();
    if (now > this.deadline) throw this.timedOut();
    if (now - this.lastAsked < ASKING_INTERVAL_MS) return;
    this.lastAsked = now;
    const reason = this.limits.interruption?.();
    if (reason !== undefined) throw new Fault("Interrupted", reason);
  }

  /** A wait for the event loop, if it has had no turn for a while. */
  giveTurn(): Wait | undefined {
    if (performance.now() - this.lastTurn < ASKING_INTERVAL_MS) return undefined;
    const turn = new Promise((resolve) => setImmediate(resolve)).then(() => {
      this.lastTurn = performance.now();
    });
    return this.hold(turn);
  }

  hold(promise: Promise<void>): Wait {
    return new Wait(this.guard(promise).then(() => undefined));
  }

  /** Settles like the promise, or with a `Fault` as soon as the run must end. */
  guard<Result>(promise: Promise<Result>): Promise<Result> {
    const { signal } = this.limits;
    return new Promise((resolve, reject) => {
      const end = (fault: Fault): void => {
        stopWatching();
        reject(fault);
        this.controller ??= new AbortController();
        this.controller.abort(fault);
      };
      const interrupt = (): void => end(this.interrupted());
      const left = this.deadline - performance.now();
      const timer = left <= MAX_TIMER_MS ? setTimeout(() => end(this.timedOut()), Math.max(left, 0)) : undefined;
      const stopListening = signal && onAbort(signal, interrupt);
      const stopWatching = (): void => {
        clearTimeout(timer);
        stopListening?.();
      };
      promise.then(stopWatching, stopWatching);
      promise.then(resolve, reject);
      if (signal?.aborted) interrupt();
    });
  }

  private timedOut(): Fault {
    return new Fault("WallTimeExceeded", `wall-clock execution limit exceeded (${this.limits.timeoutMs} ms)`);
  }

  private interrupted(): Fault {
    const reason: unknown = this.limits.signal?.reason;
    return new Fault("Interrupted", typeof reason === "string" ? reason : "the run was interrupted");
  }
}

/**
 * For a handler's own time limit. Calls `stop` with the signal's reason when it aborts, or with `late()` when the time is
 * up. Answers how to cancel both. Throws if the signal has aborted already.
 */
export function deadline(
  milliseconds: number,
  signal: AbortSignal,
  late: () => Error,
  stop: (reason: unknown) => void,
): () => void {
  signal.throwIfAborted();
  const stopListening = onAbort(signal, () => stop(signal.reason));
  // The work itself keeps the process alive, and a timer that need not is much cheaper to set and clear.
  const timer = setTimeout(() => stop(late()), Math.min(milliseconds, MAX_TIMER_MS)).unref();
  return () => {
    clearTimeout(timer);
    stopListening();
  };
}
