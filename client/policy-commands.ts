import { commands, Disposable, type QuickPickItem, QuickPickItemKind, Uri, window } from "vscode";
import { CLIENT_COMMANDS, SERVER_COMMANDS } from "../server/protocol/commands";
import type { FileParameters } from "../server/protocol/options";
import { POLICY_CHOICES, POLICY_STATUS, type PolicyChoice, type PolicyStatus } from "../server/protocol/policies";
import { withoutIcons } from "./plain-text";
import { reveal } from "./reveal";
import type { Server } from "./server";
import { currentEditor, pickWorkflow } from "./targets";

export function registerPolicyCommands(server: Server): Disposable {
  return Disposable.from(
    commands.registerCommand(CLIENT_COMMANDS.pickPolicy, (parameters?: FileParameters) =>
      pickPolicy(server, parameters?.file),
    ),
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
    label: `$(${isCurrent ? "check" : "blank"}) ${withoutIcons(label)}`,
    description: withoutIcons(description),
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
    const label = `$(go-to-file) Open ${withoutIcons(status.name)}`;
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
