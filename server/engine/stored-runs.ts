// What can be done with the runs in a store. Nothing that a store holds is ever taken as a permission, a provider or a
// handler, since it may have arrived with a download.

import type { FileId } from "../language/location";
import { childOf } from "../project/paths";
import { UsageProblem } from "../project/usage-problem";
import type { Approval, StoredRunListing, StoredRunReport, WorkflowRunReport } from "../protocol/run-report";
import type { Detail } from "../run/hooks";
import { timestamp } from "../run/hooks";
import type { WorkflowPlan } from "../run/plan";
import { planWorkflow } from "../run/planning/plan-workflow";
import type { PreparedRun } from "../run/planning/prepare-run";
import { outlineOf, type StepOutline } from "../run/planning/run-sources";
import { readReportJson } from "../run/reporter";
import type { SourcesEntry, StopEntry } from "../run/state";
import { payloadProblem } from "../run/step-arguments";
import { dataDirOf, executeRun, type RunOptions, recordsOf } from "./execute-run";
import { isEnded, load, readStored, record, reportOf, type Stored, storedWorkspace, textsOf } from "./open-stored-run";
import { type ResumeOptions, type ResumeRequest, resume } from "./resume-run";
import type { Workspace } from "./workspace";

export type { StepOutline };

const DAY_MS = 86_400_000;

export interface DecisionRequest {
  readonly granted: boolean;
  /** By default, the system's user. */
  readonly approver?: string | undefined;
  readonly reason?: string | undefined;
  /** The hash of the results that the approver was shown. */
  readonly expect?: string | undefined;
}

export interface ShowOptions<Json> {
  readonly detail?: Partial<Detail>;
  readJson?(text: string): Json;
}

/** Each throws a `UsageProblem` if it cannot be done, and has then changed nothing. */
export interface StoredRuns {
  /** Newest first. */
  list(): Promise<StoredRunListing[]>;
  show<Json = unknown>(run: string, options?: ShowOptions<Json>): Promise<StoredRunReport<Json>>;
  /** The newest files that the run rests on. */
  sources(run: string): Promise<{
    readonly workflow: FileId;
    readonly texts: ReadonlyMap<FileId, string>;
    readonly outline: readonly StepOutline[];
  }>;
  decide(run: string, gate: string, request: DecisionRequest): Promise<Approval>;
  /** The payload is JSON text. */
  trigger(run: string, trigger: string, payload: string): Promise<void>;
  resume<Json = unknown>(
    run: string,
    request: ResumeRequest,
    options?: ResumeOptions<Json>,
  ): Promise<WorkflowRunReport<Json>>;
  /** Runs the stored sources on the stored answers, with no effect. It fails at the first difference. */
  replay<Json = unknown>(run: string, options?: RunOptions<Json>): Promise<WorkflowRunReport<Json>>;
  /** Removes the runs that ended longer ago than that, and answers with their ids. */
  prune(days: number): Promise<string[]>;
}

export function createStoredRuns(workspace: Workspace, dataDir: string | undefined): StoredRuns {
  const { host } = workspace;
  const data = dataDirOf(host, dataDir);
  const store = async () => new (await recordsOf(host)).Store(data.folder, data.name);
  const holding = async <Result>(
    id: string,
    work: (stored: Stored) => Promise<Result> | Result,
    isLive = false,
  ): Promise<Result> => {
    const open = await (await store()).hold(id, isLive);
    try {
      return await work(await load(workspace, data, open));
    } finally {
      open.close();
    }
  };
  const read = (id: string): Promise<Stored> => readStored(workspace, dataDir, id);
  const withJson = <Json, Report>(report: WorkflowRunReport<string>, readJson?: (text: string) => Json): Report =>
    readReportJson(report, readJson ?? JSON.parse) as Report;

  return {
    async list() {
      const runs = (await (await store()).list()).map(({ id, start, status }) => {
        return {
          run_id: id,
          workflow_name: start?.name ?? "",
          status,
          mode: start?.mode ?? null,
          started_at: start?.at ?? "",
        };
      });
      return runs.sort((left, right) =>
        left.started_at < right.started_at ? 1 : left.started_at > right.started_at ? -1 : 0,
      );
    },
    async show(id, { detail, readJson } = {}) {
      const stored = await read(id);
      const { start, journal, open } = stored;
      const status = journal.state.stop?.status ?? (open.isRunning ? "running" : "interrupted");
      const workflow = workspace.nameFile(childOf(stored.folder, start.file));
      return {
        ...withJson<unknown, StoredRunReport<never>>(reportOf(workspace, stored, detail), readJson),
        status,
        workflow,
        started_at: start.at,
      };
    },
    async sources(id) {
      const stored = await read(id);
      const sources = stored.journal.state.sources.at(-1) as SourcesEntry;
      return {
        workflow: childOf(stored.folder, stored.start.file),
        texts: textsOf(stored, sources),
        outline: outlineOf(stored.journal, sources),
      };
    },
    decide: (id, gate, request) => holding(id, (stored) => decide(workspace, stored, gate, request)),
    trigger: (id, trigger, payload) => holding(id, (stored) => giveTrigger(workspace, stored, trigger, payload)),
    async resume(id, request, options = {}) {
      const goOn = (stored: Stored) => resume(workspace, stored, request, { ...options, dataDir });
      const report = await holding(id, goOn, request.mode === "live");
      return withJson(report, options.readJson);
    },
    replay: async (id, options = {}) => withJson(await replay(workspace, await read(id), options), options.readJson),
    async prune(days) {
      const runs = await store();
      const isOld = (stop: StopEntry | undefined): boolean =>
        stop !== undefined &&
        stop.status !== "paused" &&
        !stop.isInDoubt &&
        Date.parse(stop.at) <= host.now() - days * DAY_MS;
      const removed: string[] = [];
      for (const { id, stop } of await runs.list()) if (isOld(stop) && (await runs.remove(id, isOld))) removed.push(id);
      await runs.removeLeftovers();
      return removed;
    },
  };
}

/**
 * Plans one step of a stored run on the sources and answers that it had, for a debugger. The workspace holds those
 * sources under the names of the real files; execute the plan through it.
 */
export async function planStoredStep(
  workspace: Workspace,
  {
    dataDir,
    run,
    step,
    debug,
  }: { readonly dataDir?: string | undefined; readonly run: string; readonly step: string; readonly debug: boolean },
): Promise<{ readonly workspace: Workspace; readonly prepared: PreparedRun<WorkflowPlan> }> {
  const stored = await readStored(workspace, dataDir, run);
  const state = stored.journal.state.steps.get(step);
  if (!state?.attempts) throw new UsageProblem(`The run has run no program for a step \`${step}\`.`);
  return planOnStored(workspace, stored, state.sources, { replayed: new Set([step]), step, debug });
}

/** The step must be waiting, and have been given nothing yet. */
function requireWaiting({ journal }: Stored, id: string, noun: "gate" | "trigger"): void {
  const step = journal.state.steps.get(id);
  const kind = outlineOf(journal).find((each) => each.id === id)?.kind;
  const subject = `The ${noun} \`${id}\``;
  if (kind !== (noun === "gate" ? "approval_gate" : "external_trigger"))
    throw new UsageProblem(`The run has no ${noun} \`${id}\`.`);
  if (step?.decision)
    throw new UsageProblem(
      `${subject} has been ${step.decision.granted ? "approved" : "rejected"} already, by ${step.decision.approver}.`,
    );
  if (step?.payload !== undefined) throw new UsageProblem(`${subject} has its payload already.`);
  if (!step?.end?.status.startsWith("awaiting") || isEnded(journal))
    throw new UsageProblem(`The run is not waiting at the ${noun} \`${id}\`.`);
}

function decide(workspace: Workspace, stored: Stored, gate: string, request: DecisionRequest): Approval {
  const { granted, approver = stored.records.systemUser(), reason, expect } = request;
  requireWaiting(stored, gate, "gate");
  if (approver.trim() === "") throw new UsageProblem("The approver's name is empty, and a decision needs one.");
  const hash = stored.journal.state.steps.get(gate)?.end?.question?.hash;
  if (expect !== undefined && expect.toLowerCase() !== hash)
    throw new UsageProblem(
      `The results before the gate \`${gate}\` have the hash ${hash}, and ${expect} was expected.`,
    );
  const approval = { granted, approver, reason, at: timestamp(workspace.host), hash };
  record(workspace, stored, [{ kind: "decision", step: gate, approval }]);
  return approval;
}

function giveTrigger(workspace: Workspace, stored: Stored, trigger: string, payload: string): void {
  requireWaiting(stored, trigger, "trigger");
  const { prepared } = planOnStored(workspace, stored, -1, {});
  const problem = prepared.plan ? payloadProblem(prepared.plan.steps, trigger, payload) : prepared.refusal.message;
  if (problem) throw new UsageProblem(problem);
  record(workspace, stored, [{ kind: "payload", step: trigger, payload }]);
}

/** Each step is replayed on the sources that it last ran on. */
async function replay(workspace: Workspace, stored: Stored, options: RunOptions): Promise<WorkflowRunReport<string>> {
  const { sources, steps } = stored.journal.state;
  const reports: WorkflowRunReport<string>[] = [];
  for (const version of sources.keys()) {
    const replayed = new Set(
      [...steps].flatMap(([id, step]) => (step.attempts > 0 && step.sources === version ? id : [])),
    );
    if (reports.at(-1)?.error || (replayed.size === 0 && version < sources.length - 1)) continue;
    const planned = planOnStored(workspace, stored, version, { replayed });
    reports.push((await executeRun(planned.workspace, planned.prepared, options)) as WorkflowRunReport<string>);
  }
  return {
    ...(reports.at(-1) as WorkflowRunReport<string>),
    run_id: stored.start.id,
    step_results: Object.fromEntries(reports.flatMap((report) => Object.entries(report.step_results))),
    step_order: reports.flatMap((report) => report.step_order),
  };
}

function planOnStored(
  outer: Workspace,
  stored: Stored,
  version: number,
  {
    replayed = new Set(),
    step,
    debug,
  }: { readonly replayed?: ReadonlySet<string>; readonly step?: string; readonly debug?: boolean },
): { readonly workspace: Workspace; readonly prepared: PreparedRun<WorkflowPlan> } {
  const { start, journal, folder } = stored;
  const workflow = childOf(folder, start.file);
  const workspace = storedWorkspace(outer, stored, version);
  const { maxSteps } = journal.state.session ?? {};
  const run = planWorkflow(workspace, {
    workflow,
    mode: "replay",
    step: step ?? start.only ?? undefined,
    maxSteps,
    debug,
  });
  return { workspace, prepared: run.plan ? { ...run, plan: { ...run.plan, replayed }, journal } : run };
}
