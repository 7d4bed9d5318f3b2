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
}

interface OpenDocument {
  text: string;
  readonly realPath: FileId;
  /** What the disk holds now. */
  saved: FileContent;
  /** The texts from the disk that the editor may be showing: the latest, and an older one that it has not replaced. */
  savedTexts: readonly string[];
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
    document.saved = readSaved(file);
    if (document.saved.kind !== "text") return;
    const { text } = document.saved;
    const older = document.savedTexts.find((each) => each !== text && isSameText(each, document.text));
    document.savedTexts = older === undefined ? [text] : [older, text];
  }

  /** The open files that count as existing. */
  function present(): FileId[] {
    return [...documents].flatMap(([file, document]) => (isLeftOver(document) ? [] : file));
  }

  function read(file: FileId): FileContent {
    const document = documents.get(file) ?? documents.get(openByRealPath.get(followLinks(file)) ?? file);
    if (!document || isLeftOver(document)) return readSaved(file);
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
    if (document && !isLeftOver(document)) return "file";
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
        known.text = text;
        return false;
      }
      const document: OpenDocument = { text, realPath: followLinks(file), saved: { kind: "missing" }, savedTexts: [] };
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
    diskChanged(path) {
      for (const [file, document] of documents) {
        if (isInside(file, path) || isInside(document.realPath, path)) compareWithDisk(file, document);
      }
    },
  };
}

/** Editors keep the tab of a deleted file open. Unless it has edits that a save would write, the file is gone. */
function isLeftOver({ text, saved, savedTexts }: OpenDocument): boolean {
  return saved.kind === "missing" && savedTexts.some((each) => isSameText(each, text));
}

/** An editor may even out the line ends of a file that it opens, and add one at its end. */
function isSameText(one: string, other: string): boolean {
  const evenedOut = (text: string): string => text.replace(/^\uFEFF|\r|\n$/g, "");
  return one === other || evenedOut(one) === evenedOut(other);
}
