import { commands, window, workspace } from "vscode";
import { NOT_TRUSTED } from "../server/protocol/notifications";

/** Whether programs may run here. If not, tells the user why, and where to change that. */
export function hasTrust(): boolean {
  if (!workspace.isTrusted) void explain();
  return workspace.isTrusted;
}

async function explain(): Promise<void> {
  if (await window.showWarningMessage(NOT_TRUSTED, "Manage Workspace Trust")) {
    await commands.executeCommand("workbench.trust.manage");
  }
}
