import { type MessageType, ShowMessageNotification, ShowMessageRequest } from "./library";
import { type Session, sendAndForget } from "./session";

export function tell({ connection }: Session, type: MessageType, message: string): void {
  sendAndForget(connection.sendNotification(ShowMessageNotification.type, { type, message: inert(message) }));
}

/** The answer that the user picked. Undefined if they picked none, or the client cannot ask. */
export async function ask<Answer extends string>(
  { connection, client }: Session,
  type: MessageType,
  question: string,
  answers: readonly Answer[],
): Promise<Answer | undefined> {
  if (!client.asksQuestions) return undefined;
  const parameters = { type, message: inert(question), actions: answers.map((title) => ({ title })) };
  const picked = await connection.sendRequest(ShowMessageRequest.type, parameters).catch(() => null);
  return answers.find((title) => title === picked?.title);
}

/** VS Code makes a live link, also to a command, of `[text](target)` in a message. Users' names stand in these. */
export function inert(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}
