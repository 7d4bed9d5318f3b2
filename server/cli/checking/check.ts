import type { FileId } from "../../language/location";
import { usersAmong, usersInProject } from "../../project/analysis/source-users";
import type { Project } from "../../project/project";
import { counted } from "../../project/wording";
import { mayExceedHint } from "../../rules/apply-settings";
import { checkFile } from "../../rules/checker";
import type { Finding } from "../../rules/finding";
import { filesBehind, withoutRepeats } from "../../rules/findings-behind";
import type { Rule } from "../../rules/rule";
import { EXIT } from "../exit";
import { filesAt, openProject, toPaths } from "../open-project";
import { formatOf, printReport, type ReportFlags } from "./report";

export async function check(written: string[], flags: ReportFlags & { readonly fix?: boolean }): Promise<void> {
  const paths = toPaths(written);
  const { project } = openProject(paths, flags);
  const files = filesAt(project, paths);
  const areFixesSaved = !flags.fix || (await (await import("./apply-fixes")).applyFixes(project, paths, files));
  const findings = findingsAt(project, files, formatOf(flags) === "json");
  const summary = (count: string): string[] => {
    if (files.length === 0) return ["No .ax files or workflows were found."];
    return [`Checked ${counted(files.length, "file")}: ${count || "no findings"}.`];
  };
  await printReport(project, { findings, subject: written.join(" ") || ".", summary }, flags);
  if (!areFixesSaved) process.exitCode = EXIT.usage;
}

/** All findings of the files, and the errors of whatever else they rest on, since those would stop a run. */
function findingsAt(project: Project, files: readonly FileId[], areHintsShown: boolean): Finding[] {
  const asked = new Set(files);
  const isLoud = (rule: Rule, file: FileId): boolean => mayExceedHint(project, rule, file);
  const inFull = { users: usersInProject(project), isWanted: areHintsShown ? () => true : isLoud };
  const behind = { users: usersAmong(project, files), isWanted: isLoud };
  const findings = filesBehind(project, files).flatMap((file) =>
    asked.has(file)
      ? checkFile(project, file, inFull)
      : checkFile(project, file, behind).filter(({ severity }) => severity === "error"),
  );
  return withoutRepeats(project, findings);
}
