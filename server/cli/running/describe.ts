// The lines in which a terminal shows a run.
import type { Engine, PreparedRun, Runs } from "../../engine/index";
import type { CallReport, Denial, ProgramReport, RunError, RunSummary, StepReport } from "../../protocol/run-report";
import { callText, errorText, placeText, stackLines } from "../../protocol/run-text";
import { counted } from "../../protocol/text";
import { countFindings, excerpt } from "../print-findings";
import { type Colors, printable } from "../terminal";

export const MAX_CALLS_SHOWN = 20;
const MAX_VALUE_IN_CALL = 72;

/** What all text about one run is made from. */
export interface View {
  readonly engine: Engine;
  readonly runs: Runs;
  /** Undefined where a stored run is only read. */
  run?: PreparedRun;
  readonly colors: Colors;
}

export function describeStep(view: View, step: StepReport): string[] {
  const { bold, dim, green, red, yellow } = view.colors;
  const status = {
    completed: green("completed"),
    failed: red("failed"),
    unfinished: yellow("unfinished"),
    awaiting_approval: yellow(step.approval ? "decided" : "awaits approval"),
    awaiting_external_event: yellow(step.value === null ? "awaits its event" : "has its payload"),
  }[step.status];
  const hasProgram = step.input_hash !== undefined;
  const cost = describeDuration(step.duration_ms) + (step.attempt_count > 1 ? `, ${step.attempt_count} attempts` : "");
  return [
    `${bold(printable(step.step_id))} ${status}${hasProgram ? dim(` (${cost})`) : ""}`,
    ...describeCalls(view, step),
    ...step.ui_output.map((shown) => `  ui: ${printable(shown)}`),
    ...(step.value === null || (step.value === "{}" && !hasProgram) ? [] : [`  = ${printable(step.value)}`]),
  ];
}

/** The first calls, and the last if it failed. */
export function describeCalls({ colors }: View, { calls, calls_omitted }: ProgramReport): string[] {
  const first = calls.slice(0, MAX_CALLS_SHOWN);
  const last = calls
    .slice(MAX_CALLS_SHOWN)
    .slice(-1)
    .filter(({ error }) => error !== undefined);
  const omitted = calls_omitted + calls.length - first.length - last.length;
  const gap = omitted > 0 ? [colors.dim(`  … ${counted(omitted, "more call")}; --json lists more`)] : [];
  const lines = (report: CallReport): string[] => {
    const { call, capability, outcome, source } = callText(report, MAX_VALUE_IN_CALL);
    const ending = report.error === undefined ? printable(outcome) : colors.red(outcome);
    const place = printable(placeText(report.location)) + (source ? `, ${source}` : "");
    return [
      `  ${printable(call)} ${colors.cyan(`[${capability}]`)} ${ending}  ${colors.dim(place)}`,
      ...(report.failure === undefined ? [] : [`    ${printable(report.failure)}`]),
    ];
  };
  return [...first.flatMap(lines), ...gap, ...last.flatMap(lines)];
}

export function describeFailure(view: View, error: RunError): string[] {
  const { engine, runs, run, colors } = view;
  const heading = (message: string): string =>
    `${colors.bold(colors.red(`error[${error.kind}]`))}: ${colors.bold(printable(message))}`;
  // The findings have been printed in full.
  if (error.kind === "CheckFailed" && run?.findings.some(({ location }) => location === run.refusal?.location))
    return [heading(`nothing was run, because of ${countFindings(run.findings)}`)];
  const location = run && error.location && runs.locationOf(run, error.location);
  return [
    heading(errorText(error)),
    ...(location
      ? excerpt(engine, location, colors, colors.red)
      : error.location
        ? [` --> ${printable(placeText(error.location))}`]
        : []),
    ...(error.kind === "CallInDoubt" && error.call
      ? [`  ${printable(callText(error.call, MAX_VALUE_IN_CALL).call)}`]
      : []),
    ...(error.frame_count > 1 ? stackLines(error) : []).map(
      ({ text, location }) => `  ${text}${location ? `  ${colors.dim(printable(placeText(location)))}` : ""}`,
    ),
    ...(error.denial && run ? [`  ${printable(wayOut(engine, run, error.denial, error.step))}`] : []),
    ...(error.kind === "ExecutionLimitExceeded"
      ? ["  If the program is meant to run this long, raise `--max-steps`."]
      : []),
  ];
}

function wayOut(engine: Engine, { policy, basis }: PreparedRun, denial: Denial, step: string | undefined): string {
  const { refused_by: by, cause, location } = denial;
  const name = `\`${denial.capability}\``;
  if (location) return `Add ${name} to the annotation of \`${denial.function}\` (${placeText(location)}).`;
  if (by === "step-budget") return `Raise \`budget.max_calls\` of step \`${step}\` in workflow.json.`;
  if (by === "step") return `Add ${name} to the \`capabilities\` of step \`${step}\` in workflow.json.`;
  const file = policy.file && `\`${engine.nameOf(policy.file)}\``;
  if (by === "policy-budget") return `Raise the \`budget\` of ${name} in ${file}; 0 is unlimited.`;
  if (cause !== "rule" && cause !== "default") return `The policy in force is ${file ?? `\`${policy.name}\``}.`;
  const trial = basis.summary.mode === "demo" ? " To try it with demo answers, pass `--policy allow-all`." : "";
  if (file) return `Allow ${name} under \`rules\` in ${file}.${trial}`;
  if (policy.chosenBy !== "nothing") return `The policy \`${policy.name}\` allows nothing.${trial}`;
  return `No policy was chosen, so \`default\` applies. Choose one with \`--policy\`, \`policy\` in boruna.json, or a policy.json.${trial}`;
}

export function describeNotes({ colors }: View, { notes, demo_file }: RunSummary): string[] {
  const demo = demo_file === null ? [] : [`Answers came from \`${demo_file}\`.`];
  return [...notes, ...demo].map((note) => `${colors.cyan("note")}: ${printable(note)}`);
}

/** As in "demo run, policy allow-all". */
export function describeMode({ engine, run }: View): string {
  const { basis, policy } = run as PreparedRun;
  const { mode } = basis.summary;
  const name = policy.file ? engine.nameOf(policy.file) : policy.name;
  return mode === "replay" ? "replay, no effects" : `${mode} run, policy ${printable(name)}`;
}

export function describeDuration(milliseconds: number): string {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${milliseconds.toFixed(milliseconds < 10 && !Number.isInteger(milliseconds) ? 1 : 0)} ms`;
}
