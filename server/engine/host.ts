import type { FileId } from "../language/location";
import {
  LIBS_FOLDER,
  MANIFEST_FILE,
  PACKAGE_POLICY_FILE,
  POLICY_FILE,
  SETTINGS_FILE,
  WORKFLOW_FILE,
} from "../project/file-names";
import { type FileSystem, type FolderEntry, repositoryRoot } from "../project/file-system";
import { childOf, fileId, folderOf, foldersUpFrom, isInside, nameOf, resolvePath } from "../project/paths";
import { isAlwaysSkipped } from "../project/search/filters";
import type { Effects, Executor } from "../run/hooks";
import type { LiveOptions } from "../run/live/live-effects";
import type { RunPlan } from "../run/plan";
import type { Records } from "../run/records/index";

/** All that the engine knows of the world. `nodeHost` in `server/host/` is the one for a real machine. */
export interface Host {
  readonly files: FileSystem;
  /** Relative paths count from here, and results name files from here. */
  readonly workingFolder: FileId;
  /** Where a path leads that a user wrote in the platform's own way. */
  resolve(path: string): FileId;
  /** Milliseconds since 1970. */
  now(): number;
  /** In hexadecimal. */
  sha256(text: string): string;
  /** Sixteen hex digits. */
  randomId(): string;
  /** The folder of stored runs, where the machine names one. */
  readonly dataDir?: string | undefined;
  /** For a confined host: the paths that `files` has left out so far, and that could have changed an answer. */
  readonly hidden?: ReadonlySet<FileId>;
  /** Runs demo plans in another process. Without it they run in this one. */
  readonly execute?: Executor | undefined;
  /** Sets up the real handlers for a plan. On a host without it, no run has an effect. */
  liveEffects?(plan: RunPlan, options: LiveOptions): Promise<Effects>;
  /** Stored runs, event logs and evidence bundles. */
  records?(): Promise<Records>;
  /** Writes the whole file or leaves it as it was. It rejects with a message that names the file and the cause. */
  writeText(file: FileId, text: string): Promise<void>;
  /** Only a comparison with a revision needs it. */
  history(): Promise<History>;
}

/** The repository around a folder. Both methods throw a `UsageProblem` if there is none. */
export interface History {
  /** Its files as they were at the revision, under the names that they have today. */
  filesAt(folder: FileId, revision: string): FileSystem;
  /** The files in or below the folder that a commit of everything would hold. */
  workingFiles(folder: FileId): FileId[];
}

/** A project looks for these above its root too, so outside they have to count as absent. */
const SOUGHT_UPWARD = [SETTINGS_FILE, MANIFEST_FILE, PACKAGE_POLICY_FILE, WORKFLOW_FILE];

/**
 * The host without any file outside its working folder, however a path gets there. A link to a file outside stays in view
 * and cannot be read, since another policy would otherwise silently take a linked one's place.
 */
export function confinedHost(host: Host): Host {
  const { files, workingFolder } = host;
  const home = files.realPath(workingFolder);
  const isOurs = (path: FileId): boolean => isInside(files.realPath(path), home);
  const isLinkToFile = (path: FileId): boolean => isOurs(folderOf(path)) && files.kindOf(path) === "file";
  const hidden = new Set(partsAbove(files, workingFolder));
  function isShown(folder: FileId, { name, kind, isLink }: FolderEntry): boolean {
    const path = childOf(folder, name);
    if (!isLink || kind === "file" || isOurs(path)) return true;
    if (!isAlwaysSkipped(name)) hidden.add(path);
    return false;
  }
  const confined: FileSystem = {
    read: (file) =>
      isOurs(file) ? files.read(file) : { kind: "unreadable", reason: "it lies outside the server's working folder" },
    list: (folder) => (isOurs(folder) ? files.list(folder).filter((entry) => isShown(folder, entry)) : []),
    kindOf(path) {
      if (isOurs(path) || isLinkToFile(path)) return files.kindOf(path);
      // A source or a policy outside must not be called missing, whether it is or not: reading it tells the cause.
      return /\.(ax|json)$/.test(path) && !SOUGHT_UPWARD.includes(nameOf(path)) ? "file" : undefined;
    },
    realPath: (path) => (isOurs(path) ? files.realPath(path) : path),
  };
  return { ...host, files: confined, hidden };
}

/** What a command that starts in the folder would find above it, up to the project's root. None of it is read. */
function partsAbove(files: FileSystem, folder: FileId): FileId[] {
  const has = (holder: FileId, name: string): boolean => files.kindOf(childOf(holder, name)) !== undefined;
  const upward = foldersUpFrom(folder);
  const root = upward.find((each) => has(each, SETTINGS_FILE)) ?? repositoryRoot(files, folder) ?? folder;
  const names = [...SOUGHT_UPWARD, LIBS_FOLDER, ...(has(folder, POLICY_FILE) ? [] : [POLICY_FILE])];
  return upward
    .filter((each) => each !== folder && isInside(each, root))
    .flatMap((each) => names.filter((name) => has(each, name)).map((name) => childOf(each, name)));
}

/** The host with one folder of given texts in place of its files. */
export function hostOfTexts(host: Host, texts: ReadonlyMap<string, string>): Host {
  const folder = fileId("/given");
  const files = filesOfTexts(new Map([...texts].map(([name, text]) => [childOf(folder, name), text])));
  return { ...host, files, workingFolder: folder, resolve: (path) => resolvePath(folder, path) };
}

/** A file system of nothing but these files and their folders. */
export function filesOfTexts(texts: ReadonlyMap<FileId, string>): FileSystem {
  const folders = new Map<FileId, Map<string, FolderEntry>>();
  for (const file of texts.keys()) {
    let path = file;
    for (const folder of foldersUpFrom(folderOf(file))) {
      const entry = { name: nameOf(path), kind: path === file ? "file" : "folder" } as const;
      folders.set(folder, (folders.get(folder) ?? new Map()).set(entry.name, entry));
      path = folder;
    }
  }
  return {
    read(file) {
      const text = texts.get(file)?.toWellFormed();
      if (text === undefined) return { kind: "missing" };
      const hasBom = text.startsWith("\uFEFF");
      return { kind: "text", text: hasBom ? text.slice(1) : text, hasBom };
    },
    list: (path) => [...(folders.get(path)?.values() ?? [])],
    kindOf: (path) => (texts.has(path) ? "file" : folders.has(path) ? "folder" : undefined),
    realPath: (path) => path,
  };
}
