import { commands, Disposable, StatusBarAlignment, ThemeColor, window } from "vscode";
import { CLIENT_COMMANDS } from "../server/protocol/commands";
import { POLICY_STATUS, type PolicyStatus } from "../server/protocol/policies";
import { coalesce } from "./coalesce";
import { shorten, withoutIcons } from "./plain-text";
import type { Server } from "./server";
import { currentEditor } from "./targets";

/** The status bar item that names the policy in force for the current file. */
export function registerPolicyStatus(server: Server): Disposable {
  const item = window.createStatusBarItem("boruna.policy", StatusBarAlignment.Left);
  item.name = "Boruna Policy";
  item.command = CLIENT_COMMANDS.pickPolicy;

  const refresh = coalesce(async () => {
    const file = server.isRunning() ? currentEditor()?.document.uri.toString() : undefined;
    const status = file ? await server.request<PolicyStatus | null>(POLICY_STATUS, { file }) : null;
    // Other products have a workflow.json too, and theirs get none of our buttons.
    await commands.executeCommand("setContext", "boruna.isProjectFile", status !== null);
    if (!status) return item.hide();
    item.text = `$(${status.isValid ? "shield" : "error"}) Policy: ${withoutIcons(shorten(status.name, 40))}`;
    item.tooltip = `${status.detail}\nClick to choose another.`;
    item.backgroundColor = status.isValid ? undefined : new ThemeColor("statusBarItem.errorBackground");
    item.show();
  });

  return Disposable.from(
    item,
    window.onDidChangeActiveTextEditor(refresh),
    server.onProjectChanged(refresh),
    server.onPolicyChosen(refresh),
    server.onStopped(refresh),
  );
}
