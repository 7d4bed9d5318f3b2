import type { FileId } from "../engine";
import { CLIENT_COMMANDS, SERVER_COMMANDS } from "../protocol/commands";
import type { FileParameters } from "../protocol/options";
import { POLICY_CHOICES, POLICY_STATUS, type PolicyChoice, type PolicyStatus } from "../protocol/policies";
import { type Command, MessageType } from "./library";
import { ask, tell } from "./messages";
import { answer, type Session } from "./session";

/** Our own requests: what a client needs for a status bar and a picker. */
export function servePolicies(session: Session): void {
  const { analysis, uris } = session;

  answer(session, POLICY_STATUS, (parameters: FileParameters): PolicyStatus | null => {
    const status = analysis.policyStatus(uris.fileOf(parameters.file));
    return status ? { ...status, file: toProtocolPolicy(session, status.file) } : null;
  });

  answer(session, POLICY_CHOICES, ({ file }: FileParameters): PolicyChoice[] =>
    analysis
      .policyChoices(uris.fileOf(file))
      .map((each) => ({ ...each, policy: toProtocolPolicy(session, each.policy) })),
  );
}

/** The protocol names a policy's file by its URI. A person may also give a path. */
export function toProjectPolicy({ editor, uris }: Session, policy: string | undefined): string | undefined {
  if (!policy) return undefined;
  return /^[a-z][\w+.-]+:/i.test(policy) ? uris.fileOf(policy) : editor.resolvePolicy(policy);
}

/** The editor's choice, as the protocol names it. */
export function chosenPolicy(session: Session): string | undefined {
  return toProtocolPolicy(session, session.editor.policy);
}

function toProtocolPolicy({ uris }: Session, policy: string | undefined): string | undefined {
  return policy?.includes("/") ? uris.uriOf(policy as FileId) : policy;
}

/** Opens the client's own picker, if it has one. */
export function pickPolicyCommand({ client }: Session, title: string, uri: string): Command {
  const { pickPolicy } = CLIENT_COMMANDS;
  const command = client.commands.has(pickPolicy) ? pickPolicy : SERVER_COMMANDS.askForPolicy;
  return { title, command, arguments: [{ file: uri }] };
}

/** The way out when the policy in force is gone or broken, as after its file was renamed. */
export function policyOffers(session: Session, file: FileId): Command[] {
  const isUsable = session.analysis.policyStatus(file)?.isValid ?? true;
  return isUsable ? [] : [pickPolicyCommand(session, "Choose a policy…", session.uris.uriOf(file))];
}

/** For an editor without a picker of its own. One that cannot ask is told which policy is in force. */
export async function askForPolicy(session: Session, file: FileId): Promise<void> {
  const inForce = session.analysis.policyStatus(file);
  const status = inForce ? `The policy is ${inForce.name}. ${inForce.detail}` : "This file has no policy.";
  if (!session.client.asksQuestions) return tell(session, MessageType.Info, status);
  const choices = session.analysis.policyChoices(file);
  const labels = choices.map(({ label }) => label);
  const picked = await ask(session, MessageType.Info, `${status} Which should it be?`, labels);
  const choice = choices.find(({ label }) => label === picked);
  if (choice) session.editor.choosePolicy(choice.policy);
}
