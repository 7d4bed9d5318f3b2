// The types of the package. Its declarations are made from this file, so it may import only the protocol's.

import type { DiagnosticJson } from "../protocol/diagnostics";
import type {
  Approval,
  FileRunReport,
  GateAnswer,
  GateQuestion,
  StoredRunListing,
  StoredRunReport,
  WorkflowRunReport,
} from "../protocol/run-report";
import type { TestReport } from "../protocol/test-report";

/**
 * The workflows and files in one folder. Paths count from the working folder, as on the command line, and must lie in
 * the project's folder. Each call reads the files as they are then, and shares nothing with any other call.
 *
 * A report has each result as a plain value too, in `plain_result`. A run that fails, or that an error in its files
 * refuses, is a report. A call rejects with a `UsageProblem` where the command would exit with 2, and nothing has run.
 */
export interface Project {
  /** As `boruna check --json`. */
  check(options?: CheckOptions): Promise<CheckReport>;
  /** As `boruna run --json`. */
  runFile(file: string, options?: FileOptions): Promise<FileRunReport>;
  /** As `boruna workflow run --json`. `workflow` is its folder or its `workflow.json`. */
  runWorkflow(workflow: string, options?: WorkflowOptions): Promise<WorkflowRunReport>;
  /** As `boruna workflow run --step --json`. */
  runStep(workflow: string, step: string, options?: StepOptions): Promise<WorkflowRunReport>;
  /** As `boruna test --json`. It rejects if there is no test. */
  test(options?: TestOptions): Promise<TestReport>;
  /** The stored runs in that folder, by default `$BORUNA_DATA_DIR` or else `.boruna/data`. */
  storedRuns(dataDir?: string): StoredRuns;
}

/** As the `boruna workflow` commands of the same names. A decision or a payload that is not taken is a `UsageProblem`. */
export interface StoredRuns {
  list(): Promise<StoredRunListing[]>;
  show(run: string): Promise<StoredRunReport>;
  approve(run: string, gate: string, options?: DecisionOptions): Promise<Approval>;
  reject(run: string, gate: string, options?: DecisionOptions): Promise<Approval>;
  /** The payload is a value, or its JSON as a string. */
  trigger(run: string, trigger: string, payload: unknown): Promise<void>;
  resume(run: string, options?: ResumeOptions): Promise<WorkflowRunReport>;
  replay(run: string): Promise<WorkflowRunReport>;
  /** Answers with the ids of the runs that it removed. */
  prune(olderThanDays: number): Promise<string[]>;
}

export interface DecisionOptions {
  /** By default, the system's user. */
  readonly approver?: string | undefined;
  readonly reason?: string | undefined;
  /** The `question.hash` of the gate, as it was shown to the approver. */
  readonly expect?: string | undefined;
}

export interface CheckOptions {
  /** A built-in name or a path, in place of the project's own choice. */
  readonly policy?: string | undefined;
  readonly portable?: boolean | undefined;
}

export interface TestOptions {
  /** Files or folders. By default, the project's folder. */
  readonly paths?: readonly string[] | undefined;
  /** Only the tests whose name holds this text. */
  readonly filter?: string | undefined;
  readonly seed?: number | undefined;
  readonly coverage?: boolean | undefined;
  /** Ends the test that is running, and starts no other. The report's status is then `failed`. */
  readonly signal?: AbortSignal | undefined;
}

export interface CheckReport {
  readonly version: 1;
  readonly file: string;
  readonly diagnostics: readonly DiagnosticJson[];
}

export interface RunOptions {
  /** A built-in name, a path, or what a policy file would hold. A live run must have one. */
  readonly policy?: string | object | undefined;
  /** Without it calls get demo answers, and nothing is touched. */
  readonly live?: boolean | undefined;
  /** For a live run. They stay yours: no run closes them. */
  readonly handlers?: Handlers | undefined;
  /** For a live run, as the flags of the same names. */
  readonly services?: string | undefined;
  readonly providers?: string | undefined;
  readonly model?: string | undefined;
  readonly db?: string | undefined;
  readonly maxSteps?: number | undefined;
  /** Ends the run, which then fails as `Interrupted`. */
  readonly signal?: AbortSignal | undefined;
}

export interface FileOptions extends RunOptions {
  /** As `--input`. */
  readonly inputs?: Readonly<Record<string, string>> | undefined;
}

interface SessionOptions extends RunOptions {
  /** How many independent steps may run together. By default 1. */
  readonly concurrency?: number | undefined;
  /** Decides at a gate. Without it the run pauses there. */
  askGate?(gate: GateQuestion): Promise<GateAnswer>;
}

export interface ResumeOptions extends SessionOptions {
  readonly workflowDir?: string | undefined;
  readonly acceptChanges?: boolean | undefined;
  /** For a write in doubt: make it again, or go on as if it had given this plain value. */
  readonly repeatCall?: boolean | undefined;
  readonly assumeResult?: unknown;
}

export interface WorkflowOptions extends SessionOptions {
  /** A run is stored if it is live or has this, unless it is `ephemeral` or one step on given `inputs`. */
  readonly dataDir?: string | undefined;
  readonly ephemeral?: boolean | undefined;
  /** Writes an evidence bundle: to that folder, or for `true` to `evidence` beside the workflow. */
  readonly record?: boolean | string | undefined;
  /** The gates that count as approved. A live run takes them only for one step on given `inputs`. */
  readonly approved?: readonly string[] | undefined;
  /** Each trigger's payload: a value, or its JSON as a string. */
  readonly triggers?: Readonly<Record<string, unknown>> | undefined;
}

export interface StepOptions extends WorkflowOptions {
  /** What the step reads, as plain values. With them, no other step runs. */
  readonly inputs?: Readonly<Record<string, unknown>> | undefined;
}

/** Each replaces the built-in handler of its capability. It is called only after the gateway has allowed the call. */
export type Handlers = {
  readonly [Name in
    | "net.fetch"
    | "fs.read"
    | "fs.write"
    | "db.query"
    | "ui.render"
    | "time.now"
    | "random"
    | "llm.call"]?: Handler;
};

/** It takes the call's arguments as plain values, and answers with one or a promise of one. Throwing fails the call. */
export type Handler = (args: readonly unknown[], call: HandlerCall) => unknown;

export interface HandlerCall {
  /** The name of the builtin, host function or keyword that made the call. */
  readonly name: string;
  /** Aborted when the step times out or the run is ended. */
  readonly signal: AbortSignal;
  /** The same whenever this call is repeated, and different for every other. */
  readonly idempotencyKey: string | undefined;
}
