import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import type { FileId } from "../language/location";
import { repositoryRoot } from "../project/file-system";
import { resolvePath } from "../project/paths";
import { UsageProblem } from "../project/usage-problem";
import { DISK, toNativePath } from "./disk";
import { errorCode, systemReason } from "./system-error";

/** What git prints. `explain` words a failure, given git's own complaint. */
export function git(
  folder: FileId,
  parameters: readonly string[],
  explain: (complaint: string) => string,
  input = "",
): Buffer {
  const { error, status, stdout, stderr } = spawnSync("git", ["-C", toNativePath(folder), ...parameters], {
    input,
    maxBuffer: Infinity,
    windowsHide: true,
    env: environmentFor(folder),
  });
  if (errorCode(error) === "ENOENT") throw new UsageProblem("This needs git, which is not on the PATH.");
  if (error && status === null) throw new UsageProblem(`git could not be run: ${systemReason(error)}.`);
  if (status === 0) return stdout;
  const [complaint = ""] = stderr.toString().split("\n");
  throw new UsageProblem(explain(complaint.replace(/^fatal: /, "").trim()));
}

/** What git sets for a hook. Each names a part of the hook's repository, as seen from that repository's root. */
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|(IMPLICIT_)?WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|OBJECT_DIRECTORY|SHALLOW_FILE|GRAFT_FILE)$/;

/** Lets git find the repository from the folder. Only a work tree without a `.git` needs to be told where that is. */
function environmentFor(folder: FileId): NodeJS.ProcessEnv {
  const { GIT_DIR, GIT_WORK_TREE } = process.env;
  const isApart = GIT_DIR && GIT_WORK_TREE && !repositoryRoot(DISK, folder);
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name))),
    ...(isApart && { GIT_DIR: resolve(GIT_DIR), GIT_WORK_TREE: resolve(GIT_WORK_TREE) }),
    LC_ALL: "C",
  };
}

export interface TreeEntry {
  readonly path: string;
  readonly kind: "file" | "link" | "submodule";
  readonly object: string;
}

const KINDS_BY_MODE: Readonly<Record<string, TreeEntry["kind"]>> = { "120000": "link", "160000": "submodule" };

/** It asks for no sizes, since a partial clone would fetch every file to learn them. */
export function listTree(repository: FileId, tree: string): TreeEntry[] {
  const listing = git(repository, ["ls-tree", "-r", "-z", "--full-tree", tree], unreadable(repository));
  return [...listing.toString().matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)].map(
    ([, mode = "", object = "", path = ""]) => ({ path, kind: KINDS_BY_MODE[mode] ?? "file", object }),
  );
}

/** The objects of a commit that a partial clone has yet to fetch. */
export function absentObjects(repository: FileId, commit: string): Set<string> {
  const words = ["rev-list", "--objects", "--quiet", "--missing=print", `${commit}^{tree}`];
  return new Set(
    git(repository, words, unreadable(repository))
      .toString()
      .match(/(?<=^\?)\w+/gm),
  );
}

/** Reading absent objects fetches them one by one. Packing them fetches all at once. */
export function fetchObjects(repository: FileId, objects: readonly string[]): void {
  if (objects.length === 0) return;
  git(repository, ["pack-objects", "--quiet", "--stdout"], unreadable(repository), `${objects.join("\n")}\n`);
}

/** The files in or below the folder that a commit of everything would hold: tracked ones, and new ones that are not ignored. */
export function listWorkingFiles(folder: FileId): FileId[] {
  const explain = (complaint: string): string => `git cannot list the files in ${toNativePath(folder)}: ${complaint}.`;
  const listing = git(folder, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], explain);
  return listing
    .toString()
    .split("\0")
    .filter(Boolean)
    .map((path) => resolvePath(folder, path));
}

/** The bytes of all these objects, from one process. */
export function readObjects(repository: FileId, objects: readonly string[]): Map<string, Buffer> {
  const contents = new Map<string, Buffer>();
  if (objects.length === 0) return contents;
  const output = git(repository, ["cat-file", "--batch"], unreadable(repository), `${objects.join("\n")}\n`);
  let offset = 0;
  for (const object of objects) {
    const start = output.indexOf("\n", offset) + 1;
    const size = / blob (\d+)\n$/.exec(output.toString("latin1", offset, start))?.[1];
    if (size === undefined) throw new UsageProblem(unreadable(repository)(`the object ${object} is missing`));
    contents.set(object, output.subarray(start, start + Number(size)));
    offset = start + Number(size) + 1;
  }
  return contents;
}

function unreadable(repository: FileId): (complaint: string) => string {
  return (complaint) => `git cannot read that revision in ${toNativePath(repository)}: ${complaint}.`;
}
