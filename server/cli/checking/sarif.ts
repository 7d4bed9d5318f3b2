import type { Log, Message, PhysicalLocation } from "sarif";
import { name, version } from "../../../package.json";
import type { Location } from "../../language/location";
import type { Project } from "../../project/project";
import { locationJson } from "../../rules/diagnostics-json";
import type { Finding } from "../../rules/finding";
import { RULES } from "../../rules/registry";
import { repositoryPaths } from "./repository-path";

export function sarifLog(project: Project, findings: readonly Finding[]): Log {
  const nameFile = repositoryPaths();
  const place = (location: Location): PhysicalLocation => {
    const { file, line, col, end_line, end_col } = locationJson(project, location, nameFile);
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
