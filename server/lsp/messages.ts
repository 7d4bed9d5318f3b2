import { forNotification } from "../protocol/notifications";
import { type MessageType, ShowMessageNotification, ShowMessageRequest } from "./library";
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
