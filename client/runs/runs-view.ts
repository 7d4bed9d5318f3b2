// The Runs view: the stored runs of the workspace, each with its steps.
import { type Stats, unwatchFile, watchFile } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import {
  commands,
  Disposable,
  EventEmitter,
  ThemeColor,
  ThemeIcon,
  TreeItem,
  TreeItemCollapsibleState,
  Uri,
  window,
  workspace,
} from "vscode";
import type { StoredRunListing } from "../../server/protocol/run-report";
import type { StepOutcome } from "../../server/protocol/runs";
import {
  DEFAULT_DATA_DIR,
  JOURNAL_FILE,
  RUNS_FOLDER,
  STORED_RUN,
  STORED_RUNS,
  type StoredRunParameters,
  type StoredRunView,
} from "../../server/protocol/stored-runs";
import { counted, shorten } from "../../server/protocol/text";
import type { Server } from "../server";

export const SHOW_STORED_RUN = "boruna.showStoredRun";

const POLL_MILLISECONDS = 1000;
const MOST_POLLED_RUNS = 200;
/** VS Code takes seconds to draw ten thousand rows, and draws them all again for each change. */
const NEWEST_RUNS = 200;
const STARTED = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "short" });

const ICONS = new Map([
  ["completed", new ThemeIcon("pass", new ThemeColor("testing.iconPassed"))],
  ["failed", new ThemeIcon("error", new ThemeColor("testing.iconFailed"))],
  ["running", new ThemeIcon("sync~spin")],
  ["interrupted", new ThemeIcon("debug-disconnect", new ThemeColor("testing.iconErrored"))],
  ["damaged", new ThemeIcon("warning", new ThemeColor("testing.iconErrored"))],
]);
const WAITING_ICON = new ThemeIcon("debug-pause", new ThemeColor("testing.iconQueued"));

/** What a row stands for. A command from its menu gets it. */
export interface Row extends StoredRunParameters {
  readonly step?: string;
}

type Node = (Row | { older(): Node[] }) & { readonly item: TreeItem };

export function registerRunsView(server: Server): Disposable {
  const changed = new EventEmitter<void>();
  // Nothing is searched or polled until the view is opened.
  let dataDirs: Promise<string[]> | undefined;
  let polling = Disposable.from();

  function searchAgain(): void {
    dataDirs = undefined;
    polling.dispose();
    changed.fire();
  }

  async function runNodes(): Promise<Node[]> {
    dataDirs ??= findDataDirs();
    const stores = await dataDirs;
    const problems: string[] = [];
    const lists = stores.map(async (dataDir) => {
      const runs = await server.request<StoredRunListing[]>(STORED_RUNS, { dataDir }).catch((error: Error) => {
        problems.push(error.message);
        return [];
      });
      return runs.map((listing) => ({ dataDir, run: listing.run_id, listing }));
    });
    const runs = (await Promise.all(lists)).flat();
    runs.sort((one, other) => other.listing.started_at.localeCompare(one.listing.started_at));
    view.message = problems.join("\n");

    const unfinished = runs.filter(({ listing }) => listing.status !== "completed").slice(0, MOST_POLLED_RUNS);
    const watched = view.visible ? [...stores.map((dataDir) => ({ dataDir })), ...unfinished] : [];
    // Until its process ends, a run may change or be killed without a sign that polling would see.
    const timer = unfinished.some(({ listing }) => listing.status === "running")
      ? setTimeout(() => changed.fire(), 3 * POLL_MILLISECONDS)
      : undefined;
    // The new watchers start before the old ones end, so that no change falls between them.
    const next = Disposable.from(
      ...watched.map((each) => watchStore(each, () => changed.fire())),
      new Disposable(() => clearTimeout(timer)),
    );
    polling.dispose();
    polling = next;
    const isNew = (run: (typeof runs)[number], index: number) => index < NEWEST_RUNS || unfinished.includes(run);
    const nodesOf = (some: typeof runs) => some.map(({ dataDir, listing }) => runNode(dataDir, listing));
    const older = runs.filter((run, index) => !isNew(run, index));
    return [...nodesOf(runs.filter(isNew)), ...(older[0] ? [olderNode(older.length, () => nodesOf(older))] : [])];
  }

  async function stepNodes({ dataDir, run }: Row): Promise<Node[]> {
    try {
      const { steps, programs } = await server.request<StoredRunView>(STORED_RUN, { dataDir, run });
      return steps.map((step) => stepNode({ dataDir, run }, step, programs.includes(step.id)));
    } catch (error) {
      return [{ dataDir, run, item: new TreeItem((error as Error).message) }];
    }
  }

  const view = window.createTreeView<Node>("boruna.runs", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: ({ item }) => item,
      getChildren: (parent) => (!parent ? runNodes() : "older" in parent ? parent.older() : stepNodes(parent)),
    },
  });
  const newStores = workspace.createFileSystemWatcher(`**/{.boruna,${RUNS_FOLDER}}`, false, true);
  return Disposable.from(
    view,
    changed,
    newStores,
    new Disposable(() => polling.dispose()),
    // A new store has its folders before it has its files.
    newStores.onDidCreate(() => setTimeout(searchAgain, POLL_MILLISECONDS)),
    view.onDidChangeVisibility(searchAgain),
    workspace.onDidChangeWorkspaceFolders(searchAgain),
    workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("boruna.dataDirs") && searchAgain()),
    commands.registerCommand("boruna.refreshRuns", searchAgain),
  );
}

function runNode(dataDir: string, { run_id: run, workflow_name, status, mode, started_at }: StoredRunListing): Node {
  const item = new TreeItem(workflow_name || run, TreeItemCollapsibleState.Collapsed);
  const time = Date.parse(started_at);
  const started = Number.isNaN(time) ? "" : STARTED.format(time);
  item.id = `${dataDir} ${run}`;
  item.description = [status, mode, started].filter(Boolean).join(" · ");
  item.tooltip = `Run ${run} in ${workspace.asRelativePath(Uri.parse(dataDir))}\n${item.description}`;
  item.iconPath = ICONS.get(status) ?? WAITING_ICON;
  item.contextValue = "run";
  item.command = { title: "Show on the graph", command: SHOW_STORED_RUN, arguments: [{ dataDir, run }] };
  return { dataDir, run, item };
}

function olderNode(count: number, older: () => Node[]): Node {
  const item = new TreeItem(counted(count, "older run"), TreeItemCollapsibleState.Collapsed);
  item.id = "older";
  return { item, older };
}

function stepNode(row: Row, { id, status, detail }: StepOutcome, canDebug: boolean): Node {
  const item = new TreeItem(id);
  item.description = shorten(detail ?? status.replaceAll("_", " "), 100);
  item.tooltip = detail;
  item.iconPath = ICONS.get(status) ?? WAITING_ICON;
  item.contextValue = canDebug ? "program" : undefined;
  item.command = { title: "Show on the graph", command: SHOW_STORED_RUN, arguments: [row] };
  return { ...row, step: id, item };
}

/** Any in the workspace, since `--data-dir` may name any; the usual ones, which may be made later; and the user's own. */
async function findDataDirs(): Promise<string[]> {
  const folders = workspace.workspaceFolders?.map(({ uri }) => uri) ?? [];
  const named = [...workspace.getConfiguration("boruna").get<string[]>("dataDirs", []), process.env.BORUNA_DATA_DIR];
  const marks = await workspace.findFiles(`**/${RUNS_FOLDER}/.gitignore`, "**/{node_modules,.git}/**");
  const all = [
    ...marks.map((mark) => Uri.joinPath(mark, "../..")),
    ...folders.map((folder) => Uri.joinPath(folder, DEFAULT_DATA_DIR)),
    ...named.flatMap((path) => (path ? Uri.file(resolve(folders[0]?.fsPath ?? homedir(), path)) : [])),
  ];
  return [...new Set(all.map(String))];
}

/**
 * Polls a store for new runs, or one run for new entries. VS Code's own watcher often misses folders that are made inside
 * each other at once, as a store's are.
 */
export function watchStore({ dataDir, run }: Pick<Row, "dataDir"> & Partial<Row>, onChange: () => void): Disposable {
  const path = join(Uri.parse(dataDir).fsPath, RUNS_FOLDER, ...(run ? [run, JOURNAL_FILE] : []));
  // Node also calls once for a file that is not there.
  const listener = (now: Stats, before: Stats) => now.mtimeMs !== before.mtimeMs && onChange();
  watchFile(path, { interval: POLL_MILLISECONDS, persistent: false }, listener);
  return new Disposable(() => unwatchFile(path, listener));
}
