// The policy in force: its item in the status bar, and the commands that choose or write one.

import pDebounce from "p-debounce";
import {
  commands,
  Disposable,
  type QuickPickItem,
  QuickPickItemKind,
  StatusBarAlignment,
  ThemeColor,
  Uri,
  window,
  workspace,
} from "vscode";
import { CLIENT_COMMANDS, SERVER_COMMANDS } from "../server/protocol/commands";
import type { FileParameters } from "../server/protocol/options";
import { POLICY_CHOICES, POLICY_STATUS, type PolicyChoice, type PolicyStatus } from "../server/protocol/policies";
import { forLabel, shorten } from "../server/protocol/text";
import { renamed, reveal } from "./files";
import type { Server } from "./server";
import { allWorkflows, currentEditor, pickWorkflow } from "./targets";

/** The status bar item that names the policy in force for the current file. */
export function registerPolicyStatus(server: Server): Disposable {
  const item = window.createStatusBarItem("boruna.policy", StatusBarAlignment.Left);
  item.name = "Boruna Policy";
  let lastFile: string | undefined;

  /** While no text is in view, as beside the walkthrough or the graph, the item is about the last file or a workflow. */
  async function fileInView(): Promise<string | undefined> {
    const isTextInView = window.visibleTextEditors.some(({ viewColumn }) => viewColumn !== undefined);
    if (isTextInView) return currentEditor()?.document.uri.toString();
    return lastFile ?? (await allWorkflows(server))[0]?.workflow;
  }

  // One request at a time, and one more after the last change.
  const refresh = pDebounce.promise(
    async () => {
      const file = server.isRunning() ? await fileInView() : undefined;
      const status = file ? await server.request<PolicyStatus | null>(POLICY_STATUS, { file }) : null;
      // Other products have a workflow.json too, and theirs get none of our buttons.
      await commands.executeCommand("setContext", "boruna.isProjectFile", status !== null);
      lastFile = status ? file : undefined;
      if (!status) return item.hide();
      item.command = { title: "Choose a policy", command: CLIENT_COMMANDS.pickPolicy, arguments: [{ file }] };
      item.text = `$(${status.isValid ? "shield" : "error"}) Policy: ${forLabel(shorten(status.name, 40))}`;
      item.tooltip = `${status.detail}\nClick to choose another.`;
      item.backgroundColor = status.isValid ? undefined : new ThemeColor("statusBarItem.errorBackground");
      item.show();
    },
    { after: true },
  );

  return Disposable.from(
    item,
    window.onDidChangeActiveTextEditor(refresh),
    window.onDidChangeVisibleTextEditors(refresh),
    server.onProjectChanged(refresh),
    server.onPolicyChosen(refresh),
    server.onStopped(refresh),
  );
}

export function registerPolicyCommands(server: Server): Disposable {
  return Disposable.from(
    commands.registerCommand(CLIENT_COMMANDS.pickPolicy, (parameters?: FileParameters) =>
      pickPolicy(server, parameters?.file),
    ),
    workspace.onDidRenameFiles(async (event) => {
      const chosen = server.chosenPolicy();
      const policy = chosen?.startsWith("file:") && renamed(chosen, event);
      if (policy) await server.execute(SERVER_COMMANDS.choosePolicy, { policy });
    }),
    commands.registerCommand("boruna.createLeastPolicy", () => createLeastPolicy(server)),
  );
}

interface Action extends QuickPickItem {
  readonly perform?: () => Thenable<unknown>;
}

async function pickPolicy(server: Server, givenFile: string | undefined): Promise<void> {
  const file = givenFile ?? currentEditor()?.document.uri.toString() ?? (await pickWorkflow(server))?.workflow;
  if (file === undefined) return;
  const [choices, status] = await Promise.all([
    server.request<PolicyChoice[]>(POLICY_CHOICES, { file }),
    server.request<PolicyStatus | null>(POLICY_STATUS, { file }),
  ]);
  const choose = (policy: string | undefined) => server.execute(SERVER_COMMANDS.choosePolicy, { policy });

  const actions: Action[] = choices.map(({ label, description, policy, isCurrent }) => ({
    label: `$(${isCurrent ? "check" : "blank"}) ${forLabel(label)}`,
    description: forLabel(description),
    perform: () => choose(policy),
  }));
  actions.push(
    { label: "", kind: QuickPickItemKind.Separator },
    {
      label: "$(folder-opened) Another policy file…",
      async perform() {
        const [picked] = (await window.showOpenDialog({ filters: { Policy: ["json"] }, openLabel: "Choose" })) ?? [];
        if (picked) await choose(picked.toString());
      },
    },
    { label: "$(add) Create least-privilege policy", perform: () => createLeastPolicy(server, file) },
  );
  if (status?.file) {
    const policyFile = Uri.parse(status.file);
    const label = `$(go-to-file) Open ${forLabel(status.name)}`;
    actions.push({ label, perform: () => reveal({ uri: policyFile }) });
  }
  const action = await window.showQuickPick(actions, {
    placeHolder: "The policy for findings and runs in this window",
  });
  await action?.perform?.();
}

async function createLeastPolicy(server: Server, file?: string): Promise<void> {
  const graph = await pickWorkflow(server, file);
  if (graph) await server.execute(SERVER_COMMANDS.createPolicy, { file: graph.workflow });
}
