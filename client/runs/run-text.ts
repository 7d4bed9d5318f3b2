import type { Location } from "vscode-languageclient";
import type { FinishedCall, FinishedError, FinishedStep, RunFinished } from "../../server/protocol/runs";
import { shorten } from "../plain-text";

/** A line of the output view, which ends with a link to its place if it has one. */
interface LogLine {
  readonly text: string;
  readonly location?: Location;
}

/** What is written at the end of a line of source. */
export interface Mark {
  readonly uri: string;
  readonly line: number;
  readonly kind: "value" | "call" | "failure";
  readonly text: string;
}

const LONGEST_LOGGED_VALUE = 10_000;
const LONGEST_LOGGED_ARGUMENT = 80;
const LONGEST_LOGGED_ANSWER = 200;
const MOST_LOGGED_FRAMES = 20;
const LONGEST_MARK = 80;

/** The outcome comes last, because the view scrolls to its end. */
export function logLinesOf({ title, policy, status, steps, notes, error }: RunFinished): LogLine[] {
  return [
    ...steps.flatMap(stepLines),
    ...(error ? errorLines(error) : []),
    ...notes.map((note) => ({ text: `note: ${note}` })),
    { text: `Demo run of ${title}${policy && ` under ${policy}`}: ${status}. No real effect was performed.` },
  ];
}

function stepLines({ id, status, value, location, calls }: FinishedStep): LogLine[] {
  return [
    { text: `${id === undefined ? "main" : `step ${id}`}: ${status.replaceAll("_", " ")}`, location },
    ...calls.map((call) => ({ text: `  ${describeCall(call)}`, location: call.location })),
    ...(value === undefined ? [] : [{ text: `  value    ${shorten(value, LONGEST_LOGGED_VALUE)}` }]),
    { text: "" },
  ];
}

function errorLines({ message, location, stack = [] }: FinishedError): LogLine[] {
  const callers = stack.slice(1);
  const hidden = callers.length - MOST_LOGGED_FRAMES;
  return [
    { text: `error: ${message}`, location },
    ...callers
      .slice(0, MOST_LOGGED_FRAMES)
      .map((frame) => ({ text: `  called from ${frame.function}`, location: frame.location })),
    ...(hidden > 0 ? [{ text: `  and ${hidden} more` }] : []),
  ];
}

function describeCall({ capability, allowed, arguments: values, result }: FinishedCall): string {
  const shown = values.map((value) => shorten(value, LONGEST_LOGGED_ARGUMENT)).join(", ");
  const answer = result === undefined ? "" : ` → ${shorten(result, LONGEST_LOGGED_ANSWER)}`;
  return `${allowed ? "allowed" : "denied "}  ${capability}(${shown})${answer}`;
}

/** One mark a line: a failure before a value before the line's last call. */
export function marksOf({ steps, error }: RunFinished): Mark[] {
  const marks = new Map<string, Mark>();
  const callCounts = new Map<string, number>();
  const keyOf = ({ uri, range }: Location) => `${range.start.line} ${uri}`;

  function mark(location: Location, kind: Mark["kind"], text: string): void {
    const place = { uri: location.uri, line: location.range.start.line };
    marks.set(keyOf(location), { ...place, kind, text: shorten(`demo: ${text}`, LONGEST_MARK) });
  }

  for (const { capability, allowed, result, location } of steps.flatMap((step) => step.calls)) {
    if (!location) continue;
    const count = (callCounts.get(keyOf(location)) ?? 0) + 1;
    callCounts.set(keyOf(location), count);
    const outcome = allowed ? (result === undefined ? "failed" : `→ ${result}`) : "denied";
    const text = `${count > 1 ? `${count} calls, last ` : ""}${capability} ${outcome}`;
    mark(location, result === undefined ? "failure" : "call", text);
  }
  for (const { status, value, location, definition } of steps) {
    if (definition && status === "failed") mark(definition, "failure", "failed");
    if (value === undefined) continue;
    for (const place of [location, definition]) if (place) mark(place, "value", `returned ${value}`);
  }
  if (error?.location) mark(error.location, "failure", error.message);
  return [...marks.values()];
}
