// How the Test Explorer shows one test's result.
import { Location, Range, type TestItem, TestMessage, type TestRun, Uri } from "vscode";
import type { LocationJson } from "../../server/protocol/diagnostics";
import { NOT_RUN, type TestResult } from "../../server/protocol/test-report";
import { shortPlace } from "../files";

const MAX_FRAMES = 8;
/** Values this short are compared on one line. */
const SHORT_VALUE = 40;
const END_OF_LINE = 100_000;

export function showResult(run: TestRun, item: TestItem, result: TestResult): void {
  const { message, actual, expected, location, stack, output, duration_ms } = result;
  const details = [...output, ...(message?.split("\n") ?? [])].map((line) => `  ${line}`);
  // The output is a terminal, which would obey a program's escapes.
  for (const line of [`${result.name} ${result.status}`, ...details])
    run.appendOutput(`${line.replace(/\p{Cc}/gu, "\uFFFD")}\r\n`, undefined, item);
  if (message === null) {
    run.passed(item, duration_ms);
    return;
  }
  const callers = stack.slice(1, MAX_FRAMES).map((frame) => {
    return `Called from \`${frame.function}\` at ${shortPlace({ uri: frame.location.file, range: rangeOf(frame.location) })}.`;
  });
  const lines = [...message.split("\n"), ...callers];
  let shown = new TestMessage(lines.join("\n"));
  if (actual !== undefined && expected !== undefined) {
    // VS Code shows a diff in place of the text, so all but the values must fit in its title.
    const title = lines.filter((line) => !/^(actual|expected): /.test(line)).join(" ");
    const isShort = Math.max(actual.length, expected.length) <= SHORT_VALUE;
    const [wanted, got] = isShort ? [expected, actual] : [spread(expected), spread(actual)];
    shown = TestMessage.diff(title, wanted, got);
  }
  shown.location = new Location(Uri.parse(location.file), rangeOf(location));
  if (message.startsWith(NOT_RUN)) run.errored(item, shown, duration_ms);
  else run.failed(item, shown, duration_ms);
}

export function rangeOf({ line, col, end_line, end_col }: Omit<LocationJson, "file">, part?: "first line"): Range {
  const isCut = part && end_line > line;
  return new Range(line - 1, col - 1, (isCut ? line : end_line) - 1, isCut ? END_OF_LINE : end_col - 1);
}

/** A value in source syntax with each item, field and line of text on a line of its own, which is what a diff goes by. */
function spread(value: string): string {
  let depth = 0;
  const newLine = (): string => `\n${"    ".repeat(depth)}`;
  return value.replace(/"(?:[^"\\]|\\.)*"?|\[\]|\{\}|[[{] ?| ?[\]}]|, /g, (token) => {
    if (token.startsWith('"')) return token.replace(/\\./g, (pair) => (pair === "\\n" ? `\\n${newLine()}` : pair));
    if (token === "[]" || token === "{}") return token;
    const mark = token.trim();
    if (mark === ",") return `,${newLine()}`;
    const opens = mark === "[" || mark === "{";
    depth += opens ? 1 : -1;
    return opens ? mark + newLine() : `,${newLine()}${mark}`;
  });
}
