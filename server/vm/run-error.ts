import type { CapabilityName } from "../capabilities/capabilities";
import type { Location } from "../language/location";

/** Why a run, or one actor, failed. Plain data. */
export interface RunError {
  readonly kind: ErrorKind;
  readonly message: string;
  /** The message without any value of the program's. */
  readonly summary: string;
  readonly location: Location;
  /** Innermost first, and whole: up to 10,000 frames. */
  readonly stack: readonly StackFrame[];
  /** The name that a step's `retry_on` knows it by. */
  readonly retryClass: RetryClass;
  /** Set for `CapabilityDenied` and `CapabilityBudgetExceeded`. */
  readonly denial: Denial | undefined;
}

export interface StackFrame {
  readonly function: string;
  readonly location: Location;
}

/** Which of the three permissions refused a call. */
export type Denial = { readonly capability: CapabilityName } & (
  | {
      readonly by: "function";
      /** The innermost one on the stack that does not declare it, with the location of its name. */
      readonly function: string;
      readonly declaration: Location;
    }
  | { readonly by: "step"; readonly step: string; readonly cause: "not-listed" | "budget" }
  | { readonly by: "policy"; readonly cause: "rule" | "default" | "target" | "handler" | "budget" }
);

const RETRY_CLASSES = {
  CapabilityDenied: "capability_denied",
  CapabilityBudgetExceeded: "capability_budget_exceeded",
  CapabilityFailed: "runtime_error",
  TransientNetwork: "transient_network",
  TransactionLeftOpen: "runtime_error",
  ReplayMismatch: "runtime_error",
  ContractViolation: "contract_violation",
  ExecutionLimitExceeded: "step_limit_exceeded",
  WallTimeExceeded: "wall_time_exceeded",
  Interrupted: "runtime_error",
  StackOverflow: "runtime_error",
  SizeLimitExceeded: "runtime_error",
  ArithmeticOverflow: "runtime_error",
  DivisionByZero: "runtime_error",
  IndexOutOfBounds: "runtime_error",
  InvalidArgument: "runtime_error",
  MatchExhausted: "runtime_error",
  TypeError: "runtime_error",
  StepReturnedErr: "runtime_error",
  TestFailed: "runtime_error",
  Deadlock: "runtime_error",
  MaxRoundsExceeded: "runtime_error",
} as const;

export type ErrorKind = keyof typeof RETRY_CLASSES;
type RetryClass = (typeof RETRY_CLASSES)[ErrorKind];

export function retryClassOf(kind: ErrorKind): RetryClass {
  return RETRY_CLASSES[kind];
}

/** The message of any other kind counts as quoting a value, unless its fault is given a summary. */
const QUOTES_NO_VALUE: ReadonlySet<ErrorKind> = new Set([
  "CapabilityDenied",
  "CapabilityBudgetExceeded",
  "ExecutionLimitExceeded",
  "WallTimeExceeded",
  "Interrupted",
  "StackOverflow",
  "SizeLimitExceeded",
  "ArithmeticOverflow",
  "DivisionByZero",
  "MatchExhausted",
  "Deadlock",
  "MaxRoundsExceeded",
]);

/** A run-time error on its way up the stack. Each frame that it leaves adds its site. */
export class Fault extends Error {
  readonly kind: ErrorKind;
  readonly denial: Denial | undefined;
  readonly sites: number[] = [];
  /** Set where the place to show is not the innermost site. */
  location: Location | undefined;
  /** The message without any value of the program's. */
  summary: string;

  constructor(kind: ErrorKind, message: string, denial?: Denial) {
    super(message);
    this.kind = kind;
    this.denial = denial;
    this.summary = QUOTES_NO_VALUE.has(kind) ? message : kind.replace(/\B[A-Z]/g, " $&").toLowerCase();
  }
}
