import type { FileId } from "../../language/location";
import { SOURCE_EXTENSION } from "../../project/file-names";
import type { MeaningfulName } from "../../project/json/document";
import { moduleFile, SOURCE_FOLDER } from "../../project/packages/manifest";
import {
  childOf,
  folderOf,
  foldersUpFrom,
  isAbsolutePath,
  isInside,
  relativePath,
  resolvePath,
} from "../../project/paths";
import type { Project } from "../../project/project";
import type { TextEdit } from "../../project/text-edit";
import type { Move } from "../results";
import { filesAround } from "../search";
import { inQuotes, pathNamedBy } from "./names";

/** Keeps every path in our JSON files true, whichever end of it moves. The edits apply before the move. */
export function pathEdits(project: Project, moves: readonly Move[]): TextEdit[] {
  const destinations = new Map(moves.map(({ from, to }) => [from, to]));
  function moved(path: FileId): FileId {
    const from = foldersUpFrom(path).find((each) => destinations.has(each));
    return from ? ((destinations.get(from) + path.slice(from.length)) as FileId) : path;
  }

  const [first] = moves;
  return (first ? filesAround(project, first.from) : []).flatMap((file) => {
    if (project.roleOf(file) === "source") return [];
    return (project.json(file)?.names ?? []).flatMap((name) => {
      const target = pathNamedBy(name);
      const text = target && spelling(name, folderOf(moved(file)), moved(target));
      return text === undefined ? [] : { ...name.location, text: inQuotes(text) };
    });
  });
}

/** Undefined if the name still leads there, or cannot. */
function spelling({ meaning, text }: MeaningfulName, folder: FileId, target: FileId): string | undefined {
  if (meaning === "module-name") {
    const sources = childOf(folder, SOURCE_FOLDER);
    if (moduleFile(folder, text) === target || !isInside(target, sources)) return undefined;
    return target.endsWith(SOURCE_EXTENSION)
      ? relativePath(sources, target).slice(0, -SOURCE_EXTENSION.length)
      : undefined;
  }
  if (resolvePath(folder, text) === target) return undefined;
  if (isAbsolutePath(text)) return target;
  const path = relativePath(folder, target);
  return text.startsWith("./") && !path.startsWith("../") ? `./${path}` : path;
}
