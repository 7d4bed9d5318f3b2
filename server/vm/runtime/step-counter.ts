import { Fault } from "../run-error";
import type { Meter } from "../values/equal";
import type { Wait } from "./fiber";
import type { Watchdog } from "./watchdog";

/** Steps are handed out this many at a time, and the watchdog is asked in between. */
const STEPS_PER_CHECK = 1024;
export const WORK_PER_CHECK = 1 << 18;

/** Counts calls and loop turns. Generated code lowers `fuel`, and calls `refuel` when it has run out. */
export class StepCounter implements Meter {
  declare fuel: number;
  declare private workLeft: number;
  private allowance = 16;
  private granted = 0;
  private readonly maxSteps: number;
  private readonly watchdog: Watchdog;

  constructor(maxSteps: number, watchdog: Watchdog) {
    this.fuel = 0;
    this.workLeft = 0;
    this.maxSteps = maxSteps;
    this.watchdog = watchdog;
  }

  get steps(): number {
    return this.granted - this.fuel;
  }

  reset(steps = 0): void {
    this.fuel = 0;
    this.granted = steps;
  }

  refuel(): void {
    this.fuel = 0;
    if (this.granted >= this.maxSteps) {
      throw new Fault("ExecutionLimitExceeded", `max execution steps exceeded (${this.maxSteps})`);
    }
    this.watchdog.check();
    const grant = Math.min(STEPS_PER_CHECK, this.maxSteps - this.granted) | 0;
    this.granted += grant;
    this.fuel = grant - 1;
  }

  refuelWithTurn(): Wait | undefined {
    this.refuel();
    return this.watchdog.giveTurn();
  }

  /** One step may work on millions of items, so such work brings the next check forward. */
  spend(work: number): void {
    this.workLeft -= work;
    if (this.workLeft <= 0) this.checkEarly();
  }

  /** The allowance starts small, so that V8 has seen this path before it optimizes the callers. */
  private checkEarly(): void {
    this.allowance = Math.min(this.allowance * 2, WORK_PER_CHECK);
    this.workLeft = this.allowance;
    this.granted -= this.fuel;
    this.fuel = 0;
    this.watchdog.check();
  }
}
