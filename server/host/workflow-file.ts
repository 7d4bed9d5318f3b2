import type { FileId } from "../language/location";
import { WORKFLOW_FILE } from "../project/file-names";
import type { FileSystem } from "../project/file-system";
import { childOf } from "../project/paths";

/** Users name a workflow by its file or by its folder. */
export function workflowFileAt(files: FileSystem, path: FileId): FileId {
  return files.kindOf(path) === "folder" ? childOf(path, WORKFLOW_FILE) : path;
}
