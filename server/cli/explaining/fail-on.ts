import type { Project } from "../../project/project";
import { counted } from "../../project/wording";
import type { Finding } from "../../rules/finding";
import { EXIT } from "../exit";
import { printError } from "../terminal";

/** An answer about broken files must not read as a clean one: this prints the errors and fails the command. */
export async function failOn(project: Project, errors: readonly Finding[], consequence: string): Promise<void> {
  if (errors.length === 0) return;
  (await import("../print-findings")).printFindings(project, errors, process.stderr);
  printError(`Because of ${counted(errors.length, "error")} above, ${consequence}.`);
  process.exitCode = EXIT.failed;
}
