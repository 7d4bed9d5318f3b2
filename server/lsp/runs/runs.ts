// Demo runs of the text in the buffers, from the command to the last word about them.

import { once } from "node:events";
import {
  childOf,
  DEMO_FILE,
  type FileId,
  folderOf,
  type PreparedRun,
  type RunHooks,
  type RunTarget,
  UsageProblem,
} from "../../engine";
import type { RunArguments, RunStepArguments } from "../../protocol/commands";
import { NOT_TRUSTED, TRUST_GRANTED } from "../../protocol/options";
import type { RunReport } from "../../protocol/run-report";
import { callLine } from "../../protocol/run-text";
import {
  gateQuestion,
  RUN_FINISHED,
  RUN_QUESTION,
  RUN_STARTED,
  type RunAnswer,
  type RunFinished,
  type RunQuestion,
  type RunStarted,
  type RunView,
  triggerQuestion,
} from "../../protocol/runs";
import { forNotification, shorten } from "../../protocol/text";
import { type CancellationToken, type Command, MessageType } from "../library";
import { ask, delayedProgress, tell } from "../messages";
import { policyOffers, toProjectPolicy } from "../policies";
import { logFailure, refusal, type Session, sendAndForget } from "../session";
import { serveApps } from "./apps";
import { offersAfter, runArguments } from "./offers";
import { programsIn, runView } from "./run-view";
import { serveTests } from "./tests";

/** How many runs' offers of a `demo.json` stay good. */
const MAX_DEMO_OFFERS = 8;
const MAX_CALLS_IN_MESSAGE = 5;
const MAX_VALUE_IN_MESSAGE = 60;

interface Runs {
  run(request: RunArguments, token: CancellationToken): Promise<RunReport>;
  /** Without a number, every run. */
  cancel(run: number | undefined): void;
  /** Without a number, the last run's. */
  demoAnswers(run: number | undefined): DemoFileOffer | undefined;
  lastAsScenario(): Promise<{ readonly file: FileId; readonly text: string }>;
}

/** A `demo.json` that answers a run's calls. */
export interface DemoFileOffer {
  readonly file: FileId;
  readonly text: string;
  /** What the file held when the run began, if it existed. */
  readonly before: string | undefined;
}

/** `onOffer` carries out what the user picks after a run, for a client that does not show runs itself. */
export function createEditorRuns(session: Session, isTrustedAtFirst: boolean, onOffer: (offer: Command) => void): Runs {
  const { connection, client, uris, analysis, convert } = session;
  const active = new Map<number, AbortController>();
  const demoAnswers = new Map<number, DemoFileOffer>();
  let isTrusted = isTrustedAtFirst;
  let lastRun = 0;
  let lastEnded: { readonly prepared: PreparedRun; readonly report: RunReport } | undefined;

  connection.onNotification(TRUST_GRANTED, () => {
    isTrusted = true;
  });

  function requireTrust(): void {
    if (!isTrusted) throw refusal(NOT_TRUSTED);
  }
  serveApps(session, requireTrust);
  serveTests(session, requireTrust);

  async function run(request: RunArguments, token: CancellationToken): Promise<RunReport> {
    requireTrust();
    const { step, approve, triggers = {} } = request as Partial<RunStepArguments>;
    const named: RunTarget =
      "file" in request ? { file: uris.fileOf(request.file) } : { workflow: uris.fileOf(request.workflow), step };
    const { target, subject, title, places, placesOf } = analysis.runSubject(named);
    const started: RunStarted = {
      run: ++lastRun,
      title,
      target: { ...request, ...runArguments(session, target, request.policy) },
    };
    const lensPlaces = places.map((place) => convert.location(place));
    const controller = new AbortController();
    const cancel = (): void => controller.abort();
    active.set(started.run, controller);
    token.onCancellationRequested(cancel);
    const progress = client.showsRuns
      ? undefined
      : delayedProgress(connection, forNotification(`Running ${title}`), cancel);
    if (client.showsRuns) sendAndForget(connection.sendNotification(RUN_STARTED, started));

    try {
      const runs = await session.engine.runs();
      const policy = toProjectPolicy(session, request.policy);
      const prepared: PreparedRun =
        "file" in target
          ? runs.planFile({ ...target, policy })
          : runs.planWorkflow({ ...target, policy, approved: approve, triggers: new Map(Object.entries(triggers)) });
      const report = await runs.execute(prepared, {
        ...questionHooks(session, started.run, uris.uriOf(subject), controller.signal),
        signal: controller.signal,
        detail: { hasDemoStarter: true },
        onStepStart: ({ step, position, total }) =>
          progress?.report(forNotification(`${step} (${position} of ${total})`)),
      });
      lastEnded = { prepared, report };
      const text = report.demo_starter ?? report.demo_update;
      demoAnswers.delete(started.run - MAX_DEMO_OFFERS);
      const demo = prepared.plan?.demo;
      const file = demo ? uris.fileOf(demo.name) : childOf(folderOf(subject), DEMO_FILE);
      if (text) demoAnswers.set(started.run, { file, text, before: demo?.text });

      const view = runView(report, {
        subject: `The demo run of ${title}`,
        wasCancelled: controller.signal.aborted,
        placesOf(id) {
          const { main, definition } = placesOf(id);
          return { main: main && convert.location(main), definition: definition && convert.location(definition) };
        },
      });
      const offers = offersAfter(session, started, subject, prepared, report);
      const offerPlaces = view.failedAt ? [view.failedAt] : lensPlaces;
      const finished: RunFinished = { ...started, ...view, offers, offerPlaces, report };
      if (client.showsRuns) sendAndForget(connection.sendNotification(RUN_FINISHED, finished));
      else showInMessages(session, finished, report, onOffer);
      return report;
    } catch (error) {
      const reason = error instanceof UsageProblem ? error.message : logFailure(connection, "The run", error);
      const offers = policyOffers(session, subject);
      const finished = { ...started, ...neverRan(reason), offers, offerPlaces: lensPlaces, report: null };
      if (client.showsRuns) sendAndForget(connection.sendNotification(RUN_FINISHED, finished satisfies RunFinished));
      throw refusal(reason);
    } finally {
      active.delete(started.run);
      progress?.done();
    }
  }

  return {
    run,
    cancel(wanted) {
      for (const [number, controller] of active) if (wanted === undefined || wanted === number) controller.abort();
    },
    demoAnswers: (wanted) => demoAnswers.get(wanted ?? lastRun),
    async lastAsScenario() {
      if (!lastEnded) throw refusal("A test is saved from a run of a whole workflow. Run one first.");
      const { prepared, report } = lastEnded;
      return (await session.engine.tests()).scenarioOfRun(prepared, report);
    },
  };
}

function neverRan(summary: string): RunView {
  return { status: "failed", summary, log: [{ text: `error: ${summary}` }], marks: [], steps: [] };
}

function questionHooks(session: Session, run: number, workflow: string, signal: AbortSignal): RunHooks {
  // An editor may never answer.
  const cancelled = once(signal, "abort").then(() => null);
  function put(question: RunQuestion): Promise<RunAnswer> {
    const plainly = () => askInMessage(session, question);
    const answer = session.client.showsRuns
      ? session.connection.sendRequest<RunAnswer>(RUN_QUESTION, question).catch(plainly)
      : plainly();
    return Promise.race([answer, cancelled]);
  }
  return {
    async askGate(gate) {
      const answer = await put({ run, workflow, ...gateQuestion(gate) });
      return answer === "approve" || answer === "reject" ? answer : "pause";
    },
    async askTrigger(trigger) {
      const answer = await put({ run, workflow, ...triggerQuestion(trigger) });
      return typeof answer === "string" ? answer : undefined;
    },
  };
}

/** The standard protocol has buttons but no box for a text, so there a payload comes with the command. */
async function askInMessage(session: Session, { kind, text, results }: RunQuestion): Promise<RunAnswer> {
  if (kind === "payload") return null;
  const shown = results.slice(-MAX_CALLS_IN_MESSAGE).map(({ step, value }) => `  ${step} gave ${shorten(value, 500)}`);
  const picked = await ask(session, MessageType.Info, [text, ...shown].join("\n"), ["Approve", "Reject"]);
  return picked?.toLowerCase() ?? null;
}

/** For a client that knows only the standard protocol: the gist as a message, all of it in the log, then the ways out. */
function showInMessages(
  session: Session,
  run: RunFinished,
  report: RunReport,
  onOffer: (offer: Command) => void,
): void {
  const placeOf = ({ uri, range: { start } }: NonNullable<RunFinished["failedAt"]>) =>
    `  at ${uri}:${start.line + 1}:${start.character + 1}`;
  const calls = programsIn(report).flatMap((program) => program.calls);
  const shown = calls.slice(-MAX_CALLS_IN_MESSAGE).map((call) => `  ${callLine(call, MAX_VALUE_IN_MESSAGE)}`);
  if (calls.length > shown.length) shown.unshift(`  (${calls.length - shown.length} earlier calls are in the log)`);
  const type = run.status === "failed" ? MessageType.Error : MessageType.Info;
  tell(session, type, [run.summary, ...(run.failedAt ? [placeOf(run.failedAt)] : []), ...shown].join("\n"));
  session.connection.console.info(
    run.log.map(({ text, location }) => text + (location ? placeOf(location) : "")).join("\n"),
  );

  // A run that went well asks nothing, since in some editors a question blocks typing.
  if (run.status !== "failed" || run.offers.length === 0) return;
  const titles = run.offers.map(({ title }) => title);
  sendAndForget(
    ask(session, MessageType.Info, "How do you want to go on?", titles).then((picked) => {
      const offer = run.offers.find(({ title }) => title === picked);
      if (offer) onOffer(offer);
    }),
  );
}
