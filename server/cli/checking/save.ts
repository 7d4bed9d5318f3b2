import { writeText } from "../../host/write-text";
import type { FileId } from "../../language/location";
import { isPublished } from "../../project/packages/registry";
import { isInside } from "../../project/paths";
import type { Project } from "../../project/project";
import { displayPath, printable, printError, printLines } from "../terminal";

/** Why a file that a search found must not be written: it is a link, and what it leads to was not asked for. */
export function whyLeft({ files }: Project, paths: readonly FileId[], file: FileId): string | undefined {
  const real = files.realPath(file);
  if (real === file || paths.includes(file)) return undefined;
  if (isPublished(real)) return "it leads to a published package";
  return paths.some((path) => isInside(real, files.realPath(path))) ? undefined : "it leads outside the paths given";
}

export function printLeft(file: FileId, reason: string): void {
  printLines([printable(`Left ${displayPath(file)} as it is, since ${reason}.`)], process.stderr);
}

/** False, after saying why, if the file keeps its old text. The other files are still worth saving. */
export async function save(file: FileId, text: string): Promise<boolean> {
  try {
    await writeText(file, text);
    return true;
  } catch (error) {
    printError((error as Error).message);
    return false;
  }
}
