import { join } from "node:path";
import { URI } from "vscode-uri";
import type { Finding, Severity } from "../../rules/finding";
import { type Diagnostic, DiagnosticSeverity, DiagnosticTag } from "../library";
import type { Session } from "../session";

export const DIAGNOSTIC_SOURCE = "boruna";

const SEVERITIES: Record<Severity, DiagnosticSeverity> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
};

// The build puts the page beside the bundle.
const RULE_PAGE = `${URI.file(join(__dirname, "rules.md"))}#{rule}`;

export function toDiagnostic({ client, convert }: Session, finding: Finding): Diagnostic {
  const diagnostic: Diagnostic = {
    range: convert.linesOf(finding.location.file).range(finding.location),
    severity: SEVERITIES[finding.severity],
    code: finding.rule,
    source: DIAGNOSTIC_SOURCE,
    message: finding.message,
  };
  if (client.codeDescriptions) {
    diagnostic.codeDescription = { href: (client.ruleLink ?? RULE_PAGE).replace("{rule}", finding.rule) };
  }
  if (finding.isUnnecessary && client.diagnosticTags.includes(DiagnosticTag.Unnecessary)) {
    diagnostic.tags = [DiagnosticTag.Unnecessary];
  }
  if (finding.related?.length && client.relatedInformation) {
    diagnostic.relatedInformation = finding.related.map(({ location, message }) => ({
      location: convert.location(location),
      message,
    }));
  }
  return diagnostic;
}
