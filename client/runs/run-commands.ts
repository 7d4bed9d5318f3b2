import { commands, Disposable } from "vscode";
import { SERVER_COMMANDS } from "../../server/protocol/commands";
import { RUN_COMMANDS, type Server } from "../server";
import { pickLensCommand } from "../targets";

/** The palette's counterparts of the lenses and offers, which call the server directly. */
export function registerRunCommands(server: Server): Disposable {
  return Disposable.from(
    commands.registerCommand("boruna.runHere", async () => {
      const lens = await pickLensCommand(server, RUN_COMMANDS);
      if (lens) await server.execute(lens.command, ...(lens.arguments ?? []));
    }),
    commands.registerCommand("boruna.startDemoAnswers", () => server.execute(SERVER_COMMANDS.createDemoAnswers, {})),
  );
}
