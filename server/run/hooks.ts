import type { Program } from "../vm/bytecode";
import type { CallRecord } from "../vm/event-log";
import type { ExecutionOptions, Outcome } from "../vm/execution";
import type { CapabilitySite, Handlers } from "../vm/handlers";
import type { RunOutcome, StepOutcome } from "./outcome";
import type { RunPlan } from "./plan";

/** `executePlan`, or a run process's `execute`. */
export type Executor = (plan: RunPlan, hooks: RunHooks) => Promise<RunOutcome>;

/** What works both in this process and through a run process. */
export interface RunHooks {
  /** Stops the run. A reason that is a string becomes the message. */
  readonly signal?: AbortSignal | undefined;
  readonly detail?: Partial<Detail>;
  onStepStart?(progress: StepProgress): void;
  onStepEnd?(step: StepOutcome): void;
  /** Without it, or on `pause`, a gate that is not approved pauses the run. */
  askGate?(question: GateQuestion): Promise<GateAnswer>;
}

export interface LocalHooks extends RunHooks {
  /** Needed for a live run or a replay, and not used by a demo run. */
  readonly effects?: Effects | undefined;
  /** Called every few milliseconds while a program computes. A text stops the run, with that message. */
  interruption?(): string | undefined;
  /** Whether `signal` must work in a busy loop too, which makes the program slower. */
  readonly isResponsive?: boolean;
  /** Told of a source step before its first attempt. */
  onProgramStart?(step: string, inputHash: string): void;
  /** Told of an allowed call before its handler is. If it throws, the call is not made. */
  beforeCall?(site: CapabilitySite): void;
  /** Told of each call once it is denied, answered or has failed. */
  onCall?(call: CallRecord, isFromDemoFile: boolean): void;
  onDebugLine?(line: string): void;
  /** Given the JSON of a file's new events, as they happen. While it throws, no further call is made. */
  record?: ((events: readonly string[]) => void) | undefined;
  /** Stands in for the VM's `execute`, for a debugger. `step` is undefined for a file. */
  executeProgram?(program: Program, options: ExecutionOptions, step: string | undefined): Promise<Outcome>;
}

export interface Effects extends Handlers {
  /** Called after each attempt at a program. Answers with a note for the user, if there is one. */
  settle?(): Promise<string | undefined>;
}

export interface StepProgress {
  readonly step: string;
  /** From 1. */
  readonly position: number;
  readonly total: number;
}

export interface GateQuestion {
  readonly step: string;
  readonly role: string | undefined;
  readonly condition: string | undefined;
}

export type GateAnswer = "approve" | "reject" | "pause";

/** How much of a run its outcome keeps. */
export interface Detail {
  /** The form of results and arguments as JSON. */
  readonly json: "tagged" | "mcp" | "none";
  /** For each program. */
  readonly maxCalls: number;
  readonly maxOutputLines: number;
  /** Of a program's value, or of one line of output. */
  readonly maxShownLength: number;
  /** Of all the values, calls and output of the run. */
  readonly maxCharacters: number;
  readonly hasDemoStarter: boolean;
}
