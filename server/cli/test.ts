// The command `test`.
import { type Engine, openProject, type TestRun, type Tests, UsageProblem } from "../engine/index";
import { nodeHost, watchHeap } from "../host/index";
import { placeText } from "../protocol/run-text";
import { type FileCoverage, NOT_RUN, noTestsMessage, type TestResult } from "../protocol/test-report";
import { counted } from "../protocol/text";
import { excerpt, printFindings } from "./print-findings";
import { type Colors, colorsFor, EXIT, printable, printJson, printLines } from "./terminal";
import { junitXml, lcovText } from "./test-formats";
import { onceOrWatching } from "./watch";

const MAX_FRAMES_SHOWN = 8;
const MAX_OUTPUT_SHOWN = 12;

interface TestFlags {
  readonly filter?: string;
  readonly seed?: string;
  readonly watch?: boolean;
  readonly coverage?: boolean;
  readonly lcov?: string;
  readonly json?: boolean;
  readonly format?: "text" | "json" | "junit";
}

export async function test(written: string[], flags: TestFlags): Promise<void> {
  // In `--lcov price.ax` the flag has taken what was meant as the path to test.
  if (/\.(ax|json)$/i.test(flags.lcov ?? "")) {
    throw new UsageProblem(`\`--lcov\` would overwrite \`${flags.lcov}\`. Give it a name such as \`lcov.info\`.`);
  }
  const host = nodeHost();
  const open = (watched = {}): Engine => openProject({ ...host, ...watched }, written.length > 0 ? written : ["."]);
  let tests: Tests | undefined;
  const lcov = flags.lcov === undefined ? undefined : host.resolve(flags.lcov);
  async function work(engine: Engine): Promise<void> {
    tests ??= await engine.tests();
    const { coverage } = await runAndPrint(engine, tests, flags);
    if (!lcov || !coverage) return;
    await host.writeText(lcov, lcovText(coverage.files)).catch((error) => {
      throw new UsageProblem(error.message);
    });
  }
  await onceOrWatching(flags.watch, open, work, lcov);
}

async function runAndPrint(engine: Engine, tests: Tests, flags: TestFlags): Promise<TestRun["report"]> {
  const { filter, seed, lcov } = flags;
  const run = await tests.run({
    filter,
    seed: seed === undefined ? undefined : /^\d+$/.test(seed) ? Number(seed) : Number.NaN,
    coverage: flags.coverage || lcov !== undefined,
    interruption: watchHeap(),
  });
  const { report, errors } = run;
  if (report.tests.length === 0 && errors.length === 0) throw new UsageProblem(noTestsMessage(filter));
  process.exitCode = report.status === "passed" ? EXIT.fine : EXIT.failed;
  const format = flags.json ? "json" : flags.format;
  if (format === "json") printJson(report);
  else if (format === "junit") printLines(junitXml(report));
  else printText(engine, run, flags.coverage === true);
  return report;
}

function printText(engine: Engine, run: TestRun, showsCoverage: boolean): void {
  const { report, errors } = run;
  const colors = colorsFor(process.stdout);
  printFindings(engine, errors, process.stdout);
  const failures = report.tests.filter(({ status }) => status === "failed");
  // The errors above say why these did not run.
  const unrun = failures.filter(({ message }) => errors.length > 0 && message?.startsWith(NOT_RUN));
  const counts = [
    colors.green(`${report.passed} passed`),
    failures.length > unrun.length ? colors.red(`${failures.length - unrun.length} failed`) : [],
    unrun.length > 0 ? colors.red(`${unrun.length} could not run`) : [],
  ].flat();
  const files = new Set(report.tests.map(({ file }) => file)).size;
  const mistakes = errors.length > 0 ? ` What they rest on has ${counted(errors.length, "error")}.` : "";
  const skipped = new Set(unrun);
  printLines([
    ...failures.flatMap((result) => (skipped.has(result) ? [] : describeFailure(engine, run, result, colors))),
    ...(showsCoverage && report.coverage ? describeCoverage(report.coverage.files) : []),
    `${counted(report.tests.length, "test")} in ${counted(files, "file")}: ${counts.join(", ")}.${mistakes}`,
  ]);
}

function describeFailure(engine: Engine, run: TestRun, result: TestResult, colors: Colors): string[] {
  const { name, file, message, location, stack, output } = result;
  const [fact = "", ...details] = (message ?? "").split("\n");
  const place = run.locationOf(location);
  // A recursion has the same frame many times over, and a host function's frame lies at its call.
  const frames = stack
    .filter(
      (frame, index) => index > 0 && placeText(frame.location) !== placeText(stack[index - 1]?.location ?? location),
    )
    .slice(0, MAX_FRAMES_SHOWN);
  const callers = frames.map((frame) => [placeText(frame.location), `called from \`${frame.function}\``]);
  const isPlaced = [location, ...frames.map((frame) => frame.location)].some((each) => each.file === file);
  const related = isPlaced ? callers : [...callers, [file, "the test"]];
  const shown = output.length > MAX_OUTPUT_SHOWN ? ["…", ...output.slice(-MAX_OUTPUT_SHOWN)] : output;
  return [
    `${colors.bold(colors.red(`failed[${printable(name)}]`))}: ${colors.bold(printable(fact))}`,
    ...(place ? excerpt(engine, place, colors, colors.red) : []),
    ...details.map((line) => `  ${printable(line)}`),
    ...related.map(([where = "", what = ""]) => `  ${colors.dim(`${printable(where)}:`)} ${printable(what)}`),
    ...shown.map((line) => colors.dim(`  > ${printable(line)}`)),
    "",
  ];
}

function describeCoverage(files: readonly FileCoverage[]): string[] {
  const share = (statements: FileCoverage["statements"]): string => {
    const ran = statements.filter(({ count }) => count > 0).length;
    return `${statements.length === 0 ? 100 : Math.floor((100 * ran) / statements.length)}%`;
  };
  const rows = files.map(({ file, statements, uncovered }) => {
    const lines =
      uncovered.length > 0 ? `  not run: ${uncovered.length > 1 ? "lines" : "line"} ${rangesOf(uncovered)}` : "";
    return `${share(statements).padStart(6)}  ${printable(file)}${lines}`;
  });
  const all = files.flatMap(({ statements }) => statements);
  return [`The tests ran ${share(all)} of ${counted(all.length, "statement")}.`, ...rows, ""];
}

/** As in "3, 8-10". */
function rangesOf(lines: readonly number[]): string {
  const parts = lines.map((line, index) => {
    if (lines[index - 1] !== line - 1) return `, ${line}`;
    return lines[index + 1] === line + 1 ? "" : `-${line}`;
  });
  return parts.join("").slice(2);
}
