import { type Lens, lenses } from "../../ide/lenses";
import { CLIENT_COMMANDS, type ClientCommand } from "../../protocol/commands";
import { isEditable } from "../files/uris";
import { CodeLensRequest, type Command, type ServerCapabilities } from "../library";
import { chosenPolicy, pickPolicyCommand } from "../policy-choice";
import { runArguments, runCommand } from "../runs/run-target";
import { answer, type Session } from "../session";

export function serveLenses(session: Session): ServerCapabilities {
  const { project, convert, client, uris } = session;

  function commandOf({ title, action, target }: Lens, uri: string): Command | undefined {
    const ifOffered = (command: ClientCommand, argument: object): Command | undefined =>
      client.commands.has(command) ? { title, command, arguments: [argument] } : undefined;
    switch (action) {
      case "run":
        return runCommand(session, title, target);
      case "debug":
        // The debugger reads files, and an untitled document is none.
        if (!uri.startsWith("file:")) return undefined;
        return ifOffered(CLIENT_COMMANDS.debug, runArguments(session, target, chosenPolicy(session)));
      case "pick-policy":
        return pickPolicyCommand(session, title, uri);
      case "show-graph":
        return ifOffered(CLIENT_COMMANDS.showGraph, { workflow: uri });
    }
  }

  answer(session, CodeLensRequest.type, ({ textDocument: { uri } }) => {
    const file = uris.fileOf(uri);
    return (isEditable(uri) ? lenses(project, file) : []).flatMap((lens) => {
      const command = commandOf(lens, uri);
      return command ? { range: convert.linesOf(file).range(lens.span), command } : [];
    });
  });

  return { codeLensProvider: { resolveProvider: false } };
}
