import { MAX_FILE_BYTES } from "../../grammar/notation";
import type { History } from "../engine/host";
import type { FileId } from "../language/location";
import { IGNORE_FILE, JSON_FILES, SOURCE_EXTENSION } from "../project/file-names";
import {
  BROKEN_LINK,
  type FileContent,
  type FileSystem,
  FOLDER_CONTENT,
  type FolderEntry,
} from "../project/file-system";
import { childOf, folderOf, foldersUpFrom, isInside, nameOf, relativePath, resolvePath } from "../project/paths";
import { UsageProblem } from "../project/usage-problem";
import { decodeFile } from "./decode-text";
import { DISK, toFileId, toNativePath } from "./disk";
import { absentObjects, fetchObjects, git, listTree, listWorkingFiles, readObjects, type TreeEntry } from "./git";

export const GIT_HISTORY: History = { filesAt: gitRevisionFiles, workingFiles: listWorkingFiles };

const MAX_LINKS_FOLLOWED = 40;

interface Stored extends TreeEntry {
  readonly repository: FileId;
}

/**
 * The files of the repository around `folder` as they were at a revision, under the FileIds that they have on disk.
 * What lies outside the repository is read from the disk. Throws a UsageProblem.
 */
export function gitRevisionFiles(folder: FileId, revision: string): FileSystem {
  const root = repositoryAround(folder);
  const realRoot = DISK.realPath(root);
  const stored = new Map<FileId, Stored>();
  const folders = new Map<FileId, Set<string>>([[root, new Set()]]);
  const contents = new Map<string, Buffer>();
  // Where the disk ignores case, as on Windows and macOS, a path finds its file however it is spelled.
  const spellings = DISK.kindOf(childOf(root, ".GIT")) ? new Map<string, FileId>() : undefined;

  function load(repository: FileId, tree: string): void {
    const entries = listTree(repository, tree);
    for (const entry of entries) {
      const path = childOf(repository, entry.path);
      if (entry.kind !== "submodule") add(path, { ...entry, repository });
      // One that is not checked out is empty on the disk too.
      else if (DISK.kindOf(childOf(path, ".git"))) load(path, entry.object);
    }
    // Of what a partial clone lacks, only the folder's own files are sure to be needed.
    const absent = absentObjects(repository, tree);
    const isNear = ({ path }: TreeEntry): boolean => isInside(childOf(repository, path), folder);
    const likely = entries.filter((entry) => isLikelyRead(entry) && (!absent.has(entry.object) || isNear(entry)));
    const wanted = [...new Set(likely.map(({ object }) => object))];
    fetchObjects(
      repository,
      wanted.filter((object) => absent.has(object)),
    );
    for (const [object, bytes] of readObjects(repository, wanted)) contents.set(object, bytes);
  }

  function add(file: FileId, entry: Stored): void {
    stored.set(file, entry);
    for (let path = file, isNew = true; isNew; path = folderOf(path)) {
      const names = folders.get(folderOf(path));
      isNew = !names;
      spellings?.set(folded(path), path);
      folders.set(folderOf(path), (names ?? new Set<string>()).add(nameOf(path)));
    }
  }

  function bytesOf({ repository, object }: Stored): Buffer {
    const bytes = contents.get(object) ?? (readObjects(repository, [object]).get(object) as Buffer);
    contents.set(object, bytes);
    return bytes;
  }

  /** The path with the revision's own links resolved. A loop of links is left as it is, and so leads nowhere. */
  function follow(path: FileId, links = { left: MAX_LINKS_FOLLOWED }): FileId {
    if (!isInside(path, root)) {
      const real = DISK.realPath(path);
      return isInside(real, realRoot) ? follow(resolvePath(root, relativePath(realRoot, real)), links) : real;
    }
    if (path === root) return path;
    const parent = follow(folderOf(path), links);
    const written = childOf(parent, nameOf(path));
    const direct = stored.has(written) || folders.has(written) ? written : (spellings?.get(folded(written)) ?? written);
    const entry = stored.get(direct);
    if (entry?.kind !== "link" || --links.left < 0) return direct;
    return follow(resolvePath(parent, bytesOf(entry).toString()), links);
  }

  function kindOf(path: FileId): FolderEntry["kind"] | undefined {
    const real = follow(path);
    if (!isInside(real, root) || real === childOf(root, ".git")) return DISK.kindOf(real);
    // As on the disk, a broken link to one of our JSON files counts, so that no other takes its place.
    const isOurJson = stored.has(path) && JSON_FILES.includes(nameOf(path));
    return folders.has(real) ? "folder" : stored.get(real)?.kind === "file" || isOurJson ? "file" : undefined;
  }

  function read(file: FileId): FileContent {
    const real = follow(file);
    if (!isInside(real, root)) return DISK.read(real);
    if (folders.has(real)) return FOLDER_CONTENT;
    const entry = stored.get(real);
    if (entry?.kind !== "file") return kindOf(file) ? BROKEN_LINK : { kind: "missing" };
    const bytes = bytesOf(entry);
    return bytes.length > MAX_FILE_BYTES ? { kind: "too-large" } : decodeFile(file, bytes);
  }

  function list(path: FileId): readonly FolderEntry[] {
    const real = follow(path);
    if (!isInside(real, root)) return DISK.list(real);
    return [...(folders.get(real) ?? [])].flatMap((name) => {
      const kind = kindOf(childOf(real, name));
      const isLink = stored.get(childOf(real, name))?.kind === "link";
      return kind ? { name, kind, ...(isLink && { isLink }) } : [];
    });
  }

  load(root, treeAt(root, revision));
  return { read, list, kindOf, realPath: (path) => follow(path) };
}

function folded(path: FileId): string {
  return path.normalize().toLowerCase();
}

/** Spelled as the folder is, where links allow it. */
function repositoryAround(folder: FileId): FileId {
  const output = git(folder, ["rev-parse", "--show-toplevel"], (complaint) =>
    complaint.startsWith("not a git repository")
      ? `${toNativePath(folder)} is not in a git repository.`
      : `git cannot open the repository at ${toNativePath(folder)}: ${complaint}.`,
  );
  const real = DISK.realPath(toFileId(output.toString().replace(/\r?\n$/, "")));
  return foldersUpFrom(folder).find((each) => DISK.realPath(each) === real) ?? real;
}

function treeAt(root: FileId, revision: string): string {
  const unknown = `\`${revision}\` is no revision of the repository at ${toNativePath(root)}. In a shallow clone, fetch it first.`;
  // git would take a leading dash for an option.
  if (/^-|\0/.test(revision)) throw new UsageProblem(unknown);
  const verify = (name: string): string =>
    git(root, ["rev-parse", "--verify", "--quiet", name], () => unknown)
      .toString()
      .trim();
  return verify(`${verify(revision)}^{commit}`);
}

/** These are read in one go. Any other file costs a process if it is asked for. */
function isLikelyRead({ path, kind }: TreeEntry): boolean {
  const isOurs = [SOURCE_EXTENSION, IGNORE_FILE, ...JSON_FILES].some((ending) => path.endsWith(ending));
  return kind === "link" || (kind === "file" && isOurs);
}
