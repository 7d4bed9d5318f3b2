// What can be done with the runs in a store. Nothing that a store holds is ever taken as a permission, a provider or a
// handler, since it may have arrived with a download.
import type { FileId } from "../language/location";
import { showType } from "../language/show";
import { childOf, resolvePath } from "../project/paths";
import { UsageProblem } from "../project/usage-problem";
import type { Approval, StoredRunListing, StoredRunReport, WorkflowRunReport } from "../protocol/run-report";
import type { Detail, Resolution } from "../run/hooks";
import { Journal } from "../run/journal";
import type { RunMode, WorkflowPlan } from "../run/plan";
import { planWorkflow } from "../run/planning/plan-workflow";
import type { PreparedRun } from "../run/planning/prepare-run";
import { changedSources, keepSources, outlineOf, sourcesOfRun } from "../run/planning/run-sources";
import type { Records } from "../run/records/index";
import type { OpenRun } from "../run/records/store";
import type { Bundle } from "../run/records/write-bundle";
import { failedReport, Reporter, readReportJson } from "../run/reporter";
import {
  type Entry,
  newState,
  type SourcesEntry,
  type StartEntry,
  type StopEntry,
  type StoredPath,
} from "../run/state";
import { payloadProblem } from "../run/step-arguments";
import { restoreType, toStoredJson } from "../run/stored-values";
import { firstInDoubt } from "../run/workflow/going-on";
import { endingOf, readEnding, restoreError, storedStepReport } from "../run/workflow/stored-report";
import { decodeJson } from "../vm/convert/json";
import type { FunctionValueType } from "../vm/value-type";
import { encode } from "../vm/values/text";
import { ValueError } from "../vm/values/value";
import {
  beginSession,
  type DataDir,
  dataDirOf,
  executeRun,
  executeSession,
  type RunOptions,
  recordsOf,
  sealed,
  withEffects,
} from "./execute-run";
import { filesOfTexts } from "./host";
import { openWorkspace, type Workspace } from "./workspace";

const DAY_MS = 86_400_000;

export interface DecisionRequest {
  readonly granted: boolean;
  /** By default, the system's user. */
  readonly approver?: string | undefined;
  readonly reason?: string | undefined;
  /** The hash of the results that the approver was shown. */
  readonly expect?: string | undefined;
}

export interface ResumeRequest {
  readonly mode: RunMode;
  /** What a policy file would hold. Any other policy is the one that the engine was opened with. */
  readonly policy?: object | undefined;
  readonly maxSteps?: number | undefined;
  /** Where the workflow is now, if it has moved. */
  readonly workflowDir?: string | undefined;
  readonly acceptChanges?: boolean | undefined;
  /** For the first call in doubt: make it again, or go on as if it had given this plain value, as JSON text. */
  readonly repeatCall?: boolean | undefined;
  readonly assumeResult?: string | undefined;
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
  /** The files that a step last ran on, which are the run's newest for any other step. */
  sources(
    run: string,
    step?: string,
  ): Promise<{ readonly workflow: FileId; readonly texts: ReadonlyMap<FileId, string> }>;
  decide(run: string, gate: string, request: DecisionRequest): Promise<Approval>;
  /** The payload is JSON text. */
  trigger(run: string, trigger: string, payload: string): Promise<void>;
  resume<Json = unknown>(
    run: string,
    request: ResumeRequest,
    options?: RunOptions<Json> & { onPlanned?(prepared: PreparedRun<WorkflowPlan>): void },
  ): Promise<WorkflowRunReport<Json>>;
  /** Runs the stored sources on the stored answers, with no effect. It fails at the first difference. */
  replay<Json = unknown>(run: string, options?: RunOptions<Json>): Promise<WorkflowRunReport<Json>>;
  /** Removes the runs that ended longer ago than that, and answers with their ids. */
  prune(days: number): Promise<string[]>;
}

/** A run that has been read from its store. */
interface Stored {
  readonly records: Records;
  readonly data: DataDir;
  readonly open: OpenRun;
  readonly start: StartEntry;
  /** It takes no entries. */
  readonly journal: Journal;
  /** The workflow's folder, as far as it can be found. */
  readonly folder: FileId;
}

export function createStoredRuns(workspace: Workspace, dataDir: string | undefined): StoredRuns {
  const { host } = workspace;
  const data = dataDirOf(host, dataDir);
  const store = async () => new (await recordsOf(host)).Store(data.folder, data.name);
  const holding = async <Result>(id: string, work: (stored: Stored) => Promise<Result> | Result): Promise<Result> => {
    const open = await (await store()).hold(id);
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
    async sources(id, step) {
      const stored = await read(id);
      const version = step === undefined ? undefined : stored.journal.state.steps.get(step);
      const sources = stored.journal.state.sources.at(version?.attempts ? version.sources : -1) as SourcesEntry;
      return { workflow: childOf(stored.folder, stored.start.file), texts: textsOf(stored, sources) };
    },
    decide: (id, gate, request) => holding(id, (stored) => decide(workspace, stored, gate, request)),
    trigger: (id, trigger, payload) => holding(id, (stored) => giveTrigger(workspace, stored, trigger, payload)),
    async resume(id, request, options = {}) {
      if (request.mode === "live") (await store()).requirePrivate(id);
      const report = await holding(id, (stored) => resume(workspace, stored, request, { ...options, dataDir }));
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

async function readStored(workspace: Workspace, dataDir: string | undefined, id: string): Promise<Stored> {
  const data = dataDirOf(workspace.host, dataDir);
  return load(workspace, data, new (await recordsOf(workspace.host)).Store(data.folder, data.name).read(id));
}

async function load({ host }: Workspace, data: DataDir, open: OpenRun): Promise<Stored> {
  const start = open.entries[0] as StartEntry;
  const journal = new Journal(newState(start.id, open.entries), [], open.file);
  const folder = find(data, start.folder, (each) => host.files.kindOf(childOf(each, start.file)) === "file");
  return { records: await recordsOf(host), data, open, start, journal, folder };
}

/** Where the store and the folder were copied together, the copy is meant. */
function find(data: DataDir, { absolute, relative }: StoredPath, isThere: (folder: FileId) => boolean): FileId {
  const beside = resolvePath(data.folder, relative);
  return isThere(beside) || !isThere(absolute as FileId) ? beside : (absolute as FileId);
}

function reportOf({ nameFile }: Workspace, stored: Stored, detail?: Partial<Detail>): WorkflowRunReport<string> {
  const { start, journal, folder, data } = stored;
  const { stop, session, durationMs } = journal.state;
  const summary = { mode: start.mode, policy: session?.policyName ?? "", demo_file: null, findings: [] };
  const workflow = { run_id: start.id, workflow_name: start.name, step: start.only };
  const reporter = new Reporter({ files: new Map(), summary, workflow }, detail);
  const context = { journal, reporter, nameStored: (path: string) => nameFile(resolvePath(folder, path)) };
  const { error, notes } = readEnding(journal, stop?.ending);
  for (const note of notes) reporter.notes.add(note);
  const steps = outlineOf(journal).flatMap(({ id }) => storedStepReport(context, id) ?? []);
  const ending = { status: stop?.status ?? "failed", error: error && restoreError(context, error), steps, durationMs };
  return { ...(reporter.report(ending) as WorkflowRunReport<string>), data_dir: data.name };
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

function isEnded({ state }: Journal): boolean {
  return (
    state.stop?.status === "completed" || [...state.steps.values()].some(({ decision }) => decision?.granted === false)
  );
}

function decide(workspace: Workspace, stored: Stored, gate: string, request: DecisionRequest): Approval {
  const { granted, approver = stored.records.systemUser(), reason, expect } = request;
  requireWaiting(stored, gate, "gate");
  const hash = stored.journal.state.steps.get(gate)?.end?.question?.hash;
  if (expect !== undefined && expect.toLowerCase() !== hash)
    throw new UsageProblem(
      `The results before the gate \`${gate}\` have the hash ${hash}, and ${expect} was expected.`,
    );
  const approval = { granted, approver, reason, at: new Date(workspace.host.now()).toISOString(), hash };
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

/** Adds entries to a run that is not running. A rejection ends it then and there, so that its evidence says so. */
function record(workspace: Workspace, stored: Stored, added: readonly Entry[]): void {
  const { file, entries } = stored.open;
  const all = [...entries];
  const journal = new Journal(stored.journal.state, [file, { append: (entry) => all.push(entry) }], file);
  const { stop, steps, durationMs } = journal.state;
  const at = new Date(workspace.host.now()).toISOString();
  for (const entry of added) journal.add(entry);
  const [step, gate] = [...steps].find(([, { decision }]) => decision?.granted === false) ?? [];
  if (step !== undefined) {
    const message = `the gate \`${step}\` was rejected`;
    const error = { kind: "GateRejected", message, summary: message, location: null, stack: [], frame_count: 0, step };
    journal.add({ kind: "step-end", step, status: "failed", error, confidence: gate?.end?.confidence });
    const ending = endingOf(journal, error, readEnding(journal, stop?.ending).notes);
    journal.add({ kind: "stop", at, status: "failed", isInDoubt: false, durationMs, ending });
  } else {
    // A journal ends with how its run stands, which is what makes it last and what a listing reads.
    const ending = stop?.ending ?? endingOf(journal, undefined, []);
    journal.add({
      kind: "stop",
      at,
      status: stop?.status ?? "paused",
      isInDoubt: stop?.isInDoubt ?? false,
      durationMs,
      ending,
      isRestated: true,
    });
  }
  if (journal.trouble) throw new UsageProblem(`The run may not have taken it: ${journal.trouble}.`);
  if (step !== undefined) reopenBundle(workspace, stored, all)?.seal();
}

function bundleFolderOf({ host }: Workspace, { start, data }: Stored): FileId | undefined {
  const isThere = (parent: FileId): boolean => host.files.kindOf(childOf(parent, start.id)) === "folder";
  return start.evidence && childOf(find(data, start.evidence, isThere), start.id);
}

function reopenBundle(workspace: Workspace, stored: Stored, entries: readonly Entry[]): Bundle | undefined {
  const folder = bundleFolderOf(workspace, stored);
  const bundle =
    folder && new stored.records.Bundle(folder, workspace.nameFile(folder), (kept) => stored.journal.fetch(kept));
  try {
    for (const entry of bundle ? entries : []) bundle?.append(entry);
  } catch (error) {
    throw new UsageProblem(`Nothing was run: ${(error as Error).message}.`);
  }
  return bundle;
}

async function resume(
  outer: Workspace,
  stored: Stored,
  request: ResumeRequest,
  options: NonNullable<Parameters<StoredRuns["resume"]>[2]>,
): Promise<WorkflowRunReport<string>> {
  const { host, nameFile } = outer;
  const { start, open, records, data } = stored;
  const policy = request.policy ?? outer.project.options.policy;
  if (start.mode === "demo" && request.mode === "live")
    throw new UsageProblem(
      "This is a demo run, whose answers were made up, so it never becomes live. Start a new run.",
    );
  if (start.mode === "live" && (request.mode !== "live" || policy === undefined))
    throw new UsageProblem("This is a live run, so it goes on only with `--live` and an explicit `--policy`.");
  if (isEnded(stored.journal)) {
    // The process that ended it may have been killed before it had finished.
    if (!stored.journal.state.stop) record(outer, stored, []);
    const folder = bundleFolderOf(outer, stored);
    const bundle = folder && !records.isSealed(folder) ? reopenBundle(outer, stored, open.entries) : undefined;
    return sealed(reportOf(outer, stored, options.detail), bundle);
  }

  const folder = request.workflowDir === undefined ? stored.folder : host.resolve(request.workflowDir);
  const file = childOf(folder, start.file);
  if (host.files.kindOf(file) !== "file")
    throw new UsageProblem(
      `The run's workflow \`${nameFile(file)}\` is gone. If it has moved, name its folder with \`--workflow-dir\`.`,
    );
  const { state } = stored.journal;
  const workspace = openWorkspace(host, [file], {
    nameFile,
    folders: [resolvePath(folder, state.sources.at(-1)?.root ?? ".")],
  });
  const maxSteps = request.maxSteps ?? state.session?.maxSteps;
  const run = planWorkflow(workspace, {
    workflow: file,
    mode: start.mode,
    policy,
    maxSteps,
    step: start.only ?? undefined,
  });
  const { plan } = run;
  const changed = plan && changedSources(stored.journal, sourcesOfRun(workspace, plan), request.acceptChanges === true);
  options.onPlanned?.(run);
  if (!plan) return { ...(failedReport(run.basis, run.refusal) as WorkflowRunReport<string>), run_id: start.id };

  const resolution = resolutionOf(stored.journal, plan, request);
  const evidence = bundleFolderOf(outer, stored);
  const report = await withEffects(workspace, run, plan, { ...options, evidence }, (hooks) => {
    const earlierNotes = readEnding(stored.journal, state.stop?.ending).notes;
    const bundle = reopenBundle(outer, stored, open.entries);
    const journal = new Journal(state, [open.file, bundle ?? []].flat(), open.file);
    if (changed) keepSources(journal, changed);
    beginSession(workspace, plan, journal, options);
    const more = { approver: records.systemUser(), ...hooks, resolution, earlierNotes };
    return executeSession(workspace, plan, journal, more, { bundle, data });
  });
  return { ...report, run_id: start.id };
}

function resolutionOf(journal: Journal, plan: WorkflowPlan, { repeatCall, assumeResult }: ResumeRequest): Resolution {
  if (assumeResult === undefined) return { repeatsCall: repeatCall };
  if (repeatCall) throw new UsageProblem("A call is either repeated or assumed. Pass only one of the two.");
  const { call } = firstInDoubt(journal, plan.steps) ?? {};
  const site = call && journal.state.steps.get(call.step)?.sites[call.site];
  if (!call || !site) throw new UsageProblem("No call is in doubt, so there is no result to assume.");
  const { result } = restoreType(site.type, true) as FunctionValueType;
  try {
    return { assumed: { step: call.step, json: toStoredJson(decodeJson(encode(assumeResult), result)) } };
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    throw new UsageProblem(
      `The result to assume is not the JSON of the \`${showType(result)}\` that \`${site.name}\` gives: ${error.message}.`,
    );
  }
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

function textsOf({ journal, folder }: Stored, sources: SourcesEntry): Map<FileId, string> {
  const texts: Record<string, string> = JSON.parse(journal.fetch(sources.texts));
  return new Map(Object.entries(texts).map(([path, text]) => [resolvePath(folder, path), text]));
}

function planOnStored(
  { host, nameFile }: Workspace,
  stored: Stored,
  version: number,
  {
    replayed = new Set(),
    step,
    debug,
  }: { readonly replayed?: ReadonlySet<string>; readonly step?: string; readonly debug?: boolean },
): { readonly workspace: Workspace; readonly prepared: PreparedRun<WorkflowPlan> } {
  const { start, journal, folder } = stored;
  const sources = journal.state.sources.at(version) as SourcesEntry;
  const workflow = childOf(folder, start.file);
  const files = filesOfTexts(textsOf(stored, sources));
  const workspace = openWorkspace({ ...host, files }, [workflow], {
    nameFile,
    folders: [resolvePath(folder, sources.root)],
  });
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
