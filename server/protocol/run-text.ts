// The words in which every front end shows a run. All results are plain text, which a front end escapes for its medium.

import type { LocationJson } from "./diagnostics";
import type { CallReport, RunError, StepReport, WorkflowRunReport } from "./run-report";
import { counted, shorten } from "./text";

/** A call in parts, for a front end that colours them. `callLine` joins them. */
export interface CallText {
  /** As the user's source has it, such as `fs_delete("a.txt")`. Where values are hidden, its destination and size. */
  readonly call: string;
  readonly capability: string;
  /** `-> VALUE`, `denied` or `failed`, with the attempt if it is not the first. */
  readonly outcome: string;
  /** Who gave the answer, unless that was a real handler or the run itself. For a real model, its tokens. */
  readonly source: string | undefined;
}

const SOURCES = {
  "demo.json": "from demo.json",
  test: "from the test",
  stock: "stock answer",
  handler: undefined,
  run: undefined,
  journal: "from the journal",
  person: "assumed",
};

/** No value takes more than `maxLength` characters. */
export function callText(call: CallReport, maxLength = Number.POSITIVE_INFINITY): CallText {
  const { name, capability, allowed, source_args, shown_result, attempt, answered_by } = call;
  const { destination, bytes } = call;
  const shown = source_args.map((value) => shorten(value, maxLength));
  const given = bytes ? [destination ?? [], bytes.sent > 0 ? counted(bytes.sent, "byte") : []].flat() : shown;
  const answer = bytes ? bytes.received !== null && counted(bytes.received, "byte") : shown_result;
  const ending = call.error === undefined ? `-> ${shorten(answer || "…", maxLength)}` : allowed ? "failed" : "denied";
  return {
    call: `${name}(${given.join(", ")})`,
    capability,
    outcome: attempt > 1 ? `${ending} (attempt ${attempt})` : ending,
    source: call.tokens === undefined ? answered_by && SOURCES[answered_by] : counted(call.tokens, "token"),
  };
}

/** As in `fs_delete("a.txt") [fs.write] -> true (stock answer)`. A failed call ends with its error. */
export function callLine(report: CallReport, maxLength?: number): string {
  const { call, capability, outcome, source } = callText(report, maxLength);
  const reason = report.failure === undefined ? "" : `: ${report.failure}`;
  return `${call} [${capability}] ${outcome}${reason}${source ? ` (${source})` : ""}`;
}

/** The error's message. For a failed call, it names the call and the attempt. */
export function errorText({ message, call }: RunError): string {
  if (call?.failure === undefined || !message.startsWith(call.error ?? "")) return message;
  const { call: written, outcome } = callText(call, 72);
  // The run may have added a remark to the call's own message.
  return `${written} ${outcome}: ${call.failure}${message.slice(call.error?.length)}`;
}

const MAX_STACK_LINES = 12;

/** One line of a call stack: a frame and how often a recursion repeats it, or a count of the frames left out. */
export interface StackLine {
  readonly text: string;
  readonly location: LocationJson | undefined;
}

/** Innermost first. The counts add up to the true depth. */
export function stackLines({ stack, frame_count }: RunError): StackLine[] {
  const groups: { readonly frame: RunError["stack"][number]; count: number }[] = [];
  for (const frame of stack) {
    const last = groups.at(-1);
    if (last && placeText(last.frame.location) === placeText(frame.location)) last.count += 1;
    else groups.push({ frame, count: 1 });
  }
  const isWhole = groups.length <= MAX_STACK_LINES && stack.length === frame_count;
  const shown = groups.slice(0, isWhole ? MAX_STACK_LINES : MAX_STACK_LINES - 1);
  const hidden = shown.reduce((left, { count }) => left - count, frame_count);
  const lines = shown.map(({ frame, count }) => ({
    text: `in ${frame.function}${count > 1 ? ` (${count} times)` : ""}`,
    location: frame.location,
  }));
  return isWhole ? lines : [...lines, { text: `and ${counted(hidden, "more frame")}`, location: undefined }];
}

/** As in `steps/a.ax:3:7`. */
export function placeText({ file, line, col }: LocationJson): string {
  return `${file}:${line}:${col}`;
}

export function stepsInOrder<Tagged>(
  report: Pick<WorkflowRunReport<Tagged>, "step_order" | "step_results">,
): StepReport<Tagged>[] {
  return report.step_order.flatMap((id) => report.step_results[id] ?? []);
}
