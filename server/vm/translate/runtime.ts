import type { DebugSession } from "../debug/debug-session";
import type { ExecutionOptions } from "../execution";
import type { LinkedProgram } from "../link";
import type { CapabilityInstruction } from "../runtime/capability-calls";
import type { Scheduler } from "../runtime/scheduler";
import type { StepCounter } from "../runtime/step-counter";
import type { Value } from "../values/value";

/** The run that code is translated for. */
export interface Runtime {
  readonly linked: LinkedProgram;
  readonly options: ExecutionOptions;
  readonly counter: StepCounter;
  readonly scheduler: Scheduler;
  readonly debugSession: DebugSession | undefined;
  /** A call whose depth is greater asks `isPastStack`. */
  readonly room: number;
  /** Fails at the frame limit. */
  isPastStack(depth: number): boolean;
  callOnHeap(target: number, passed: readonly unknown[]): Value;
  /** What to throw on, when an error leaves a frame that was at the site. */
  unwind(error: unknown, site: number): unknown;
  capabilityInstruction(effect: number): CapabilityInstruction;
}
