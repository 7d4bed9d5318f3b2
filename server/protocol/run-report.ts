// The JSON of `run --json` and `workflow run --json`, which the server's run commands also answer with.
// `Tagged` stands for a value in the reference's tagged JSON. Once parsed, its Ints past 2^53 are rounded; the text
// that the command line prints, and every `value` and `shown_…` text, keeps them exact.

import type { LocationJson } from "./diagnostics";

export type RunReport<Tagged = unknown> = FileRunReport<Tagged> | WorkflowRunReport<Tagged>;

export interface FileRunReport<Tagged = unknown> extends RunSummary, ProgramReport<Tagged> {
  readonly status: "completed" | "failed";
  readonly error: RunError | null;
  /** The program's own time. */
  readonly duration_ms: number;
}

export interface WorkflowRunReport<Tagged = unknown> extends RunSummary {
  readonly run_id: string;
  readonly workflow_name: string;
  readonly status: "completed" | "failed" | "paused";
  /** The step that was asked for, in a run of one step. */
  readonly step: string | null;
  /** Steps that were not reached are absent. Read it through `step_order`: an id may be `__proto__` or a number. */
  readonly step_results: Readonly<Record<string, StepReport<Tagged>>>;
  /** The keys of `step_results`, in the order in which the steps ran. */
  readonly step_order: readonly string[];
  /** Why the run was refused or stopped, or the failed step's error. */
  readonly error: RunError | null;
  readonly total_duration_ms: number;
  readonly confidence_gates?: readonly ConfidenceRecord[];
  /** For a stored run: the folder of its store. */
  readonly data_dir?: string;
  /** The sealed bundle of a recorded run. */
  readonly evidence?: { readonly folder: string; readonly bundle_hash: string };
}

/** `interrupted` is a run whose process was killed, and `damaged` one whose journal cannot be read. */
export type StoredRunStatus = WorkflowRunReport["status"] | "running" | "interrupted" | "damaged";

/** A line of `workflow list`. */
export interface StoredRunListing {
  readonly run_id: string;
  readonly workflow_name: string;
  readonly status: StoredRunStatus;
  readonly mode: "demo" | "live" | null;
  readonly started_at: string;
}

/** What `workflow show` gives. */
export interface StoredRunReport<Tagged = unknown> extends Omit<WorkflowRunReport<Tagged>, "status"> {
  readonly status: StoredRunStatus;
  /** Its `workflow.json`. */
  readonly workflow: string;
  readonly started_at: string;
}

export interface RunSummary {
  readonly mode: "demo" | "live" | "replay";
  /** A built-in policy's name, or the policy file. */
  readonly policy: string;
  /** The `demo.json` that answered at least one call. */
  readonly demo_file: string | null;
  /** In a run for an editor, where there is no `demo.json`: the text of one that answers the calls just made. */
  readonly demo_starter?: string;
  /** Where there is one: its whole text, with answers added for the calls that have none of their own. */
  readonly demo_update?: string;
  /** The answers in `demo.json` that no call took. */
  readonly unused_answers?: readonly LocationJson[];
  /** Sentences for the user, such as that a gate was passed. */
  readonly notes: readonly string[];
  /** The errors that refused the run (`CheckFailed`), or those that a demo run went ahead despite. */
  readonly findings: readonly RunFinding[];
  /** The warnings on what a live run rests on, if there are any. */
  readonly warnings?: readonly RunFinding[];
}

export interface ProgramReport<Tagged = unknown> {
  /** The result as shown to people, in source syntax. */
  readonly value: string | null;
  readonly result: Tagged | null;
  /** The result as a plain value, if that was asked for. */
  readonly plain_result?: unknown;
  /** In order, denied calls included. */
  readonly calls: readonly CallReport<Tagged>[];
  /** How many calls were left out of `calls`, which is capped. A last, failed call is always kept. */
  readonly calls_omitted: number;
  /** Lines written by the debug builtins. */
  readonly debug_output: readonly string[];
  /** What was rendered through `ui.render`, as shown to people. */
  readonly ui_output: readonly string[];
  /** Calls and loop turns. */
  readonly steps: number;
}

/** `unfinished` is for a stored step that is still running, or whose process was killed. */
export type StepStatus = "completed" | "failed" | "unfinished" | "awaiting_approval" | "awaiting_external_event";

export interface StepReport<Tagged = unknown> extends ProgramReport<Tagged> {
  readonly step_id: string;
  readonly status: StepStatus;
  readonly output_hash: string | null;
  readonly input_hash?: string | undefined;
  readonly duration_ms: number;
  /** The step's list, as the reference reports it. `calls` tells what was really used. */
  readonly capabilities_used: readonly string[];
  readonly capability_calls?: readonly { readonly capability: string; readonly allowed: boolean }[];
  /** The message alone. The run's `error` has the rest. */
  readonly error: string | null;
  readonly attempt_count: number;
  readonly confidence?: ConfidenceRecord | undefined;
  readonly approval?: Approval | undefined;
  /** For a gate that waits. */
  readonly question?: GateSummary | undefined;
}

/** What a person is asked at a gate while the run waits for the answer. */
export interface GateQuestion {
  readonly step: string;
  readonly role: string | undefined;
  readonly condition: string | undefined;
  /** What is being approved: the result of every step before the gate, in source syntax. */
  readonly results: readonly { readonly step: string; readonly value: string }[];
  /** The hash of those results. */
  readonly hash: string;
  /** The other steps whose results a step behind the gate may read. */
  readonly alsoRead: readonly string[];
}

export type GateAnswer = "approve" | "reject" | "pause";

/** The same question in a report, whose steps have the results. */
export interface GateSummary {
  readonly role?: string | undefined;
  readonly condition?: string | undefined;
  /** The steps whose results are being approved, and the hash of those results. */
  readonly before: readonly string[];
  readonly hash: string;
  /** The other steps whose results a step behind the gate may read. */
  readonly also_read: readonly string[];
}

/** How a person decided at a gate. Nobody's identity is checked. */
export interface Approval {
  readonly granted: boolean;
  readonly approver: string;
  readonly reason?: string | undefined;
  /** When it was decided, and the hash of the results before the gate. An approval in advance has neither. */
  readonly at?: string | undefined;
  readonly hash?: string | undefined;
}

/** `run` is the run itself, which answers `step_input`, `spawn` and `send`. `journal` gives again what an earlier
 * attempt got, and `person` is `--assume-result`. */
export type AnsweredBy = "handler" | "demo.json" | "test" | "stock" | "run" | "journal" | "person";

export interface CallReport<Tagged = unknown> {
  readonly capability: string;
  /** The builtin, host function or keyword that made the call. */
  readonly name: string;
  readonly allowed: boolean;
  readonly args: readonly (Tagged | null)[];
  /** Null for a call that was denied or failed. */
  readonly result: Tagged | null;
  /** As shown to people; long ones are cut. */
  readonly shown_args: readonly string[];
  /** The arguments that the source passes. A builtin may add more for the gateway. */
  readonly source_args: readonly string[];
  readonly shown_result: string | null;
  /** Why it was denied, or how its handler failed. */
  readonly error?: string;
  /** For a call that was allowed and failed: the handler's own words. */
  readonly failure?: string;
  /** In a live run: the origin, model, database or path that it went to. */
  readonly destination?: string | undefined;
  /** Of a model's prompt and reply together, as its provider reported them. */
  readonly tokens?: number;
  /** In place of the values, where those are hidden. */
  readonly bytes?: { readonly sent: number; readonly received: number | null };
  /** The attempt at its step, from 1. */
  readonly attempt: number;
  /** Absent for a denied call. */
  readonly answered_by?: AnsweredBy | undefined;
  readonly denial?: Denial;
  /** Set when `demo.json` gave the answer. */
  readonly from_demo_file?: true;
  readonly location: LocationJson;
}

/** Which of the three permissions refused a call, or whose budget was spent. */
export interface Denial {
  readonly capability: string;
  readonly refused_by: "function" | "step" | "policy" | "step-budget" | "policy-budget";
  /** Which part of the step or the policy it was, such as `rule`, `default` or `budget`. */
  readonly cause?: string;
  /** For `function`: the one on the call stack that does not declare the capability. */
  readonly function?: string;
  /** That function's name. */
  readonly location?: LocationJson;
}

export interface RunError {
  /**
   * `CheckFailed` (see `findings`), `CapabilityDenied`, `CapabilityBudgetExceeded`, `Interrupted`, `RunProcessEnded`,
   * or another kind listed in docs/running.md.
   */
  readonly kind: string;
  readonly message: string;
  /** The message without any value of the program's. */
  readonly summary: string;
  readonly location: LocationJson | null;
  /** The `.ax` call stack, innermost first; 100 frames at most. */
  readonly stack: readonly { readonly function: string; readonly location: LocationJson }[];
  /** How deep the stack really was. */
  readonly frame_count: number;
  readonly denial?: Denial;
  /** The call whose failure or denial this is. Its tagged `args` are left out. */
  readonly call?: CallReport;
  /** The workflow step that failed. */
  readonly step?: string;
}

export interface RunFinding {
  readonly rule: string;
  readonly message: string;
  readonly location: LocationJson;
}

export interface ConfidenceRecord {
  readonly step_id: string;
  readonly source_step: string;
  readonly alpha_permille: number;
  readonly calibration_sha256: string;
  readonly calibration_examples: number;
  readonly threshold_permille: number;
  readonly score_permille: number | null;
  readonly decision: "auto_approved" | "escalated";
}

/** What an evidence bundle says of its run. One of an older release, or of the reference, says less. */
export interface Evidence {
  readonly run_id: string;
  readonly workflow_name: string;
  readonly mode: "demo" | "live" | null;
  readonly status: WorkflowRunReport["status"] | null;
  /** As `workflow validate --print-hash` prints it. */
  readonly workflow_hash: string | null;
  readonly started_at: string;
  readonly completed_at: string;
  /** The hash of each file, once for every version of the code that ran. */
  readonly sources: readonly { readonly workflow_hash: string; readonly files: Readonly<Record<string, string>> }[];
  /** One for each process that ran it. */
  readonly sessions: readonly {
    readonly at: string;
    readonly policy_hash: string;
    readonly handlers?: { readonly file: string; readonly hash: string };
  }[];
  readonly destinations: readonly EvidenceDestination[];
  readonly approvals: readonly EvidenceApproval[];
}

export interface EvidenceDestination {
  readonly step: string;
  readonly capability: string;
  readonly destination: string;
  readonly calls: number;
}

export interface EvidenceApproval extends Approval {
  readonly step: string;
  /** The code changed afterwards, so the gate asked again. */
  readonly voided?: true;
}
