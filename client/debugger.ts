// Starts the debug adapter on what Run would run, and answers its questions.
import {
  commands,
  DebugAdapterExecutable,
  type DebugConfiguration,
  type DebugSession,
  Disposable,
  debug,
  Uri,
  window,
  workspace,
} from "vscode";
import { CLIENT_COMMANDS, type RunFileArguments, type RunStepArguments } from "../server/protocol/commands";
import { DEBUG_ANSWER, DEBUG_QUESTION, type DebugQuestion, type EditorState } from "../server/protocol/runs";
import { isSameFile, isServed } from "./files";
import { hasTrust, oncePerDoubleClick, type Server } from "./server";
import { type AskPayload, currentEditor, pickLensCommand } from "./targets";

type DebugTarget = RunFileArguments | RunStepArguments;

export function registerDebugger(server: Server, askPayload: AskPayload, extensionUri: Uri): Disposable {
  const adapter = Uri.joinPath(extensionUri, "dist", "dap.cjs").fsPath;
  const once = oncePerDoubleClick();
  const pickTarget = async (): Promise<DebugTarget | undefined> =>
    (await pickLensCommand(server, [CLIENT_COMMANDS.debug]))?.arguments?.[0];

  /** F5 gives no target without a `launch.json`, and the open file with the usual one. Both mean what its lenses offer. */
  async function withTarget(configuration: DebugConfiguration): Promise<DebugConfiguration | undefined> {
    const { request, program, inputs, test } = configuration;
    const open = currentEditor()?.document.uri;
    const isOpenFile = typeof program === "string" && open && isSameFile(Uri.file(program), open);
    if (request && (!isOpenFile || inputs || test)) return configuration;
    const target = await pickTarget();
    return target && { ...configuration, program: undefined, ...configurationFor(target) };
  }

  async function answer(session: DebugSession, question: DebugQuestion): Promise<void> {
    const given = question.kind === "state" ? editorState(server) : await askPayload(question);
    // The session may have been stopped while the user was typing.
    await session.customRequest(DEBUG_ANSWER, { answer: given ?? null }).then(undefined, () => undefined);
  }

  return Disposable.from(
    commands.registerCommand(CLIENT_COMMANDS.debug, (target) => once(target, () => startDebugging(target))),
    commands.registerCommand("boruna.debugHere", () => once("here", async () => startDebugging(await pickTarget()))),
    debug.registerDebugAdapterDescriptorFactory("boruna", {
      // VS Code's own runtime serves as Node, so the user need not have one.
      createDebugAdapterDescriptor: () =>
        new DebugAdapterExecutable(process.execPath, [adapter], { env: { ELECTRON_RUN_AS_NODE: "1" } }),
    }),
    debug.registerDebugAdapterTrackerFactory("boruna", {
      createDebugAdapterTracker: (session) => ({
        onDidSendMessage: ({ event, body }) => event === DEBUG_QUESTION && answer(session, body),
      }),
    }),
    debug.registerDebugConfigurationProvider("boruna", {
      resolveDebugConfiguration: (_folder, configuration) =>
        hasTrust() ? (configuration.request ? configuration : withTarget(configuration)) : undefined,
      async resolveDebugConfigurationWithSubstitutedVariables(folder, configuration) {
        const resolved = await withTarget(configuration);
        return resolved && { cwd: folder?.uri.fsPath, ...resolved, asksEditor: true };
      },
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
  await launch(uri, configurationFor(target));
}

/** A session of the same name gives way to the new one, as a run does. */
export async function launch(subject: Uri, configuration: DebugConfiguration): Promise<void> {
  const active = debug.activeDebugSession;
  if (active?.type === "boruna" && active.name === configuration.name) await debug.stopDebugging(active);
  await debug.startDebugging(workspace.getWorkspaceFolder(subject), configuration);
}

function configurationFor(target: DebugTarget): DebugConfiguration {
  const common = { type: "boruna", request: "launch" };
  if ("step" in target) {
    return {
      ...common,
      name: `Debug step ${target.step}`,
      workflow: Uri.parse(target.workflow).fsPath,
      step: target.step,
    };
  }
  const file = Uri.parse(target.file);
  return { ...common, name: `Debug ${workspace.asRelativePath(file)}`, program: file.fsPath };
}

function editorState(server: Server): EditorState {
  const policy = server.chosenPolicy();
  const unsaved = workspace.textDocuments.filter((document) => document.isDirty && isServed(document));
  return {
    policy: policy?.startsWith("file:") ? Uri.parse(policy).fsPath : policy,
    folders: workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [],
    buffers: Object.fromEntries(unsaved.map((document) => [document.uri.fsPath, document.getText()])),
  };
}
