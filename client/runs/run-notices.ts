// Where a run asks its questions and makes its offers. An extension cannot take back an ordinary notification, and VS Code
// hides one after a few seconds, so all of this is in lenses, the status bar and a progress notification.
import {
  CodeLens,
  type Command,
  commands,
  Disposable,
  EventEmitter,
  languages,
  type Progress,
  ProgressLocation,
  StatusBarAlignment,
  type TextDocument,
  ThemeColor,
  window,
} from "vscode";
import { SERVER_COMMANDS } from "../../server/protocol/commands";
import type { RunStarted, RunView } from "../../server/protocol/runs";
import { forLabel, forNotification, shorten } from "../../server/protocol/text";
import { isSameFile, reveal } from "../files";
import type { Server } from "../server";
import { graphOf } from "../targets";
import { ANSWER_COMMAND, type CurrentRun, type OpenQuestion } from "./current-run";
import { SHOW_LOG_COMMAND } from "./run-output";

/** Most runs end sooner, and a notification for them would only flash. */
const QUIET_MILLISECONDS = 300;
const OFFERS_COMMAND = "boruna.showRunOffers";
const STATUS_ICONS: Partial<Record<RunView["status"], string>> = {
  completed: "check",
  failed: "error",
  paused: "debug-pause",
};

export function registerRunNotices(server: Server, run: CurrentRun): Disposable {
  const lensesChanged = new EventEmitter<void>();
  let again: NodeJS.Timeout | undefined;
  return Disposable.from(
    registerProgress(server, run),
    registerStatus(run),
    lensesChanged,
    run.onChanged(() => {
      lensesChanged.fire();
      // VS Code drops a pending refresh of the lenses when their editor loses the focus, as it does to a payload's box.
      clearTimeout(again);
      again = setTimeout(() => lensesChanged.fire(), 1000);
    }),
    languages.registerCodeLensProvider(["ax", "json"], {
      onDidChangeCodeLenses: lensesChanged.event,
      provideCodeLenses: (document) => lensesIn(document, server, run),
    }),
    run.onFinished(({ failedAt }) => failedAt && reveal(server.toLocation(failedAt))),
  );
}

function answersTo({ id, kind }: OpenQuestion): Command[] {
  const answer = (title: string, ...decision: string[]) => ({
    title,
    command: ANSWER_COMMAND,
    arguments: [id, ...decision],
  });
  return kind === "payload"
    ? [answer("Give the payload…")]
    : [answer("Approve", "approve"), answer("Reject", "reject")];
}

/** The last result, since a gate usually stands right behind what it is about. The output view has them all. */
function gistOf({ results }: OpenQuestion): string {
  const last = results.at(-1);
  const more = results.length > 1 ? ` (and ${results.length - 1} more)` : "";
  return last ? `${last.step} gave ${shorten(last.value, 100)}${more}` : "";
}

async function lensesIn(
  document: TextDocument,
  server: Server,
  { question, finished }: CurrentRun,
): Promise<CodeLens[]> {
  const lensesAt = (location: Parameters<Server["toLocation"]>[0], offers: readonly Command[]): CodeLens[] => {
    const { range } = server.toLocation(location);
    return offers.map((offer) => new CodeLens(range, { ...offer, title: forLabel(offer.title) }));
  };
  if (question && isSameFile(question.workflow, document.uri)) {
    // The step may have moved since the run began.
    const step = (await graphOf(server, question.workflow))?.steps.find(({ id }) => id === question.step);
    const gist = question.results.length > 0 ? [{ title: gistOf(question), command: SHOW_LOG_COMMAND }] : [];
    return step ? lensesAt(step.location, [...answersTo(question), ...gist]) : [];
  }
  const places = finished?.offerPlaces.filter(({ uri }) => isSameFile(uri, document.uri)) ?? [];
  return places.flatMap((place) => lensesAt(place, finished?.offers ?? []));
}

/** A notification with a Cancel button, for as long as a run takes. It holds the run's question, if there is one. */
function registerProgress(server: Server, run: CurrentRun): Disposable {
  let shown: { readonly running: RunStarted; progress?: Progress<{ message: string }>; dismiss(): void } | undefined;

  function show(running: RunStarted): void {
    const title = forNotification(`Running ${running.title} (demo)`);
    void window.withProgress(
      { location: ProgressLocation.Notification, title, cancellable: true },
      (progress, token) => {
        token.onCancellationRequested(() => server.execute(SERVER_COMMANDS.cancelRun, { run: running.run }));
        return new Promise<void>((dismiss) => {
          if (shown?.running !== running) return dismiss();
          shown = { running, progress, dismiss };
          update();
        });
      },
    );
  }

  function update(): void {
    const { running, question } = run;
    if (shown?.running !== running) {
      shown?.dismiss();
      const timer = running && setTimeout(show, QUIET_MILLISECONDS, running);
      shown = running && { running, dismiss: () => clearTimeout(timer) };
    }
    // An empty message would leave the last one standing.
    shown?.progress?.report({ message: question ? withLinks(question) : " " });
  }

  return run.onChanged(update);
}

function withLinks(question: OpenQuestion): string {
  const links = answersTo(question).map(
    ({ title, command, arguments: given }) =>
      `[${title}](command:${command}?${encodeURIComponent(JSON.stringify(given))})`,
  );
  return `${forNotification(`${shorten(question.text, 300)} ${gistOf(question)}`)} ${links.join(" · ")}`;
}

/** The status bar says how the run ended. A click lists its offers. */
function registerStatus(run: CurrentRun): Disposable {
  const item = window.createStatusBarItem("boruna.run", StatusBarAlignment.Left);
  item.name = "Boruna Run";
  item.command = OFFERS_COMMAND;

  function update(): void {
    const { finished } = run;
    if (!finished) {
      item.hide();
      return;
    }
    item.text = `$(${STATUS_ICONS[finished.status] ?? "circle-slash"}) Demo run ${finished.status}`;
    item.tooltip = finished.summary;
    item.backgroundColor = finished.status === "failed" ? new ThemeColor("statusBarItem.errorBackground") : undefined;
    item.show();
  }

  async function pickOffer(): Promise<void> {
    const { finished } = run;
    if (!finished) return;
    const offers: Command[] = [
      ...finished.offers,
      { title: "Show the run's log", command: SHOW_LOG_COMMAND },
      { title: "Clear the results", command: "boruna.clearRun" },
    ];
    const items = offers.map((offer) => ({ label: forLabel(offer.title), offer }));
    const picked = (await window.showQuickPick(items, { placeHolder: finished.summary }))?.offer;
    if (picked && run.finished === finished) await commands.executeCommand(picked.command, ...(picked.arguments ?? []));
  }

  return Disposable.from(item, run.onChanged(update), commands.registerCommand(OFFERS_COMMAND, pickOffer));
}
