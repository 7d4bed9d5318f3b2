import { type TextEditor, Uri, window, workspace } from "vscode";
import { type CodeLens, CodeLensRequest, type Command } from "vscode-languageclient/node";
import { WORKFLOW_GRAPH, type WorkflowGraph } from "../server/protocol/graph";
import { FOREIGN_FOLDERS, isServed } from "./files";
import { withoutIcons } from "./plain-text";
import type { Server } from "./server";

/** The editor that a command is about. While the graph or the output view has the focus, it is one beside them. */
export function currentEditor(): TextEditor | undefined {
  return [window.activeTextEditor, ...window.visibleTextEditors].find((editor) => editor && isServed(editor.document));
}

/** The graph of the workflow that the file belongs to, else of one that the user picks from the workspace. */
export async function pickWorkflow(server: Server, file?: string): Promise<WorkflowGraph | undefined> {
  const start = file ?? currentEditor()?.document.uri.toString();
  const own = start && (await graphOf(server, start));
  if (own) return own;
  const choices = (await allWorkflows(server)).map((graph) => ({
    label: graph.name,
    description: workspace.asRelativePath(Uri.parse(graph.workflow)),
    value: graph,
  }));
  return pickOne(choices, "Which workflow?", "There is no workflow here yet. “Boruna: New Workflow” creates one.");
}

export async function graphOf(server: Server, file: string): Promise<WorkflowGraph | undefined> {
  return (await server.request<WorkflowGraph | null>(WORKFLOW_GRAPH, { file })) ?? undefined;
}

export async function allWorkflows(server: Server): Promise<WorkflowGraph[]> {
  const files = (await workspace.findFiles("**/workflow.json", FOREIGN_FOLDERS)).map(String).sort();
  return (await Promise.all(files.map((file) => graphOf(server, file)))).flatMap((graph) => graph ?? []);
}

/**
 * One of the given commands that the lenses offer, so that the palette and F5 do just what a click does.
 * They are the current file's lenses, or a workflow's if it has none.
 */
export async function pickLensCommand(server: Server, wanted: readonly string[]): Promise<Command | undefined> {
  async function commandsIn(uri: string | undefined): Promise<Command[]> {
    if (uri === undefined) return [];
    const lenses = await server.request<CodeLens[] | null>(CodeLensRequest.method, { textDocument: { uri } });
    return (lenses ?? []).flatMap(({ command }) => (command && wanted.includes(command.command) ? command : []));
  }

  const document = currentEditor()?.document;
  let found = await commandsIn(document?.uri.toString());
  if (found.length === 0 && document?.languageId !== "ax") {
    const graph = await pickWorkflow(server);
    if (!graph) return undefined;
    found = await commandsIn(graph.workflow);
  }
  const choices = found.map((command) => ({ label: labelOf(command), value: command }));
  return pickOne(choices, "Which one?", "There is nothing to run here: a file needs a `main` function.");
}

/** Every step's Debug lens has the same title, so the step is named too. */
function labelOf({ title, arguments: [target] = [] }: Command): string {
  return target?.step === undefined || title.endsWith(` ${target.step}`) ? title : `${title} step ${target.step}`;
}

interface Choice<Value> {
  readonly label: string;
  readonly description?: string;
  readonly value: Value;
}

async function pickOne<Value>(choices: Choice<Value>[], question: string, ifNone: string): Promise<Value | undefined> {
  if (choices.length === 0) void window.showInformationMessage(ifNone);
  if (choices.length <= 1) return choices[0]?.value;
  const items = choices.map((choice) => ({ ...choice, label: withoutIcons(choice.label) }));
  return (await window.showQuickPick(items, { placeHolder: question, matchOnDescription: true }))?.value;
}
