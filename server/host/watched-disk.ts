import { type FSWatcher, statSync, watch } from "node:fs";
import type { FileId } from "../language/location";
import type { FileSystem, WatchedFiles } from "../project/file-system";
import { childOf, folderOf, isInside, nameOf, resolvePath } from "../project/paths";
import { toNativePath } from "./disk";

interface KnownFolder {
  /** The names in it that were asked about, or that lead to something that was. */
  readonly asked: Set<string>;
  /** Set once it has been listed. */
  subfolders?: ReadonlySet<string>;
  /** Undefined until it is first asked about, and again after it was replaced. */
  watching?: Watching;
  watcher?: FSWatcher | undefined;
  identity?: string | undefined;
}

/** A folder in a tree that is watched as a whole needs no watcher of its own. */
type Watching = "folder" | "tree" | "none";

/** A save or a checkout is a burst of events, and what it has half written must not show as findings. */
const BURST_MS = 20;

/**
 * The disk, remembering what was asked of it. That tells which folders to watch and which events matter, so those in
 * `node_modules` or a build folder cost nothing. An editor's own watcher is not enough: VS Code misses folders that git
 * has made again, and Helix reports only its own writes.
 *
 * Linux watches single folders. Other systems watch whole trees, and Windows cannot rename a folder above a watched one.
 */
export function watchDisk(
  disk: FileSystem,
  onChange: (paths: readonly FileId[]) => void,
  watchesTrees = process.platform !== "linux",
): WatchedFiles {
  const known = new Map<FileId, KnownFolder>();
  const burst = new Set<FileId>();
  let trees: readonly FileId[] = [];

  function note(path: FileId): FileId {
    const parent = folderOf(path);
    if (parent !== path) noteFolder(parent).asked.add(nameOf(path));
    return path;
  }

  function noteFolder(path: FileId): KnownFolder {
    const folder = known.get(path) ?? { asked: new Set<string>() };
    if (folder.watching === undefined) {
      known.set(note(path), folder);
      folder.identity = identityOf(path);
      updateWatcher(path, folder);
    }
    return folder;
  }

  function updateWatcher(path: FileId, folder: KnownFolder): void {
    const isInTree = trees.some((tree) => tree !== path && isInside(path, tree));
    const watching = isInTree ? "none" : trees.includes(path) ? "tree" : "folder";
    if (watching === folder.watching) return;
    folder.watcher?.close();
    folder.watching = watching;
    folder.watcher = isInTree ? undefined : watchFolder(path, watching === "tree", onEvent);
  }

  function onEvent(path: FileId, isEdit: boolean): void {
    const affected = affectedBy(path, isEdit);
    if (!affected) return;
    if (burst.size === 0) setTimeout(endBurst, BURST_MS).unref();
    burst.add(affected);
  }

  function endBurst(): void {
    const paths = [...burst];
    burst.clear();
    onChange(paths);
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

  return {
    report(path, isEdit) {
      const affected = affectedBy(path, isEdit);
      if (affected) onChange([affected]);
    },
    topFolders: () => [...known.keys()].filter((path) => folderOf(path) === path),
    read: (file) => disk.read(note(file)),
    kindOf: (path) => disk.kindOf(note(path)),
    realPath: (path) => note(disk.realPath(note(path))),
    list(path) {
      const folder = noteFolder(path);
      const entries = disk.list(path);
      folder.subfolders = new Set(entries.filter(({ kind }) => kind === "folder").map(({ name }) => name));
      return entries;
    },
    setFolders(folders) {
      trees = watchesTrees ? folders : [];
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

function watchFolder(
  folder: FileId,
  recursive: boolean,
  onEvent: (path: FileId, isEdit: boolean) => void,
): FSWatcher | undefined {
  try {
    return watch(toNativePath(folder), { persistent: false, recursive }, (event, name) =>
      name === null ? onEvent(folder, false) : onEvent(resolvePath(folder, name), event === "change"),
    ).on("error", () => onEvent(folder, false));
  } catch {
    // It is missing or unreadable, and its parent's watcher tells when that changes. Or the system has no watchers left.
    return undefined;
  }
}
