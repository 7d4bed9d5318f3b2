import {
  commands,
  DebugAdapterExecutable,
  type DebugConfiguration,
  Disposable,
  debug,
  Uri,
  type WorkspaceFolder,
  window,
  workspace,
} from "vscode";
import { CLIENT_COMMANDS, type RunFileArguments, type RunStepArguments } from "../server/protocol/commands";
import { isServed } from "./files";
import { hasTrust, type Server } from "./server";
import { pickLensCommand } from "./targets";

type DebugTarget = RunFileArguments | RunStepArguments;

export function registerDebugger(server: Server, extensionUri: Uri): Disposable {
  const adapter = Uri.joinPath(extensionUri, "dist", "dap.cjs").fsPath;
  const pickTarget = async (): Promise<DebugTarget | undefined> =>
    (await pickLensCommand(server, [CLIENT_COMMANDS.debug]))?.arguments?.[0];

  return Disposable.from(
    commands.registerCommand(CLIENT_COMMANDS.debug, startDebugging),
    commands.registerCommand("boruna.debugHere", async () => startDebugging(await pickTarget())),
    debug.registerDebugAdapterDescriptorFactory("boruna", {
      // VS Code's own runtime serves as Node, so the user need not have one.
      createDebugAdapterDescriptor: () =>
        new DebugAdapterExecutable(process.execPath, [adapter], { env: { ELECTRON_RUN_AS_NODE: "1" } }),
    }),
    debug.registerDebugConfigurationProvider("boruna", {
      async resolveDebugConfiguration(_folder, configuration) {
        if (!hasTrust()) return undefined;
        if (configuration.request) return configuration;
        // F5 without a launch.json gives an empty configuration.
        const target = await pickTarget();
        return target && { ...configuration, ...configurationFor(target) };
      },
      // Buffers are added after the substitution, so that `${…}` in them stays text.
      resolveDebugConfigurationWithSubstitutedVariables: (folder, configuration) => ({
        ...editorState(server, folder),
        ...configuration,
      }),
    }),
  );
}

async function startDebugging(target: DebugTarget | undefined): Promise<void> {
  if (!target || !hasTrust()) return;
  const uri = Uri.parse("file" in target ? target.file : target.workflow);
  if (uri.scheme !== "file") {
    void window.showInformationMessage("Save the file to debug it.");
    return;
  }
  await debug.startDebugging(workspace.getWorkspaceFolder(uri), configurationFor(target));
}

function configurationFor(target: DebugTarget): DebugConfiguration {
  const launch = { type: "boruna", request: "launch" };
  if ("file" in target) return { ...launch, name: "Debug file", program: Uri.parse(target.file).fsPath };
  return { ...launch, name: "Debug step", workflow: Uri.parse(target.workflow).fsPath, step: target.step };
}

/** What the adapter needs in order to see the project as a run from a lens does. */
function editorState(server: Server, folder: WorkspaceFolder | undefined): object {
  const policy = server.chosenPolicy();
  const unsaved = workspace.textDocuments.filter((document) => document.isDirty && isServed(document));
  return {
    policy: policy?.startsWith("file:") ? Uri.parse(policy).fsPath : policy,
    cwd: folder?.uri.fsPath,
    folders: workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [],
    buffers: Object.fromEntries(unsaved.map((document) => [document.uri.fsPath, document.getText()])),
  };
}
