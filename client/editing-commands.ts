import { commands, Disposable, type Tab, TabInputWebview, Uri, window } from "vscode";
import { SERVER_COMMANDS } from "../server/protocol/commands";
import { isServed } from "./files";
import type { Server } from "./server";

export function registerEditingCommands(server: Server, extensionUri: Uri): Disposable {
  /** The rule pages ship with the extension, so they open offline. */
  async function showRule(rule?: string): Promise<void> {
    const page = Uri.joinPath(extensionUri, "dist", "rules.md").with({ fragment: rule ?? "" });
    // A preview opens beside the active group, so each would take a new column unless the last one is closed.
    await window.tabGroups.close(window.tabGroups.all.flatMap(({ tabs }) => tabs.filter(isRulePage)));
    await commands.executeCommand("workbench.action.focusFirstEditorGroup");
    await commands.executeCommand("markdown.showPreviewToSide", page);
  }

  function fixAll(): Promise<void> {
    const document = window.activeTextEditor?.document;
    const file = document && isServed(document) ? document.uri.toString() : undefined;
    return server.execute(SERVER_COMMANDS.fixProject, { file });
  }

  return Disposable.from(
    commands.registerCommand("boruna.openManual", () =>
      commands.executeCommand("markdown.showPreview", Uri.joinPath(extensionUri, "dist", "manual.md")),
    ),
    commands.registerCommand("boruna.showRule", showRule),
    commands.registerCommand("boruna.fixAll", fixAll),
  );
}

function isRulePage({ input, label }: Tab): boolean {
  return input instanceof TabInputWebview && input.viewType.endsWith("markdown.preview") && label.endsWith(" rules.md");
}
