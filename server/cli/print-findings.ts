import { counted, type Finding, type Severity } from "../engine/index";
import { excerpt } from "./excerpt";
import { EXIT } from "./exit";
import { type Colors, colorsFor, displayLocation, printable, printError, printLines, type Texts } from "./terminal";

/** For people: each with its excerpt and causes. Hints are left out. */
export function printFindings(project: Texts, findings: readonly Finding[], stream: NodeJS.WriteStream): void {
  const colors = colorsFor(stream);
  printLines(
    findings.filter(({ severity }) => severity !== "hint").flatMap((finding) => render(project, finding, colors)),
    stream,
  );
}

/** An answer about broken files must not read as a clean one: this prints the errors and fails the command. */
export function failOn(texts: Texts, errors: readonly Finding[], consequence: string): void {
  if (errors.length === 0) return;
  printFindings(texts, errors, process.stderr);
  printError(`Because of ${counted(errors.length, "error")} above, ${consequence}.`);
  process.exitCode = EXIT.failed;
}

/** As in "2 errors, 1 warning"; empty if there is nothing but hints. */
export function countFindings(findings: readonly Finding[]): string {
  const nouns: [Severity, string][] = [
    ["error", "error"],
    ["warning", "warning"],
    ["info", "note"],
  ];
  return nouns
    .map(([severity, noun]) => [findings.filter((each) => each.severity === severity).length, noun] as const)
    .filter(([count]) => count > 0)
    .map(([count, noun]) => counted(count, noun))
    .join(", ");
}

function render(project: Texts, finding: Finding, colors: Colors): string[] {
  const { severity, rule, fact, cause, wayOut, location, related } = finding;
  const paint = severity === "error" ? colors.red : severity === "warning" ? colors.yellow : colors.cyan;
  return [
    `${colors.bold(paint(`${severity === "info" ? "note" : severity}[${rule}]`))}: ${colors.bold(printable(fact))}`,
    ...excerpt(project, location, colors, paint),
    ...[cause, wayOut].flatMap((part) => (part ? `  ${printable(part)}` : [])),
    ...(related ?? []).map(
      (each) => `  ${colors.dim(`${printable(displayLocation(project, each.location))}:`)} ${printable(each.message)}`,
    ),
    "",
  ];
}
