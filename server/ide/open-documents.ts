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
  /** Call it with a file or a folder, before reading them again. */
  diskChanged(path: FileId): void;
  /** Lets the disk count for each unedited document whose file has changed, until its next edit. Answers those files. */
  preferDisk(): FileId[];
}

interface OpenDocument {
  text: string;
  readonly realPath: FileId;
  /** What the disk holds now. */
  saved: FileContent;
  /** The user had not edited it when its file changed or was deleted, and the editor has not loaded it again since. */
  isOutdated: boolean;
  /** The disk counts in its place. Editors keep the tab of a deleted file open, and may miss that a file has changed. */
  isSetAside: boolean;
}

export function createOpenDocuments(disk: FileSystem): OpenDocuments {
  const documents = new Map<FileId, OpenDocument>();
  const openByRealPath = new Map<FileId, FileId>();
  const otherNames = new Map<FileId, Set<FileId>>();

  function realPath(path: FileId): FileId {
    return isVirtual(path) ? path : disk.realPath(path);
  }

  function followLinks(file: FileId): FileId {
    const real = realPath(file);
    if (real !== file) otherNames.set(real, (otherNames.get(real) ?? new Set<FileId>()).add(file));
    return real;
  }

  function readSaved(file: FileId): FileContent {
    return isVirtual(file) ? { kind: "missing" } : disk.read(file);
  }

  function compareWithDisk(file: FileId, document: OpenDocument): void {
    const wasUnedited = document.isOutdated || isSaved(document);
    document.saved = readSaved(file);
    document.isOutdated = wasUnedited && !isSaved(document);
    document.isSetAside = document.isOutdated && (document.isSetAside || document.saved.kind === "missing");
  }

  /** The open files that count as existing. */
  function present(): FileId[] {
    return [...documents].flatMap(([file, document]) => (document.isSetAside ? [] : file));
  }

  function read(file: FileId): FileContent {
    const document = documents.get(file) ?? documents.get(openByRealPath.get(followLinks(file)) ?? file);
    if (!document || document.isSetAside) return readSaved(file);
    const { text, saved } = document;
    if (isTooLarge(text)) return { kind: "too-large" };
    // Most editors hide a byte order mark and write it back. Some send it as the first character of the text.
    if (text.startsWith("\uFEFF")) return { kind: "text", text: text.slice(1), hasBom: true };
    return { kind: "text", text, hasBom: saved.kind === "text" && saved.hasBom };
  }

  function list(folder: FileId): readonly FolderEntry[] {
    const entries = isVirtual(folder) ? [] : [...disk.list(folder)];
    for (const file of present()) {
      if (!isInside(file, folder) || isVirtual(file) !== isVirtual(folder)) continue;
      const [name, ...below] = file.slice(folder.length).split("/").filter(Boolean);
      if (name === undefined || entries.some((entry) => entry.name === name)) continue;
      entries.push({ name, kind: below.length > 0 ? "folder" : "file" });
    }
    return entries;
  }

  function kindOf(path: FileId): "file" | "folder" | undefined {
    const document = documents.get(path);
    if (document && !document.isSetAside) return "file";
    const saved = isVirtual(path) ? undefined : disk.kindOf(path);
    return saved ?? (present().some((file) => isInside(file, path)) ? "folder" : undefined);
  }

  return {
    files: () => [...documents.keys()],
    read,
    list,
    kindOf,
    realPath,
    setText(file, text) {
      const known = documents.get(file);
      if (known) {
        Object.assign(known, { text, isOutdated: false, isSetAside: false });
        return false;
      }
      const document: OpenDocument = {
        text,
        realPath: followLinks(file),
        saved: { kind: "missing" },
        isOutdated: false,
        isSetAside: false,
      };
      compareWithDisk(file, document);
      documents.set(file, document);
      openByRealPath.set(document.realPath, file);
      return true;
    },
    close(file) {
      const real = documents.get(file)?.realPath ?? file;
      if (openByRealPath.get(real) === file) openByRealPath.delete(real);
      documents.delete(file);
    },
    namesOf(path) {
      const real = documents.get(path)?.realPath ?? path;
      return [...new Set([path, real, ...(otherNames.get(real) ?? [])])];
    },
    preferDisk() {
      const outdated = [...documents].filter(([, { isOutdated, isSetAside }]) => isOutdated && !isSetAside);
      for (const [, document] of outdated) document.isSetAside = true;
      return outdated.map(([file]) => file);
    },
    diskChanged(path) {
      for (const [file, document] of documents) {
        if (isInside(file, path) || isInside(document.realPath, path)) compareWithDisk(file, document);
      }
    },
  };
}

/** An editor may even out the line ends of a file that it opens, and add one at its end. */
function isSaved({ text, saved }: OpenDocument): boolean {
  const evenedOut = (each: string): string => each.replace(/^\uFEFF|\r|\n$/g, "");
  return saved.kind === "text" && (saved.text === text || evenedOut(saved.text) === evenedOut(text));
}
