// A test is a demo run with answers of its own, and a verdict. A property makes many such runs.
import type { CapabilityName } from "../../capabilities/capabilities";
import type { Location } from "../../language/location";
import type { RunReport } from "../../protocol/run-report";
import type { Program } from "../../vm/bytecode";
import { toPlain } from "../../vm/convert/plain";
import { execute, repeatedExecute } from "../../vm/execute";
import type { ExecutionOptions } from "../../vm/execution";
import { functionAt } from "../../vm/link";
import type { RunError } from "../../vm/run-error";
import { equal } from "../../vm/values/equal";
import type { TypedValue } from "../../vm/values/value";
import type { EngineHooks } from "../hooks";
import type { FilePlan, RunPlan } from "../plan";
import { Reporter } from "../reporter";
import type { PlannedTest } from "./plan-tests";
import { GivenAnswers, TestAnswers, testFault } from "./test-answers";
import { type Comparison, compare, failureOfError, judgeResult, judgeScenario, type TestFailure } from "./verdicts";

/** The report of a test's run. For a property, that is the run on the least values that fail. */
export type TestRunReport<Json = string> = RunReport<Json> & {
  /** Absent if the run was refused, or its process was ended. */
  readonly verdict?: {
    readonly failure: TestFailure | undefined;
    /** How often each statement ran that did, if that was asked for. */
    readonly counts: readonly (Location & { readonly count: number })[];
  };
};

export function failureIn({ verdict, error }: TestRunReport<unknown>): TestFailure | undefined {
  return verdict ? verdict.failure : error ? failureOfError(error) : undefined;
}

/** One run of a test. */
export interface Trial {
  readonly report: RunReport<string>;
  readonly failure: TestFailure | undefined;
  /** What ended its last program, as the VM has it. */
  readonly error: RunError | undefined;
}

type Execute = (hooks: EngineHooks) => Promise<RunReport<string>>;

export async function executeTest(
  plan: RunPlan,
  test: PlannedTest,
  run: Execute,
  hooks: EngineHooks,
): Promise<TestRunReport> {
  const counts = new Map<Program, Float64Array>();
  const trials = { test, run, reporter: new Reporter(plan.basis), counts: test.countsStatements ? counts : undefined };
  let trial: Trial;
  if (test.kind === "property") {
    const { checkProperty } = await import("./property");
    // A debugger sees only the run that is reported, and not the search for its values.
    const { signal, interruption, detail } = hooks;
    const quiet = { signal, interruption, executeProgram: repeatedExecute(), ...(detail && { detail }) };
    trial = await checkProperty(plan as FilePlan, test, {
      search: (values) => runOnce(trials, quiet, values),
      show: (values) => runOnce({ ...trials, counts: undefined }, hooks, values),
    });
  } else {
    trial = await runOnce(trials, hooks, []);
  }
  const statements = [...counts].flatMap(([program, bySite]) =>
    program.sites.flatMap(({ start, end }, site) => {
      const count = bySite[site] as number;
      return count > 0 ? { file: functionAt(program, site).file, start, end, count } : [];
    }),
  );
  return { ...trial.report, verdict: { failure: trial.failure, counts: statements } };
}

interface Trials {
  readonly test: PlannedTest;
  readonly run: Execute;
  readonly reporter: Reporter;
  readonly counts: Map<Program, Float64Array> | undefined;
}

async function runOnce(
  { test, run, reporter, counts }: Trials,
  hooks: EngineHooks,
  values: readonly TypedValue[],
): Promise<Trial> {
  const { expect } = test;
  const given = new GivenAnswers(expect && test.answers);
  const results = new Map<string, TypedValue>();
  const calls = new Map<CapabilityName, number>();
  let comparison: Comparison | undefined;
  let error: RunError | undefined;
  /** It counts even if it ended only a spawned actor, or an attempt that was retried. */
  let broken: RunError | undefined;

  const testBuiltin: ExecutionOptions["testBuiltin"] = (name, values, location, meter) => {
    const [first, second] = values as [TypedValue, TypedValue];
    if (name === "assert") {
      if (!first.value) throw testFault(`The assertion failed: ${toPlain(second)}`);
    } else if (name !== "assert_eq") {
      given.queue(name === "demo_answer" ? "result" : "error", toPlain(first) as string, second, location);
    } else if (!equal(first.value, second.value, first.type, meter)) {
      comparison = compare("The value is not the expected one.", first, second, meter);
      throw testFault(...comparison.lines);
    }
  };
  const countCall: EngineHooks["onCall"] = (call) => {
    const capability = call.capability as CapabilityName;
    if (call.allowed) calls.set(capability, (calls.get(capability) ?? 0) + 1);
    hooks.onCall?.(call);
  };
  const report = await run({
    ...hooks,
    ...(expect?.calls[0] && { onCall: countCall }),
    testAnswers: (plan, runReporter) => new TestAnswers(plan, runReporter, given),
    async executeProgram(program, usual, step) {
      if (counts && !counts.has(program)) counts.set(program, new Float64Array(program.sites.length));
      const options = {
        ...usual,
        testBuiltin,
        statementCounts: counts?.get(program),
        ...(!expect && { arguments: values }),
      };
      const outcome = await (hooks.executeProgram?.(program, options, step) ?? execute(program, options));
      if (outcome.status === "completed") results.set(step ?? test.name, outcome.value);
      error = outcome.status === "failed" ? outcome.error : undefined;
      broken ??= [...outcome.actorFailures.map((each) => each.error), error].find(
        (each) => each?.kind === "TestFailed",
      );
      return outcome;
    },
  });

  const locate = (location: Location) => reporter.location(location);
  const judge = (): TestFailure | undefined => {
    if (broken)
      return {
        ...failureOfError(reporter.error(broken)),
        ...(comparison?.lines.join("\n") === broken.message && comparison),
      };
    if (expect) return judgeScenario(expect, { report, results, calls }, locate);
    if (report.error) return failureOfError(report.error);
    const fact = judgeResult(results.get(test.name) as TypedValue);
    return fact ? { lines: [fact], location: locate(test.location) } : undefined;
  };
  const unused = given.firstUnused();
  const failure =
    judge() ??
    (unused && {
      lines: [
        `No call took this answer for \`${unused.capability}\`.`,
        "Remove it, or see why the call that it is meant for was not made.",
      ],
      location: locate(unused.location),
    });
  return { report, failure, error };
}
