import type { Detail, GateAnswer, GateQuestion, StepProgress } from "../hooks";
import type { RunOutcome, StepOutcome } from "../outcome";
import type { RunPlan } from "../plan";

export type ToRunProcess =
  | { readonly kind: "run"; readonly plan: RunPlan; readonly detail: Partial<Detail>; readonly limits: ProcessLimits }
  | { readonly kind: "gate-answer"; readonly answer: GateAnswer };

export type FromRunProcess =
  | { readonly kind: "step-start"; readonly progress: StepProgress }
  | { readonly kind: "step-end"; readonly step: StepOutcome }
  | { readonly kind: "gate"; readonly question: GateQuestion }
  /** The steps have been sent one by one. A process that has grown large asks to be replaced. */
  | { readonly kind: "done"; readonly outcome: Omit<RunOutcome, "steps">; readonly isSpent: boolean };

export interface ProcessLimits {
  /** Time spent asking at a gate does not count. */
  readonly timeMs: number;
  readonly memoryMiB: number;
}

export const PROCESS_LIMITS: ProcessLimits = { timeMs: 30_000, memoryMiB: 1024 };

export function timeLimitMessage({ timeMs }: ProcessLimits): string {
  return `the run was stopped at the limit of ${timeMs / 1000} s; the command line has no such limit`;
}

export function memoryLimitMessage({ memoryMiB }: ProcessLimits): string {
  return `the run was stopped at the limit of ${memoryMiB} MiB of memory`;
}
