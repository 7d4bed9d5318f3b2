import { DISK, repositoryRoot } from "../../host/disk";
import type { FileId } from "../../language/location";
import { WORKFLOW_FILE } from "../../project/file-names";
import { childOf, folderOf, foldersUpFrom, isInside } from "../../project/paths";
import { DidChangeWatchedFilesNotification, type InitializeParams } from "../library";
import type { Session } from "../session";
import { isVirtual } from "./uris";
import type { WatchedDisk } from "./watched-disk";

export interface Folders {
  /** Call it once the client takes requests. */
  register(): void;
  /** Call it after a document was opened or closed. */
  updateRoots(): void;
}

export function followFolders(
  session: Session,
  parameters: InitializeParams,
  disk: WatchedDisk,
  changed: () => void,
): Folders {
  const { connection, client, uris, buffers, project } = session;
  let isEditorWatching = client.watchesFiles;

  function setFolders(folders: readonly FileId[]): void {
    session.folders = [...new Set(folders)].filter((folder) => !isVirtual(folder));
    uris.setFolders(session.folders);
    disk.leaveToEditor(isEditorWatching ? session.folders : []);
    updateRoots();
  }

  function updateRoots(): void {
    const lone = [...buffers.documents.keys()].filter(
      (file) => !isVirtual(file) && !session.folders.some((folder) => isInside(file, folder)),
    );
    const roots = lone.filter((file) => project.roleOf(file)).flatMap((file) => rootOfLoneFile(file) ?? []);
    const folders = [...new Set([...session.folders, ...roots.sort()])];
    if (folders.join("\n") !== project.options.folders.join("\n")) project.configure({ ...project.options, folders });
  }

  function register(): void {
    if (client.workspaceFolders) {
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        const gone = removed.map(({ uri }) => uris.fileOf(uri));
        const kept = session.folders.filter((folder) => !gone.includes(folder));
        setFolders([...kept, ...added.map(({ uri }) => uris.remember(uri))]);
        changed();
      });
    }
    if (!client.watchesFiles) return;
    // Every name counts: a policy may have any, and a folder that is moved or deleted gets one event, under its own.
    const watchers = [{ globPattern: "**/*" }, { globPattern: "**/.gitignore" }];
    connection.client.register(DidChangeWatchedFilesNotification.type, { watchers }).catch(() => {
      isEditorWatching = false;
      setFolders(session.folders);
    });
  }

  const { workspaceFolders, rootUri } = parameters;
  const first = workspaceFolders?.length ? workspaceFolders.map(({ uri }) => uri) : rootUri ? [rootUri] : [];
  setFolders(first.map((uri) => uris.remember(uri)));
  return { register, updateRoots };
}

/** A file outside the editor's folders still has its workflow and its policy. Only open files show findings there. */
function rootOfLoneFile(file: FileId): FileId | undefined {
  const folder = folderOf(file);
  return repositoryRoot(folder) ?? foldersUpFrom(folder).find((each) => DISK.kindOf(childOf(each, WORKFLOW_FILE)));
}
