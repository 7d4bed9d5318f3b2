import type { FileId } from "../../language/location";
import type { Finding } from "../../rules/finding";
import { filesBehind } from "../../rules/findings-behind";
import { EXIT } from "../exit";
import { filesAt, type OpenProject, openProject, toPaths } from "../open-project";
import { counted } from "../terminal";
import { printReport, type ReportFlags } from "./report";

export async function check(written: string[], flags: ReportFlags & { readonly fix?: boolean }): Promise<void> {
  const paths = toPaths(written);
  const opened = openProject(paths, flags);
  const files = filesAt(opened.project, paths);
  const areFixesSaved = !flags.fix || (await (await import("./apply-fixes")).applyFixes(opened.project, files));
  const findings = findingsAt(opened, files);
  const summary = (count: string): string[] => {
    if (files.length === 0) return ["No .ax files or workflows were found."];
    return [`Checked ${counted(files.length, "file")}: ${count || "no findings"}.`];
  };
  await printReport(opened.project, { findings, subject: written.join(" ") || ".", summary }, flags);
  if (!areFixesSaved) process.exitCode = EXIT.usage;
}

/** All findings of the files, and the errors of whatever else they rest on, since those would stop a run. */
export function findingsAt({ project, checker }: OpenProject, files: readonly FileId[]): Finding[] {
  const asked = new Set(files);
  const matters = ({ severity, concerns }: Finding): boolean =>
    severity === "error" && (concerns?.some(({ workflow }) => asked.has(workflow)) ?? true);
  return filesBehind(project, files).flatMap((file) =>
    asked.has(file) ? checker.findingsIn(file) : checker.findingsIn(file).filter(matters),
  );
}
