// Test results and coverage in the formats that CI services read.
import { placeText } from "../protocol/run-text";
import type { FileCoverage, TestReport, TestResult } from "../protocol/test-report";
import { printable } from "./terminal";

/** One suite for each file. An error in what the tests rest on is a case too, so that no service shows the run as clean. */
export function junitXml({ tests, failed, errors }: TestReport): string[] {
  const byFile = new Map<string, TestResult[]>();
  for (const test of tests) (byFile.get(test.file) ?? byFile.set(test.file, []).get(test.file))?.push(test);
  const suites = [...byFile].flatMap(([name, results]) => {
    const failures = results.filter(({ status }) => status === "failed").length;
    const attributes = { name, tests: results.length, failures, errors: 0, time: secondsOf(results) };
    return element("testsuite", attributes, results.flatMap(testCase));
  });
  const errorCases = errors.flatMap(({ rule, message, location }) =>
    element("testcase", { name: `${rule} at ${placeText(location)}`, classname: location.file }, [
      textElement("error", { message, type: rule }, message),
    ]),
  );
  const ofErrors = { name: "errors", tests: errors.length, failures: 0, errors: errors.length };
  const totals = {
    tests: tests.length + errors.length,
    failures: failed,
    errors: errors.length,
    time: secondsOf(tests),
  };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    ...element("testsuites", totals, [
      ...suites,
      ...(errors.length > 0 ? element("testsuite", ofErrors, errorCases) : []),
    ]),
  ];
}

function testCase(result: TestResult): string[] {
  const { name, file, message, location, output } = result;
  const attributes = { name, classname: file, file, time: secondsOf([result]) };
  const failure =
    message === null
      ? []
      : textElement("failure", { message: message.split("\n")[0] ?? "" }, `${message}\nat ${placeText(location)}`);
  return element(
    "testcase",
    attributes,
    [failure, output.length > 0 ? textElement("system-out", {}, output.join("\n")) : []].flat(),
  );
}

function secondsOf(results: readonly TestResult[]): string {
  return (results.reduce((sum, { duration_ms }) => sum + duration_ms, 0) / 1000).toFixed(3);
}

type Attributes = Readonly<Record<string, string | number>>;

function element(name: string, attributes: Attributes, children: readonly string[]): string[] {
  const start = startTag(name, attributes);
  return children.length === 0 ? [`${start}/>`] : [`${start}>`, ...children.map((line) => `  ${line}`), `</${name}>`];
}

function textElement(name: string, attributes: Attributes, text: string): string {
  return `${startTag(name, attributes)}>${text.split("\n").map(escaped).join("\n")}</${name}>`;
}

function startTag(name: string, attributes: Attributes): string {
  return `<${name}${Object.entries(attributes)
    .map(([key, value]) => ` ${key}="${escaped(String(value))}"`)
    .join("")}`;
}

const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML has no way to write most control characters, or the last two of the basic plane. */
function escaped(text: string): string {
  return printable(text).replace(/[&<>"\ufffe\uffff]/g, (character) => ENTITIES[character] ?? "\ufffd");
}

/** A line counts as often as its least run statement, so that a branch that never ran is not hidden by its `if`. */
export function lcovText(files: readonly FileCoverage[]): string {
  const records = files.flatMap(({ file, statements, uncovered }) => {
    const counts = new Map<number, number>();
    for (const { line, count } of statements) counts.set(line, Math.min(count, counts.get(line) ?? count));
    const lines = [...counts].map(([line, count]) => `DA:${line},${count}`);
    return [
      `SF:${printable(file)}`,
      ...lines,
      `LF:${counts.size}`,
      `LH:${counts.size - uncovered.length}`,
      "end_of_record",
    ];
  });
  return records.map((line) => `${line}\n`).join("");
}
