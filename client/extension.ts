import { commands, type ExtensionContext } from "vscode";
import { registerAppView } from "./app/app-view";
import { registerDebugger } from "./debugger";
import { registerEditingCommands } from "./editing-commands";
import { registerWorkflowGraph } from "./graph/workflow-graph";
import { registerNewWorkflow } from "./new-workflow";
import { registerPolicyCommands, registerPolicyStatus } from "./policy";
import { trackCurrentRun } from "./runs/current-run";
import { registerRunNotices } from "./runs/run-notices";
import { createRunLog, registerRunMarks } from "./runs/run-output";
import { registerStoredRuns } from "./runs/stored-run";
import { createServer, type Server, startWhenNeeded } from "./server";
import { payloadAsker } from "./targets";
import { registerTestExplorer } from "./testing/test-explorer";
import { registerWhy } from "./why";

let server: Server | undefined;

export function activate(context: ExtensionContext): void {
  server = createServer(context);
  const askPayload = payloadAsker(context.workspaceState);
  const run = trackCurrentRun(server, askPayload);
  const log = createRunLog(run);
  context.subscriptions.push(
    run,
    log,
    registerStoredRuns(server, log, context.extensionUri),
    registerRunMarks(run),
    registerRunNotices(server, run),
    registerPolicyStatus(server),
    registerPolicyCommands(server),
    registerAppView(server, context.extensionUri),
    registerWorkflowGraph(server, run, context.extensionUri),
    registerTestExplorer(server),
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
