// What a run takes from outside: the hooks of whoever started it, and the handlers and services of the machine.

import type { CapabilitySet } from "../capabilities/capability-set";
import type { Location } from "../language/location";
import type { CallReport, GateAnswer, GateQuestion, RunError, RunReport, StepReport } from "../protocol/run-report";
import type { Program } from "../vm/bytecode";
import type { ExecutionOptions, Outcome } from "../vm/execution";
import type { CapabilityCall } from "../vm/handlers";
import type { CallFacts } from "./call-facts";
import type { DemoAnswers } from "./demo-answers";
import type { PlannedSourceStep, RunPlan } from "./plan";
import type { Reporter } from "./reporter";
import type { RunState } from "./state";

/** Runs a demo plan elsewhere, such as in a run process. The report's JSON is text. */
export type Executor = (plan: RunPlan, state: RunState, hooks: RunHooks) => Promise<RunReport<string>>;

/** What works both in this process and through a run process. */
export interface RunHooks {
  /** Stops the run. A reason that is a string becomes the message. */
  readonly signal?: AbortSignal | undefined;
  readonly detail?: Partial<Detail>;
  onStepStart?(progress: StepProgress): void;
  onStepEnd?(step: StepReport<string>, error: RunError | undefined): void;
  /** Without it, or on `pause`, a gate that is not approved pauses the run. */
  askGate?(question: GateQuestion): Promise<GateAnswer>;
  /** Answers with the payload as JSON text. Without one, the trigger pauses the run. */
  askTrigger?(question: TriggerQuestion): Promise<string | undefined>;
}

/** What works only for a run in this process. */
export interface LocalHooks extends RunHooks {
  /** Called every few milliseconds while a program computes. A text stops the run, with that message. */
  interruption?(): string | undefined;
  /** Whether `signal` must work in a busy loop too, which makes the program slower. */
  readonly isResponsive?: boolean;
  /** How many steps may run together. By default 1. */
  readonly concurrency?: number | undefined;
  /** Whose name an answer to `askGate` is recorded under. */
  readonly approver?: string | undefined;
  /** Told of each call once it is denied, answered or has failed. */
  onCall?(call: CallReport<string>): void;
  /** Takes the lines of the debug builtins as they are written, in place of the report. */
  onDebugLine?(line: string): void;
  /** Stands in for the VM's `execute`, for a debugger. `step` is undefined for a file. */
  executeProgram?(program: Program, options: ExecutionOptions, step: string | undefined): Promise<Outcome>;
}

/** What the engine itself adds for a run that is live, replayed or recorded. */
export interface EngineHooks extends LocalHooks {
  readonly effects?: Effects | undefined;
  /** For a test, in place of the answers of a demo run. */
  testAnswers?(plan: RunPlan, reporter: Reporter): DemoAnswers;
  /** What a person said about the first call in doubt, for a run that goes on. */
  readonly resolution?: Resolution | undefined;
  /** The notes of the session before. */
  readonly earlierNotes?: readonly string[];
  /** Turns a path in the journal into the file's name in the report. */
  nameStored?(path: string): string;
  /** Given the JSON of a file's new events, as they happen. While it throws, no further call is made. */
  record?: ((events: readonly string[]) => void) | undefined;
}

export interface Resolution {
  readonly repeatsCall?: boolean | undefined;
  /** The result to go on with, as stored JSON, for the call of that step. */
  readonly assumed?: { readonly step: string; readonly json: string } | undefined;
}

/** All that executing a plan needs of the machine. */
export interface Machine {
  /** Milliseconds since 1970. */
  now(): number;
  /** In hexadecimal. */
  sha256(text: string): string;
}

/** The present moment, as journals and reports write it. */
export function timestamp(machine: Machine): string {
  return new Date(machine.now()).toISOString();
}

/** What answers the calls of a run that is not a demo. */
export interface Effects {
  /** The capabilities whose answer may be a promise. */
  readonly waiting: CapabilitySet;
  /** The capabilities that the user's own handlers serve. */
  readonly own?: CapabilitySet;
  /** For all attempts at one step, or for a file. */
  openStep(step: PlannedSourceStep | undefined): StepEffects;
  close?(): Promise<void>;
}

export interface StepEffects {
  /** Where the handler knows better than the call's arguments tell. */
  describe?(call: CapabilityCall): Partial<CallFacts>;
  handle(call: CapabilityCall, context?: CallContext): unknown;
  /** True from a `begin` until a `commit` succeeds or the program rolls back. */
  readonly inTransaction?: boolean;
  /** Called after each attempt. If that rolled back an open transaction, the answer says where it began. */
  settle?(): Promise<{ readonly message: string; readonly location: Location } | undefined>;
}

export interface CallContext {
  /** Sent with a POST or a PATCH, unless the program gives its own. */
  readonly idempotencyKey?: string | undefined;
  /** Told of each reply of a model. The count is undefined if the reply gave none. */
  onTokens?(count: number | undefined): void;
  /** Told of each origin that replies to a request, which a redirect may send on to others. */
  onReply?(origin: string): void;
  /** Told of a failure that the program is to get as an `Err`. */
  onCaught?(error: unknown): void;
}

export interface StepProgress {
  readonly step: string;
  /** The step's place in the order, counted from 1. */
  readonly position: number;
  readonly total: number;
}

export interface TriggerQuestion {
  readonly step: string;
  readonly description: string | undefined;
  /** Why the last answer was not taken. */
  readonly problem: string | undefined;
}

/** How much of a run its report keeps. */
export interface Detail {
  /** The form of results and arguments as JSON. */
  readonly json: "tagged" | "mcp" | "none";
  /** For each program. */
  readonly maxCalls: number;
  readonly maxOutputLines: number;
  /** The most characters of a program's value, or of one line of output. */
  readonly maxShownLength: number;
  /** The most characters of all the values, calls and output of the run together. */
  readonly maxCharacters: number;
  /** Leaves out every value but a file's result, as the report may end up where many can read it. */
  readonly hidesValues: boolean;
  readonly hasDemoStarter: boolean;
  /** Adds each program's result as a plain value. */
  readonly hasPlainResult: boolean;
}
