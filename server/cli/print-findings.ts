import type { Engine, Finding, Location } from "../engine/index";
import type { Severity } from "../protocol/diagnostics";
import { placeText } from "../protocol/run-text";
import { counted } from "../protocol/text";
import { type Colors, colorsFor, EXIT, printable, printError, printLines } from "./terminal";

/** For people: each with its excerpt and causes. Hints are left out. */
export function printFindings(engine: Engine, findings: readonly Finding[], stream: NodeJS.WriteStream): void {
  const colors = colorsFor(stream);
  printLines(
    findings.filter(({ severity }) => severity !== "hint").flatMap((finding) => render(engine, finding, colors)),
    stream,
  );
}

/** An answer about broken files must not read as a clean one: this prints the errors and fails the command. */
export function failOn(engine: Engine, errors: readonly Finding[], consequence: string): void {
  if (errors.length === 0) return;
  printFindings(engine, errors, process.stderr);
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

function render(engine: Engine, finding: Finding, colors: Colors): string[] {
  const { severity, rule, fact, cause, wayOut, location, related } = finding;
  const paint = severity === "error" ? colors.red : severity === "warning" ? colors.yellow : colors.cyan;
  return [
    `${colors.bold(paint(`${severity === "info" ? "note" : severity}[${rule}]`))}: ${colors.bold(printable(fact))}`,
    ...excerpt(engine, location, colors, paint),
    ...[cause, wayOut].flatMap((part) => (part ? `  ${printable(part)}` : [])),
    ...(related ?? []).map(
      (each) => `  ${colors.dim(`${printable(placeText(engine.locate(each.location)))}:`)} ${printable(each.message)}`,
    ),
    "",
  ];
}

/** How much of a very long line is shown before and from the start of the underline. */
const MAX_BEFORE = 80;
const MAX_AFTER = 120;

/** The place, its first line of text, and an underline painted by `paint`. */
export function excerpt(engine: Engine, location: Location, colors: Colors, paint: Colors["red"]): string[] {
  const source = engine.text(location.file);
  const { line, character } = source.positionAt(location.start);
  const gutter = " ".repeat(String(line + 1).length);
  const place = `${gutter}${colors.dim("-->")} ${printable(placeText(engine.locate(location)))}`;
  const text = source.lineText(line);
  if (text.trim() === "") return [place];
  const from = Math.max(0, character - MAX_BEFORE);
  const to = Math.min(text.length, character + MAX_AFTER);
  const markEnd = Math.min(to, character + location.end - location.start);
  const shown = (start: number, end: number): string => printable(text.slice(start, end)).replaceAll("\t", "    ");
  const before = (from > 0 ? "…" : "") + shown(from, character);
  const marked = shown(character, markEnd);
  const after = shown(markEnd, to) + (to < text.length ? "…" : "");
  const underline = " ".repeat(widthOf(before)) + paint("^".repeat(Math.max(1, widthOf(marked))));
  return [
    place,
    `${colors.dim(`${line + 1} |`)} ${before}${marked}${after}`,
    `${colors.dim(`${gutter} |`)} ${underline}`,
  ];
}

/** The library takes longer to load than a small check to run, and most lines do not need it. */
function widthOf(text: string): number {
  if (/^[ -~…]*$/.test(text)) return text.length;
  return (require("string-width") as typeof import("string-width")).default(text);
}
