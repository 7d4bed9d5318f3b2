// How a run reaches a client that shows runs itself. Every string is plain text.
import type { Command, Location } from "vscode-languageserver";
import type { RunArguments } from "./commands";
import type { StoredRunStatus } from "./run-report";

/** Notification from the server: `RunStarted`. */
export const RUN_STARTED = "boruna/runStarted";

/** Request from the server: `RunQuestion` to `RunAnswer`. A client that refuses it is asked in a standard message. */
export const RUN_QUESTION = "boruna/runQuestion";

/** Notification from the server: `RunFinished`. One follows every `RUN_STARTED`, however the run ends. */
export const RUN_FINISHED = "boruna/runFinished";

export interface RunStarted {
  readonly run: number;
  /** Such as `step analyze`, `workflow triage` or `main.ax`. */
  readonly title: string;
  readonly target: RunArguments;
}

/** A gate that waits for approval, or a trigger that waits for its payload. */
export interface RunQuestion {
  readonly run: number;
  readonly kind: "approval" | "payload";
  readonly workflow: string;
  readonly step: string;
  readonly text: string;
  /** What is being approved, in the order in which the steps ran. */
  readonly results: readonly { readonly step: string; readonly value: string }[];
}

type Asked = Omit<RunQuestion, "run" | "workflow">;

export function gateQuestion(gate: Pick<Asked, "step" | "results"> & { role?: string; condition?: string }): Asked {
  const { step, results, role, condition } = gate;
  const text = `Step ${step} waits for approval${role ? ` by ${role}` : ""}${condition ? ` (${condition})` : ""}.`;
  return { kind: "approval", step, text, results };
}

/** `problem` says why the last payload would not do. */
export function triggerQuestion(trigger: { step: string; description?: string; problem?: string }): Asked {
  const { step, description, problem } = trigger;
  const text = problem ?? `Step ${step} waits for a payload${description ? ` (${description})` : ""}.`;
  return { kind: "payload", step, text, results: [] };
}

/** `approve`, `reject`, or a payload as JSON text. Null ends the run as paused. */
export type RunAnswer = string | null;

/** A run in the words and places in which an editor shows it. */
export interface RunView {
  readonly status: StoredRunStatus | "cancelled";
  /** One line that says how it went. */
  readonly summary: string;
  /** All of it, for an output view. */
  readonly log: readonly LogLine[];
  readonly marks: readonly Mark[];
  /** For the graph. A file's run has none. */
  readonly steps: readonly StepOutcome[];
  readonly failedAt?: Location;
}

export interface RunFinished extends RunStarted, RunView {
  /** Ways out of a denial, and other next steps: server or client commands, best first. */
  readonly offers: readonly Command[];
  /** Where the offers belong: at the failure, or else on what was run. */
  readonly offerPlaces: readonly Location[];
  /** What the command answers. */
  readonly report: unknown;
}

export interface LogLine {
  readonly text: string;
  readonly location?: Location;
}

/** What is written at the end of a line of source. */
export interface Mark {
  readonly uri: string;
  readonly line: number;
  readonly kind: "value" | "call" | "failure";
  readonly text: string;
  /** The same at more length, for a hover. */
  readonly details: readonly string[];
}

export interface StepOutcome {
  readonly id: string;
  readonly status: string;
  /** Its value, or why it failed. */
  readonly detail?: string;
}

/**
 * Event from a debug adapter that was launched with `asksEditor`: `DebugQuestion`. The client replies with the request
 * `DEBUG_ANSWER`. VS Code restarts a session with the arguments of its first launch, so these cannot be among them.
 */
export const DEBUG_QUESTION = "boruna/question";

/** Request to the debug adapter: `{ answer }`, which is an `EditorState` or a `RunAnswer`. */
export const DEBUG_ANSWER = "boruna/answer";

export type DebugQuestion = { readonly kind: "state" } | Omit<RunQuestion, "run">;

/** What the adapter needs in order to see the project as the language server does. Files are paths. */
export interface EditorState {
  readonly policy: string | undefined;
  readonly folders: readonly string[];
  /** The unsaved texts. */
  readonly buffers: Readonly<Record<string, string>>;
}
