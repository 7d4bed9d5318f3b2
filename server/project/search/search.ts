import type { FileId } from "../../language/location";
import type { Context } from "../context";
import {
  DEMO_FILE,
  MANIFEST_FILE,
  PACKAGE_POLICY_FILE,
  SCENARIO_ENDING,
  SETTINGS_FILE,
  SOURCE_EXTENSION,
  WORKFLOW_FILE,
} from "../file-names";
import { type FolderEntry, whyUnlistable } from "../file-system";
import { haveSameFields, keepList, keepObject } from "../memo";
import { childOf, folderOf, isInside, nameOf } from "../paths";
import type { ClosedFolder } from "../project";
import type { Roots } from "../settings";
import { createFilters, isAlwaysSkipped, isExcluded, isMacMetadata, skips } from "./filters";

/** A search looks only at names, so editing a file never repeats one, unless that file is a `.gitignore` or a `boruna.json`. */
export interface Search {
  /** The files in or below the folder that have a name of ours, sorted, less what is skipped. */
  candidatesIn(folder: FileId): Found;
  /** The files of `candidatesIn` that have this name. */
  filesNamed(name: string, folder: FileId): readonly FileId[];
  /** Every source file in or below the folder, even those that other searches skip, less macOS's `._` files. */
  allSourcesIn(folder: FileId): Found;
  isSkipped(path: FileId): boolean;
  /** Whether an `exclude` that holds in the folder names the path. */
  isExcludedFor(folder: FileId, path: FileId): boolean;
}

interface Found {
  readonly files: readonly FileId[];
  readonly closed: readonly ClosedFolder[];
}

// Policies and calibrations are found through the workflows that they serve.
const NAMES: ReadonlySet<string> = new Set([
  WORKFLOW_FILE,
  MANIFEST_FILE,
  PACKAGE_POLICY_FILE,
  SETTINGS_FILE,
  DEMO_FILE,
]);

export function createSearch(context: Context, roots: Roots): Search {
  const { memo, files } = context;
  const filterIn = createFilters(context, roots);

  const entriesIn = memo.memoize<FileId, readonly FolderEntry[]>((folder, previous) => {
    const filter = filterIn(folder);
    const entries = files
      .list(folder)
      .filter(
        ({ name, kind }) =>
          kind === "folder" || isSourceName(name) || NAMES.has(name) || name.endsWith(SCENARIO_ENDING),
      )
      .filter(({ name, kind }) => !skips(filter, childOf(folder, name), kind === "folder"));
    return keepList(previous, entries, haveSameFields);
  });

  const candidatesIn = memo.memoize<FileId, Found>((folder, previous) => walk(folder, entriesIn, previous));
  const whyClosed = memo.memoize((folder: FileId) => whyUnlistable(files, folder));

  const byName = memo.memoize((name: string) =>
    memo.memoize<FileId, readonly FileId[]>((folder, previous) =>
      keepList(
        previous,
        candidatesIn(folder).files.filter((file) => nameOf(file) === name),
      ),
    ),
  );

  /** Links come last, so that whatever has a path without one is found under that path. */
  function walk(start: FileId, list: (folder: FileId) => readonly FolderEntry[], previous?: Found): Found {
    const found: FileId[] = [];
    const closed: ClosedFolder[] = [];
    const realStart = files.realPath(start);
    const seen = new Set<FileId>();
    const links: { path: FileId; entry: FolderEntry }[] = [];
    const visit = (path: FileId, real: FileId, kind: FolderEntry["kind"]): void => {
      // What a JSON file means depends on its folder, so each link to one is a file of its own.
      if (seen.has(real) && (kind === "folder" || isSourceName(path))) return;
      seen.add(real);
      if (kind === "file") found.push(path);
      const entries = kind === "folder" ? list(path) : [];
      const reason = kind === "folder" && entries.length === 0 && whyClosed(path);
      if (reason) closed.push({ folder: path, reason });
      for (const entry of entries) {
        if (entry.isLink) links.push({ path: childOf(path, entry.name), entry });
        else visit(childOf(path, entry.name), childOf(real, entry.name), entry.kind);
      }
    };
    visit(start, realStart, "folder");
    for (const { path, entry } of links) {
      const real = files.realPath(path);
      if (!isInside(realStart, real)) visit(path, real, entry.kind);
    }
    return keepObject(previous, {
      files: keepList(previous?.files, found.sort()),
      closed: keepList(previous?.closed, closed, haveSameFields),
    });
  }

  function sourcesAndFoldersIn(folder: FileId): FolderEntry[] {
    return files
      .list(folder)
      .filter(({ name, kind }) => kind === "folder" || (isSourceName(name) && !isMacMetadata(name)));
  }

  return {
    candidatesIn,
    filesNamed: (name, folder) => byName(name)(folder),
    allSourcesIn: memo.memoize((folder, previous) => walk(folder, sourcesAndFoldersIn, previous)),
    isSkipped(path) {
      // Asking about each folder below one of these would fill the memo with what is never needed.
      const opened = context.options.folders().filter((folder) => isInside(path, folder));
      const inner = path.slice(Math.max(0, ...opened.map(({ length }) => length)));
      if (inner.split("/").some(isAlwaysSkipped)) return true;
      if (inner === "") return false;
      const filter = filterIn(folderOf(path));
      return filter.isSkipped || skips(filter, path, files.kindOf(path) === "folder");
    },
    isExcludedFor: (folder, path) => isExcluded(filterIn(folder), path),
  };
}

export function isSourceName(name: string): boolean {
  return name.endsWith(SOURCE_EXTENSION);
}
