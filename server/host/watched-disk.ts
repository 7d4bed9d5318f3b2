import { type FSWatcher, statSync, watch } from "node:fs";
import type { FileId } from "../language/location";
import type { FileSystem, WatchedFiles } from "../project/file-system";
import { childOf, folderOf, isInside, nameOf } from "../project/paths";
import { toNativePath } from "./disk";

interface KnownFolder {
  /** The names in it that were asked about, or that lead to something that was. */
  readonly asked: Set<string>;
  /** Set once it has been listed. */
  subfolders?: ReadonlySet<string>;
  watcher?: FSWatcher | undefined;
  isWatched?: boolean;
  identity?: string | undefined;
}

/**
 * The disk, remembering what was asked of it. That tells which folders to watch and which events matter, so those in
 * `node_modules` or a build folder cost nothing.
 */
export function watchDisk(disk: FileSystem, onChange: (path: FileId) => void): WatchedFiles {
  const known = new Map<FileId, KnownFolder>();
  let editorFolders: readonly FileId[] = [];

  function note(path: FileId): FileId {
    const parent = folderOf(path);
    if (parent !== path) noteFolder(parent).asked.add(nameOf(path));
    return path;
  }

  function noteFolder(path: FileId): KnownFolder {
    const folder = known.get(path) ?? { asked: new Set<string>() };
    if (folder.isWatched === undefined) {
      known.set(note(path), folder);
      folder.identity = identityOf(path);
      updateWatcher(path, folder);
    }
    return folder;
  }

  function updateWatcher(path: FileId, folder: KnownFolder): void {
    const isWatched = !editorFolders.some((editorFolder) => isInside(path, editorFolder));
    if (isWatched === folder.isWatched) return;
    folder.watcher?.close();
    folder.isWatched = isWatched;
    folder.watcher = isWatched ? watchFolder(path, report) : undefined;
  }

  /** A watcher follows the folder that it began with, so a replaced folder gets a new one when it is next read. */
  function dropWatchersIn(path: FileId): void {
    const folder = known.get(path);
    if (!folder) return;
    folder.watcher?.close();
    known.set(path, { asked: folder.asked, ...(folder.subfolders && { subfolders: folder.subfolders }) });
    for (const name of folder.asked) dropWatchersIn(childOf(path, name));
  }

  /** The path to read again after an event, if any answer depended on it. */
  function affectedBy(path: FileId, isEdit: boolean): FileId | undefined {
    let child = path;
    while (!known.has(folderOf(child)) && folderOf(child) !== child) child = folderOf(child);
    const parent = known.get(folderOf(child));
    const name = nameOf(child);
    if (child === path && parent?.asked.has(name)) {
      // Some systems report a folder as edited whenever a file in it is. Editors also say so of one that was replaced.
      if (isEdit && known.has(path) && known.get(path)?.identity === identityOf(path)) return undefined;
      dropWatchersIn(path);
      return path;
    }
    const isInSkippedFolder = child !== path && parent?.subfolders?.has(name);
    const mayBeNew = parent?.subfolders !== undefined || parent?.asked.has(name);
    return mayBeNew && !isInSkippedFolder ? child : undefined;
  }

  function report(path: FileId, isEdit: boolean): void {
    const affected = affectedBy(path, isEdit);
    if (affected) onChange(affected);
  }

  return {
    report,
    read: (file) => disk.read(note(file)),
    kindOf: (path) => disk.kindOf(note(path)),
    realPath: (path) => note(disk.realPath(note(path))),
    list(path) {
      const folder = noteFolder(path);
      const entries = disk.list(path);
      folder.subfolders = new Set(entries.filter(({ kind }) => kind === "folder").map(({ name }) => name));
      return entries;
    },
    leaveToEditor(folders) {
      editorFolders = folders;
      for (const [path, folder] of known) updateWatcher(path, folder);
    },
  };
}

/** It changes when another folder takes the place, or the right to read it changes. */
function identityOf(folder: FileId): string | undefined {
  try {
    const status = statSync(toNativePath(folder), { throwIfNoEntry: false });
    return status && [status.ino, status.birthtimeMs, status.mode, status.uid, status.gid].join();
  } catch {
    return undefined;
  }
}

function watchFolder(folder: FileId, onEvent: (path: FileId, isEdit: boolean) => void): FSWatcher | undefined {
  try {
    return watch(toNativePath(folder), { persistent: false }, (event, name) =>
      name === null ? onEvent(folder, false) : onEvent(childOf(folder, name), event === "change"),
    ).on("error", () => onEvent(folder, false));
  } catch {
    // It is missing or unreadable. Its parent's watcher tells when that changes.
    return undefined;
  }
}
