import { existsSync } from "node:fs";
import pDebounce from "p-debounce";
import {
  commands,
  Disposable,
  type FileRenameEvent,
  Uri,
  ViewColumn,
  type WebviewPanel,
  window,
  workspace,
} from "vscode";
import { CLIENT_COMMANDS, SERVER_COMMANDS } from "../../server/protocol/commands";
import type { WorkflowGraph } from "../../server/protocol/graph";
import { shorten } from "../../server/protocol/text";
import { isSameFile, reveal } from "../files";
import { ANSWER_COMMAND, type CurrentRun } from "../runs/current-run";
import type { Server } from "../server";
import { allWorkflows, graphOf, pickWorkflow } from "../targets";
import { loadPage } from "../webview";
import type { PageRequest, PageState, SavedPage } from "./messages";

const VIEW_TYPE = "boruna.graph";

interface Setting {
  readonly server: Server;
  readonly run: CurrentRun;
  readonly extensionUri: Uri;
}

/** "Show Workflow Graph": one panel for each workflow. A lens passes `{ workflow }`, and an editor's title its URI. */
export function registerGraphView(server: Server, run: CurrentRun, extensionUri: Uri): Disposable {
  const views = new Set<GraphView>();

  function adopt(panel: WebviewPanel, workflow: string): void {
    const view = new GraphView({ server, run, extensionUri }, panel, workflow);
    views.add(view);
    panel.onDidDispose(() => views.delete(view));
  }

  return Disposable.from(
    commands.registerCommand(CLIENT_COMMANDS.showGraph, async (source?: Uri | { workflow?: string }) => {
      const graph = await pickWorkflow(server, source instanceof Uri ? source.toString() : source?.workflow);
      if (!graph) return;
      const open = [...views].find(({ workflow }) => isSameFile(workflow, graph.workflow));
      if (open) open.panel.reveal();
      else adopt(window.createWebviewPanel(VIEW_TYPE, titleOf(graph), ViewColumn.Beside), graph.workflow);
    }),
    window.registerWebviewPanelSerializer(VIEW_TYPE, {
      async deserializeWebviewPanel(panel, saved: SavedPage | undefined) {
        if (saved?.workflow) adopt(panel, saved.workflow);
        else panel.dispose();
      },
    }),
  );
}

/** One panel, which is kept current until it is closed. */
class GraphView {
  /** The last one that could be read. */
  private graph: WorkflowGraph | undefined;
  private readonly refresh = pDebounce.promise(() => this.update(), { after: true });

  constructor(
    private readonly setting: Setting,
    readonly panel: WebviewPanel,
    public workflow: string,
  ) {
    const { server, run, extensionUri } = setting;
    const subscriptions = Disposable.from(
      panel.webview.onDidReceiveMessage((request) => this.serve(request)),
      server.onProjectChanged(this.refresh),
      run.onChanged(this.refresh),
      workspace.onDidGrantWorkspaceTrust(this.refresh),
      workspace.onDidRenameFiles((event) => this.followRename(event)),
    );
    panel.onDidDispose(() => subscriptions.dispose());
    loadPage(panel, extensionUri, "graph-page", "Workflow graph");
  }

  private async update(): Promise<void> {
    const { panel, setting } = this;
    // A hidden page is thrown away, and asks again when it returns.
    if (!panel.visible) return;
    const graph = (await this.findMoved()) ?? (await graphOf(setting.server, this.workflow));
    if (graph) [this.graph, this.workflow, panel.title] = [graph, graph.workflow, titleOf(graph)];
    const { workflow } = this;
    const state: PageState = { workflow, graph, ...partOf(setting.run, workflow), canRun: workspace.isTrusted };
    await panel.webview.postMessage(state);
  }

  private followRename({ files }: FileRenameEvent): void {
    const path = `${Uri.parse(this.workflow).path}/`;
    const moved = files.find(({ oldUri }) => path.startsWith(`${oldUri.path}/`));
    if (!moved) return;
    this.workflow = moved.newUri
      .with({ path: moved.newUri.path + path.slice(moved.oldUri.path.length, -1) })
      .toString();
    void this.refresh();
  }

  /** A move from a shell is not announced. The workflow is then the only one that has its name and its steps. */
  private async findMoved(): Promise<WorkflowGraph | undefined> {
    const { graph, workflow, setting } = this;
    if (!graph || existsSync(Uri.parse(workflow).fsPath)) return undefined;
    const identity = ({ name, steps }: WorkflowGraph) => JSON.stringify([name, steps.map(({ id }) => id)]);
    const alike = (await allWorkflows(setting.server)).filter((each) => identity(each) === identity(graph));
    return alike.length === 1 ? alike[0] : undefined;
  }

  private serve(request: PageRequest): Promise<unknown> | undefined {
    const {
      workflow,
      setting: { server },
    } = this;
    switch (request.kind) {
      case "ready":
        return this.refresh();
      case "pickPolicy":
        return server.execute(CLIENT_COMMANDS.pickPolicy, { file: workflow });
      case "runWorkflow":
        return server.execute(SERVER_COMMANDS.runWorkflow, { workflow });
      case "runStep":
        return server.execute(SERVER_COMMANDS.runStep, { workflow, step: request.step });
      case "answer":
        return server.execute(ANSWER_COMMAND, request.question, request.decision);
      case "openStep": {
        const step = this.graph?.steps.find(({ id }) => id === request.step);
        return step && reveal(server.toLocation(step.source ?? step.location));
      }
    }
  }
}

function titleOf({ name }: WorkflowGraph): string {
  return `Graph: ${shorten(name, 40)}`;
}

/** What the graph of this workflow shows of the run. */
function partOf({ question, finished }: CurrentRun, workflow: string): Pick<PageState, "outcomes" | "question"> {
  if (question && isSameFile(question.workflow, workflow)) {
    const results = question.results.map(({ step, value }) => ({ step, value: shorten(value, 500) }));
    const outcomes = results.map(({ step, value }) => ({ id: step, status: "completed", detail: value }));
    return { outcomes, question: { ...question, results } };
  }
  const isOwn = finished && "workflow" in finished.target && isSameFile(finished.target.workflow, workflow);
  return { outcomes: isOwn ? finished.steps : [] };
}
