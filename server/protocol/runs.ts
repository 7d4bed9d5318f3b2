import type { Command, Location } from "vscode-languageserver";
import type { RunArguments } from "./commands";

/** Notification from the server: `RunStarted`. The client shows progress; the server asks at gates. */
export const RUN_STARTED = "boruna/runStarted";

/** Notification from the server: `RunFinished`. One follows every `RUN_STARTED`, however the run ends. */
export const RUN_FINISHED = "boruna/runFinished";

export interface RunStarted {
  readonly run: number;
  /** Such as `step analyze`, `workflow triage` or `main.ax`. */
  readonly title: string;
  readonly target: RunArguments;
}

/** A run as an editor shows it. Every string is plain text. */
export interface RunFinished extends RunStarted {
  readonly status: "completed" | "failed" | "paused" | "cancelled";
  /** One line that says how it went. */
  readonly summary: string;
  readonly policy: string;
  /** In the order in which they ran. A file's run has one, without an id. */
  readonly steps: readonly FinishedStep[];
  /** Why the run failed or never started. */
  readonly error?: FinishedError;
  /** Remarks, such as that a gate was passed or that `demo.json` answered. */
  readonly notes: readonly string[];
  /** Ways out of a denial, and other next steps: server or client commands, best first. */
  readonly offers: readonly Command[];
  /** What the command answers. */
  readonly report: unknown;
}

export interface FinishedStep {
  readonly id?: string;
  readonly status: string;
  /** In source syntax. */
  readonly value?: string;
  /** The name of its `main`. */
  readonly location?: Location;
  /** Its id in `workflow.json`. */
  readonly definition?: Location;
  readonly calls: readonly FinishedCall[];
}

export interface FinishedCall {
  readonly capability: string;
  readonly allowed: boolean;
  /** Each in source syntax, as is the result. */
  readonly arguments: readonly string[];
  readonly result?: string;
  readonly location?: Location;
}

export interface FinishedError {
  /** Such as `CapabilityDenied` or `CheckFailed`. */
  readonly kind: string;
  readonly message: string;
  readonly location?: Location;
  /** Innermost first. */
  readonly stack?: readonly { readonly function: string; readonly location: Location }[];
}
