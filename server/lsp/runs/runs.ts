import { workflowFileAt } from "../../host/workflow-file";
import type { RunTarget } from "../../ide/lenses";
import type { FileId } from "../../language/location";
import type { RunArguments, RunStepArguments } from "../../protocol/commands";
import { forNotification, NOT_TRUSTED } from "../../protocol/notifications";
import { TRUST_GRANTED } from "../../protocol/options";
import { RUN_FINISHED, RUN_STARTED, type RunFinished, type RunStarted } from "../../protocol/runs";
import { type CancellationToken, type Command, ResponseError } from "../library";
import { delayedProgress } from "../messages";
import { logFailure, refusal, type Session, sendAndForget } from "../session";
import { type Report, runFinished, runNeverStarted } from "./run-finished";
import { subjectOf, titleOf } from "./run-target";
import { showRun } from "./show-run";
import type { RunStarter } from "./start-run";

/** How many runs' offers of a `demo.json` stay good. */
const MAX_STARTERS = 8;

interface Runs {
  run(request: RunArguments, token: CancellationToken): Promise<Report>;
  /** Without a number, every run. */
  cancel(run: number | undefined): void;
  /** Without a number, the last run's. */
  demoStarter(run: number | undefined): { readonly beside: FileId; readonly text: string } | undefined;
  stop(): Promise<void>;
}

/** `onOffer` carries out what the user picks after a run, for a client that does not show runs itself. */
export function createRuns(session: Session, isTrustedAtFirst: boolean, onOffer: (offer: Command) => void): Runs {
  const { connection, client } = session;
  const active = new Map<number, AbortController>();
  const demoStarters = new Map<number, { beside: FileId; text: string }>();
  let isTrusted = isTrustedAtFirst;
  let lastRun = 0;
  let starter: Promise<RunStarter> | undefined;

  connection.onNotification(TRUST_GRANTED, () => {
    isTrusted = true;
  });

  async function run(request: RunArguments, token: CancellationToken): Promise<Report> {
    if (!isTrusted) throw refusal(NOT_TRUSTED);
    const target = targetOf(session, request);
    const subject = subjectOf(target);
    const uri = session.uris.uriOf(subject);
    const started: RunStarted = {
      run: ++lastRun,
      title: titleOf(session, target),
      target: "file" in target ? { ...request, file: uri } : { ...request, workflow: uri },
    };
    const controller = new AbortController();
    const cancel = (): void => controller.abort();
    active.set(started.run, controller);
    token.onCancellationRequested(cancel);
    const progress = client.showsRuns
      ? undefined
      : delayedProgress(connection, forNotification(`Running ${started.title}`), cancel);
    if (client.showsRuns) sendAndForget(connection.sendNotification(RUN_STARTED, started));
    try {
      // The compiler is loaded for the first run, so that it does not slow the start.
      starter ??= import("./start-run").then(({ createRunStarter }) => createRunStarter(session));
      const report = await (await starter).start(target, request, controller.signal, progress);
      demoStarters.delete(started.run - MAX_STARTERS);
      if (report.demo_starter) demoStarters.set(started.run, { beside: subject, text: report.demo_starter });
      finish(runFinished(session, started, target, report, controller.signal.aborted));
      return report;
    } catch (error) {
      const reason = error instanceof ResponseError ? error.message : logFailure(connection, "The run", error);
      if (client.showsRuns) finish(runNeverStarted(started, reason));
      throw refusal(reason);
    } finally {
      active.delete(started.run);
      progress?.done();
    }
  }

  function finish(finished: RunFinished): void {
    if (client.showsRuns) sendAndForget(connection.sendNotification(RUN_FINISHED, finished));
    else showRun(session, finished, onOffer);
  }

  return {
    run,
    cancel(wanted) {
      for (const [number, controller] of active) if (wanted === undefined || wanted === number) controller.abort();
    },
    demoStarter: (wanted) => demoStarters.get(wanted ?? lastRun),
    stop: async () => (await starter)?.dispose(),
  };
}

function targetOf({ uris, project }: Session, request: RunArguments): RunTarget {
  if ("file" in request) return { file: uris.fileOf(request.file) };
  const workflow = workflowFileAt(project.files, uris.fileOf(request.workflow));
  return { workflow, step: (request as Partial<RunStepArguments>).step };
}
