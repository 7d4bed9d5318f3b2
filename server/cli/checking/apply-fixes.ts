import type { FileId } from "../../language/location";
import { isPublished } from "../../project/packages/registry";
import type { Project } from "../../project/project";
import { fixAll } from "../../rules/fix-all";
import { displayPath, printable, printLines } from "../terminal";
import { printLeft, save, whyLeft } from "./save";

/** Saves the safe fixes and lists them on stderr. False if a file could not be written. */
export async function applyFixes(
  project: Project,
  paths: readonly FileId[],
  files: readonly FileId[],
): Promise<boolean> {
  let areAllSaved = true;
  const own = files.filter((file) => !isPublished(file));
  const left = own.filter((file) => whyLeft(project, paths, file));
  for (const { file } of fixAll(project, left)) printLeft(file, whyLeft(project, paths, file) as string);
  for (const { file, text, fixes } of fixAll(
    project,
    own.filter((file) => !left.includes(file)),
  )) {
    if (await save(file, text)) {
      printLines(
        fixes.map((title) => printable(`Fixed ${displayPath(file)}: ${title}`)),
        process.stderr,
      );
      project.changed(file);
    } else areAllSaved = false;
  }
  return areAllSaved;
}
