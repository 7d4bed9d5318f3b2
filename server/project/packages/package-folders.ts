import type { FileId } from "../../language/location";
import type { FileSystem } from "../file-system";
import { childOf, isInside, relativePath, resolvePath } from "../paths";
import type { Roots } from "../roots";

export const LIBS_FOLDER = "libs";

export interface PackageFolder {
  readonly name: string;
  readonly folder: FileId;
}

/** A link to another part of the project stands for that folder, whose files are those that are checked and edited. */
export function packageFoldersIn(files: FileSystem, roots: Roots, libs: FileId): PackageFolder[] {
  const inProject = (link: FileId): FileId => {
    const root = roots.rootAbove(libs);
    const target = files.realPath(link);
    return root && isInside(target, files.realPath(root))
      ? resolvePath(root, relativePath(files.realPath(root), target))
      : link;
  };
  return files.list(libs).flatMap(({ name, kind, isLink }) => {
    const folder = childOf(libs, name);
    return kind === "folder" ? { name, folder: isLink ? inProject(folder) : folder } : [];
  });
}
