import { commands, Disposable, type Event, EventEmitter, type Uri, workspace } from "vscode";
import type { RunFinished } from "../../server/protocol/runs";
import { isServed, PROJECT_FILES } from "../files";
import type { Server } from "../server";

/** The newest run, for as long as its results describe the text on screen. */
export interface LastRun extends Disposable {
  current(): RunFinished | undefined;
  readonly onChanged: Event<void>;
}

export function trackLastRun(server: Server): LastRun {
  const changed = new EventEmitter<void>();
  let current: RunFinished | undefined;
  /** The run whose results would still be fresh if they came now. */
  let awaited: number | undefined;

  function forget(): void {
    awaited = undefined;
    if (!current) return;
    current = undefined;
    changed.fire();
  }

  // Saving an open file changes nothing that a run read, and any other change to one arrives as an edit.
  function forgetUnlessOpen(uri: Uri): void {
    if (!workspace.textDocuments.some((document) => document.uri.toString() === uri.toString())) forget();
  }

  const watcher = workspace.createFileSystemWatcher(PROJECT_FILES);
  const subscriptions = Disposable.from(
    changed,
    watcher,
    watcher.onDidChange(forgetUnlessOpen),
    watcher.onDidCreate(forgetUnlessOpen),
    watcher.onDidDelete(forget),
    workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0 && isServed(document)) forget();
    }),
    server.onPolicyChosen(forget),
    server.onStopped(forget),
    commands.registerCommand("boruna.clearRun", forget),
    server.onRunStarted(({ run }) => {
      forget();
      awaited = run;
    }),
    server.onRunFinished((finished) => {
      void commands.executeCommand("setContext", "boruna.hasRun", true);
      if (finished.run !== awaited) return;
      current = finished;
      changed.fire();
    }),
  );
  return { current: () => current, onChanged: changed.event, dispose: () => subscriptions.dispose() };
}
