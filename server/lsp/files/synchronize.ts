import { TextDocument } from "vscode-languageserver-textdocument";
import type { FileId } from "../../language/location";
import type { Project } from "../../project/project";
import { FileChangeType } from "../library";
import type { Session } from "../session";
import type { Folders } from "./folders";
import type { WatchedDisk } from "./watched-disk";

/** Called after every change to the project, with the document if the user has just opened, edited or saved one. */
export type Changed = (edited?: FileId) => void;

export function followDocuments(
  { connection, uris, buffers, project }: Session,
  folders: Folders,
  changed: Changed,
): void {
  connection.onDidOpenTextDocument(({ textDocument: { uri, languageId, version, text } }) => {
    const file = uris.remember(uri, languageId);
    buffers.open(file, TextDocument.create(uri, languageId, version, text));
    reread(project, buffers.namesOf(file));
    folders.updateRoots();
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
    folders.updateRoots();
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

/** Whether any answer rested on them. */
function reread(project: Project, paths: readonly FileId[]): boolean {
  return paths.map((path) => project.changed(path)).includes(true);
}
