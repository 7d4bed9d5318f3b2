// Lays a report out for an editor: a log, marks at the ends of lines, and each step's outcome. The words for calls and
// errors are the presenter's.

import type { LocationJson } from "../../protocol/diagnostics";
import type {
  Approval,
  CallReport,
  ProgramReport,
  RunError,
  RunReport,
  StepReport,
  StoredRunReport,
} from "../../protocol/run-report";
import { callLine, callText, errorText, stackLines, stepsInOrder } from "../../protocol/run-text";
import type { LogLine, Mark, RunView } from "../../protocol/runs";
import { counted, shorten } from "../../protocol/text";
import { Location, Range } from "../library";

const LONGEST_LOGGED_VALUE = 10_000;
const LONGEST_LOGGED_ARGUMENT = 200;
const LONGEST_MARKED_VALUE = 50;
const LONGEST_MARKED_ERROR = 120;
const LONGEST_DETAIL = 500;
const MOST_DETAILS = 10;
const MOST_FINDINGS = 10;

export interface ViewSetting {
  /** As in "The demo run of step analyze". */
  readonly subject: string;
  readonly wasCancelled?: boolean;
  /** A program's `main`, and its id in `workflow.json`, where they can be found. A file's program has no step. */
  placesOf(step: string | undefined): { readonly main?: Location; readonly definition?: Location };
}

type Shown = RunReport | StoredRunReport;
type Program = ProgramReport & Partial<Pick<StepReport, "step_id" | "approval">> & { readonly status: string };

export function runView(report: Shown, setting: ViewSetting): RunView {
  const status = setting.wasCancelled && report.error ? "cancelled" : report.status;
  // A run that the user stopped has not failed, wherever it was.
  const error = status === "cancelled" ? null : report.error;
  const programs = programsIn(report).map((program) => ({
    ...program,
    status: program.status === "failed" && status === "cancelled" ? status : program.status,
    // Only a stored run knows who decided at a gate.
    approval: "started_at" in report ? program.approval : undefined,
  }));
  const summary = `${setting.subject} ${endingOf(status, programs.at(-1), error)}`;
  const effects = report.mode === "live" ? "" : " No real effect was performed.";
  return {
    status,
    summary,
    // The ending comes last, because an output view scrolls to its end.
    log: [
      ...programs.flatMap((program) => programLines(program, setting.placesOf(program.step_id).main)),
      ...(error ? errorLines(error, report) : []),
      ...report.notes.map((note) => ({ text: `note: ${note}` })),
      { text: `${setting.subject} under ${report.policy}: ${status}.${effects}` },
    ],
    marks: [...marksOf(programs, error, setting), ...(report.unused_answers ?? []).map(unusedMark)],
    steps: programs.flatMap(({ step_id: id, status, value, approval }) => {
      const detail = error && id === error.step ? errorText(error) : approval ? decisionOf(approval) : value;
      return id === undefined
        ? []
        : { id, status, detail: detail === null ? undefined : shorten(detail, LONGEST_DETAIL) };
    }),
    failedAt: toLocation(error?.location),
  };
}

export function programsIn(report: Shown): Program[] {
  return "step_order" in report ? stepsInOrder(report) : [report];
}

function endingOf(status: RunView["status"], last: Program | undefined, error: RunError | null): string {
  if (error)
    return `${status}${error.step === undefined ? "" : ` in step ${error.step}`}: ${shorten(errorText(error), LONGEST_DETAIL)}`;
  if (status === "completed") return `gave ${shorten(last?.value ?? "no value", LONGEST_LOGGED_ARGUMENT)}`;
  if (status !== "paused") return `${status === "running" ? "is" : "was"} ${status}.`;
  return `paused: step ${last?.step_id} waits for ${last?.status === "awaiting_approval" ? "approval" : "a payload"}.`;
}

function programLines(program: Program, main: Location | undefined): LogLine[] {
  const { step_id: id, status, calls, calls_omitted, debug_output, ui_output, value } = program;
  const rest = [
    ...(program.approval ? [decisionOf(program.approval)] : []),
    ...(calls_omitted > 0 ? [`${counted(calls_omitted, "more call")} not shown`] : []),
    ...debug_output.map((line) => `debug  ${line}`),
    ...ui_output.map((line) => `ui     ${line}`),
    ...(value === null ? [] : [`value  ${shorten(value, LONGEST_LOGGED_VALUE)}`]),
  ];
  return [
    { text: `${id === undefined ? "main" : `step ${id}`}: ${status.replaceAll("_", " ")}`, location: main },
    ...calls.map((call) => ({
      text: `  ${callLine(call, LONGEST_LOGGED_ARGUMENT)}`,
      location: toLocation(call.location),
    })),
    ...rest.map((text) => ({ text: `  ${text}` })),
    { text: "" },
  ];
}

function decisionOf({ granted, approver, reason }: Approval): string {
  return `${granted ? "approved" : "rejected"} by ${approver}${reason ? ` (${reason})` : ""}`;
}

function errorLines(error: RunError, { findings }: Shown): LogLine[] {
  const others = error.kind === "CheckFailed" ? findings.slice(1, MOST_FINDINGS) : [];
  return [
    { text: `error: ${errorText(error)}`, location: toLocation(error.location) },
    ...stackLines(error).map(({ text, location }) => ({ text: `  ${text}`, location: toLocation(location) })),
    ...others.map(({ message, location }) => ({ text: `error: ${message}`, location: toLocation(location) })),
  ];
}

/** All that happened on a line shares one mark: its calls, and its value or its failure. */
function marksOf(programs: readonly Program[], error: RunError | null, { placesOf }: ViewSetting): Mark[] {
  type Ending = { readonly kind: Mark["kind"]; readonly text: string; readonly detail: string };
  const lines = new Map<string, { uri: string; line: number; calls: CallReport[]; ending?: Ending }>();
  function lineOf({ uri, range: { start } }: Location) {
    const key = `${start.line} ${uri}`;
    const found = lines.get(key) ?? { uri, line: start.line, calls: [] };
    lines.set(key, found);
    return found;
  }
  function end(place: Location | undefined, kind: Mark["kind"], start: string, text: string, length: number): void {
    if (place)
      lineOf(place).ending = {
        kind,
        text: start + shorten(text, length),
        detail: start + shorten(text, LONGEST_DETAIL),
      };
  }

  for (const { step_id, status, value, calls } of programs) {
    for (const call of calls) lineOf(toLocation(call.location) as Location).calls.push(call);
    const { main, definition } = placesOf(step_id);
    if (status === "failed") end(definition, "failure", "failed", "", 0);
    for (const place of value === null ? [] : [main, definition])
      end(place, "value", "returned ", value ?? "", LONGEST_MARKED_VALUE);
  }
  if (error) end(toLocation(error.location), "failure", "", errorText(error), LONGEST_MARKED_ERROR);

  const isCapped = programs.some(({ calls_omitted }) => calls_omitted > 0);
  return [...lines.values()].map(({ uri, line, calls, ending }) => {
    // The failure's own words name the call that caused it.
    const isEndedByCall = ending?.kind === "failure" && calls.at(-1)?.error !== undefined;
    // The parameters of `main` are calls on its line, and would push its value out of sight.
    const isShown = ({ capability }: CallReport) => ending?.kind !== "value" || capability !== "step.input";
    const made = callMarks(isEndedByCall ? calls.slice(0, -1) : calls.filter(isShown), isCapped);
    // A line's end is often out of sight, so a failure comes first.
    const parts = !ending ? made : ending.kind === "failure" ? [ending.text, ...made] : [...made, ending.text];
    const details = calls.slice(-MOST_DETAILS).map((call) => callLine(call, LONGEST_DETAIL));
    return {
      uri,
      line,
      kind: ending?.kind ?? (calls.at(-1)?.error === undefined ? "call" : "failure"),
      text: `demo: ${parts.join(" · ")}`.replace(/[\r\n\t]/g, " "),
      details: ending ? [...details, ending.detail] : details,
    };
  });
}

function unusedMark({ file, line }: LocationJson): Mark {
  return { uri: file, line: line - 1, kind: "call", text: "demo: no call got this answer", details: [] };
}

/** For each call in a line's text: its last outcome, and how often it was made. The line itself shows the arguments. */
function callMarks(calls: readonly CallReport[], isCapped: boolean): string[] {
  const byColumn = new Map<number, { last: CallReport; count: number }>();
  for (const last of calls)
    byColumn.set(last.location.col, { last, count: (byColumn.get(last.location.col)?.count ?? 0) + 1 });
  return [...byColumn.values()].map(({ last, count }) => {
    const { capability, outcome, source } = callText(last, LONGEST_MARKED_VALUE);
    const repeats = isCapped ? `${count} calls or more, such as ` : `${count} calls, last `;
    return `${count > 1 ? repeats : ""}${capability} ${outcome}${source ? ` (${source})` : ""}`;
  });
}

/** A report's places are those of the text that ran, which may have been edited since. */
function toLocation(place: LocationJson | null | undefined): Location | undefined {
  if (!place) return undefined;
  return Location.create(
    place.file,
    Range.create(place.line - 1, place.col - 1, place.end_line - 1, place.end_col - 1),
  );
}
