// A run's state is plain data, and changes only by entries. A stored run's journal is the list of those entries, so they
// are a stored format: what a field means must never change within a version.
import type { CapabilityName } from "../capabilities/capabilities";
import type { LocationJson } from "../protocol/diagnostics";
import type { AnsweredBy, Approval, ConfidenceRecord, GateSummary, RunError, StepStatus } from "../protocol/run-report";
import type { CapabilitySite } from "../vm/handlers";
import type { Denial, ErrorKind } from "../vm/run-error";
import type { ValueType } from "../vm/value-type";

export const JOURNAL_VERSION = 1;

/** A text, or for a long one the hash under which it is kept beside the journal. */
export type Kept = string | { readonly file: string };

/** A folder, both as it was and from the store, so that it is found when the two are moved together. */
export interface StoredPath {
  readonly absolute: string;
  readonly relative: string;
}

/** Files, in entries and their places, are named by their paths from the workflow's folder. Values are stored JSON. */
export type Entry =
  | StartEntry
  | SourcesEntry
  | SessionEntry
  | StopEntry
  | { readonly kind: "attempt"; readonly step: string; readonly inputHash: string }
  | SiteEntry
  | CallEntry
  | AnswerEntry
  /** These calls no longer count: the step makes them anew, or not at all. */
  | { readonly kind: "drop"; readonly step: string; readonly calls: readonly number[] }
  /** This call is to be made again, as the same call. */
  | { readonly kind: "repeat"; readonly step: string; readonly call: number }
  | StepEndEntry
  | { readonly kind: "decision"; readonly step: string; readonly approval: Approval }
  | { readonly kind: "payload"; readonly step: string; readonly payload: string };

export interface StartEntry {
  readonly kind: "start";
  readonly version: number;
  readonly id: string;
  readonly name: string;
  readonly mode: "demo" | "live";
  readonly at: string;
  /** In a run of one step, that step. */
  readonly only: string | null;
  readonly folder: StoredPath;
  /** The name of the workflow's file. */
  readonly file: string;
  /** The folder that holds the run's bundle, if it is recorded. */
  readonly evidence?: StoredPath | undefined;
}

/** What the run rests on from here on. */
export interface SourcesEntry {
  readonly kind: "sources";
  /** The reference's `workflow_hash`. */
  readonly workflowHash: string;
  /** The project's root. */
  readonly root: string;
  /** The hash of each file that decides what the steps do, by its path. */
  readonly hashes: Readonly<Record<string, string>>;
  /** A JSON object with the text of these, and of the manifests and settings around them. */
  readonly texts: Kept;
  /** The steps as JSON, with all that must stay the same while the run lasts. */
  readonly outline: Kept;
  /** The calibration file of each confidence gate. */
  readonly calibrations: readonly (readonly [gate: string, file: string])[];
  /** The gates whose approval no longer holds. */
  readonly voided: readonly string[];
}

/** A process takes up the run. This is only a record: nothing is ever allowed or loaded because it stands here. */
export interface SessionEntry {
  readonly kind: "session";
  readonly at: string;
  readonly policyName: string;
  readonly policy: string;
  readonly policyHash: string;
  readonly handlers?: { readonly file: string; readonly hash: string } | undefined;
  readonly maxSteps?: number | undefined;
}

export interface StopEntry {
  readonly kind: "stop";
  readonly at: string;
  readonly status: "completed" | "failed" | "paused";
  /** Whether a write waits for a person to say if it happened. */
  readonly isInDoubt: boolean;
  /** How long all sessions took together. */
  readonly durationMs: number;
  /** The JSON of the run's error and notes. */
  readonly ending: Kept;
  /** It follows a decision or a payload, and says again how the run stands. */
  readonly isRestated?: true;
}

/** A place in a step's source that makes calls. */
export interface SiteEntry extends Pick<CapabilitySite, "capability" | "name" | "origin"> {
  readonly kind: "site";
  readonly step: string;
  readonly place: LocationJson;
  /** A function type: the arguments, then the result. */
  readonly type: StoredType;
}

/** It is written before the call is made. */
export interface CallEntry {
  readonly kind: "call";
  readonly step: string;
  /** Counts the step's calls, from 0. */
  readonly number: number;
  /** The number of the call that this one repeats. */
  readonly repeats?: number | undefined;
  /** Counts the step's sites, from 0. */
  readonly site: number;
  readonly actor: number;
  readonly args: Kept;
  readonly destination?: string | undefined;
  readonly isWrite?: true | undefined;
  /** The gateway refused it, so it spent no budget. */
  readonly isDenied?: true | undefined;
}

/** For the step's last call that has this number. */
export interface AnswerEntry {
  readonly kind: "answer";
  readonly step: string;
  readonly call: number;
  readonly by?: AnsweredBy | undefined;
  /** Absent where the run itself answered, as it does so again. */
  readonly result?: Kept | undefined;
  readonly fault?: StoredFault | undefined;
  /** Set if the call failed, and the program got that as an `Err`. */
  readonly caught?: "failed" | "in-doubt" | undefined;
  /** The origins that replied to a request, if it was redirected. */
  readonly origins?: readonly string[] | undefined;
  /** Set if a transaction is open after it. The run cannot tell what becomes of one in a handler of the user's. */
  readonly transaction?: "open" | "unknown" | undefined;
  /** Null for a model's reply that gave no count. */
  readonly tokens?: number | null | undefined;
}

export interface StoredFault {
  readonly kind: ErrorKind;
  readonly message: string;
  readonly summary: string;
  /** The handler's own words, with and without values. */
  readonly reason?: readonly [message: string, summary: string | null] | undefined;
  readonly denial?: Denial | undefined;
  /** No reply came, so the call may have had its effect. */
  readonly isInDoubt?: true | undefined;
}

export interface StepEndEntry {
  readonly kind: "step-end";
  readonly step: string;
  readonly status: StepStatus;
  readonly result?: StoredResult | undefined;
  readonly error?: RunError | undefined;
  /** The call whose failure ended the step. */
  readonly failedCall?: number | undefined;
  readonly program?: StoredProgram | undefined;
  readonly confidence?: ConfidenceRecord | undefined;
  /** For a gate that waits. */
  readonly question?: GateSummary | undefined;
}

/** A type and those that it is made of. The first is the type itself, and `parts` are indices. */
export type StoredType = readonly {
  readonly kind: ValueType["kind"];
  readonly parts?: readonly number[];
  /** For a record or an enum: its name, the names of its fields or variants, and its number in tagged JSON. */
  readonly declared?: readonly [name: string, partNames: readonly string[], id: number];
}[];

export interface StoredResult {
  /** The hash of its tagged JSON. */
  readonly hash: string;
  readonly type: StoredType;
  readonly json: Kept;
  /** Only where the value holds a function, which cannot be built again. */
  readonly tagged?: Kept | undefined;
}

export interface StoredProgram {
  readonly capabilities: readonly string[];
  readonly durationMs: number;
  readonly steps: number;
  readonly debugOutput: readonly string[];
  readonly uiOutput: readonly string[];
}

/** How far a run has come. A plan and its state are all that is needed to go on. */
export interface RunState {
  /** Random, so that no two runs send the same idempotency key. */
  readonly id: string;
  readonly steps: Map<string, StepState>;
  /** The last is the one that counts. */
  readonly sources: SourcesEntry[];
  session?: SessionEntry;
  /** Absent while a session is under way, and after one was killed. */
  stop?: StopEntry | undefined;
  /** The error and notes of the last stop. The notes must outlast a later session that is killed. */
  ending?: Kept;
  durationMs: number;
}

export interface StepState {
  attempts: number;
  inputHash?: string;
  /** The index of the sources on which it last ran. */
  sources: number;
  readonly sites: SiteEntry[];
  /** The calls that still count, by number and in order. */
  readonly calls: Map<number, CallState>;
  callCount: number;
  /** How many calls it has made, those that no longer count included. Budgets are held against these. */
  readonly spent: Map<CapabilityName, number>;
  readonly tokens: (number | null)[];
  decision?: Approval | undefined;
  payload?: string;
  end?: StepEndEntry | undefined;
}

export interface CallState {
  readonly call: CallEntry;
  readonly attempt: number;
  /** The index of the sources that made it. */
  readonly sources: number;
  answer: AnswerEntry | undefined;
  /** Whether it is to be made again. */
  isDue: boolean;
}

export function newState(id: string, entries: Iterable<Entry> = []): RunState {
  const state: RunState = { id, steps: new Map(), sources: [], durationMs: 0 };
  for (const entry of entries) apply(state, entry);
  return state;
}

export function stepState({ steps }: RunState, id: string): StepState {
  let step = steps.get(id);
  if (!step) {
    step = { attempts: 0, sources: 0, sites: [], calls: new Map(), callCount: 0, spent: new Map(), tokens: [] };
    steps.set(id, step);
  }
  return step;
}

/** Whether the call is a write of which nobody knows whether it happened. */
export function isInDoubt({ call, answer }: CallState): boolean {
  return call.isWrite === true && (!answer || answer.fault?.isInDoubt === true || answer.caught === "in-doubt");
}

export function apply(state: RunState, entry: Entry): void {
  if ("step" in entry) {
    applyToStep(stepState(state, entry.step), entry, state.sources.length - 1);
  } else if (entry.kind === "sources") {
    state.sources.push(entry);
    for (const gate of entry.voided) Object.assign(stepState(state, gate), { decision: undefined, end: undefined });
  } else if (entry.kind === "session") {
    state.session = entry;
    state.stop = undefined;
  } else if (entry.kind === "stop") {
    state.stop = entry;
    state.ending = entry.ending;
    state.durationMs = entry.durationMs;
  }
}

function applyToStep(step: StepState, entry: Extract<Entry, { step: string }>, sources: number): void {
  switch (entry.kind) {
    case "attempt":
      Object.assign(step, { attempts: step.attempts + 1, inputHash: entry.inputHash, sources, end: undefined });
      return;
    case "site":
      step.sites.push(entry);
      return;
    case "call": {
      const { capability } = step.sites[entry.site] as SiteEntry;
      if (!entry.isDenied) step.spent.set(capability, (step.spent.get(capability) ?? 0) + 1);
      if (entry.repeats !== undefined) step.calls.delete(entry.repeats);
      step.calls.set(entry.number, { call: entry, attempt: step.attempts, sources, answer: undefined, isDue: false });
      step.callCount = entry.number + 1;
      return;
    }
    case "answer":
      (step.calls.get(entry.call) as CallState).answer = entry;
      if (entry.tokens !== undefined) step.tokens.push(entry.tokens);
      return;
    case "drop":
      for (const number of entry.calls) step.calls.delete(number);
      return;
    case "repeat":
      (step.calls.get(entry.call) as CallState).isDue = true;
      return;
    case "step-end":
      step.end = entry;
      return;
    case "decision":
      step.decision = entry.approval;
      return;
    case "payload":
      step.payload = entry.payload;
  }
}
