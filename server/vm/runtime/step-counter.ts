import { Fault } from "../fault";
import type { Meter } from "../values/equal";
import type { Wait } from "./fiber";
import type { Watchdog } from "./watchdog";

/** Steps are handed out this many at a time, and the watchdog is asked in between. */
const STEPS_PER_CHECK = 1024;
export const WORK_PER_CHECK = 1 << 18;

/** Counts calls and loop turns. Generated code lowers `fuel`, and calls `refuel` when it has run out. */
export class StepCounter implements Meter {
  declare fuel: number;
  declare private work: number;
  private granted = 0;
  private readonly maxSteps: number;
  private readonly watchdog: Watchdog;
  private readonly isResponsive: boolean;

  constructor(maxSteps: number, watchdog: Watchdog, isResponsive: boolean) {
    this.fuel = 0;
    this.work = 0;
    this.maxSteps = maxSteps;
    this.watchdog = watchdog;
    this.isResponsive = isResponsive;
  }

  get steps(): number {
    return this.granted - this.fuel;
  }

  refuel(): Wait | undefined {
    this.fuel = 0;
    if (this.granted >= this.maxSteps) {
      throw new Fault("ExecutionLimitExceeded", `max execution steps exceeded (${this.maxSteps})`);
    }
    this.watchdog.check();
    const grant = Math.min(STEPS_PER_CHECK, this.maxSteps - this.granted) | 0;
    this.granted += grant;
    this.fuel = grant - 1;
    return this.isResponsive ? this.watchdog.giveTurn() : undefined;
  }

  /** One step may work on millions of items, so such work brings the next check forward. */
  spend(work: number): void {
    this.work += work;
    if (this.work < WORK_PER_CHECK) return;
    this.work = 0;
    this.granted -= this.fuel;
    this.fuel = 0;
    this.watchdog.check();
  }
}
