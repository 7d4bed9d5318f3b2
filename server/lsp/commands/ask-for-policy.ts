import type { FileId } from "../../language/location";
import { MessageType } from "../library";
import { ask, tell } from "../messages";
import { choosePolicy } from "../policy-choice";
import { policyChoices, policyStatus } from "../requests/policies";
import type { Session } from "../session";

/** For an editor without a picker of its own. One that cannot ask is told which policy is in force. */
export async function askForPolicy(session: Session, file: FileId): Promise<void> {
  const { name, detail } = policyStatus(session, file);
  const status = `The policy is ${name}. ${detail}`;
  if (!session.client.asksQuestions) return tell(session, MessageType.Info, status);
  const choices = policyChoices(session, file);
  const labels = choices.map(({ label }) => label);
  const picked = await ask(session, MessageType.Info, `${status} Which should it be?`, labels);
  const choice = choices.find(({ label }) => label === picked);
  if (choice) choosePolicy(session, choice.policy);
}
