import type { FileId } from "../language/location";
import type { Project } from "../project/project";
import { searchedFolders } from "./source/search";

/** The file, and every file of ours in its project and in the editor's folders. */
export function filesAround(project: Project, file: FileId): FileId[] {
  return [...new Set([file, ...searchedFolders(project, file).flatMap((folder) => project.filesIn(folder))])];
}
