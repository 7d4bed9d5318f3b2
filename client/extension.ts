import { commands, type ExtensionContext } from "vscode";
import { registerDebugger } from "./debugger";
import { registerEditingCommands } from "./editing-commands";
import { registerGraphView } from "./graph/graph-view";
import { registerNewWorkflow } from "./new-workflow";
import { registerPolicyCommands, registerPolicyStatus } from "./policy";
import { trackLastRun } from "./runs/last-run";
import { registerOfferLenses } from "./runs/offer-lenses";
import { registerRunCommands } from "./runs/run-commands";
import { registerRunLog } from "./runs/run-log";
import { registerRunMarks } from "./runs/run-marks";
import { registerRunNotices } from "./runs/run-notices";
import { registerRunProgress } from "./runs/run-progress";
import { createServer, type Server, startWhenNeeded } from "./server";
import { registerWhy } from "./why";

let server: Server | undefined;

export function activate(context: ExtensionContext): void {
  server = createServer(context);
  const lastRun = trackLastRun(server);
  context.subscriptions.push(
    lastRun,
    registerRunCommands(server),
    registerRunProgress(server),
    registerRunLog(server),
    registerRunMarks(lastRun),
    registerRunNotices(server),
    registerOfferLenses(server, lastRun),
    registerPolicyStatus(server),
    registerPolicyCommands(server),
    registerGraphView(server, lastRun, context.extensionUri),
    registerWhy(server),
    registerDebugger(server, context.extensionUri),
    registerNewWorkflow(),
    commands.registerCommand("boruna.restart", server.restart),
    registerEditingCommands(server, context.extensionUri),
    startWhenNeeded(server),
  );
}

/** VS Code waits for this, and not for the subscriptions, so the server ends its runs before the window closes. */
export async function deactivate(): Promise<void> {
  await server?.stop();
}
