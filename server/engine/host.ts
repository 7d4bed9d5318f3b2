import type { FileId } from "../language/location";
import type { FileSystem } from "../project/file-system";
import { childOf, fileId, nameOf, resolvePath } from "../project/paths";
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
  /** Runs demo plans in another process. Without it they run in this one. */
  readonly execute?: Executor | undefined;
  /** Sets up the real handlers for a plan. On a host without it, no run has an effect. */
  liveEffects?(plan: RunPlan, options: LiveOptions): Promise<Effects>;
  /** Event logs and evidence bundles. */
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

/** The host with one folder of given texts in place of its files. */
export function hostOfTexts(host: Host, texts: ReadonlyMap<string, string>): Host {
  const folder = fileId("/given");
  const byFile = new Map([...texts].map(([name, text]) => [childOf(folder, name), text]));
  const files: FileSystem = {
    read(file) {
      const text = byFile.get(file)?.toWellFormed();
      if (text === undefined) return { kind: "missing" };
      const hasBom = text.startsWith("\uFEFF");
      return { kind: "text", text: hasBom ? text.slice(1) : text, hasBom };
    },
    list: (path) => (path === folder ? [...byFile.keys()].map((file) => ({ name: nameOf(file), kind: "file" })) : []),
    kindOf: (path) => (byFile.has(path) ? "file" : path === folder ? "folder" : undefined),
    realPath: (path) => path,
  };
  return { ...host, files, workingFolder: folder, resolve: (path) => resolvePath(folder, path) };
}
