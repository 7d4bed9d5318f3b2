import type { Location } from "../language/location";
import type { ConfidenceRecord, StepStatus } from "../protocol/run-report";
import type { Denial, StackFrame } from "../vm/run-error";

/** What a run did, as plain data. Places are offsets, and JSON is text so that Ints stay exact. */
export interface RunOutcome {
  readonly status: "completed" | "failed" | "paused";
  readonly error: RunFailure | undefined;
  /** For a file that ran. */
  readonly program: ProgramOutcome | undefined;
  readonly steps: readonly StepOutcome[];
  readonly durationMs: number;
  readonly notes: readonly string[];
  readonly usedDemoFile: boolean;
  /** The text of a `demo.json` that gives the answers of this run, if one was asked for and there is any call. */
  readonly demoStarter: string | undefined;
}

export interface RunFailure {
  readonly kind: string;
  readonly message: string;
  readonly location?: Location | undefined;
  readonly stack?: readonly StackFrame[];
  readonly denial?: Denial | undefined;
  readonly step?: string;
}

export interface ProgramOutcome {
  readonly shown: string | undefined;
  readonly json: string | undefined;
  readonly calls: readonly CallOutcome[];
  readonly callsOmitted: number;
  readonly debugOutput: readonly string[];
  readonly uiOutput: readonly string[];
  readonly steps: number;
  readonly durationMs: number;
}

export interface CallOutcome {
  readonly capability: string;
  readonly allowed: boolean;
  readonly location: Location;
  readonly shownArguments: readonly string[];
  readonly shownResult: string | undefined;
  readonly jsonArguments: readonly (string | undefined)[];
  readonly jsonResult: string | undefined;
  readonly error: string | undefined;
  readonly denial: Denial | undefined;
  readonly isFromDemoFile: boolean;
}

export interface StepOutcome extends ProgramOutcome {
  readonly id: string;
  readonly status: StepStatus;
  readonly attempts: number;
  readonly capabilities: readonly string[];
  readonly inputHash?: string;
  readonly outputHash?: string;
  readonly error?: RunFailure;
  readonly confidence?: ConfidenceRecord;
  /** How a person decided at a gate. */
  readonly approval?: { readonly isGranted: boolean; readonly through: "option" | "prompt" };
}

export const NOTHING_RAN: ProgramOutcome = {
  shown: undefined,
  json: undefined,
  calls: [],
  callsOmitted: 0,
  debugOutput: [],
  uiOutput: [],
  steps: 0,
  durationMs: 0,
};

/** For a run that was refused, or that ended from outside after `steps`. */
export function failedRun(error: RunFailure, steps: readonly StepOutcome[] = []): RunOutcome {
  const durationMs = steps.reduce((sum, step) => sum + step.durationMs, 0);
  return {
    status: "failed",
    error,
    program: undefined,
    steps,
    durationMs,
    notes: [],
    usedDemoFile: false,
    demoStarter: undefined,
  };
}

export function cancellationOf(signal: AbortSignal | undefined): RunFailure {
  return { kind: "Interrupted", message: typeof signal?.reason === "string" ? signal.reason : "the run was cancelled" };
}
