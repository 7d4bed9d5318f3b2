import type { GateQuestion, RunError, RunReport, StepReport } from "../../protocol/run-report";
import type { Detail, StepProgress, TriggerQuestion } from "../hooks";
import type { RunPlan } from "../plan";
import type { RunState } from "../state";

export type ToRunProcess =
  | {
      readonly kind: "run";
      readonly plan: RunPlan;
      /** The plan's basis has no files, since they are those of the run before, as for the tests of one file. */
      readonly keepsFiles: boolean;
      readonly state: RunState;
      readonly detail: Partial<Detail>;
      readonly limits: ProcessLimits;
    }
  /** A `GateAnswer` or a payload. Without one, the run pauses. */
  | { readonly kind: "answer"; readonly answer: string | undefined };

export type ChildQuestion =
  | { readonly kind: "gate"; readonly question: GateQuestion }
  | { readonly kind: "trigger"; readonly question: TriggerQuestion };

export type FromRunProcess =
  | { readonly kind: "step-start"; readonly progress: StepProgress }
  | { readonly kind: "step-end"; readonly step: StepReport<string>; readonly error: RunError | undefined }
  | ChildQuestion
  /** A process that has grown large asks to be replaced. */
  | { readonly kind: "done"; readonly report: RunReport<string>; readonly isSpent: boolean };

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

/** Why a run in this process must stop, if the process has grown too large. */
export function memoryExcess(limits: ProcessLimits = PROCESS_LIMITS): string | undefined {
  return process.memoryUsage.rss() > limits.memoryMiB * 2 ** 20 ? memoryLimitMessage(limits) : undefined;
}
