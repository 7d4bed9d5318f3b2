import { isTooLarge } from "../../grammar/notation";
import type { FileId } from "../language/location";
import type { FileContent, FileSystem, FolderEntry } from "../project/file-system";
import { isInside } from "../project/paths";

/** Holds every document that is not on a disk. Each has a folder of its own in it, so that none sees another. */
export const VIRTUAL_FOLDER = "/<editor>" as FileId;

export function isVirtual(path: FileId): boolean {
  return isInside(path, VIRTUAL_FOLDER);
}

/** The editor's open documents, laid over the disk. */
export interface OpenDocuments extends FileSystem {
  files(): FileId[];
  /** True if this opened the document. */
  setText(file: FileId, text: string): boolean;
  close(file: FileId): void;
  /** The path itself, and every other by which its file has been read: through a link, or in another case. */
  namesOf(path: FileId): readonly FileId[];
  diskChanged(path: FileId): void;
}

export function createOpenDocuments(disk: FileSystem): OpenDocuments {
  const documents = new Map<FileId, string>();
  const openByRealPath = new Map<FileId, FileId>();
  const otherNames = new Map<FileId, Set<FileId>>();
  // Editors hide a byte order mark and write it back, so an open file has one if the saved file has.
  const savedWithBom = new Map<FileId, boolean>();
  const realPaths = new Map<FileId, FileId>();

  function realPath(path: FileId): FileId {
    return isVirtual(path) ? path : disk.realPath(path);
  }

  function followLinks(file: FileId): FileId {
    const real = realPath(file);
    if (real !== file) otherNames.set(real, (otherNames.get(real) ?? new Set<FileId>()).add(file));
    return real;
  }

  function read(file: FileId): FileContent {
    const opened = documents.has(file) ? file : (openByRealPath.get(followLinks(file)) ?? file);
    const text = documents.get(opened);
    if (text === undefined) return isVirtual(file) ? { kind: "missing" } : disk.read(file);
    if (isTooLarge(text)) return { kind: "too-large" };
    // Some editors send the mark as the first character of the text.
    const skipped = text.startsWith("\uFEFF") ? 1 : 0;
    return { kind: "text", text: text.slice(skipped), hasBom: skipped > 0 || isSavedWithBom(opened) };
  }

  function isSavedWithBom(file: FileId): boolean {
    if (!savedWithBom.has(file)) {
      const saved = isVirtual(file) ? undefined : disk.read(file);
      savedWithBom.set(file, saved?.kind === "text" && saved.hasBom);
    }
    return savedWithBom.get(file) === true;
  }

  function list(folder: FileId): readonly FolderEntry[] {
    const entries = isVirtual(folder) ? [] : [...disk.list(folder)];
    for (const file of documents.keys()) {
      if (!isInside(file, folder) || isVirtual(file) !== isVirtual(folder)) continue;
      const [name, ...below] = file.slice(folder.length).split("/").filter(Boolean);
      if (name === undefined || entries.some((entry) => entry.name === name)) continue;
      entries.push({ name, kind: below.length > 0 ? "folder" : "file" });
    }
    return entries;
  }

  function kindOf(path: FileId): "file" | "folder" | undefined {
    if (documents.has(path)) return "file";
    const saved = isVirtual(path) ? undefined : disk.kindOf(path);
    return saved ?? ([...documents.keys()].some((file) => isInside(file, path)) ? "folder" : undefined);
  }

  return {
    files: () => [...documents.keys()],
    read,
    list,
    kindOf,
    realPath,
    setText(file, text) {
      documents.set(file, text);
      if (realPaths.has(file)) return false;
      const real = followLinks(file);
      realPaths.set(file, real);
      openByRealPath.set(real, file);
      return true;
    },
    close(file) {
      const real = realPaths.get(file) ?? file;
      if (openByRealPath.get(real) === file) openByRealPath.delete(real);
      documents.delete(file);
      realPaths.delete(file);
      savedWithBom.delete(file);
    },
    namesOf(path) {
      const real = realPaths.get(path) ?? path;
      return [...new Set([path, real, ...(otherNames.get(real) ?? [])])];
    },
    diskChanged(path) {
      savedWithBom.delete(path);
    },
  };
}
