import { commands, window, workspace } from "vscode";

/** Whether programs may run here. If not, tells the user why, and where to change that. */
export function hasTrust(): boolean {
  if (!workspace.isTrusted) void explain();
  return workspace.isTrusted;
}

async function explain(): Promise<void> {
  const message = "Nothing runs in a workspace that is not trusted. Findings and hovers still work.";
  if (await window.showWarningMessage(message, "Manage Workspace Trust")) {
    await commands.executeCommand("workbench.trust.manage");
  }
}
