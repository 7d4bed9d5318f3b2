import type { FileId } from "../../language/location";
import type { Finding } from "../../rules/finding";
import { filesBehind } from "../../rules/findings-behind";
import { isFatal } from "../../rules/registry";
import { EXIT } from "../exit";
import type { OpenProject } from "../open-project";
import { counted, printError } from "../terminal";

/** Errors in the files, or behind them, that may hide a capability from any analysis. */
export function hidingErrors({ project, checker }: OpenProject, files: readonly FileId[]): Finding[] {
  const mayHide = (finding: Finding): boolean =>
    (isFatal(finding) && !HIDE_NOTHING.includes(finding.rule)) ||
    finding.rule === "unknown-capability" ||
    finding.rule === "unresolved-dependency";
  return filesBehind(project, files).flatMap((file) => checker.findingsIn(file).filter(mayHide));
}

const HIDE_NOTHING: readonly Finding["rule"][] = [
  "type-mismatch",
  "unknown-field",
  "immutable-assignment",
  "misplaced-jump",
  "non-exhaustive-match",
  "invalid-demo",
];

/** An answer about broken files must not read as a clean one: this prints the errors and fails the command. */
export async function failOn({ project }: OpenProject, errors: readonly Finding[], consequence: string): Promise<void> {
  if (errors.length === 0) return;
  (await import("../print-findings")).printFindings(project, errors, process.stderr);
  printError(`Because of ${counted(errors.length, "error")} above, ${consequence}.`);
  process.exitCode = EXIT.failed;
}
