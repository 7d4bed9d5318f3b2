import ignore from "ignore";
import picomatch from "picomatch";
import type { FileId } from "../../language/location";
import type { Context } from "../context";
import { IGNORE_FILE } from "../file-names";
import { keepList, keepObject } from "../memo";
import { childOf, folderOf, isInside, nameOf } from "../paths";
import type { Roots } from "../settings";

/** What searches leave out in one folder. */
export interface FolderFilter {
  /** Whether a search from the root would not get here. A search that starts here goes ahead all the same. */
  readonly isSkipped: boolean;
  readonly isInRepository: boolean;
  /** Innermost first. */
  readonly ignores: readonly IgnoreFile[];
  readonly excludes: readonly Patterns[];
}

/** True if they name the path, false if they take it back with `!`, undefined if they do not speak of it. */
type Patterns = (path: FileId, isFolder: boolean) => boolean | undefined;

interface IgnoreFile {
  readonly folder: FileId;
  readonly patterns: Patterns;
}

const OUTERMOST: FolderFilter = { isSkipped: false, isInRepository: false, ignores: [], excludes: [] };

export function createFilters({ memo, files, options }: Context, roots: Roots): (folder: FileId) => FolderFilter {
  /**
   * The `.gitignore` of a folder, for the paths below a folder that it names but an inner one takes back. The library
   * would ignore all of those, so the folders down to that `depth` are taken back here too.
   */
  const ignoreFileBelow = memo.memoize((depth: number) =>
    memo.memoize((folder: FileId): IgnoreFile | undefined => {
      const content = files.read(childOf(folder, IGNORE_FILE));
      if (content.kind !== "text") return undefined;
      const takenBack = Array.from({ length: depth }, (_, above) => `!/${"*/".repeat(above + 1)}`);
      const rules = ignore({ ignorecase: false, allowRelativePaths: true })
        .add(byteByByte(content.text))
        .add(takenBack);
      const patterns: Patterns = (path, isFolder) => {
        const { ignored, unignored } = rules.test(byteByByte(pathBelow(folder, path)) + (isFolder ? "/" : ""));
        return ignored || (unignored ? false : undefined);
      };
      return { folder, patterns };
    }),
  );

  const excludedIn = memo.memoize((folder: FileId): Patterns | undefined => {
    const { exclude } = roots.settingsIn(folder);
    if (exclude.length === 0) return undefined;
    const matches = picomatch(
      exclude.map((glob) => glob.replace(/^\.?\/+|\/+$/g, "")),
      { dot: true, windows: false },
    );
    return (path) => isInside(path, folder) && matches(pathBelow(folder, path));
  });

  const filterIn = memo.memoize((folder: FileId, previous: FolderFilter | undefined): FolderFilter => {
    const above = folderOf(folder) === folder ? OUTERMOST : filterIn(folderOf(folder));
    const isRepository = files.kindOf(childOf(folder, ".git")) !== undefined;
    const isOpened = options.folders().includes(folder);
    const isLeftOut = skips(above, folder, true);
    // As in git, a `.gitignore` has no say beyond its repository.
    const outerIgnores = isRepository || (isOpened && !above.isInRepository) ? [] : above.ignores;
    // A folder that is left out is searched only when it is asked for, and then the lists that name it no longer count.
    const inheritedIgnores = outerIgnores.flatMap((outer) => {
      if (!outer.patterns(folder, true)) return outer;
      return (!isLeftOut && ignoreFileBelow(pathBelow(outer.folder, folder).split("/").length)(outer.folder)) || [];
    });
    const inheritedExcludes = above.excludes.filter((patterns) => !patterns(folder, true));
    const ownExcludes = hasOwnSettings(folder) ? excludedIn(folder) : undefined;
    return keepObject(previous, {
      isSkipped: !isOpened && (above.isSkipped || isLeftOut),
      isInRepository: isRepository || above.isInRepository,
      ignores: keepList(previous?.ignores, [ignoreFileBelow(0)(folder) ?? [], inheritedIgnores].flat()),
      excludes: keepList(previous?.excludes, [ownExcludes ?? [], inheritedExcludes].flat()),
    });
  });

  function hasOwnSettings(folder: FileId): boolean {
    const { file } = roots.settingsIn(folder);
    return file !== undefined && folderOf(file) === folder;
  }

  return filterIn;
}

export function isAlwaysSkipped(name: string): boolean {
  return name === ".git" || name === "node_modules" || name === ".boruna" || isMacMetadata(name);
}

/** On other systems' disks and in archives, macOS keeps a binary `._a.ax` beside each `a.ax`. */
export function isMacMetadata(name: string): boolean {
  return name.startsWith("._");
}

/** For an entry of the filter's folder. */
export function skips(filter: FolderFilter, path: FileId, isFolder: boolean): boolean {
  if (isAlwaysSkipped(nameOf(path)) || isExcluded(filter, path)) return true;
  for (const { patterns } of filter.ignores) {
    const verdict = patterns(path, isFolder);
    if (verdict !== undefined) return verdict;
  }
  return false;
}

export function isExcluded({ excludes }: FolderFilter, path: FileId): boolean {
  return excludes.some((patterns) => patterns(path, false));
}

/** In git, `?` and `[…]` match one byte. Each byte outside ASCII becomes a letter of its own, which no pattern treats specially. */
function byteByByte(text: string): string {
  return text.replace(/\P{ASCII}/gu, (character) =>
    String.fromCharCode(...Array.from(new TextEncoder().encode(character), (byte) => 0x100 + byte)),
  );
}

function pathBelow(folder: FileId, path: FileId): string {
  return path.slice(childOf(folder, "").length);
}
