import { version } from "../../package.json";
import type { FileId } from "../engine";
import { editorHost } from "../host";
import { SERVER_COMMANDS } from "../protocol/commands";
import { type InitializationOptions, WHEN_CHECKED } from "../protocol/options";
import { serveCommands } from "./commands";
import { createPublisher } from "./diagnostics";
import { type Connection, type InitializeParams, type InitializeResult, TextDocumentSyncKind } from "./library";
import { servePolicies, toProjectPolicy } from "./policies";
import { serveCodeActions } from "./requests/code-actions";
import { serveCompletion } from "./requests/completion";
import { serveDecorations, serveLenses } from "./requests/decorations";
import { serveHelp, serveNavigation } from "./requests/navigation";
import { serveProjectViews } from "./requests/project-views";
import { registerFormatting, serveFormatting, serveRewrites } from "./requests/rewrites";
import { serveSymbols } from "./requests/symbols";
import { serveStoredRuns } from "./runs/stored-runs";
import { answer, createSession } from "./session";
import { createRefresher, followDocuments, followFolders } from "./synchronize";

/** Every handler is set up in `initialize`, since each depends on what the client can do. */
export function serve(connection: Connection): void {
  connection.onInitialize((parameters) => initialize(connection, parameters));
}

function initialize(connection: Connection, parameters: InitializeParams): InitializeResult {
  // Setting the session up is a change too, but the client must be sent nothing before it has its answer.
  let onChange: ((edited?: FileId) => void) | undefined;
  const host = editorHost();
  const session = createSession(connection, parameters, host, (edited) => onChange?.(edited));
  const publisher = createPublisher(session);
  const refresh = createRefresher(session);
  const registerFolders = followFolders(session, parameters);
  followDocuments(session);
  const { policy, isTrusted }: InitializationOptions = parameters.initializationOptions ?? {};
  if (typeof policy === "string") session.editor.choosePolicy(toProjectPolicy(session, policy));
  onChange = (edited) => {
    publisher.update(edited);
    refresh(edited);
  };

  connection.onInitialized(() => {
    registerFolders();
    registerFormatting(session);
    publisher.update();
  });
  connection.onDidChangeConfiguration(({ settings }) => {
    if (!settings?.boruna) return;
    session.settings = settings.boruna;
    refresh();
  });
  serveCommands(session, isTrusted !== false);
  connection.onShutdown(() => {
    publisher.stop();
    return host.stopRuns();
  });
  answer(session, WHEN_CHECKED, publisher.whenChecked);
  serveProjectViews(session);
  servePolicies(session);
  serveStoredRuns(session);

  const rewrites = serveRewrites(session);
  return {
    serverInfo: { name: "boruna-ax", version },
    capabilities: {
      textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
      ...serveHelp(session),
      ...serveCompletion(session),
      ...serveNavigation(session),
      ...serveSymbols(session),
      ...serveDecorations(session),
      ...serveCodeActions(session),
      ...serveLenses(session),
      executeCommandProvider: { commands: Object.values(SERVER_COMMANDS) },
      ...serveFormatting(session),
      ...rewrites,
      workspace: { ...rewrites.workspace, workspaceFolders: { supported: true, changeNotifications: true } },
    },
  };
}
