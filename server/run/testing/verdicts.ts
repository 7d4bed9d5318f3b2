// Whether one run of a test passed, and the words for why it did not.
import type { CapabilityName } from "../../capabilities/capabilities";
import type { Location } from "../../language/location";
import { showType } from "../../language/show";
import type { Expectations } from "../../project/scenario";
import type { LocationJson } from "../../protocol/diagnostics";
import type { RunError, RunReport } from "../../protocol/run-report";
import { errorText } from "../../protocol/run-text";
import { counted, shorten } from "../../protocol/text";
import { Parts } from "../../vm/convert/parts";
import { fromPlain, toPlain } from "../../vm/convert/plain";
import { showValue } from "../../vm/convert/show";
import { equal, type Meter } from "../../vm/values/equal";
import { type TypedValue, ValueError } from "../../vm/values/value";
import { isSame } from "../demo-answers";
import { isErr } from "../step-arguments";

const MAX_IN_MESSAGE = 300;
const MAX_IN_DIFF = 100_000;
const MAX_PATH_LENGTH = 100;
/** A String this short is taken in at a glance. */
const SHORT_TEXT = 30;
const UNMETERED: Meter = { spend: () => undefined };

export interface TestFailure {
  /** The fact, and then the details. */
  readonly lines: readonly string[];
  readonly location: LocationJson | null;
  readonly stack?: RunError["stack"];
  readonly actual?: string;
  readonly expected?: string;
}

export type Comparison = Pick<TestFailure, "lines" | "actual" | "expected">;

/** The messages of a run are clauses, as the reference has them. */
export function failureOfError(error: RunError): TestFailure {
  const text = errorText(error);
  const lines = error.kind === "TestFailed" ? error.message.split("\n") : [`${error.kind}: ${text}`];
  return { lines, location: error.location, stack: error.stack };
}

export function judgeResult(result: TypedValue): string | undefined {
  const inner = result.type.kind === "result" ? new Parts(result).at(0) : result;
  const isFailure = isErr(result) || (inner.type.kind === "bool" && !inner.value);
  return isFailure ? `The test gave \`${showValue(result, MAX_IN_MESSAGE)}\`.` : undefined;
}

export function compare(fact: string, actual: TypedValue, expected: TypedValue, meter = UNMETERED): Comparison {
  const shown = showBoth(fact, showValue(actual, MAX_IN_DIFF), showValue(expected, MAX_IN_DIFF));
  return { ...shown, lines: [...shown.lines, ...firstDifference(actual, expected, meter)] };
}

function showBoth(fact: string, actual: string, expected: string): Comparison {
  const lines = [
    fact,
    `actual:   ${shorten(actual, MAX_IN_MESSAGE)}`,
    `expected: ${shorten(expected, MAX_IN_MESSAGE)}`,
  ];
  return { lines, actual, expected };
}

/** Nothing, if the values themselves say it all. */
function firstDifference(actual: TypedValue, expected: TypedValue, meter: Meter): string[] {
  let [left, right, path] = [actual, expected, ""];
  while (path.length < MAX_PATH_LENGTH) {
    const [ours, theirs] = [new Parts(left), new Parts(right)];
    const { kind } = left.type;
    if (ours.variant?.name !== theirs.variant?.name) break;
    const shared = Math.min(ours.count, theirs.count);
    const isAlike = (at: number): boolean =>
      ours.nameAt(at) === theirs.nameAt(at) && equal(ours.at(at).value, theirs.at(at).value, ours.at(at).type, meter);
    let index = 0;
    while (index < shared && isAlike(index)) index += 1;
    const subject = path ? `At \`${path}\`, the` : "The";
    if (kind === "list" && index === shared)
      return [`${subject} list has ${counted(ours.count, "item")}, not ${theirs.count}.`];
    if (kind === "map" && (index === shared || ours.nameAt(index) !== theirs.nameAt(index)))
      return [`${subject} map ${keyDifference(ours, theirs)}.`];
    if (index === shared) break;
    const name = ours.nameAt(index);
    path += kind === "list" ? `[${name}]` : kind === "map" ? `[${JSON.stringify(name)}]` : `.${name}`;
    [left, right] = [ours.at(index), theirs.at(index)];
  }
  const place = path && ` at \`${path}\``;
  if (Number.isNaN(left.value) && Number.isNaN(right.value)) return [`Both have NaN${place}, which equals nothing.`];
  if (left.type.kind === "string") {
    const [one, other] = [toPlain(left), toPlain(right)] as [string, string];
    if (Math.max(one.length, other.length) > SHORT_TEXT) return [textDifference(one, other, left, place)];
  }
  return path ? [`They first differ${place}: ${showValue(left, 80)}, not ${showValue(right, 80)}.`] : [];
}

function keyDifference(actual: Parts, expected: Parts): string {
  const keysOf = (parts: Parts): string[] => Array.from({ length: parts.count }, (_, index) => parts.nameAt(index));
  const [ours, theirs] = [new Set(keysOf(actual)), new Set(keysOf(expected))];
  const missing = [...theirs].find((key) => !ours.has(key));
  const key = JSON.stringify(shorten(missing ?? [...ours].find((each) => !theirs.has(each)) ?? "", 80));
  return missing === undefined ? `has the unexpected key ${key}` : `lacks the key ${key}`;
}

function textDifference(one: string, other: string, { type }: TypedValue, place: string): string {
  let index = 0;
  while (index < one.length && one[index] === other[index]) index += 1;
  if (/[\ud800-\udbff]/.test(one[index - 1] ?? "")) index -= 1;
  const rest = (text: string): string => showValue(fromPlain(shorten(text.slice(index), SHORT_TEXT), type));
  const before = counted([...one.slice(0, index)].length, "character");
  return `They first differ${place} after ${before}: ${rest(one)}, not ${rest(other)}.`;
}

/** What a scenario's run came to. */
export interface ScenarioRun {
  readonly report: RunReport<string>;
  readonly results: ReadonlyMap<string, TypedValue>;
  readonly calls: ReadonlyMap<CapabilityName, number>;
}

export function judgeScenario(
  expect: Expectations,
  { report, results, calls }: ScenarioRun,
  locate: (location: Location) => LocationJson,
): TestFailure | undefined {
  const ending = judgeEnding(expect, report, locate);
  if (ending) return ending;
  for (const expected of expect.steps) {
    const result = results.get(expected.step.text);
    const comparison = result
      ? compareResult(result, expected)
      : { lines: [`The step \`${expected.step.text}\` gave no result.`] };
    if (comparison) return { ...comparison, location: locate(expected.location) };
  }
  for (const { capability, value, location } of expect.calls) {
    const count = calls.get(capability) ?? 0;
    if (count === value) continue;
    return {
      lines: [`The run made ${counted(count, "call")} of \`${capability}\`, not ${value}.`],
      location: locate(location),
    };
  }
  return undefined;
}

function judgeEnding(
  { status, error: kind }: Expectations,
  report: RunReport<string>,
  locate: (location: Location) => LocationJson,
): TestFailure | undefined {
  const { error } = report;
  // A run that was stopped from outside has not failed by itself, whatever is expected.
  if (error?.kind === "Interrupted") return failureOfError(error);
  if (error && (status.value !== "failed" || (kind && kind.value !== error.kind))) {
    const failure = failureOfError(error);
    const wanted = kind ? `it to fail with \`${kind.value}\`` : `the status \`${status.value}\``;
    const fact = `The run failed${error.step ? ` in \`${error.step}\`` : ""}, but the scenario expects ${wanted}.`;
    return { ...failure, lines: [fact, ...failure.lines] };
  }
  if (report.status === status.value) return undefined;
  const steps = "step_results" in report ? Object.values(report.step_results) : [];
  const waiting = steps.find((step) => step.status.startsWith("awaiting"));
  const fact = `The run ${waiting ? `paused at \`${waiting.step_id}\`` : report.status}, but the scenario expects the status \`${status.value}\`.`;
  const wayOut =
    waiting?.status === "awaiting_approval"
      ? "Name that gate under `approve` or `reject`."
      : "Give it a payload under `triggers`.";
  return { lines: waiting ? [fact, wayOut] : [fact], location: locate(status.location) };
}

/** A step that returns a Result may be expected to give what its `Ok` holds, as a later step would get it. */
function compareResult(
  result: TypedValue,
  { step, value, text }: Expectations["steps"][number],
): Comparison | undefined {
  const isWhole =
    result.type.kind !== "result" || isErr(result) || (value instanceof Map && (value.has("Ok") || value.has("Err")));
  const actual = isWhole ? result : new Parts(result).at(0);
  if (isSame(value, toPlain(actual))) return undefined;
  const fact = `The step \`${step.text}\` gave another result than expected.`;
  const asWritten = (why: string): Comparison => {
    const shown = showBoth(fact, showValue(actual, MAX_IN_DIFF), text.replace(/\s*\n\s*/g, " "));
    return { ...shown, lines: [...shown.lines, `What is expected is no \`${showType(actual.type)}\`: ${why}.`] };
  };
  try {
    const expected = fromPlain(value, actual.type);
    if (!equal(actual.value, expected.value, actual.type, UNMETERED)) return compare(fact, actual, expected);
    return asWritten("it must have each field, and no other key");
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return asWritten(error.message);
  }
}
