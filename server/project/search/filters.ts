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
  /** Innermost first. Those that name this folder itself are dropped, since it was asked for in spite of them. */
  readonly ignores: readonly Patterns[];
  readonly excludes: readonly Patterns[];
}

/** True if they name the path, false if they take it back with `!`, undefined if they do not speak of it. */
type Patterns = (path: FileId, isFolder: boolean) => boolean | undefined;

export const ALWAYS_SKIPPED: ReadonlySet<string> = new Set([".git", "node_modules", ".boruna"]);
const OUTERMOST: FolderFilter = { isSkipped: false, isInRepository: false, ignores: [], excludes: [] };

export function createFilters({ memo, files, options }: Context, roots: Roots): (folder: FileId) => FolderFilter {
  const ignoredIn = memo.memoize((folder: FileId): Patterns | undefined => {
    const content = files.read(childOf(folder, IGNORE_FILE));
    if (content.kind !== "text") return undefined;
    const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(content.text);
    return (path, isFolder) => {
      const { ignored, unignored } = rules.test(pathBelow(folder, path) + (isFolder ? "/" : ""));
      return ignored || (unignored ? false : undefined);
    };
  });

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
    const inherit = (own: Patterns | undefined, outer: readonly Patterns[]): Patterns[] => [
      ...(own ? [own] : []),
      ...outer.filter((patterns) => !patterns(folder, true)),
    ];
    // As in git, a `.gitignore` has no say beyond its repository.
    const outerIgnores = isRepository || (isOpened && !above.isInRepository) ? [] : above.ignores;
    const ownExcludes = hasOwnSettings(folder) ? excludedIn(folder) : undefined;
    return keepObject(previous, {
      isSkipped: !isOpened && (above.isSkipped || skips(above, folder, true)),
      isInRepository: isRepository || above.isInRepository,
      ignores: keepList(previous?.ignores, inherit(ignoredIn(folder), outerIgnores)),
      excludes: keepList(previous?.excludes, inherit(ownExcludes, above.excludes)),
    });
  });

  function hasOwnSettings(folder: FileId): boolean {
    const { file } = roots.settingsIn(folder);
    return file !== undefined && folderOf(file) === folder;
  }

  return filterIn;
}

/** For an entry of the filter's folder. */
export function skips(filter: FolderFilter, path: FileId, isFolder: boolean): boolean {
  if (ALWAYS_SKIPPED.has(nameOf(path)) || isExcluded(filter, path)) return true;
  for (const patterns of filter.ignores) {
    const verdict = patterns(path, isFolder);
    if (verdict !== undefined) return verdict;
  }
  return false;
}

export function isExcluded({ excludes }: FolderFilter, path: FileId): boolean {
  return excludes.some((patterns) => patterns(path, false));
}

function pathBelow(folder: FileId, path: FileId): string {
  return path.slice(childOf(folder, "").length);
}
