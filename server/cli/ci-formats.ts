// Findings in the forms that code hosts read.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Log, Message, PhysicalLocation, ReportingDescriptor } from "sarif";
import { name, version } from "../../package.json";
import { type Engine, type Finding, type Location, RULES } from "../engine/index";
import { printable } from "./terminal";

const MAX_DESCRIPTION_LENGTH = 1024;

export function sarifLog(engine: Engine, findings: readonly Finding[]): Log {
  const place = (location: Location): PhysicalLocation => {
    const { file, line, col, end_line, end_col } = engine.locateInRepository(location);
    return {
      artifactLocation: { uri: file.split("/").map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" },
      region: { startLine: line, startColumn: col, endLine: end_line, endColumn: end_col },
    };
  };
  const stop = ({ location, message }: Pick<Finding, "location" | "message">) => ({
    physicalLocation: place(location),
    message: plainMessage(message),
  });
  const rules = describeRules();
  return {
    $schema: "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name, version, rules } },
        columnKind: "utf16CodeUnits",
        results: findings.map(({ rule, severity, message, location, related = [], route }) => ({
          ruleId: rule,
          ruleIndex: rules.findIndex(({ id }) => id === rule),
          level: severity === "error" || severity === "warning" ? severity : "note",
          message: plainMessage(message),
          locations: [{ physicalLocation: place(location) }],
          relatedLocations: related.map((each, id) => ({ id, ...stop(each) })),
          codeFlows: route && [{ threadFlows: [{ locations: route.map((each) => ({ location: stop(each) })) }] }],
        })),
      },
    ],
  };
}

/** GitHub shows a rule's full description above an alert, and its help below. Both come from the manual's page. */
function describeRules(): ReportingDescriptor[] {
  const sections = readFileSync(join(__dirname, "rules.md"), "utf8").replaceAll("\r", "").split(/^## /m);
  return RULES.map(({ name: id, summary }) => {
    const section = sections.find((each) => each.startsWith(`${id}\n`))?.slice(id.length) ?? summary;
    // Links to the manual's other pages would lead nowhere.
    const markdown = section.replace(/\[([^\]\n]+)\]\((?:[\w-]+\.md)?(?:#[\w-]+)?\)/g, "$1").trim();
    const [opening = ""] = markdown.split("\n\n");
    const fullDescription = { text: opening.replaceAll("\n", " ").slice(0, MAX_DESCRIPTION_LENGTH) };
    return { id, shortDescription: { text: summary }, fullDescription, help: { text: markdown, markdown } };
  });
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
    // GitHub annotates only ten findings of a kind, and its log shows nothing of the rest but this text.
    const text = [`${file}:${line}:${col}: ${message}`, ...causes].map(printable).join("\n");
    return `::${severity === "info" ? "notice" : severity} ${properties}::${escapeData(text)}`;
  });
}

function escapeData(text: string): string {
  return text.replace(/[%\r\n]/g, encodeURIComponent);
}

function escapeProperty(text: string): string {
  return escapeData(text).replace(/[:,]/g, encodeURIComponent);
}
