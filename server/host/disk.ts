import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
} from "node:fs";
import nativePaths from "node:path";
import { MAX_FILE_BYTES } from "../../grammar/notation";
import type { FileId } from "../language/location";
import { JSON_FILES, SOURCE_EXTENSION } from "../project/file-names";
import {
  BROKEN_LINK,
  type FileContent,
  type FileSystem,
  FOLDER_CONTENT,
  type FolderEntry,
} from "../project/file-system";
import { childOf, fileId, folderOf, nameOf } from "../project/paths";
import { decodeFile } from "./decode-text";
import { errorCode, systemReason } from "./system-error";

export const DISK: FileSystem = { read, list, kindOf, realPath };

/** A relative path counts from the working folder. */
export function toFileId(nativePath: string, paths: typeof nativePaths = nativePaths): FileId {
  const absolute = paths.resolve(nativePath);
  if (paths.sep === "/") return fileId(absolute);
  const plain = absolute.replace(/^\\\\\?\\UNC\\/, "\\\\").replace(/^\\\\\?\\(?=[A-Za-z]:)/, "");
  return fileId(plain.replaceAll("\\", "/"));
}

export function toNativePath(file: FileId, paths: typeof nativePaths = nativePaths): string {
  return paths.sep === "/" ? file : file.replaceAll("/", "\\");
}

function read(file: FileId): FileContent {
  let descriptor: number | undefined;
  try {
    // Opening a named pipe would otherwise wait for a writer.
    descriptor = openSync(toNativePath(file), constants.O_RDONLY | constants.O_NONBLOCK);
    const status = fstatSync(descriptor);
    if (status.isDirectory()) return FOLDER_CONTENT;
    if (!status.isFile()) return { kind: "unreadable", reason: "it is not a regular file" };
    return status.size > MAX_FILE_BYTES ? { kind: "too-large" } : decodeFile(file, readFileSync(descriptor));
  } catch (error) {
    const isMissing = errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR" || file.includes("\0");
    if (!isMissing) return { kind: "unreadable", reason: systemReason(error) };
    return kindOf(file) ? BROKEN_LINK : { kind: "missing" };
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function list(folder: FileId): FolderEntry[] {
  try {
    return readdirSync(toNativePath(folder), { withFileTypes: true }).flatMap((entry): FolderEntry | [] => {
      const { name } = entry;
      if (!entry.isSymbolicLink()) return entry.isDirectory() || entry.isFile() ? { name, kind: kindFrom(entry) } : [];
      const kind = kindOf(childOf(folder, name));
      return kind ? { name, kind, isLink: true } : [];
    });
  } catch {
    return [];
  }
}

function kindOf(path: FileId): FolderEntry["kind"] | undefined {
  try {
    const status = statSync(toNativePath(path), { throwIfNoEntry: false });
    if (status) return status.isDirectory() || status.isFile() ? kindFrom(status) : undefined;
  } catch (error) {
    // A source in a closed folder must not be called missing: reading it tells the cause.
    if (errorCode(error) === "EACCES" && path.endsWith(SOURCE_EXTENSION)) return "file";
    // A link that cannot be followed is judged as one that leads nowhere.
  }
  return isLinkToOurJson(path) ? "file" : undefined;
}

/** Were a broken link absent, another policy would silently take its place. Editors leave such links to sources as locks. */
function isLinkToOurJson(path: FileId): boolean {
  try {
    return JSON_FILES.includes(nameOf(path)) && lstatSync(toNativePath(path), { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

function kindFrom(status: { isDirectory(): boolean }): FolderEntry["kind"] {
  return status.isDirectory() ? "folder" : "file";
}

function realPath(path: FileId): FileId {
  try {
    return toFileId(realpathSync.native(toNativePath(path)));
  } catch {
    // A file that is not saved yet still has a place in its real folder.
    const folder = folderOf(path);
    return folder === path ? path : childOf(realPath(folder), nameOf(path));
  }
}
