import type { FileId } from "../language/location";
import { childOf, foldersUpFrom } from "./paths";

/** All that the analysis knows of the world: the disk, open buffers over it, or a git revision. */
export interface FileSystem {
  read(file: FileId): FileContent;
  /** Links are followed. Empty for what is no readable folder: see `whyUnlistable`. */
  list(folder: FileId): readonly FolderEntry[];
  kindOf(path: FileId): "file" | "folder" | undefined;
  /** The path with links resolved, so that a search meets each folder once. */
  realPath(path: FileId): FileId;
}

/** The disk under an editor, which tells when something that was asked of it has changed. */
export interface WatchedFiles extends FileSystem {
  /** Passes on an event from the editor's own watcher. `isEdit` excludes a creation or a deletion. */
  report(path: FileId, isEdit: boolean): void;
  /** The root of each drive on which something was asked. */
  topFolders(): FileId[];
  /** The editor's folders, which hold most of what is asked. */
  setFolders(folders: readonly FileId[]): void;
}

export type FileContent =
  /** The text is without its byte order mark. */
  | { readonly kind: "text"; readonly text: string; readonly hasBom: boolean }
  | { readonly kind: "missing" }
  | { readonly kind: "too-large" }
  | { readonly kind: "unreadable"; readonly reason: string };

/** What reading a folder gives, unless the folder cannot even be opened. */
export const FOLDER_CONTENT = { kind: "unreadable", reason: "it is a folder" } as const;

/** What reading gives for a link that has the name of one of our JSON files and leads nowhere. */
export const BROKEN_LINK = { kind: "unreadable", reason: "it is a link to a file that does not exist" } as const;

/** Tells a folder that cannot be listed from an empty one. */
export function whyUnlistable(files: FileSystem, folder: FileId): string | undefined {
  const content = files.list(folder).length === 0 ? files.read(folder) : undefined;
  return content?.kind === "unreadable" && content.reason !== FOLDER_CONTENT.reason ? content.reason : undefined;
}

export interface FolderEntry {
  readonly name: string;
  readonly kind: "file" | "folder";
  /** `kind` is then that of the link's target. */
  readonly isLink?: boolean;
}

/** Why there is no text, as in "`a.ax` does not exist". */
export function whyUnreadable(content: Exclude<FileContent, { kind: "text" }>): string {
  if (content.kind === "missing") return "does not exist";
  return content.kind === "too-large" ? "is larger than the limit of 8 MiB" : `cannot be read: ${content.reason}`;
}

export function repositoryRoot(files: FileSystem, folder: FileId): FileId | undefined {
  return foldersUpFrom(folder).find((each) => files.kindOf(childOf(each, ".git")));
}

export const CLOSED_FOLDER_ADVICE = "Make it readable, or add it to `exclude` in `boruna.json`.";

export function closedFolderMessage(folder: string, reason: string): string {
  return `The folder \`${folder}\` cannot be listed: ${reason}. ${CLOSED_FOLDER_ADVICE}`;
}
