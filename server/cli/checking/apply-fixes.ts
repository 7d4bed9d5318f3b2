import type { FileId } from "../../language/location";
import { isPublished } from "../../project/packages/registry";
import type { Project } from "../../project/project";
import { fixAll } from "../../rules/fix-all";
import { displayPath, printable, printLines } from "../terminal";
import { save } from "./save";

/** Saves the safe fixes and lists them on stderr. False if a file could not be written. */
export async function applyFixes(project: Project, files: readonly FileId[]): Promise<boolean> {
  let areAllSaved = true;
  const own = files.filter((file) => !isPublished(file));
  for (const { file, text, fixes } of fixAll(project, own)) {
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
