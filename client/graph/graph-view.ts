import { commands, Disposable, Uri, ViewColumn, type Webview, type WebviewPanel, window, workspace } from "vscode";
import { CLIENT_COMMANDS, SERVER_COMMANDS } from "../../server/protocol/commands";
import { WORKFLOW_GRAPH, type WorkflowGraph } from "../../server/protocol/graph";
import type { RunFinished } from "../../server/protocol/runs";
import { coalesce } from "../coalesce";
import { shorten } from "../plain-text";
import { reveal } from "../reveal";
import type { LastRun } from "../runs/last-run";
import type { Server } from "../server";
import { pickWorkflow } from "../targets";
import type { PageRequest, PageState, StepOutcome } from "./messages";

/** "Show Workflow Graph": one panel for each workflow. A lens passes `{ workflow }`, and an editor's title its URI. */
export function registerGraphView(server: Server, lastRun: LastRun, extensionUri: Uri): Disposable {
  const panels = new Map<string, WebviewPanel>();

  return commands.registerCommand(CLIENT_COMMANDS.showGraph, async (source?: Uri | { workflow?: string }) => {
    const graph = await pickWorkflow(server, source instanceof Uri ? source.toString() : source?.workflow);
    if (!graph) return;
    const open = panels.get(graph.workflow);
    if (open) return open.reveal();
    const panel = createPanel(graph.name, extensionUri);
    const subscriptions = keepCurrent(panel, graph.workflow, server, lastRun);
    panels.set(graph.workflow, panel);
    panel.onDidDispose(() => {
      panels.delete(graph.workflow);
      subscriptions.dispose();
    });
  });
}

function createPanel(name: string, extensionUri: Uri): WebviewPanel {
  const dist = Uri.joinPath(extensionUri, "dist");
  const panel = window.createWebviewPanel("boruna.graph", `Graph: ${shorten(name, 40)}`, ViewColumn.Beside, {
    enableScripts: true,
    localResourceRoots: [dist],
  });
  panel.iconPath = Uri.joinPath(extensionUri, "client", "media", "file-icon.svg");
  panel.webview.html = pageFor(panel.webview, dist);
  return panel;
}

/** The page holds no text of the user's. That arrives in messages, and is only ever set as an element's text. */
function pageFor(webview: Webview, dist: Uri): string {
  const asset = (name: string) => webview.asWebviewUri(Uri.joinPath(dist, name));
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}; base-uri 'none'; form-action 'none'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>Workflow graph</title>
<link rel="stylesheet" href="${asset("graph-page.css")}">
</head>
<body><script src="${asset("graph-page.js")}"></script></body>
</html>`;
}

function keepCurrent(panel: WebviewPanel, workflow: string, server: Server, lastRun: LastRun): Disposable {
  const { webview } = panel;
  let graph: WorkflowGraph | null = null;

  const refresh = coalesce(async () => {
    // A hidden page is thrown away, and asks again when it returns.
    if (!panel.visible) return;
    graph = await server.request<WorkflowGraph | null>(WORKFLOW_GRAPH, { file: workflow });
    const state: PageState = { graph, outcomes: outcomesOf(lastRun.current(), workflow), canRun: workspace.isTrusted };
    await webview.postMessage(state);
  });

  function serve(request: PageRequest): Promise<unknown> | undefined {
    switch (request.kind) {
      case "ready":
        return refresh();
      case "pickPolicy":
        return server.execute(CLIENT_COMMANDS.pickPolicy, { file: workflow });
      case "runWorkflow":
        return server.execute(SERVER_COMMANDS.runWorkflow, { workflow });
      case "runStep":
        return server.execute(SERVER_COMMANDS.runStep, { workflow, step: request.step });
      case "openStep": {
        const step = graph?.steps.find(({ id }) => id === request.step);
        return step && reveal(server.toLocation(step.source ?? step.location));
      }
    }
  }

  return Disposable.from(
    webview.onDidReceiveMessage(serve),
    server.onProjectChanged(refresh),
    lastRun.onChanged(refresh),
    workspace.onDidGrantWorkspaceTrust(refresh),
  );
}

function outcomesOf(run: RunFinished | undefined, workflow: string): StepOutcome[] {
  if (!run || "file" in run.target || Uri.parse(run.target.workflow).path !== Uri.parse(workflow).path) return [];
  return run.steps.flatMap(({ id, status, value }) => {
    const detail = status === "failed" ? run.error?.message : value;
    return id === undefined ? [] : { id, status, detail: detail && shorten(detail, 500) };
  });
}
