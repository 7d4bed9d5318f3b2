import { forNotification } from "../protocol/text";
import {
  type Connection,
  type MessageType,
  ShowMessageNotification,
  ShowMessageRequest,
  type WorkDoneProgressServerReporter,
} from "./library";
import { type Session, sendAndForget } from "./session";

export function tell({ connection }: Session, type: MessageType, message: string): void {
  sendAndForget(connection.sendNotification(ShowMessageNotification.type, { type, message: forNotification(message) }));
}

/** The answer that the user picked. Undefined if they picked none, or the client cannot ask. */
export async function ask<Answer extends string>(
  { connection, client }: Session,
  type: MessageType,
  question: string,
  answers: readonly Answer[],
): Promise<Answer | undefined> {
  if (!client.asksQuestions) return undefined;
  const parameters = { type, message: forNotification(question), actions: answers.map((title) => ({ title })) };
  const picked = await connection.sendRequest(ShowMessageRequest.type, parameters).catch(() => null);
  return answers.find((title) => title === picked?.title);
}

/** Quick work shows nothing, so that the status line does not flicker. */
const SHOWN_AFTER_MS = 200;

export interface Progress {
  /** A percentage, or what is being done. */
  report(state: number | string): void;
  done(): void;
}

/** With `onCancel` it has a cancel button. Without it, it counts a percentage. */
export function delayedProgress(connection: Connection, title: string, onCancel?: () => void): Progress {
  let reporter: WorkDoneProgressServerReporter | undefined;
  let percentage = onCancel ? undefined : 0;
  let message: string | undefined;
  let isDone = false;

  async function show(): Promise<void> {
    reporter = await connection.window.createWorkDoneProgress();
    reporter.begin(title, percentage, message, onCancel !== undefined);
    if (onCancel) reporter.token.onCancellationRequested(onCancel);
    if (isDone) reporter.done();
  }
  const timer = setTimeout(() => sendAndForget(show()), SHOWN_AFTER_MS);

  return {
    report(state) {
      if (typeof state === "string") {
        message = state;
        reporter?.report(message);
      } else if (Math.floor(state) > (percentage ?? 100)) {
        percentage = Math.floor(state);
        reporter?.report(percentage);
      }
    },
    done() {
      isDone = true;
      clearTimeout(timer);
      reporter?.done();
    },
  };
}
