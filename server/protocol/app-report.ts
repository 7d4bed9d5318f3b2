// The JSON of `framework validate --json` and `framework test --json`, and what the editor's panel for an app shows.
import type { FileRunReport, RunFinding } from "./run-report";

/** Request from the client: `RunAppParameters`. Answers an `AppReport` whose screens have trees in place of JSON. */
export const RUN_APP = "boruna/runApp";

export interface RunAppParameters {
  readonly file: string;
  /** Each as `TAG:PAYLOAD`. The app starts anew for every request, and gets them in order. */
  readonly messages: readonly string[];
  readonly effects: boolean;
}

export interface AppValidation {
  readonly valid: boolean;
  readonly has_policies: boolean;
  readonly state_type: string | null;
  readonly message_type: string | null;
  readonly errors: readonly RunFinding[];
}

export interface AppReport<Json = unknown> extends FileRunReport<Json>, AppHistory<Json> {
  /** The last state that was reached and its view, as plain values. */
  readonly state: Json | null;
  readonly view: Json | null;
}

export interface AppHistory<Json = unknown> {
  /** What `init` gave. Null if the app did not start. */
  readonly initial: AppScreen<Json> | null;
  /** The cycles that succeeded. One that fails changes nothing. */
  readonly cycles: readonly AppCycle<Json>[];
  /** The message whose cycle the run's `error` belongs to. */
  readonly failed_message: AppMessage | null;
}

/** A state with its view. */
export interface AppScreen<Json = unknown> {
  readonly state: Json | null;
  readonly view: Json | null;
  /** In source syntax. */
  readonly shown_state: string;
  readonly shown_view: string;
  readonly trees?: { readonly state: ValueTree; readonly view: ValueTree };
}

export interface AppCycle<Json = unknown> extends AppScreen<Json> {
  readonly message: AppMessage;
  /** The effect records that `update` returned, less those that were dropped. */
  readonly effects: readonly (Json | null)[];
  readonly shown_effects: readonly { readonly kind: string; readonly payload: string; readonly callback_tag: string }[];
}

export interface AppMessage {
  /** As `TAG:PAYLOAD`. */
  readonly text: string;
  /** Its place among the messages that were sent. An effect's answer has that of the message that led to it. */
  readonly sent: number;
  readonly is_answer: boolean;
}

export interface ValueTree {
  /** The field, key or index that holds the value. */
  readonly name: string;
  /** The value in source syntax, or only its type if it has parts. */
  readonly text: string;
  readonly parts?: readonly ValueTree[];
}
