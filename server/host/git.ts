import { spawnSync } from "node:child_process";
import type { FileId } from "../language/location";
import { resolvePath } from "../project/paths";
import { UsageProblem } from "../project/usage-problem";
import { toNativePath } from "./disk";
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
    env: { ...process.env, LC_ALL: "C" },
  });
  if (errorCode(error) === "ENOENT") throw new UsageProblem("This needs git, which is not on the PATH.");
  if (error && status === null) throw new UsageProblem(`git could not be run: ${systemReason(error)}.`);
  if (status === 0) return stdout;
  const [complaint = ""] = stderr.toString().split("\n");
  throw new UsageProblem(explain(complaint.replace(/^fatal: /, "").trim()));
}

export interface TreeEntry {
  readonly path: string;
  readonly kind: "file" | "link" | "submodule";
  readonly object: string;
  readonly size: number;
}

const KINDS_BY_MODE: Readonly<Record<string, TreeEntry["kind"]>> = { "120000": "link", "160000": "submodule" };

export function listTree(repository: FileId, tree: string): TreeEntry[] {
  const listing = git(repository, ["ls-tree", "-r", "-z", "--long", "--full-tree", tree], unreadable(repository));
  return [...listing.toString().matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)].map(
    ([, mode = "", object = "", size, path = ""]) => ({
      path,
      kind: KINDS_BY_MODE[mode] ?? "file",
      object,
      size: Number(size),
    }),
  );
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
