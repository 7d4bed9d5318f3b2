// "Show Workflow Graph": a workflow as it is now, with the current run on it.
import { existsSync } from "node:fs";
import { commands, Disposable, Uri, workspace } from "vscode";
import { CLIENT_COMMANDS, SERVER_COMMANDS } from "../../server/protocol/commands";
import type { WorkflowGraph } from "../../server/protocol/graph";
import { shorten } from "../../server/protocol/text";
import { isSameFile, renamed } from "../files";
import { ANSWER_COMMAND, type CurrentRun } from "../runs/current-run";
import type { Server } from "../server";
import { allWorkflows, graphOf, pickWorkflow } from "../targets";
import type { PageContent } from "./messages";
import { createGraphPanels, type GraphSource } from "./panels";

/** A lens passes `{ workflow }`, and an editor's title its URI. */
export function registerWorkflowGraph(server: Server, run: CurrentRun, extensionUri: Uri): Disposable {
  const panels = createGraphPanels(server, extensionUri, "boruna.graph", (workflow) => follow(server, run, workflow));
  return Disposable.from(
    panels,
    commands.registerCommand(CLIENT_COMMANDS.showGraph, async (source?: Uri | { workflow?: string }) => {
      const graph = await pickWorkflow(server, source instanceof Uri ? source.toString() : source?.workflow);
      if (graph) panels.show(Uri.parse(graph.workflow).toString());
    }),
  );
}

function follow(server: Server, run: CurrentRun, first: string): GraphSource {
  let workflow = first;
  let lastGraph: WorkflowGraph | undefined;

  /** A move from a shell is not announced. The workflow is then the only one that has its name and its steps. */
  async function findMoved(graph: WorkflowGraph | undefined): Promise<WorkflowGraph | undefined> {
    if (!graph || existsSync(Uri.parse(workflow).fsPath)) return undefined;
    const identity = ({ name, steps }: WorkflowGraph) => JSON.stringify([name, steps.map(({ id }) => id)]);
    const alike = (await allWorkflows(server)).filter((each) => identity(each) === identity(graph));
    return alike.length === 1 ? alike[0] : undefined;
  }

  return {
    subject: () => Uri.parse(workflow).toString(),
    watch: (refresh) =>
      Disposable.from(
        server.onProjectChanged(refresh),
        run.onChanged(refresh),
        workspace.onDidRenameFiles((event) => {
          workflow = renamed(workflow, event) ?? workflow;
          refresh();
        }),
      ),
    async load() {
      const moved = await findMoved(lastGraph);
      workflow = moved?.workflow ?? workflow;
      const graph = moved ?? (await graphOf(server, workflow));
      lastGraph = graph ?? lastGraph;
      const remark = "This workflow has no steps that can be read. The graph returns when it has.";
      return {
        title: graph && `Graph: ${shorten(graph.name, 40)}`,
        content: { graph, remark, ...partOf(run, workflow) },
      };
    },
    serve(request) {
      switch (request.kind) {
        case "pickPolicy":
          return server.execute(CLIENT_COMMANDS.pickPolicy, { file: workflow });
        case "runWorkflow":
          return server.execute(SERVER_COMMANDS.runWorkflow, { workflow });
        case "runStep":
          return server.execute(SERVER_COMMANDS.runStep, { workflow, step: request.step });
        case "answer":
          return server.execute(ANSWER_COMMAND, request.question, request.decision);
        default:
          return undefined;
      }
    },
  };
}

/** What the graph of this workflow shows of the run. */
function partOf({ question, finished }: CurrentRun, workflow: string): Pick<PageContent, "outcomes" | "question"> {
  if (question && isSameFile(question.workflow, workflow)) {
    const results = question.results.map(({ step, value }) => ({ step, value: shorten(value, 500) }));
    const outcomes = results.map(({ step, value }) => ({ id: step, status: "completed", detail: value }));
    return { outcomes, question: { ...question, results } };
  }
  const isOwn = finished && "workflow" in finished.target && isSameFile(finished.target.workflow, workflow);
  return { outcomes: isOwn ? finished.steps : [] };
}
