import type { Project } from "../../project/project";
import { locationJson } from "../../rules/diagnostics-json";
import type { Finding } from "../../rules/finding";
import { printable } from "../terminal";
import { repositoryPaths } from "./repository-path";

/** One workflow command of GitHub Actions for each finding. */
export function githubAnnotations(project: Project, findings: readonly Finding[]): string[] {
  const nameFile = repositoryPaths();
  return findings.map(({ severity, rule, message, location, related = [] }) => {
    const { file, line, col, end_line, end_col } = locationJson(project, location, nameFile);
    // GitHub takes columns only within one line.
    const columns = line === end_line ? { col, endColumn: end_col } : {};
    const properties = Object.entries({ file, line, endLine: end_line, ...columns, title: rule })
      .map(([key, value]) => `${key}=${escapeProperty(String(value))}`)
      .join(",");
    const causes = related.map((each) => {
      const place = locationJson(project, each.location, nameFile);
      return `${place.file}:${place.line}: ${each.message}`;
    });
    const text = [message, ...causes].map(printable).join("\n");
    return `::${severity === "info" ? "notice" : severity} ${properties}::${escapeData(text)}`;
  });
}

function escapeData(text: string): string {
  return text.replace(/[%\r\n]/g, encodeURIComponent);
}

function escapeProperty(text: string): string {
  return escapeData(text).replace(/[:,]/g, encodeURIComponent);
}
