import type { Project } from "../../project/project";
import { diagnosticsJson } from "../../rules/diagnostics-json";
import type { Finding } from "../../rules/finding";
import { EXIT, type ExitStatus } from "../exit";
import type { ProjectFlags } from "../open-project";
import { displayPath, printJson, printLines } from "../terminal";

export interface ReportFlags extends ProjectFlags {
  readonly json?: boolean;
  readonly format?: "text" | "json" | "sarif" | "github";
  readonly denyWarnings?: boolean;
}

interface Report {
  readonly findings: readonly Finding[];
  /** What was checked, as the user named it. */
  readonly subject: string;
  /** The last lines of the text format, given the count of findings in words. */
  summary(count: string, status: ExitStatus): string[];
  readonly extraJson?: object;
}

/** Prints the findings in the chosen format, and sets the exit status. */
export async function printReport(project: Project, report: Report, flags: ReportFlags): Promise<void> {
  const { findings } = report;
  const fails = ({ severity }: Finding): boolean =>
    severity === "error" || (severity === "warning" && flags.denyWarnings === true);
  const status = findings.some(fails) ? EXIT.failed : EXIT.fine;
  process.exitCode = status;
  const shown = findings.filter(({ severity }) => severity !== "hint");
  switch (formatOf(flags)) {
    case "json": {
      const diagnostics = diagnosticsJson(project, findings, displayPath);
      return printJson({ version: 1, file: report.subject, ...report.extraJson, diagnostics });
    }
    case "sarif":
      return printJson((await import("./sarif")).sarifLog(project, shown));
    case "github":
      return printLines((await import("./github")).githubAnnotations(project, shown));
    default: {
      // Most checks find nothing, and measuring text for underlines is slow to load.
      const printer = shown.length > 0 ? await import("../print-findings") : undefined;
      printer?.printFindings(project, shown, process.stdout);
      return printLines(report.summary(printer?.countFindings(shown) ?? "", status));
    }
  }
}

export function formatOf({ json, format }: ReportFlags): ReportFlags["format"] {
  return json ? "json" : format;
}
