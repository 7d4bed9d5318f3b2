import type { FinishedCall, RunFinished } from "../../protocol/runs";
import { shorten } from "../../protocol/text";
import { type Command, MessageType } from "../library";
import { ask, tell } from "../messages";
import { type Session, sendAndForget } from "../session";

const MAX_CALLS_IN_MESSAGE = 5;
const MAX_LINE_IN_MESSAGE = 120;

/** For a client that knows only the standard protocol: the gist as a message, all of it in the log, then the ways out. */
export function showRun(session: Session, run: RunFinished, onOffer: (offer: Command) => void): void {
  const calls = run.steps.flatMap((step) => step.calls).map(callLine);
  const shown = calls.slice(-MAX_CALLS_IN_MESSAGE).map((line) => shorten(line, MAX_LINE_IN_MESSAGE));
  if (calls.length > shown.length) shown.unshift(`  (${calls.length - shown.length} earlier calls are in the log)`);
  const place = run.error?.location;
  const where = place ? [`  at ${place.uri}:${place.range.start.line + 1}:${place.range.start.character + 1}`] : [];
  const type = run.status === "failed" ? MessageType.Error : MessageType.Info;
  tell(session, type, [run.summary, ...where, ...shown].join("\n"));

  const steps = run.steps.flatMap(({ id, status, value, calls }) => [
    `${id ?? "main"}: ${value ?? status}`,
    ...calls.map(callLine),
  ]);
  session.connection.console.info([run.summary, ...where, `policy: ${run.policy}`, ...steps, ...run.notes].join("\n"));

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

function callLine({ capability, allowed, arguments: given, result }: FinishedCall): string {
  const outcome = allowed ? `allowed (demo)${result === undefined ? "" : ` → ${result}`}` : "denied";
  return `  ${capability}(${given.join(", ")}) ${outcome}`;
}
