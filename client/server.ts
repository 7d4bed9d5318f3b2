// The connection to the language server: when it starts, what it is told, and what it announces.
import {
  type CancellationToken,
  commands,
  type Disposable,
  type Event,
  EventEmitter,
  type ExtensionContext,
  Location,
  type Memento,
  Range,
  type TextDocument,
  Uri,
  window,
  workspace,
} from "vscode";
import {
  LanguageClient,
  LSPErrorCodes,
  type Location as ProtocolLocation,
  RevealOutputChannelOn,
  State,
  TransportKind,
} from "vscode-languageclient/node";
import { CLIENT_COMMANDS, SERVER_COMMANDS } from "../server/protocol/commands";
import {
  HEAP_GROWTH_FLAG,
  type InitializationOptions,
  NOT_TRUSTED,
  PROJECT_CHANGED,
  TRUST_GRANTED,
} from "../server/protocol/options";
import {
  RUN_FINISHED,
  RUN_QUESTION,
  RUN_STARTED,
  type RunAnswer,
  type RunFinished,
  type RunQuestion,
  type RunStarted,
} from "../server/protocol/runs";
import { TEST_ENDED, type TestEnded } from "../server/protocol/test-report";
import { FOREIGN_FOLDERS, looksLikeProjectFile, reveal } from "./files";

/** The language server, as the rest of the extension sees it. `request` and `execute` start it if need be. */
export interface Server {
  start(): Promise<void>;
  stop(): Promise<void>;
  restart(): Promise<void>;
  isRunning(): boolean;
  request<Result>(method: string, parameters: object, token?: CancellationToken): Promise<Result>;
  execute<Result>(command: string, ...commandArguments: unknown[]): Promise<Result>;
  /** A built-in name or a file's URI, unless the project's files decide. */
  chosenPolicy(): string | undefined;
  toLocation(location: ProtocolLocation): Location;
  answerQuestions(answer: (question: RunQuestion) => Promise<RunAnswer>): Disposable;
  /** Also fires when the server has started. */
  readonly onProjectChanged: Event<void>;
  readonly onPolicyChosen: Event<void>;
  readonly onRunStarted: Event<RunStarted>;
  readonly onRunFinished: Event<RunFinished>;
  readonly onTestEnded: Event<TestEnded>;
  readonly onStopped: Event<void>;
}

const DOUBLE_CLICK_MILLISECONDS = 500;
const POLICY_KEY = "policy";
export const RUN_COMMANDS: readonly string[] = [
  SERVER_COMMANDS.runFile,
  SERVER_COMMANDS.runStep,
  SERVER_COMMANDS.runWorkflow,
];

export function createServer(context: ExtensionContext): Server {
  const projectChanged = new EventEmitter<void>();
  const policyChosen = new EventEmitter<void>();
  const runStarted = new EventEmitter<RunStarted>();
  const runFinished = new EventEmitter<RunFinished>();
  const testEnded = new EventEmitter<TestEnded>();
  const stopped = new EventEmitter<void>();
  const client = createClient(context, async (policy) => {
    await context.workspaceState.update(POLICY_KEY, policy);
    policyChosen.fire();
  });

  client.onNotification(PROJECT_CHANGED, () => projectChanged.fire());
  client.onNotification(RUN_STARTED, (run: RunStarted) => runStarted.fire(run));
  client.onNotification(RUN_FINISHED, (run: RunFinished) => runFinished.fire(run));
  client.onNotification(TEST_ENDED, (test: TestEnded) => testEnded.fire(test));
  context.subscriptions.push(
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) projectChanged.fire();
      if (newState === State.Stopped) stopped.fire();
    }),
    workspace.onDidGrantWorkspaceTrust(async () => {
      if (client.needsStop()) await client.sendNotification(TRUST_GRANTED);
    }),
  );

  async function start(): Promise<void> {
    await commands.executeCommand("setContext", "boruna.isStarted", true);
    await client.start();
  }

  /** A server that hangs fails to stop in time, and is then killed: it is gone either way. */
  async function stop(): Promise<void> {
    if (client.isRunning()) await client.stop().catch(() => undefined);
  }

  return {
    start,
    stop,
    restart: () => stop().then(start),
    isRunning: () => client.isRunning(),
    async request(method, parameters, token) {
      await start();
      // The library would send an absent token as a second parameter.
      return token ? client.sendRequest(method, parameters, token) : client.sendRequest(method, parameters);
    },
    async execute(command, ...commandArguments) {
      await start();
      return commands.executeCommand(command, ...commandArguments);
    },
    chosenPolicy: () => context.workspaceState.get(POLICY_KEY),
    toLocation: ({ uri, range }) => new Location(Uri.parse(uri), client.protocol2CodeConverter.asRange(range)),
    answerQuestions: (answer) => client.onRequest(RUN_QUESTION, answer),
    onProjectChanged: projectChanged.event,
    onPolicyChosen: policyChosen.event,
    onRunStarted: runStarted.event,
    onRunFinished: runFinished.event,
    onTestEnded: testEnded.event,
    onStopped: stopped.event,
  };
}

function createClient(context: ExtensionContext, remember: (policy?: string) => Promise<void>): LanguageClient {
  const once = oncePerDoubleClick();
  return new LanguageClient(
    "boruna",
    "Boruna Language Server",
    {
      module: context.asAbsolutePath("dist/lsp.cjs"),
      transport: TransportKind.ipc,
      options: { execArgv: [HEAP_GROWTH_FLAG] },
    },
    {
      // A policy file may have any name. The server leaves other products' JSON alone.
      documentSelector: [
        { scheme: "file", language: "ax" },
        { scheme: "untitled", language: "ax" },
        { scheme: "file", language: "json" },
        { scheme: "file", language: "jsonc", pattern: "**/*.json" },
      ],
      diagnosticCollectionName: "boruna",
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      synchronize: { configurationSection: "boruna" },
      initializationOptions: () => initializationOptions(context.workspaceState),
      middleware: {
        // By default, a file that the server shows would cover the graph.
        window: {
          async showDocument({ uri, selection }) {
            await reveal({
              uri: Uri.parse(uri),
              range:
                selection &&
                new Range(selection.start.line, selection.start.character, selection.end.line, selection.end.character),
            });
            return { success: true };
          },
        },
        async executeCommand(command, commandArguments, next) {
          if (RUN_COMMANDS.includes(command) && !hasTrust()) return undefined;
          const result = await once([command, commandArguments], async () => next(command, commandArguments)).catch(
            (error) => {
              // A refused run is shown like any other. As a command's error it would also leave a notification that outlives it.
              if (!RUN_COMMANDS.includes(command) || error?.code !== LSPErrorCodes.RequestFailed) throw error;
            },
          );
          if (command === SERVER_COMMANDS.choosePolicy) await remember(commandArguments[0]?.policy);
          return result;
        },
      },
    },
  );
}

function initializationOptions(state: Memento): InitializationOptions {
  return {
    showsRuns: true,
    reloadsDocuments: true,
    commands: Object.values(CLIENT_COMMANDS),
    isTrusted: workspace.isTrusted,
    policy: state.get(POLICY_KEY),
    settings: { inlayHints: workspace.getConfiguration("boruna").get("inlayHints") },
    ruleLink: 'command:boruna.showRule?["{rule}"]',
  };
}

/** Any JSON file activates the extension, but only a sign of Boruna is worth a server process. */
export function startWhenNeeded(server: Server): Disposable {
  let isStarted = false;

  function start(): void {
    if (isStarted) return;
    isStarted = true;
    // The language client has already shown why a start failed.
    server.start().catch(() => undefined);
  }

  function startFor(document: TextDocument): void {
    if (looksLikeProjectFile(document)) start();
  }

  workspace.textDocuments.forEach(startFor);
  if (!isStarted) {
    void workspace.findFiles("**/{*.ax,package.ax.json,boruna.json}", FOREIGN_FOLDERS, 1).then((found) => {
      if (found.length > 0) start();
    });
  }
  return workspace.onDidOpenTextDocument(startFor);
}

/** Whether programs may run here. If not, tells the user why, and where to change that. */
export function hasTrust(): boolean {
  if (!workspace.isTrusted) void explain();
  return workspace.isTrusted;
}

async function explain(): Promise<void> {
  if (await window.showWarningMessage(NOT_TRUSTED, "Manage Workspace Trust")) {
    await commands.executeCommand("workbench.trust.manage");
  }
}

/** A lens or a button takes a double click for two. An action with the key of the one just before shares its result. */
export function oncePerDoubleClick(): (key: unknown, action: () => Promise<unknown>) => Promise<unknown> {
  let last: { readonly key: string; readonly time: number; readonly result: Promise<unknown> } | undefined;
  return (given, action) => {
    const [key, time] = [JSON.stringify(given), performance.now()];
    if (!last || last.key !== key || time - last.time > DOUBLE_CLICK_MILLISECONDS)
      last = { key, time, result: action() };
    return last.result;
  };
}
