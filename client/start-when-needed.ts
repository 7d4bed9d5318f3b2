import { type Disposable, type TextDocument, workspace } from "vscode";
import { FOREIGN_FOLDERS, looksLikeProjectFile } from "./project-files";
import type { Server } from "./server";

/** Any JSON file activates the extension, but only a sign of Boruna is worth a server process. */
export function startWhenNeeded(server: Server): Disposable {
  let isStarted = false;

  function start(): void {
    if (isStarted) return;
    isStarted = true;
    // The language client has already shown why a start failed.
    server.start().catch(() => undefined);
  }

  function startFor(document: TextDocument): void {
    if (looksLikeProjectFile(document)) start();
  }

  workspace.textDocuments.forEach(startFor);
  if (!isStarted) {
    void workspace.findFiles("**/{*.ax,package.ax.json,boruna.json}", FOREIGN_FOLDERS, 1).then((found) => {
      if (found.length > 0) start();
    });
  }
  return workspace.onDidOpenTextDocument(startFor);
}
