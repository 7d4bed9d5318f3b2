import type { RunTarget } from "../../ide/lenses";
import { locateName, mainOf } from "../../language/call-graph";
import { sourceOf } from "../../project/analysis/needs";
import type { LocationJson } from "../../protocol/diagnostics";
import type { FileRunReport, ProgramReport, WorkflowRunReport } from "../../protocol/run-report";
import type { FinishedStep, RunFinished, RunStarted } from "../../protocol/runs";
import { shorten } from "../../protocol/text";
import { Location, Range } from "../library";
import type { Session } from "../session";
import { offersAfter } from "./offers";

export type Report = FileRunReport | WorkflowRunReport;

const MAX_VALUE_IN_SUMMARY = 200;

/** A report, as an editor shows it. */
export function runFinished(
  session: Session,
  started: RunStarted,
  target: RunTarget,
  report: Report,
  wasCancelled: boolean,
): RunFinished {
  const { error, policy } = report;
  const status = wasCancelled && error ? "cancelled" : report.status;
  const steps = stepsOf(session, target, report);
  return {
    ...started,
    status,
    summary: summaryOf(started.title, status, steps, report),
    policy,
    steps,
    error: error
      ? {
          kind: error.kind,
          message: error.message,
          location: error.location ? toLocation(error.location) : undefined,
          stack: error.stack.map((frame) => ({ function: frame.function, location: toLocation(frame.location) })),
        }
      : undefined,
    notes: notesOf(report),
    offers: offersAfter(session, started, target, report),
    report,
  };
}

export function runNeverStarted(started: RunStarted, message: string): RunFinished {
  const error = { kind: "NotStarted", message };
  return {
    ...started,
    status: "failed",
    summary: message,
    policy: "",
    steps: [],
    error,
    notes: [],
    offers: [],
    report: null,
  };
}

function programsIn(report: Report): (ProgramReport & { readonly step_id?: string; readonly status: string })[] {
  return "step_order" in report ? report.step_order.flatMap((id) => report.step_results[id] ?? []) : [report];
}

function stepsOf({ project, convert }: Session, target: RunTarget, report: Report): FinishedStep[] {
  const workflow = "file" in target ? undefined : project.workflow(target.workflow);
  return programsIn(report).map(({ step_id: id, status, value, calls }) => {
    const step = id === undefined ? undefined : workflow?.stepNamed(id);
    const source = "file" in target ? target.file : step && sourceOf(step);
    const main = source && mainOf(project.module(source));
    return {
      id,
      status,
      value: value ?? undefined,
      location: main && convert.location(locateName(main)),
      definition: step && convert.location(step.idLocation),
      calls: calls.map((call) => ({
        capability: call.capability,
        allowed: call.allowed,
        arguments: call.shown_args,
        result: call.shown_result ?? undefined,
        location: toLocation(call.location),
      })),
    };
  });
}

function summaryOf(
  title: string,
  status: RunFinished["status"],
  steps: readonly FinishedStep[],
  report: Report,
): string {
  const last = steps.at(-1);
  const subject = `The demo run of ${title}`;
  switch (status) {
    case "completed":
      return `${subject} gave ${shorten(last?.value ?? "no value", MAX_VALUE_IN_SUMMARY)}`;
    case "cancelled":
      return `${subject} was cancelled.`;
    case "paused":
      return `${subject} paused: step ${last?.id} waits for ${last?.status === "awaiting_approval" ? "approval" : "an event"}.`;
    case "failed": {
      const { step, message } = report.error ?? {};
      return `${subject} failed${step === undefined || title === `step ${step}` ? "" : ` in step ${step}`}: ${message}`;
    }
  }
}

function notesOf(report: Report): string[] {
  const refusedFor = report.error?.kind === "CheckFailed" ? report.findings.slice(1, 10) : [];
  return [
    ...report.notes,
    ...(report.demo_file ? ["Your demo.json answered calls."] : []),
    ...refusedFor.map(({ message }) => `Also: ${message}`),
    ...programsIn(report).flatMap(({ step_id: id, calls_omitted, debug_output, ui_output }) =>
      [
        ...(calls_omitted > 0 ? [`${calls_omitted} more calls are not shown.`] : []),
        ...debug_output.map((line) => `debug: ${line}`),
        ...ui_output.map((line) => `ui: ${line}`),
      ].map((line) => (id === undefined ? line : `${id}: ${line}`)),
    ),
  ];
}

/** A report's places are those of the text that ran, which may have been edited since. */
function toLocation({ file, line, col, end_line, end_col }: LocationJson): Location {
  return Location.create(file, Range.create(line - 1, col - 1, end_line - 1, end_col - 1));
}
