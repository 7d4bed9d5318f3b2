// Keeps the engine in step with the client's documents, folders and disk events, and the client's views with the engine.
import { TextDocument } from "vscode-languageserver-textdocument";
import type { FileId } from "../engine";
import { PROJECT_CHANGED } from "../protocol/options";
import {
  CodeLensRefreshRequest,
  DidChangeWatchedFilesNotification,
  FileChangeType,
  type InitializeParams,
  InlayHintRefreshRequest,
  SemanticTokensRefreshRequest,
} from "./library";
import { type Session, sendAndForget } from "./session";

export function followDocuments({ connection, uris, documents, editor }: Session): void {
  connection.onDidOpenTextDocument(({ textDocument: { uri, languageId, version, text } }) => {
    const file = uris.remember(uri, languageId);
    documents.set(file, TextDocument.create(uri, languageId, version, text));
    editor.setText(file, text);
  });

  connection.onDidChangeTextDocument(({ textDocument: { uri, version }, contentChanges }) => {
    const file = uris.fileOf(uri);
    const document = documents.get(file);
    if (document) editor.setText(file, TextDocument.update(document, contentChanges, version).getText());
  });

  connection.onDidSaveTextDocument(({ textDocument: { uri } }) => editor.saved(uris.fileOf(uri)));

  connection.onDidCloseTextDocument(({ textDocument: { uri } }) => {
    const file = uris.fileOf(uri);
    documents.delete(file);
    uris.forget(file);
    editor.close(file);
  });
}

/** Answers what to call once the client takes requests. */
export function followFolders(session: Session, { workspaceFolders, rootUri }: InitializeParams): () => void {
  const { connection, client, uris, editor } = session;

  function setFolders(folders: readonly FileId[]): void {
    editor.setFolders(folders);
    uris.setFolders(editor.folders);
  }

  const first = workspaceFolders?.length ? workspaceFolders.map(({ uri }) => uri) : rootUri ? [rootUri] : [];
  setFolders(first.map((uri) => uris.remember(uri)));
  connection.onDidChangeWatchedFiles(({ changes }) => {
    for (const { uri, type } of changes) editor.diskChanged(uris.fileOf(uri), type === FileChangeType.Changed);
  });

  return () => {
    if (client.workspaceFolders) {
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        const gone = removed.map(({ uri }) => uris.fileOf(uri));
        const kept = editor.folders.filter((folder) => !gone.includes(folder));
        setFolders([...kept, ...added.map(({ uri }) => uris.remember(uri))]);
      });
    }
    if (!client.watchesFiles) return;
    // The engine watches the disk too. The editor may see more, as on a network drive.
    // Every name counts: a policy may have any, and a folder that is moved or deleted gets one event, under its own.
    const watchers = [{ globPattern: "**/*" }, { globPattern: "**/.gitignore" }];
    sendAndForget(connection.client.register(DidChangeWatchedFilesNotification.type, { watchers }));
  };
}

/** A refresh makes the editor ask again for every visible file, so it waits for a pause. Diagnostics do not. */
const PAUSE_MS = 150;

/** Tells the editor that what it shows in other files than the edited one may be out of date. */
export function createRefresher({ connection, client, documents }: Session): (edited?: FileId) => void {
  let timer: NodeJS.Timeout | undefined;
  let areOthersAffected = false;

  function refresh(): void {
    if (client.commands.size > 0) sendAndForget(connection.sendNotification(PROJECT_CHANGED));
    if (!areOthersAffected) return;
    areOthersAffected = false;
    if (client.refreshesLenses) sendAndForget(connection.sendRequest(CodeLensRefreshRequest.type));
    if (client.refreshesHints) sendAndForget(connection.sendRequest(InlayHintRefreshRequest.type));
    if (client.refreshesTokens) sendAndForget(connection.sendRequest(SemanticTokensRefreshRequest.type));
  }

  return (edited) => {
    areOthersAffected ||= documents.size > (edited ? 1 : 0);
    timer = timer?.refresh() ?? setTimeout(refresh, PAUSE_MS).unref();
  };
}
