import { commands, Disposable, Uri, window } from "vscode";
import { SERVER_COMMANDS } from "../server/protocol/commands";
import { isServed } from "./files";
import type { Server } from "./server";

export function registerEditingCommands(server: Server, extensionUri: Uri): Disposable {
  /** The rule pages ship with the extension, so they open offline. */
  async function showRule(rule?: string): Promise<void> {
    const page = Uri.joinPath(extensionUri, "dist", "rules.md").with({ fragment: rule ?? "" });
    // A preview opens beside the active group. From the first one, that is always the same column and the same preview.
    await commands.executeCommand("workbench.action.focusFirstEditorGroup");
    await commands.executeCommand("markdown.showPreviewToSide", page);
  }

  function fixAll(): Promise<void> {
    const document = window.activeTextEditor?.document;
    const file = document && isServed(document) ? document.uri.toString() : undefined;
    return server.execute(SERVER_COMMANDS.fixProject, { file });
  }

  return Disposable.from(
    commands.registerCommand("boruna.showRule", showRule),
    commands.registerCommand("boruna.fixAll", fixAll),
  );
}
