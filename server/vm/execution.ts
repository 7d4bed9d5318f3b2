import type { TestBuiltinName } from "../language/builtins";
import type { Location } from "../language/location";
import type { Debugger } from "./debug/debugger";
import type { EventLog } from "./event-log";
import type { CapabilityGateway } from "./gateway";
import type { CapabilityCall, Handlers } from "./handlers";
import type { RunError } from "./run-error";
import type { Meter } from "./values/equal";
import type { TypedValue } from "./values/value";

export const DEFAULT_MAX_STEPS = 10_000_000;

export interface ExecutionOptions {
  readonly gateway: CapabilityGateway;
  readonly handlers: Handlers;
  /** Receives each call as it is made, so it is whole however the run ends. */
  readonly log: EventLog;
  /** Asked before the gateway judges a call. True if an earlier attempt finished it, so that it spends no budget. */
  readonly isPaidFor?: ((call: CapabilityCall) => boolean) | undefined;
  readonly limits?: Limits;
  readonly output?: Output;
  /** For a program that was compiled with `debug`. */
  readonly debugger?: Debugger;
  /** For a program that was compiled with `debug`: counts how often each statement runs, by its site. */
  readonly statementCounts?: Float64Array | undefined;
  /** Does what `assert` and the other builtins of test files ask for. */
  testBuiltin?(name: TestBuiltinName, values: readonly TypedValue[], location: Location, meter: Meter): void;
  /** For the parameters of the entry function. Without them, each is read as a `step.input` call. */
  readonly arguments?: readonly TypedValue[];
}

export interface Limits {
  readonly maxSteps?: number;
  /** Counted from the start of this execution, waits included. */
  readonly timeoutMs?: number;
  /** Asked every few milliseconds while the program computes. A text ends the run as `Interrupted`, with that message. */
  readonly interruption?: () => string | undefined;
  /** Ends the run as `Interrupted`, also while it waits for a handler. */
  readonly signal?: AbortSignal;
  /** Gives the event loop turns while the program computes, so that `signal` can end a busy loop. */
  readonly isResponsive?: boolean;
}

export interface Output {
  /** One line of the debug builtins, without its line break. */
  debug(line: string): void;
  /** A value that `emit` was allowed to render. */
  emit(value: TypedValue): void;
}

export type Outcome = {
  readonly steps: number;
  /** The program's own time, from the call of `main`. */
  readonly durationMs: number;
  /** Whether the call stack grew past the 256 frames at which the reference stops. */
  readonly passedReferenceDepth: boolean;
  /** Spawned actors that failed without ending the run. */
  readonly actorFailures: readonly { readonly actor: number; readonly error: RunError }[];
} & (
  | { readonly status: "completed"; readonly value: TypedValue }
  | { readonly status: "failed"; readonly error: RunError }
);
