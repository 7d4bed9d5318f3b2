// What the user means by a command: which editor, workflow or step, and with what payload.
import { type CancellationToken, type Memento, type TextEditor, Uri, window, workspace } from "vscode";
import { type CodeLens, CodeLensRequest, type Command } from "vscode-languageclient/node";
import { WORKFLOW_GRAPH, type WorkflowGraph } from "../server/protocol/graph";
import type { RunQuestion } from "../server/protocol/runs";
import { forLabel, forNotification } from "../server/protocol/text";
import { FOREIGN_FOLDERS, isServed } from "./files";
import type { Server } from "./server";

const NO_WORKFLOW = "There is no workflow here yet. “Boruna: New Workflow” creates one.";
const NOTHING_TO_RUN = "There is nothing to run here: a file needs a `main` function.";

/** The editor that a command is about. While the graph or the output view has the focus, it is one beside them. */
export function currentEditor(): TextEditor | undefined {
  return [window.activeTextEditor, ...window.visibleTextEditors].find((editor) => editor && isServed(editor.document));
}

/** The graph of the workflow that the file belongs to, else of one that the user picks from the workspace. */
export async function pickWorkflow(
  server: Server,
  file?: string,
  ifNone = NO_WORKFLOW,
): Promise<WorkflowGraph | undefined> {
  const start = file ?? currentEditor()?.document.uri.toString();
  const own = start && (await graphOf(server, start));
  if (own) return own;
  const choices = (await allWorkflows(server)).map((graph) => ({
    label: graph.name,
    description: workspace.asRelativePath(Uri.parse(graph.workflow)),
    value: graph,
  }));
  return pickOne(choices, "Which workflow?", ifNone);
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
 * They are the current file's lenses, or a workflow's if it has none, as a library does.
 */
export async function pickLensCommand(server: Server, wanted: readonly string[]): Promise<Command | undefined> {
  async function commandsIn(uri: string | undefined): Promise<Command[]> {
    if (uri === undefined) return [];
    const lenses = await server.request<CodeLens[] | null>(CodeLensRequest.method, { textDocument: { uri } });
    return (lenses ?? []).flatMap(({ command }) => (command && wanted.includes(command.command) ? command : []));
  }

  let found = await commandsIn(currentEditor()?.document.uri.toString());
  if (found.length === 0) {
    const graph = await pickWorkflow(server, undefined, NOTHING_TO_RUN);
    if (!graph) return undefined;
    found = await commandsIn(graph.workflow);
  }
  const choices = found.map((command) => {
    const { workflow, file } = command.arguments?.[0] ?? {};
    return {
      label: labelOf(command),
      description: workspace.asRelativePath(Uri.parse(workflow ?? file)),
      value: command,
    };
  });
  return pickOne(choices, "Which one?", NOTHING_TO_RUN);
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

export async function pickOne<Value>(
  choices: Choice<Value>[],
  question: string,
  ifNone: string,
): Promise<Value | undefined> {
  if (choices.length === 0) void window.showInformationMessage(ifNone);
  if (choices.length <= 1) return choices[0]?.value;
  const items = choices.map((choice) => ({ ...choice, label: forLabel(choice.label) }));
  return (await window.showQuickPick(items, { placeHolder: question, matchOnDescription: true }))?.value;
}

/** Undefined if the user closes the box. */
export type AskPayload = (trigger: Omit<RunQuestion, "run">, closed?: CancellationToken) => Promise<string | undefined>;

/** The box starts with the trigger's last payload, so that running again takes one key. */
export function payloadAsker(memory: Memento): AskPayload {
  return async ({ workflow, step, text }, closed) => {
    const key = `payload ${Uri.parse(workflow)} ${step}`;
    const options = {
      title: `The payload for ${step}, as JSON`,
      prompt: forNotification(text),
      value: memory.get(key, "{}"),
    };
    const payload = await window.showInputBox(
      { ...options, ignoreFocusOut: true, validateInput: objectionToJson },
      closed,
    );
    if (payload !== undefined) await memory.update(key, payload);
    return payload;
  };
}

function objectionToJson(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch {
    return 'This is not JSON yet. An example: {"amount": 100}';
  }
}
