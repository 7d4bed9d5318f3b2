// `framework validate` and `framework test`. Their lines are the reference's, with values in source syntax.
import type { FileId } from "../../engine/index";
import type { AppCycle, AppReport } from "../../protocol/app-report";
import { placeText } from "../../protocol/run-text";
import { counted } from "../../protocol/text";
import { printFindings } from "../print-findings";
import { colorsFor, EXIT, printable, printJson, printLines } from "../terminal";
import type { AppFlags } from "./commands";
import { describeCalls, describeFailure, describeMode, describeNotes, type View } from "./describe";
import { inSession, openEngine } from "./session";

/** A comma inside a payload that starts as JSON does not end it. */
const JSON_START = /^[^:,]*:\s*["[{]/;
const JSON_PIECE = /"(?:[^"\\]|\\.)*"|[[\]{},]/gs;

export async function validateApp(path: string, flags: AppFlags): Promise<void> {
  const engine = openEngine([path]);
  const validation = (await engine.apps()).validate(engine.paths[0] as FileId);
  const { valid, has_policies, state_type, message_type, errors } = validation;
  process.exitCode = valid ? EXIT.fine : EXIT.failed;
  if (flags.json) return printJson(validation);
  if (!valid) {
    const lines = errors.map(({ message, location }) => printable(`  ${placeText(location)}: ${message}`));
    return printLines([`validation failed: ${counted(errors.length, "error")}`, ...lines], process.stderr);
  }
  printLines([
    "valid App protocol",
    "  init:     yes",
    "  update:   yes",
    "  view:     yes",
    `  policies: ${has_policies ? "yes" : "none (using defaults)"}`,
    `  state type: ${state_type}`,
    `  message type: ${message_type}`,
  ]);
}

export async function testApp(path: string, flags: AppFlags): Promise<void> {
  const engine = openEngine([path], flags.policy);
  const apps = await engine.apps();
  const { messages = [], effects, maxSteps } = flags;
  const run = apps.plan({
    file: engine.paths[0] as FileId,
    messages: messages.flatMap(splitMessages),
    effects,
    maxSteps,
  });
  printFindings(engine, run.findings, process.stderr);
  const report = await inSession(flags, false, (options) => apps.execute(run, options));
  if (!flags.json) printRun({ engine, runs: await engine.runs(), run, colors: colorsFor(process.stderr) }, report);
}

export function splitMessages(list: string): string[] {
  const messages: string[] = [];
  for (let rest = list; rest !== ""; ) {
    const end = JSON_START.test(rest) ? commaAfterJson(rest) : rest.indexOf(",");
    messages.push((end < 0 ? rest : rest.slice(0, end)).trim());
    rest = end < 0 ? "" : rest.slice(end + 1);
  }
  return messages.filter((message) => message !== "");
}

/** Brackets that never close are ordinary text, and the first comma ends it. */
function commaAfterJson(text: string): number {
  let depth = 0;
  for (const { 0: piece, index } of text.matchAll(JSON_PIECE)) {
    if (piece === "," && depth <= 0) return index;
    if (piece === "[" || piece === "{") depth += 1;
    if (piece === "]" || piece === "}") depth -= 1;
  }
  return depth > 0 ? text.indexOf(",") : -1;
}

function printRun(view: View, report: AppReport): void {
  const { initial, cycles, error, failed_message } = report;
  const last = cycles.at(-1) ?? initial;
  const history = initial ? [`init state: ${initial.shown_state}`, ...cycles.flatMap(describeCycle)] : [];
  const ending = last && [
    "",
    `final state: ${last.shown_state}`,
    `cycles: ${cycles.length}`,
    `view: ${last.shown_view}`,
  ];
  printLines([...history, ...((!error && ending) || [])].map(printable));

  const callCount = report.calls.length + report.calls_omitted;
  const summary = view.colors.dim(`${describeMode(view)}: ${counted(callCount, "call")}`);
  printLines(
    [
      ...(callCount > 0 ? [summary, ...describeCalls(view, report)] : []),
      ...describeNotes(view, report),
      ...(failed_message ? [printable(`error at cycle ${cycles.length + 1}, on \`${failed_message.text}\``)] : []),
      ...(error ? describeFailure(view, error) : []),
    ],
    process.stderr,
  );
}

function describeCycle({ shown_state, shown_effects }: AppCycle, index: number): string[] {
  const titleOf = (kind: string): string => kind.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
  return [
    `cycle ${index + 1}: state=${shown_state}`,
    ...(shown_effects.length > 0 ? [`  effects: ${shown_effects.length}`] : []),
    ...shown_effects.map(({ kind, callback_tag }) => `    - ${titleOf(kind)} -> ${callback_tag}`),
  ];
}
