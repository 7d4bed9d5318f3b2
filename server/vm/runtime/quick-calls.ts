import type { Wait } from "./fiber";
import type { StepCounter } from "./step-counter";
import type { Watchdog } from "./watchdog";

/** How long one call may keep the event loop waiting. */
const MAX_CALL_MS = 100;
const BACKOFF_FACTOR = 8;

/** Thrown through the plain functions, up to the generator that tried the call. */
export const GIVEN_UP = Symbol("given up");

/**
 * A run that gives the event loop turns is made of generators, whose calls are many times slower. So a call that can
 * have no effect is first tried as a plain function. If that takes long, it is given up and made again as a generator.
 */
export class QuickCalls {
  /** For each function, how many of its next calls are not tried. Generated code counts them down. */
  readonly toSkip: Float64Array;
  /** When the call under way first ran out of fuel, or 0. */
  since = 0;
  private readonly lastSkipped: Float64Array;

  constructor(
    mayBeTried: readonly boolean[],
    private readonly counter: StepCounter,
    private readonly watchdog: Watchdog,
  ) {
    this.toSkip = Float64Array.from(mayBeTried, (may) => (may ? 0 : Number.POSITIVE_INFINITY));
    this.lastSkipped = Float64Array.from(mayBeTried, () => 1);
  }

  /** Takes the place of the counter's `refuel` in the plain functions. */
  refuel(): void {
    this.counter.refuel();
    const now = performance.now();
    this.since ||= now;
    if (now - this.since > MAX_CALL_MS) this.giveUp();
  }

  giveUp(): never {
    throw GIVEN_UP;
  }

  /** For each call that was under way in the one given up. Else the time would be lost again at each of them. */
  skipOnce(target: number): void {
    this.toSkip[target] = Math.max(this.toSkip[target] as number, 0) + 1;
  }

  /**
   * Takes back the steps of a call that was given up, and throws any failure on. Each time, more calls of the function
   * are skipped, so that little time is lost on one that is often slow.
   */
  takeBack(thrown: unknown, target: number, stepsBefore: number): void {
    if (thrown !== GIVEN_UP) {
      this.since = 0;
      throw thrown;
    }
    this.counter.reset(stepsBefore);
    const skipped = (this.lastSkipped[target] as number) * BACKOFF_FACTOR;
    this.lastSkipped[target] = skipped;
    this.toSkip[target] = Math.max(this.toSkip[target] as number, skipped);
    this.since = performance.now();
  }

  /** After a call that has used up its fuel, which the caller would otherwise have met. */
  giveTurn(): Wait | undefined {
    this.since = 0;
    return this.watchdog.giveTurn();
  }
}
