// The JSON of `boruna test --json`, which the library, MCP and the editor get too.

import type { LocationJson } from "./diagnostics";
import type { RunError, RunFinding } from "./run-report";

export interface TestReport {
  /** `failed` if a test failed, or if there are `errors`. */
  readonly status: "passed" | "failed";
  readonly passed: number;
  readonly failed: number;
  /** In the order of files and lines. */
  readonly tests: readonly TestResult[];
  /** The errors in the files that the tests rest on. */
  readonly errors: readonly RunFinding[];
  /** It makes the properties get the same values again. */
  readonly seed: number;
  readonly coverage?: { readonly files: readonly FileCoverage[] };
}

export interface TestListing {
  /** The function's, or the scenario's file name without `.test.json`. */
  readonly name: string;
  readonly file: string;
  readonly kind: "test" | "property" | "scenario";
  readonly location: LocationJson;
}

/** Its `location` is that of the failure, if there is one. */
export interface TestResult extends TestListing {
  readonly status: "passed" | "failed";
  /** Why it failed. The first line states the fact, and further lines give the details. */
  readonly message: string | null;
  /** The values that were compared, in source syntax. */
  readonly actual?: string;
  readonly expected?: string;
  /** For a failure, the calls that led to it, innermost first. */
  readonly stack: RunError["stack"];
  /** The lines of the debug builtins, and then one for each call of a capability. */
  readonly output: readonly string[];
  readonly duration_ms: number;
}

export interface FileCoverage {
  readonly file: string;
  /** The lines on which a statement starts that no test ran. */
  readonly uncovered: readonly number[];
  readonly statements: readonly StatementCoverage[];
}

export type StatementCoverage = Omit<LocationJson, "file"> & { readonly count: number };

/** The first line of the message of a test that an error kept from running. */
export const NOT_RUN = "The test could not run.";

export function noTestsMessage(filter: string | undefined): string {
  if (filter) return `No test has \`${filter}\` in its name.`;
  return "No test was found. A test is a function named `test_…` in a file `NAME_test.ax`, or a file `NAME.test.json` in a workflow's folder or its `tests/`.";
}

/** Request to the language server: nothing to `TestListing[]`. Here and below, each file is a URI. */
export const LIST_TESTS = "boruna/listTests";

/** Request to the language server: `RunTestsParameters` to `TestReport`. */
export const RUN_TESTS = "boruna/runTests";

/** Notification from the language server: `TestEnded`. */
export const TEST_ENDED = "boruna/testEnded";

export interface RunTestsParameters {
  /** The client's own, to tell the results of its runs apart. */
  readonly id?: number;
  /** Without it, every test. */
  readonly tests?: readonly Pick<TestListing, "file" | "name">[] | undefined;
  readonly coverage?: boolean | undefined;
  readonly seed?: number | undefined;
}

export interface TestEnded {
  readonly id: number | undefined;
  readonly result: TestResult;
}
