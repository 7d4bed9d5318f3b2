// Findings in the forms that code hosts read.
import type { Log, Message, PhysicalLocation } from "sarif";
import { name, version } from "../../package.json";
import { type Engine, type Finding, type Location, RULES } from "../engine/index";
import { printable } from "./terminal";

export function sarifLog(engine: Engine, findings: readonly Finding[]): Log {
  const place = (location: Location): PhysicalLocation => {
    const { file, line, col, end_line, end_col } = engine.locateInRepository(location);
    return {
      artifactLocation: { uri: file.split("/").map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" },
      region: { startLine: line, startColumn: col, endLine: end_line, endColumn: end_col },
    };
  };
  const rules = RULES.map((rule) => ({ id: rule.name, shortDescription: { text: rule.summary } }));
  return {
    $schema: "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name, version, rules } },
        columnKind: "utf16CodeUnits",
        results: findings.map(({ rule, severity, message, location, related = [] }) => ({
          ruleId: rule,
          ruleIndex: rules.findIndex(({ id }) => id === rule),
          level: severity === "error" || severity === "warning" ? severity : "note",
          message: plainMessage(message),
          locations: [{ physicalLocation: place(location) }],
          relatedLocations: related.map((each, id) => ({
            id,
            physicalLocation: place(each.location),
            message: plainMessage(each.message),
          })),
        })),
      },
    ],
  };
}

/** Even in SARIF's plain text, braces are placeholders and brackets can start a link. */
function plainMessage(text: string): Message {
  return { text: text.replace(/[{}]/g, "$&$&").replace(/[[\]]/g, "\\$&") };
}

/** One workflow command of GitHub Actions for each finding. */
export function githubAnnotations(engine: Engine, findings: readonly Finding[]): string[] {
  return findings.map(({ severity, rule, message, location, related = [] }) => {
    const { file, line, col, end_line, end_col } = engine.locateInRepository(location);
    // GitHub takes columns only within one line.
    const columns = line === end_line ? { col, endColumn: end_col } : {};
    const properties = Object.entries({ file, line, endLine: end_line, ...columns, title: rule })
      .map(([key, value]) => `${key}=${escapeProperty(String(value))}`)
      .join(",");
    const causes = related.map((each) => {
      const place = engine.locateInRepository(each.location);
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
