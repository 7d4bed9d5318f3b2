import { commands, type ExtensionContext } from "vscode";
import { registerAppView } from "./app/app-view";
import { registerDebugger } from "./debugger";
import { registerEditingCommands } from "./editing-commands";
import { registerGraphView } from "./graph/graph-view";
import { registerNewWorkflow } from "./new-workflow";
import { registerPolicyCommands, registerPolicyStatus } from "./policy";
import { trackCurrentRun } from "./runs/current-run";
import { registerRunNotices } from "./runs/run-notices";
import { createRunLog, registerRunMarks } from "./runs/run-output";
import { createServer, type Server, startWhenNeeded } from "./server";
import { payloadAsker } from "./targets";
import { registerWhy } from "./why";

let server: Server | undefined;

export function activate(context: ExtensionContext): void {
  server = createServer(context);
  const askPayload = payloadAsker(context.workspaceState);
  const run = trackCurrentRun(server, askPayload);
  context.subscriptions.push(
    run,
    createRunLog(run),
    registerRunMarks(run),
    registerRunNotices(server, run),
    registerPolicyStatus(server),
    registerPolicyCommands(server),
    registerGraphView(server, run, context.extensionUri),
    registerAppView(server, context.extensionUri),
    registerWhy(server),
    registerDebugger(server, askPayload, context.extensionUri),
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
