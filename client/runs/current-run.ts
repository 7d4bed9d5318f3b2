// The one run that the editor shows, from its start until an edit or the next run makes it stale.
import { CancellationTokenSource, commands, Disposable, type Event, EventEmitter, type Uri, workspace } from "vscode";
import { SERVER_COMMANDS } from "../../server/protocol/commands";
import type { RunAnswer, RunFinished, RunQuestion, RunStarted } from "../../server/protocol/runs";
import { isSameFile, isServed, PROJECT_FILES } from "../files";
import { oncePerDoubleClick, RUN_COMMANDS, type Server } from "../server";
import { type AskPayload, pickLensCommand } from "../targets";

/** Takes a question's `id` and, for a gate, `approve` or `reject`. For a trigger, it asks for the payload. */
export const ANSWER_COMMAND = "boruna.answerRun";

export interface CurrentRun extends Disposable {
  /** Set until the run has ended. */
  readonly running?: RunStarted;
  /** Set while the run waits for the user. */
  readonly question?: OpenQuestion;
  /** Set once it has ended, for as long as its results describe the text on screen. */
  readonly finished?: RunFinished;
  readonly onChanged: Event<void>;
  /** Also fires for a run whose results are stale already, but not for one that a newer run has replaced. */
  readonly onFinished: Event<RunFinished>;
}

export interface OpenQuestion extends RunQuestion {
  /** An answer names it, so that a late click cannot answer another question. */
  readonly id: number;
}

export function trackCurrentRun(server: Server, askPayload: AskPayload): CurrentRun {
  const changed = new EventEmitter<void>();
  const ended = new EventEmitter<RunFinished>();
  const state: { running?: RunStarted; question?: OpenQuestion; finished?: RunFinished } = {};
  let isStale = false;
  let questionCount = 0;
  let waiting: { readonly reply: (answer: RunAnswer) => void; readonly closed: CancellationTokenSource } | undefined;

  function settle(answer: RunAnswer): void {
    waiting?.reply(answer);
    waiting?.closed.cancel();
    waiting = state.question = undefined;
    changed.fire();
  }

  function become(running: RunStarted | undefined, finished?: RunFinished): void {
    Object.assign(state, { running, finished });
    isStale = false;
    settle(null);
  }

  function forgetResults(): void {
    isStale = true;
    if (!state.finished) return;
    state.finished = undefined;
    changed.fire();
  }

  // Saving an open file changes nothing that a run read, and any other change to one arrives as an edit.
  function forgetUnlessOpen(uri: Uri): void {
    if (!workspace.textDocuments.some((document) => isSameFile(document.uri, uri))) forgetResults();
  }

  async function ask(question: RunQuestion): Promise<RunAnswer> {
    if (question.run !== state.running?.run) return null;
    const id = ++questionCount;
    return new Promise((reply) => {
      waiting = { reply, closed: new CancellationTokenSource() };
      state.question = { ...question, id };
      changed.fire();
      if (question.kind === "payload") void answer(id);
    });
  }

  async function answer(id: number, decision?: string): Promise<void> {
    const { question } = state;
    if (question?.id !== id) return;
    const given = question.kind === "payload" ? await askPayload(question, waiting?.closed.token) : decision;
    if (given !== undefined && state.question === question) settle(given);
  }

  const once = oncePerDoubleClick();
  const watcher = workspace.createFileSystemWatcher(PROJECT_FILES);
  const subscriptions = Disposable.from(
    changed,
    ended,
    watcher,
    watcher.onDidChange(forgetUnlessOpen),
    watcher.onDidCreate(forgetUnlessOpen),
    watcher.onDidDelete(forgetResults),
    workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0 && isServed(document)) forgetResults();
    }),
    server.onPolicyChosen(forgetResults),
    server.onStopped(() => become(undefined)),
    server.onRunStarted((started) => {
      // Only the newest run is shown, so an older one would go on unseen.
      if (state.running) void server.execute(SERVER_COMMANDS.cancelRun, { run: state.running.run });
      become(started);
    }),
    server.answerQuestions(ask),
    server.onRunFinished((finished) => {
      if (finished.run !== state.running?.run) return;
      void commands.executeCommand("setContext", "boruna.hasRun", true);
      become(undefined, isStale ? undefined : finished);
      ended.fire(finished);
    }),
    // The second click may find the next gate's button under the pointer.
    commands.registerCommand(ANSWER_COMMAND, (id: number, decision?: string) =>
      once([decision], () => answer(id, decision)),
    ),
    commands.registerCommand("boruna.clearRun", forgetResults),
    commands.registerCommand("boruna.startDemoAnswers", () => server.execute(SERVER_COMMANDS.createDemoAnswers, {})),
    commands.registerCommand("boruna.runHere", async () => {
      const lens = await pickLensCommand(server, RUN_COMMANDS);
      if (lens) await server.execute(lens.command, ...(lens.arguments ?? []));
    }),
  );
  return Object.assign(state, {
    onChanged: changed.event,
    onFinished: ended.event,
    dispose: () => subscriptions.dispose(),
  });
}
