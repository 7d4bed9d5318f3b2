import { version } from "../../package.json";
import { DISK } from "../host/disk";
import { SERVER_COMMANDS } from "../protocol/commands";
import { type InitializationOptions, WHEN_CHECKED } from "../protocol/options";
import { serveCommands } from "./commands/commands";
import { createPublisher } from "./diagnostics/publisher";
import { followFolders } from "./files/folders";
import { type Changed, followDisk, followDocuments } from "./files/synchronize";
import { createWatchedDisk } from "./files/watched-disk";
import { type Connection, type InitializeParams, type InitializeResult, TextDocumentSyncKind } from "./library";
import { choosePolicy } from "./policy-choice";
import { createRefresher } from "./refresher";
import { serveCodeActions } from "./requests/code-actions";
import { serveCompletion } from "./requests/completion";
import { serveDecorations } from "./requests/decorations";
import { serveHelp } from "./requests/help";
import { serveLenses } from "./requests/lenses";
import { serveNavigation } from "./requests/navigation";
import { servePolicies } from "./requests/policies";
import { serveProjectViews } from "./requests/project-views";
import { serveRewrites } from "./requests/rewrites";
import { serveSymbols } from "./requests/symbols";
import { answer, createSession } from "./session";

/** Every handler is set up in `initialize`, since each depends on what the client can do. */
export function serve(connection: Connection): void {
  connection.onInitialize((parameters) => initialize(connection, parameters));
}

function initialize(connection: Connection, parameters: InitializeParams): InitializeResult {
  const disk = createWatchedDisk(DISK, (path, isEdit) => onDiskEvent(path, isEdit));
  const session = createSession(connection, parameters, disk);
  const publisher = createPublisher(session);
  const refresh = createRefresher(session);
  const changed: Changed = (edited) => {
    publisher.update(edited);
    refresh(edited);
  };

  const folders = followFolders(session, parameters, disk, changed);
  followDocuments(session, folders, changed);
  const onDiskEvent = followDisk(session, disk, changed);
  const { policy, isTrusted }: InitializationOptions = parameters.initializationOptions ?? {};
  if (typeof policy === "string") choosePolicy(session, policy);

  connection.onInitialized(() => {
    folders.register();
    publisher.update();
  });
  connection.onDidChangeConfiguration(({ settings }) => {
    if (!settings?.boruna) return;
    session.settings = settings.boruna;
    refresh();
  });
  const commands = serveCommands(session, isTrusted !== false, changed);
  connection.onShutdown(() => {
    publisher.stop();
    return commands.stop();
  });
  answer(session, WHEN_CHECKED, publisher.whenChecked);
  serveProjectViews(session);
  servePolicies(session);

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
      ...rewrites,
      workspace: { ...rewrites.workspace, workspaceFolders: { supported: true, changeNotifications: true } },
    },
  };
}
