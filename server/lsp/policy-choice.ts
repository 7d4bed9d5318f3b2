import { BUILT_IN_POLICIES } from "../capabilities/policy";
import { toFileId } from "../host/disk";
import type { FileId } from "../language/location";
import { resolvePath } from "../project/paths";
import { CLIENT_COMMANDS, SERVER_COMMANDS } from "../protocol/commands";
import type { Command } from "./library";
import type { Session } from "./session";

/** From the protocol's spelling to the project's. A person may also give a path, which counts from the first folder. */
export function toProjectPolicy({ folders, uris }: Session, policy: string | undefined): string | undefined {
  if (!policy || BUILT_IN_POLICIES.has(policy)) return policy || undefined;
  if (/^[a-z][\w+.-]+:/i.test(policy)) return uris.fileOf(policy);
  return resolvePath(folders[0] ?? toFileId("."), policy);
}

/** The editor's choice, in the protocol's spelling. */
export function chosenPolicy({ project, uris }: Session): string | undefined {
  const { policy } = project.options;
  return policy === undefined || BUILT_IN_POLICIES.has(policy) ? policy : uris.uriOf(policy as FileId);
}

export function choosePolicy(session: Session, policy: string | undefined): void {
  session.project.configure({ ...session.project.options, policy: toProjectPolicy(session, policy) });
}

/** Opens the client's own picker, if it has one. */
export function pickPolicyCommand({ client }: Session, title: string, uri: string): Command {
  const { pickPolicy } = CLIENT_COMMANDS;
  const command = client.commands.has(pickPolicy) ? pickPolicy : SERVER_COMMANDS.askForPolicy;
  return { title, command, arguments: [{ file: uri }] };
}
