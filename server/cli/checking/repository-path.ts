import { repositoryRoot, toFileId } from "../../host/disk";
import type { FileId } from "../../language/location";
import { relativePath } from "../../project/paths";

/** Code hosts place a finding by its path from the repository's root, wherever the command ran. */
export function repositoryPaths(): (file: FileId) => string {
  const root = repositoryRoot(toFileId(".")) ?? toFileId(".");
  return (file) => relativePath(root, file);
}
