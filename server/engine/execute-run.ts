// Sets up all that a planned run needs around it: live handlers, its store, its bundle or its event log.

import type { FileId } from "../language/location";
import { childOf, folderOf, isInside, nameOf, relativePath, resolvePath } from "../project/paths";
import { UsageProblem } from "../project/usage-problem";
import type { RunReport, WorkflowRunReport } from "../protocol/run-report";
import { DEFAULT_DATA_DIR, RUNS_FOLDER } from "../protocol/stored-runs";
import { executePlan } from "../run/execute-plan";
import type { EngineHooks, LocalHooks } from "../run/hooks";
import { timestamp } from "../run/hooks";
import { Journal } from "../run/journal";
import type { LiveOptions } from "../run/live/live-effects";
import type { RunPlan, WorkflowPlan } from "../run/plan";
import type { PreparedRun } from "../run/planning/prepare-run";
import { keepSources, sessionOf, sourcesOfRun } from "../run/planning/run-sources";
import type { Records } from "../run/records/index";
import type { OpenRun } from "../run/records/store";
import type { Bundle } from "../run/records/write-bundle";
import { failedReport, Reporter, runError } from "../run/reporter";
import { JOURNAL_VERSION, newState, type StartEntry, type StoredPath } from "../run/state";
import type { Host } from "./host";
import type { Workspace } from "./workspace";

export interface RunOptions<Json = unknown> extends LocalHooks {
  /** Turns each tagged value of the report from text into what the caller wants. By default `JSON.parse`. */
  readJson?(text: string): Json;
  /** Told once nothing can refuse the run any more. A run that is stored or recorded has its id by then. */
  onStart?(id?: string): void;
  /** The handlers of a live run. */
  readonly live?: Omit<LiveOptions, "hiddenPaths" | "protectedPaths"> | undefined;
  /** For a file: the event log that a replay reads, and that any other run writes. */
  readonly eventLog?: string | undefined;
  /** For a workflow: the folder that gets its evidence bundle, or true for `evidence` beside the workflow. */
  readonly evidence?: string | boolean | undefined;
  /** A workflow run is stored if it is live or has this, unless it is `ephemeral`. */
  readonly dataDir?: string | undefined;
  readonly ephemeral?: boolean | undefined;
}

/** The folder of the store, and its name as the user knows it. */
export interface DataDir {
  readonly folder: FileId;
  readonly name: string;
}

export function dataDirOf(host: Host, given: string | undefined): DataDir {
  if (given === "") throw new UsageProblem("The name of the folder for stored runs is empty.");
  const name = given ?? host.dataDir ?? DEFAULT_DATA_DIR;
  return { folder: host.resolve(name), name };
}

export async function recordsOf({ records }: Host): Promise<Records> {
  if (!records) throw new UsageProblem("Runs cannot be recorded or read here.");
  return records();
}

export function executeRun(workspace: Workspace, run: PreparedRun, options: RunOptions): Promise<RunReport<string>> {
  const { plan, basis, refusal } = run;
  if (refusal) return Promise.resolve(failedReport(basis, refusal));
  const { host } = workspace;
  // A plain demo run has no use for an id, and is over before Node has loaded what makes one.
  const id = plan.mode === "live" || options.evidence || options.dataDir !== undefined ? host.randomId() : "";
  const evidence = plan.kind === "workflow" ? evidenceFolderOf(host, plan, options) : undefined;
  return withEffects(workspace, run, plan, options, evidence && childOf(evidence, id), (hooks) =>
    executeOnRecord(workspace, run, plan, id, hooks),
  );
}

/** Sets up the handlers of a live run, and takes them down however it ends. */
export async function withEffects<Report extends RunReport<string>>(
  { host }: Workspace,
  { policy, basis, unrooted }: PreparedRun,
  plan: RunPlan,
  options: RunOptions,
  bundle: FileId | undefined,
  execute: (hooks: RunOptions & EngineHooks) => Promise<Report>,
): Promise<Report> {
  // Even a run that is not stored must not reach the runs that are.
  const stores = [options.dataDir, undefined, DEFAULT_DATA_DIR].map((each) => dataDirOf(host, each).folder);
  const hiddenPaths = stores.map((folder) =>
    isInside(host.workingFolder, folder) ? childOf(folder, RUNS_FOLDER) : folder,
  );
  const protectedPaths = [policy.file, bundle, options.eventLog].flatMap((each) => each ?? []);
  const live =
    plan.mode === "live" ? host.liveEffects?.(plan, { ...options.live, hiddenPaths, protectedPaths }) : undefined;
  const effects = await live?.catch((error) => {
    if (!(error instanceof UsageProblem) || !error.location) throw error;
    throw new Reporter(plan.basis).usageProblem(error.message, error.location);
  });
  const isResponsive = options.isResponsive ?? (effects !== undefined || options.signal !== undefined);
  const close = async (): Promise<string[]> =>
    (await effects
      ?.close?.()
      .catch((error) => [`The handlers did not close${options.detail?.hidesValues ? "." : `: ${error}`}`])) ?? [];
  const refusing = unrooted.filter(({ denied }) => denied & ~(effects?.own ?? 0));
  if (refusing[0]) {
    await close();
    const findings = refusing.map(({ rule, message, location }) => ({ rule, message, location }));
    return failedReport({ ...basis, summary: { ...basis.summary, findings } }, refusing[0].failure) as Report;
  }
  const report = await execute({ ...options, isResponsive, effects }).catch(async (error) => {
    await close();
    throw error;
  });
  return { ...report, notes: [...report.notes, ...(await close())] };
}

async function executeOnRecord(
  workspace: Workspace,
  run: PreparedRun,
  plan: RunPlan,
  id: string,
  options: RunOptions & EngineHooks,
): Promise<RunReport<string>> {
  const { host } = workspace;
  const { eventLog, evidence, dataDir, ephemeral } = options;
  if (plan.kind === "workflow" && plan.mode !== "replay") {
    // Whoever hands one step its inputs keeps the state of the run as well.
    const isStored = !ephemeral && !plan.given && (plan.mode === "live" || dataDir !== undefined);
    if (isStored || evidence) return startOnRecord(workspace, run, plan, id, options, isStored);
  }
  const state = run.journal?.state ?? newState(id, run.decisions);
  const execute = (hooks: EngineHooks): Promise<RunReport<string>> => {
    options.onStart?.();
    return executePlan(host, plan, run.journal ?? new Journal(state), hooks);
  };
  if (plan.kind === "file" && eventLog !== undefined) {
    const records = await recordsOf(host);
    if (plan.mode === "replay") {
      const { replay } = await import("../run/replay");
      return replay(eventLog, records.readLogFile, (effects) => execute({ ...options, effects }));
    }
    const file = records.createLogFile(eventLog, plan.mode);
    const report = await execute({ ...options, record: file.append }).finally(file.close);
    return { ...report, notes: [...report.notes, `The event log is in \`${eventLog}\`.`] };
  }
  if (!host.execute || plan.mode !== "demo" || options.executeProgram) return execute(options);
  options.onStart?.();
  return host.execute(plan, state, options);
}

function evidenceFolderOf(host: Host, plan: WorkflowPlan, { evidence }: RunOptions): FileId | undefined {
  if (evidence === "") throw new UsageProblem("The name of the folder for evidence is empty.");
  return evidence === true ? childOf(folderOf(plan.file), "evidence") : evidence ? host.resolve(evidence) : undefined;
}

/** A run that cannot be put on record does not start, and leaves nothing behind. */
async function startOnRecord(
  workspace: Workspace,
  run: PreparedRun,
  plan: WorkflowPlan,
  id: string,
  options: RunOptions & EngineHooks,
  isStored: boolean,
): Promise<WorkflowRunReport<string>> {
  const { host, nameFile } = workspace;
  const records = await recordsOf(host);
  const data = dataDirOf(host, options.dataDir);
  const stored = (folder: FileId): StoredPath => ({ absolute: folder, relative: relativePath(data.folder, folder) });
  const parent = evidenceFolderOf(host, plan, options);
  const start: StartEntry = {
    kind: "start",
    version: JOURNAL_VERSION,
    id,
    name: plan.basis.workflow?.workflow_name ?? "",
    mode: plan.mode === "live" ? "live" : "demo",
    at: timestamp(host),
    only: plan.basis.workflow?.step ?? null,
    folder: stored(folderOf(plan.file)),
    file: nameOf(plan.file),
    evidence: parent && stored(parent),
  };
  let journal!: Journal;
  const name =
    parent &&
    (typeof options.evidence === "string"
      ? `${options.evidence.replace(/[/\\]$/, "")}/${id}`
      : nameFile(childOf(parent, id)));
  const bundle = parent && new records.Bundle(childOf(parent, id), name as string, (kept) => journal.fetch(kept));
  const begin = (file?: OpenRun["file"]): void => {
    journal = new Journal(newState(id), [file ?? [], bundle ?? []].flat(), file);
    journal.add(start);
    keepSources(journal, sourcesOfRun(workspace, plan));
    beginSession(workspace, plan, journal, options);
    for (const entry of run.decisions) journal.add(entry);
  };
  let open: OpenRun | undefined;
  try {
    if (isStored) open = await new records.Store(data.folder, data.name).create(id, plan.mode === "live", begin);
    else begin();
  } catch (error) {
    bundle?.discard();
    throw error;
  }
  const hooks = { approver: records.systemUser(), ...options };
  return executeSession(workspace, plan, journal, hooks, { bundle, data: open && data }).finally(open?.close);
}

/** Throws a `UsageProblem` if the journal has not taken all entries so far. */
export function beginSession(workspace: Workspace, plan: WorkflowPlan, journal: Journal, { live }: RunOptions): void {
  const handlers =
    plan.mode === "live" && typeof live?.handlers === "string" ? workspace.host.resolve(live.handlers) : undefined;
  journal.add(sessionOf(workspace, plan, handlers));
  if (journal.trouble) throw new UsageProblem(`Nothing was run: ${journal.trouble}.`);
}

export async function executeSession(
  { host, nameFile }: Workspace,
  plan: WorkflowPlan,
  journal: Journal,
  hooks: RunOptions & EngineHooks,
  { bundle, data }: { readonly bundle: Bundle | undefined; readonly data: DataDir | undefined },
): Promise<WorkflowRunReport<string>> {
  const { id } = journal.state;
  hooks.onStart?.(id);
  const nameStored = (path: string): string => nameFile(resolvePath(folderOf(plan.file), path));
  const executed = (await executePlan(host, plan, journal, { ...hooks, nameStored })) as WorkflowRunReport<string>;
  return sealed({ ...executed, run_id: id, ...(data && { data_dir: data.name }) }, bundle);
}

/** Finishes the bundle, and adds to the report where it is or why it could not be finished. */
export function sealed(report: WorkflowRunReport<string>, bundle: Bundle | undefined): WorkflowRunReport<string> {
  try {
    return bundle ? { ...report, evidence: { folder: bundle.name, bundle_hash: bundle.seal() } } : report;
  } catch (error) {
    const { message } = error as Error;
    if (report.error) return { ...report, notes: [...report.notes, `Also, ${message}.`] };
    return { ...report, status: "failed", error: runError("RecordFailed", message) };
  }
}
