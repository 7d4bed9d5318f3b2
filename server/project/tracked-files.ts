import type { FileId } from "../language/location";
import type { FileSystem, FolderEntry } from "./file-system";
import { haveSameFields, type Input, keepList, keepObject, type Memo } from "./memo";
import { childOf, folderOf, foldersUpFrom, isInside, nameOf } from "./paths";

/** A file system that asks each thing once, and whose answers are the memo's inputs. */
export interface TrackedFiles extends FileSystem {
  /** Asks again what may differ now that the path has changed. Tells whether anything did. */
  refresh(path: FileId): boolean;
}

type Question = keyof FileSystem;
type Answer<Asked extends Question> = ReturnType<FileSystem[Asked]>;

interface KnownPath {
  readonly path: FileId;
  readonly parent: KnownPath | undefined;
  children: Set<KnownPath> | undefined;
  readonly answers: { [Asked in Question]?: Input<Answer<Asked>> };
}

const QUESTIONS: readonly Question[] = ["read", "list", "kindOf", "realPath"];

export function trackFiles(files: FileSystem, memo: Memo): TrackedFiles {
  const known = new Map<FileId, KnownPath>();
  // A watcher names a file by one path only, so a change must be passed on to the links that lead to it.
  const linkTargets = new Map<FileId, FileId>();

  const ask: { [Asked in Question]: (path: FileId, previous?: Answer<Asked>) => Answer<Asked> } = {
    read: (path, previous) => keepObject(previous, files.read(path)),
    kindOf: (path) => files.kindOf(path),
    realPath: (path) => files.realPath(path),
    list(folder, previous) {
      const entries = files.list(folder).toSorted((left, right) => (left.name < right.name ? -1 : 1));
      for (const { name, isLink } of entries) {
        if (isLink) linkTargets.set(childOf(folder, name), files.realPath(childOf(folder, name)));
      }
      return keepList(previous, entries, haveSameFields);
    },
  };

  function answer<Asked extends Question>(question: Asked, path: FileId): Answer<Asked> {
    const place = remember(path);
    const answers: { [Each in Asked]?: Input<Answer<Each>> } = place.answers;
    answers[question] ??= memo.input(ask[question](path), () => forget(place, question));
    return answers[question].get();
  }

  function remember(path: FileId): KnownPath {
    let place = known.get(path);
    if (!place) {
      const folder = folderOf(path);
      const parent = folder === path ? undefined : remember(folder);
      place = { path, parent, children: undefined, answers: {} };
      if (parent) parent.children = (parent.children ?? new Set()).add(place);
      known.set(path, place);
    }
    return place;
  }

  function forget(place: KnownPath, question: Question): void {
    place.answers[question] = undefined;
    for (let each: KnownPath | undefined = place; each; each = each.parent) {
      const { answers, children } = each;
      if (children?.size || QUESTIONS.some((asked) => answers[asked])) return;
      known.delete(each.path);
      each.parent?.children?.delete(each);
    }
  }

  function askAgain<Asked extends Question>(place: KnownPath | undefined, question: Asked): boolean {
    const input = place?.answers[question];
    if (!input) return false;
    const next = ask[question](place.path, input.peek());
    if (next === input.peek()) return false;
    input.set(next);
    return true;
  }

  function refreshAllUnder(path: FileId): boolean {
    let hasChanged = false;
    const places = [known.get(path)];
    for (const place of places) {
      for (const question of QUESTIONS) hasChanged = askAgain(place, question) || hasChanged;
      for (const child of place?.children ?? []) places.push(child);
    }
    return hasChanged;
  }

  /** A new or deleted file may bring or take its folders with it, with no word about them. */
  function refreshWithFolders(path: FileId): boolean {
    let topmost = path;
    let hasChanged = false;
    for (const each of foldersUpFrom(path)) {
      const knownKind = known.get(each)?.answers.kindOf;
      const parent = known.get(folderOf(each));
      const siblings = parent?.answers.list?.peek();
      if (!knownKind && !siblings) continue;
      const kind = files.kindOf(each);
      const listed: FolderEntry | undefined = siblings?.find(({ name }) => name === nameOf(each));
      const isListedWrongly = siblings !== undefined && listed?.kind !== kind;
      if (isListedWrongly || (each === path && (kind === "folder" || listed?.isLink))) {
        hasChanged = askAgain(parent, "list") || hasChanged;
      }
      if (isListedWrongly || (knownKind && knownKind.peek() !== kind)) topmost = each;
      else if (listed) break;
    }
    return refreshAllUnder(topmost) || hasChanged;
  }

  return {
    read: (file) => answer("read", file),
    list: (folder) => answer("list", folder),
    kindOf: (path) => answer("kindOf", path),
    realPath: (path) => answer("realPath", path),
    refresh(path) {
      const spellings = new Set([path]);
      const links = [...linkTargets];
      for (const [link, target] of links)
        if (isInside(path, link)) spellings.add((target + path.slice(link.length)) as FileId);
      for (const real of [...spellings]) {
        for (const [link, target] of links) {
          if (isInside(real, target)) spellings.add((link + real.slice(target.length)) as FileId);
          else if (isInside(target, real)) spellings.add(link);
        }
      }
      return [...spellings].map(refreshWithFolders).includes(true);
    },
  };
}
