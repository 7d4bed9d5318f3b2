import type { FileId } from "../language/location";
import type { Project } from "../project/project";

/** The files of ours in the editor's folders, and the given one wherever it lies. */
export function filesAround(project: Project, ...files: readonly FileId[]): FileId[] {
  return [...new Set([...files, ...project.options.folders.flatMap((folder) => project.filesIn(folder))])];
}
