import { DidChangeWatchedFilesNotification, FileChangeType, type InitializeParams } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { FileId } from "../../language/location";
import type { Project } from "../../project/project";
import type { Session } from "../session";
import { isVirtual } from "./uris";
import type { WatchedDisk } from "./watched-disk";

/** Called after every change to the project, with the document if the user has just opened, edited or saved one. */
export type Changed = (edited?: FileId) => void;

export function followDocuments({ connection, uris, buffers, project }: Session, changed: Changed): void {
  connection.onDidOpenTextDocument(({ textDocument: { uri, languageId, version, text } }) => {
    const file = uris.remember(uri, languageId);
    buffers.open(file, TextDocument.create(uri, languageId, version, text));
    reread(project, buffers.namesOf(file));
    changed(file);
  });

  connection.onDidChangeTextDocument(({ textDocument: { uri, version }, contentChanges }) => {
    const file = uris.fileOf(uri);
    const document = buffers.documents.get(file);
    if (!document) return;
    TextDocument.update(document, contentChanges, version);
    reread(project, buffers.namesOf(file));
    changed(file);
  });

  connection.onDidSaveTextDocument(({ textDocument: { uri } }) => {
    const file = uris.fileOf(uri);
    buffers.diskChanged(file);
    reread(project, buffers.namesOf(file));
    changed(file);
  });

  connection.onDidCloseTextDocument(({ textDocument: { uri } }) => {
    const file = uris.fileOf(uri);
    const names = buffers.namesOf(file);
    buffers.close(file);
    uris.forget(file);
    reread(project, names);
    changed();
  });
}

/** Returns what to call for an event on the disk. */
export function followDisk(
  { connection, uris, buffers, project }: Session,
  disk: WatchedDisk,
  changed: Changed,
): (path: FileId, isEdit: boolean) => void {
  function onEvent(path: FileId, isEdit: boolean): void {
    const affected = disk.affectedBy(path, isEdit);
    if (!affected) return;
    buffers.diskChanged(affected);
    if (reread(project, buffers.namesOf(affected))) changed();
  }

  connection.onDidChangeWatchedFiles(({ changes }) => {
    for (const { uri, type } of changes) onEvent(uris.fileOf(uri), type === FileChangeType.Changed);
  });
  return onEvent;
}

/** Returns what to call once the client takes requests. */
export function followFolders(
  { connection, client, uris, project }: Session,
  { workspaceFolders, rootUri }: InitializeParams,
  disk: WatchedDisk,
  changed: Changed,
): () => void {
  let isEditorWatching = client.watchesFiles;

  function setFolders(all: readonly FileId[]): void {
    const folders = [...new Set(all)].filter((folder) => !isVirtual(folder));
    disk.leaveToEditor(isEditorWatching ? folders : []);
    project.configure({ ...project.options, folders });
  }

  const first = workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []);
  setFolders(first.map((uri) => uris.remember(uri)));

  return () => {
    if (client.workspaceFolders) {
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        const gone = removed.map(({ uri }) => uris.fileOf(uri));
        const kept = project.options.folders.filter((folder) => !gone.includes(folder));
        setFolders([...kept, ...added.map(({ uri }) => uris.remember(uri))]);
        changed();
      });
    }
    if (!client.watchesFiles) return;
    // Every name counts: a policy may have any, and a folder that is moved or deleted gets one event, under its own.
    const watchers = [{ globPattern: "**/*" }, { globPattern: "**/.gitignore" }];
    connection.client.register(DidChangeWatchedFilesNotification.type, { watchers }).catch(() => {
      isEditorWatching = false;
      setFolders(project.options.folders);
    });
  };
}

/** Whether any answer rested on them. */
function reread(project: Project, paths: readonly FileId[]): boolean {
  return paths.map((path) => project.changed(path)).includes(true);
}
