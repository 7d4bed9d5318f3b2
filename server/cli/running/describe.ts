import type { Project } from "../../project/project";
import { counted } from "../../project/wording";
import type { CallOutcome, ProgramOutcome, RunFailure, RunOutcome } from "../../run/outcome";
import type { PreparedRun } from "../../run/planning/prepared-run";
import { shorten } from "../../vm/convert/show";
import type { Denial, StackFrame } from "../../vm/run-error";
import { excerpt } from "../excerpt";
import { countFindings } from "../print-findings";
import { type Colors, displayLocation, displayPath, printable } from "../terminal";

export const MAX_CALLS_SHOWN = 20;
const MAX_VALUE_IN_CALL = 72;
const MAX_FRAMES_SHOWN = 12;

/** What all text about one run is made from. */
export interface View {
  readonly project: Project;
  readonly run: PreparedRun;
  readonly colors: Colors;
}

/** The first calls, and the last if it failed. */
export function describeCalls(view: View, { calls, callsOmitted }: ProgramOutcome): string[] {
  const first = calls.slice(0, MAX_CALLS_SHOWN);
  const last = calls
    .slice(MAX_CALLS_SHOWN)
    .slice(-1)
    .filter(({ shownResult }) => shownResult === undefined);
  const omitted = callsOmitted + calls.length - first.length - last.length;
  const gap = omitted > 0 ? [view.colors.dim(`  … ${counted(omitted, "more call")}; --json lists more`)] : [];
  const lines = (call: CallOutcome): string[] => {
    // The run's own error explains the last call. An earlier one ended an attempt or an actor.
    const reason = call.error !== undefined && call !== calls.at(-1) ? [`    ${printable(call.error)}`] : [];
    return [describeCall(view, call), ...reason];
  };
  return [...first.flatMap(lines), ...gap, ...last.flatMap(lines)];
}

function describeCall({ project, colors }: View, call: CallOutcome): string {
  const brief = (shown: string): string => printable(shorten(shown, MAX_VALUE_IN_CALL));
  const ending =
    call.shownResult === undefined ? colors.red(call.allowed ? "failed" : "denied") : `-> ${brief(call.shownResult)}`;
  const place = printable(displayLocation(project, call.location)) + (call.isFromDemoFile ? ", from demo.json" : "");
  return `  ${colors.cyan(call.capability)}(${call.shownArguments.map(brief).join(", ")}) ${ending}  ${colors.dim(place)}`;
}

export function describeFailure(view: View, error: RunFailure): string[] {
  const { project, run, colors } = view;
  const heading = (message: string): string =>
    `${colors.bold(colors.red(`error[${error.kind}]`))}: ${colors.bold(printable(message))}`;
  // The findings have been printed in full.
  if (error.kind === "CheckFailed" && run.findings.some(({ location }) => location === error.location)) {
    return [heading(`nothing was run, because of ${countFindings(run.findings)}`)];
  }
  return [
    heading(error.message),
    ...(error.location ? excerpt(project, error.location, colors, colors.red) : []),
    ...describeStack(view, error.stack ?? []),
    ...(error.denial ? [`  ${printable(wayOut(view, error.denial))}`] : []),
    ...(error.kind === "ExecutionLimitExceeded"
      ? ["  If the program is meant to run this long, raise `--max-steps`."]
      : []),
  ];
}

/** A recursion's equal frames take one line. */
function describeStack({ project, colors }: View, stack: readonly StackFrame[]): string[] {
  const groups: { readonly frame: StackFrame; count: number }[] = [];
  for (const frame of stack.length > 1 ? stack : []) {
    const last = groups.at(-1);
    const { file, start } = frame.location;
    if (last?.frame.location.file === file && last.frame.location.start === start) last.count += 1;
    else groups.push({ frame, count: 1 });
  }
  const line = ({ frame, count }: (typeof groups)[number]): string =>
    `  in ${frame.function}  ${colors.dim(printable(displayLocation(project, frame.location)))}${count > 1 ? ` (${count} times)` : ""}`;
  if (groups.length <= MAX_FRAMES_SHOWN) return groups.map(line);
  const hidden = groups.splice(MAX_FRAMES_SHOWN - 3, groups.length - MAX_FRAMES_SHOWN + 1);
  const lines = groups.map(line);
  lines.splice(
    -2,
    0,
    colors.dim(
      `  … ${counted(
        hidden.reduce((sum, { count }) => sum + count, 0),
        "more frame",
      )}`,
    ),
  );
  return lines;
}

function wayOut({ project, run: { policy, mode } }: View, denial: Denial): string {
  const name = `\`${denial.capability}\``;
  if (denial.by === "function") {
    return `Add ${name} to the annotation of \`${denial.function}\` (${displayLocation(project, denial.declaration)}).`;
  }
  if (denial.by === "step") {
    const step = `step \`${denial.step}\` in workflow.json`;
    return denial.cause === "budget"
      ? `Raise \`budget.max_calls\` of ${step}.`
      : `Add ${name} to the \`capabilities\` of ${step}.`;
  }
  const file = policy.file && `\`${displayPath(policy.file)}\``;
  if (denial.cause === "budget") return `Raise the \`budget\` of ${name} in ${file}; 0 is unlimited.`;
  if (denial.cause !== "rule" && denial.cause !== "default")
    return `The policy in force is ${file ?? `\`${policy.name}\``}.`;
  const trial = mode === "demo" ? " To try it with demo answers, pass `--policy allow-all`." : "";
  if (file) return `Allow ${name} under \`rules\` in ${file}.${trial}`;
  if (policy.chosenBy !== "nothing") return `The policy \`${policy.name}\` allows nothing.${trial}`;
  return `No policy was chosen, so \`default\` applies. Choose one with \`--policy\`, \`policy\` in boruna.json, or a policy.json.${trial}`;
}

export function describeNotes({ run, colors }: View, { notes, usedDemoFile }: RunOutcome): string[] {
  const demo = usedDemoFile && run.demoFile ? [`Answers came from \`${displayPath(run.demoFile)}\`.`] : [];
  return [...notes, ...demo].map((note) => `${colors.cyan("note")}: ${printable(note)}`);
}

/** As in "demo run, policy allow-all". */
export function describeMode({ mode, policy }: PreparedRun): string {
  return mode === "replay"
    ? "replay, no effects"
    : `${mode} run, policy ${printable(policy.file ? displayPath(policy.file) : policy.name)}`;
}

export function describeDuration(milliseconds: number): string {
  return milliseconds < 1000
    ? `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`
    : `${(milliseconds / 1000).toFixed(1)} s`;
}
