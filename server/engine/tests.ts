// Finds and runs the user's tests. Each is planned and executed as any other demo run, so none is ever live.

import { type FileId, isTestFile, type Location, subjectOf, testFileOf } from "../language/location";
import { runnersOf } from "../project/analysis/source-users";
import { UsageProblem } from "../project/usage-problem";
import type { LocationJson } from "../protocol/diagnostics";
import type { CallReport, RunReport } from "../protocol/run-report";
import { callLine, stepsInOrder } from "../protocol/run-text";
import { NOT_RUN, type TestListing, type TestReport, type TestResult } from "../protocol/test-report";
import { findingJson, locationFromJson, locationJson } from "../rules/diagnostics-json";
import type { Finding } from "../rules/finding";
import { withoutRepeats } from "../rules/findings-behind";
import type { LocalHooks } from "../run/hooks";
import { Coverage } from "../run/testing/coverage";
import { failureIn, type TestRunReport } from "../run/testing/execute-test";
import { type PlannedTests, planTests, type Test, testsIn } from "../run/testing/plan-tests";
import type { TestFailure } from "../run/testing/verdicts";
import { createRuns, type PreparedRun } from "./runs";
import { type NewScenario, scenarioOfRun } from "./save-as-test";
import { openedFiles, type Workspace } from "./workspace";

const GREATEST_SEED = 2 ** 31 - 1;
const DETAIL = { json: "none", maxCalls: 50, maxOutputLines: 200, maxShownLength: 2000 } as const;

export interface TestOptions extends Pick<LocalHooks, "signal" | "interruption"> {
  /** Files and folders, in place of those that the engine was opened on. */
  readonly paths?: readonly FileId[] | undefined;
  /** Only the tests whose name holds this text. */
  readonly filter?: string | undefined;
  isWanted?(file: FileId, name: string): boolean;
  /** By default, a new one for each run. */
  readonly seed?: number | undefined;
  readonly coverage?: boolean | undefined;
  /** Told of each test as it ends. */
  onResult?(result: TestResult): void;
}

export interface TestRun {
  /** It has no tests if none was found, which is no success. */
  readonly report: TestReport;
  /** The report's `errors`, with their causes and fixes. */
  readonly errors: readonly Finding[];
  /** Turns a place in the report back into offsets. */
  locationOf(place: LocationJson): Location | undefined;
}

/** A source file stands for its test file, and a workflow for its scenarios. */
export interface Tests {
  list(paths?: readonly FileId[]): TestListing[];
  /** A failed test is a result. Only a request that cannot work throws, with a `UsageProblem`. */
  run(options?: TestOptions): Promise<TestRun>;
  /** Turns a demo run of a whole workflow into a scenario that expects the same. It writes nothing. */
  scenarioOfRun(run: PreparedRun, report: RunReport): Promise<NewScenario>;
}

export function createTests(workspace: Workspace): Tests {
  const { project } = workspace;
  return {
    list: (paths) =>
      filesOf(workspace, paths).tests.flatMap((file) =>
        testsIn(project, file).map((test) => listingOf(workspace, test)),
      ),
    run: (options = {}) => runTests(workspace, options),
    scenarioOfRun: (run, report) => scenarioOfRun(workspace, run, report),
  };
}

async function runTests(workspace: Workspace, options: TestOptions): Promise<TestRun> {
  const { host, project, nameFile } = workspace;
  const { filter = "", isWanted, seed = Number.parseInt(host.randomId().slice(0, 7), 16), signal } = options;
  if (!Number.isInteger(seed) || seed < 0 || seed > GREATEST_SEED) {
    throw new UsageProblem(`The seed must be a whole number from 0 to ${GREATEST_SEED}.`);
  }
  const files = filesOf(workspace, options.paths);
  const coverage = options.coverage ? new Coverage(project) : undefined;
  const named = new Map<string, FileId>();
  const [results, found]: [TestResult[], Finding[]] = [[], []];
  for (const file of files.tests) {
    const tests = testsIn(project, file).filter(
      ({ name }) => name.includes(filter) && isWanted?.(file, name) !== false,
    );
    // A file in which no test was found may have an error that hides them.
    if (tests.length === 0 && (filter || isWanted)) continue;
    const planned = planTests(workspace, file, { seed, coverage: options.coverage });
    for (const error of planned.errors) found.push(error);
    named.set(nameFile(file), file);
    // All are planned before any runs, since an editor's texts may change while one does.
    const runs = tests.map((test) => ({ test, listing: listingOf(workspace, test), run: planned.plan(test) }));
    for (const { test, listing, run } of runs) {
      if (signal?.aborted) break;
      if ("basis" in run && test === tests[0]) for (const [each, { name }] of run.basis.files) named.set(name, each);
      const start = performance.now();
      const outcome = await execute(workspace, run, planned, options, coverage);
      const result = resultOf(listing, outcome, performance.now() - start);
      results.push(result);
      options.onResult?.(result);
    }
  }

  const once = new Map(found.map((each) => [[each.location.file, each.location.start, each.message].join(), each]));
  const errors = withoutRepeats(project, [...once.values()]);
  const failed = results.filter(({ status }) => status === "failed").length;
  const report: TestReport = {
    status: failed > 0 || errors.length > 0 || signal?.aborted ? "failed" : "passed",
    passed: results.length - failed,
    failed,
    tests: results,
    errors: errors.map((each) => findingJson(project, each, nameFile)),
    seed,
    ...(coverage && { coverage: { files: files.covered.map((file) => coverage.of(file, nameFile(file))) } }),
  };
  const locationOf = (place: LocationJson): Location | undefined => {
    const file = named.get(place.file);
    return file && locationFromJson(file, project.text(file), place);
  };
  return { report, errors, locationOf };
}

interface Outcome {
  readonly failure: TestFailure | undefined;
  readonly output: readonly string[];
}

async function execute(
  workspace: Workspace,
  run: ReturnType<PlannedTests["plan"]>,
  { errors, expectsRefusal }: PlannedTests,
  { signal, interruption }: TestOptions,
  coverage: Coverage | undefined,
): Promise<Outcome> {
  if (!("basis" in run) || run.refusal) {
    if (expectsRefusal && "basis" in run && errors.length === 0) return { failure: undefined, output: [] };
    const reason = "basis" in run ? run.refusal : run;
    const isFlawed = reason.kind === "TestFailed";
    const { message, location } = isFlawed ? reason : (errors[0] ?? reason);
    const place = location ? locationJson(workspace.project, location, workspace.nameFile) : null;
    return { failure: { lines: isFlawed ? message.split("\n") : [NOT_RUN, message], location: place }, output: [] };
  }
  const hooks = { signal, interruption, detail: DETAIL };
  const report: TestRunReport<unknown> = await createRuns(workspace).execute(run, hooks);
  for (const count of report.verdict?.counts ?? []) coverage?.add(count);
  const programs = "step_results" in report ? stepsInOrder(report) : [report];
  const failure = failureIn(report);
  // A call that the test had no answer for is the failure itself.
  const isNews = (call: CallReport): boolean => !failure || !call.failure?.startsWith(failure.lines[0] ?? "");
  const output = programs.flatMap(({ debug_output, calls }) => [
    ...debug_output,
    ...calls.filter(isNews).map((call) => callLine(call, 100)),
  ]);
  return { failure, output };
}

function resultOf(listing: TestListing, { failure, output }: Outcome, durationMs: number): TestResult {
  const { lines, location, stack = [], ...values } = failure ?? {};
  return {
    ...listing,
    status: failure ? "failed" : "passed",
    message: lines?.join("\n") ?? null,
    location: location ?? listing.location,
    ...values,
    stack,
    output,
    duration_ms: Math.round(durationMs * 100) / 100,
  };
}

function listingOf({ project, nameFile }: Workspace, { name, kind, location }: Test): TestListing {
  return { name, file: nameFile(location.file), kind, location: locationJson(project, location, nameFile) };
}

/** The files that hold the tests, and those whose coverage is reported. Both are sorted. */
function filesOf(workspace: Workspace, paths = workspace.paths): { tests: FileId[]; covered: FileId[] } {
  const { project } = workspace;
  const opened = openedFiles({ ...workspace, paths });
  const companions = paths.flatMap((path): readonly FileId[] => {
    const role = project.files.kindOf(path) === "file" ? project.roleOf(path) : undefined;
    if (role === "source") return [subjectOf(path) ?? testFileOf(path)];
    return role === "workflow" ? project.scenariosOf(path) : [];
  });
  const files = [...new Set([...opened, ...companions.filter((file) => project.files.kindOf(file) === "file")])].sort();
  const scenarios = new Set(files.filter((file) => project.roleOf(file) === "scenario"));
  const workflows = new Set([...scenarios].flatMap((file) => project.workflowTestedBy(file) ?? []));
  const steps = [...workflows].flatMap((workflow) => runnersOf(project, workflow).map(({ source }) => source));
  const sources = [...files, ...steps].filter((file) => !isTestFile(file) && project.roleOf(file) === "source");
  return {
    tests: files.filter((file) => isTestFile(file) || scenarios.has(file)),
    covered: [...new Set(sources)].filter((file) => project.files.kindOf(file) === "file").sort(),
  };
}
