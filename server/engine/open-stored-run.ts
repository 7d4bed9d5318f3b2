// One stored run, opened: where its workflow and its bundle are, its report, and adding to it while it does not run.

import type { FileId } from "../language/location";
import { childOf, resolvePath } from "../project/paths";
import { UsageProblem } from "../project/usage-problem";
import type { WorkflowRunReport } from "../protocol/run-report";
import type { Detail } from "../run/hooks";
import { timestamp } from "../run/hooks";
import { Journal } from "../run/journal";
import { outlineOf } from "../run/planning/run-sources";
import type { Records } from "../run/records/index";
import type { OpenRun } from "../run/records/store";
import type { Bundle } from "../run/records/write-bundle";
import { Reporter, runError } from "../run/reporter";
import { type Entry, newState, type SourcesEntry, type StartEntry, type StoredPath } from "../run/state";
import { keepEnding, readEnding, restoreError, storedStepReport } from "../run/workflow/stored-report";
import { rejectionOf } from "../run/workflow/waiting-steps";
import { type DataDir, dataDirOf, recordsOf } from "./execute-run";
import { filesOfTexts } from "./host";
import { openWorkspace, type Workspace } from "./workspace";

/** A run that has been read from its store. */
export interface Stored {
  readonly records: Records;
  readonly data: DataDir;
  readonly open: OpenRun;
  readonly start: StartEntry;
  /** For reading only: nothing may be added to it. */
  readonly journal: Journal;
  /** The workflow's folder, as far as it can be found. */
  readonly folder: FileId;
}

export async function readStored(workspace: Workspace, dataDir: string | undefined, id: string): Promise<Stored> {
  const data = dataDirOf(workspace.host, dataDir);
  const { Store } = await recordsOf(workspace.host);
  return load(workspace, data, await new Store(data.folder, data.name).read(id));
}

export async function load({ host }: Workspace, data: DataDir, open: OpenRun): Promise<Stored> {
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

export function textsOf({ journal, folder }: Stored, sources: SourcesEntry): Map<FileId, string> {
  const texts: Record<string, string> = JSON.parse(journal.fetch(sources.texts));
  return new Map(Object.entries(texts).map(([path, text]) => [resolvePath(folder, path), text]));
}

/** Holds one version of the run's sources, under the names of the real files. */
export function storedWorkspace({ host, nameFile }: Workspace, stored: Stored, version: number): Workspace {
  const { start, journal, folder } = stored;
  const sources = journal.state.sources.at(version) as SourcesEntry;
  const files = filesOfTexts(textsOf(stored, sources));
  const folders = [resolvePath(folder, sources.root)];
  return openWorkspace({ ...host, files }, [childOf(folder, start.file)], { nameFile, folders });
}

export function reportOf({ nameFile }: Workspace, stored: Stored, detail?: Partial<Detail>): WorkflowRunReport<string> {
  const { start, journal, folder, data } = stored;
  const { stop, session, durationMs } = journal.state;
  const summary = { mode: start.mode, policy: session?.policyName ?? "", demo_file: null, findings: [] };
  const workflow = { run_id: start.id, workflow_name: start.name, step: start.only };
  const reporter = new Reporter({ files: new Map(), summary, workflow }, detail);
  const context = { journal, reporter, nameStored: (path: string) => nameFile(resolvePath(folder, path)) };
  const { error: lastError, notes } = readEnding(journal, journal.state.ending);
  const error = stop && lastError;
  for (const note of notes) reporter.notes.add(note);
  const steps = outlineOf(journal).flatMap(({ id }) => storedStepReport(context, id) ?? []);
  const ending = { status: stop?.status ?? "failed", error: error && restoreError(context, error), steps, durationMs };
  return { ...(reporter.report(ending) as WorkflowRunReport<string>), data_dir: data.name };
}

export function isEnded({ state }: Journal): boolean {
  return (
    state.stop?.status === "completed" || [...state.steps.values()].some(({ decision }) => decision?.granted === false)
  );
}

/** Adds entries to a run that is not running. A rejection ends it then and there, so that its evidence says so. */
export function record(workspace: Workspace, stored: Stored, added: readonly Entry[]): void {
  const { file, entries } = stored.open;
  const all = [...entries];
  const journal = new Journal(stored.journal.state, [file, { append: (entry) => all.push(entry) }], file);
  const { stop, steps, durationMs } = journal.state;
  const { notes } = readEnding(journal, journal.state.ending);
  const at = timestamp(workspace.host);
  for (const entry of added) journal.add(entry);
  const [step, gate] = [...steps].find(([, { decision }]) => decision?.granted === false) ?? [];
  if (step !== undefined) {
    const { kind, message } = rejectionOf(step);
    const error = { ...runError(kind, message), step };
    journal.add({ kind: "step-end", step, status: "failed", error, confidence: gate?.end?.confidence });
    const ending = keepEnding(journal, error, notes);
    journal.add({ kind: "stop", at, status: "failed", isInDoubt: false, durationMs, ending });
  } else {
    // A journal ends with how its run stands, which is what makes it last and what a listing reads.
    const ending = stop?.ending ?? keepEnding(journal, undefined, notes);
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
  try {
    if (step !== undefined) reopenBundle(workspace, stored, all)?.seal();
  } catch (error) {
    const advice = "`boruna workflow resume` finishes the bundle, and runs nothing";
    throw new UsageProblem(
      `The run is rejected, but its evidence is not sealed: ${advice}. ${(error as Error).message}`,
    );
  }
}

export function bundleFolderOf({ host }: Workspace, { start, data }: Stored): FileId | undefined {
  const isThere = (parent: FileId): boolean => host.files.kindOf(childOf(parent, start.id)) === "folder";
  return start.evidence && childOf(find(data, start.evidence, isThere), start.id);
}

export function reopenBundle(workspace: Workspace, stored: Stored, entries: readonly Entry[]): Bundle | undefined {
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
