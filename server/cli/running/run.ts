// `run`, `replay` and `workflow run`.
import {
  type Engine,
  openProject,
  type PreparedRun,
  RawJson,
  type RunMode,
  type RunOptions,
  type Runs,
  UsageProblem,
  writeJson,
} from "../../engine/index";
import { liveEffects, nodeHost, records, watchHeap } from "../../host/index";
import type { FileRunReport, RunReport, WorkflowRunReport } from "../../protocol/run-report";
import { counted } from "../../protocol/text";
import { printFindings } from "../print-findings";
import { colorsFor, EXIT, printable, printJsonPieces, printLines } from "../terminal";
import type { CommonFlags, RunFlags, WorkflowRunFlags } from "./commands";
import {
  describeCalls,
  describeDuration,
  describeFailure,
  describeMode,
  describeNotes,
  describeStep,
  MAX_CALLS_SHOWN,
  type View,
} from "./describe";
import { Progress } from "./progress";
import { stopOnCtrlC, stopOnSignals } from "./stopping";

const EXIT_STATUSES = { completed: EXIT.fine, failed: EXIT.failed, paused: EXIT.paused };
const MAX_STEP_VALUE_SHOWN = 2000;
const LIVE_FLAGS = ["services", "providers", "model", "db", "handlers"] as const;

export async function openRuns(paths: readonly string[], policy?: string): Promise<{ engine: Engine; runs: Runs }> {
  const engine = openProject({ ...nodeHost(), liveEffects, records }, paths, { policy });
  return { engine, runs: await engine.runs() };
}

/** With `replayed`, the event log that answers the calls. */
export async function runFile(path: string, flags: RunFlags, replayed?: string): Promise<void> {
  const mode = replayed === undefined ? modeOf(flags) : "replay";
  const { engine, runs } = await openRuns([path], flags.policy);
  const [file] = engine.paths as [Engine["paths"][number]];
  const run = runs.planFile({ file, mode, inputs: flags.input, maxSteps: flags.maxSteps });
  const view = { engine, runs, run, colors: colorsFor(process.stderr) };
  const report = await inSession(view, flags, flags.record !== undefined, (options) =>
    runs.execute(run, { ...options, eventLog: replayed ?? flags.record }),
  );
  if (!flags.json) printFileRun(view, report);
}

export async function runWorkflow(path: string, flags: WorkflowRunFlags): Promise<void> {
  const mode = modeOf(flags);
  const { engine, runs } = await openRuns([path], flags.policy);
  const { step, approve: approved, trigger: triggers, maxSteps } = flags;
  const evidence = flags.evidenceDir ?? flags.record;
  const run = runs.planWorkflow({ workflow: runs.openedWorkflow(), mode, step, approved, triggers, maxSteps });
  const view = { engine, runs, run, colors: colorsFor(process.stdout) };
  const title = `${view.colors.bold(printable(run.basis.workflow?.workflow_name ?? ""))}: ${describeMode(view)}`;
  const report = await inSession(view, flags, evidence !== undefined, (options, progress) =>
    runs.execute(run, {
      ...options,
      evidence,
      detail: { ...options.detail, ...(!flags.json && { maxShownLength: MAX_STEP_VALUE_SHOWN }) },
      onStart: () => printLines(flags.json ? [] : [title]),
      onStepStart: ({ step, position, total }) => progress.describe(`step ${position} of ${total}: ${step}`),
      onStepEnd: (step) => progress.print(flags.json ? [] : describeStep(view, step), process.stdout),
      askGate: (question) => progress.askGate(question, options.signal),
    }),
  );
  if (!flags.json) printWorkflowEnding(view, report, run.plan?.steps.length);
}

/** A flag for live runs is refused without `--live`, lest demo answers be taken for its effect. */
function modeOf(flags: CommonFlags): RunMode {
  const stray = flags.live ? undefined : LIVE_FLAGS.find((flag) => flags[flag] !== undefined);
  if (stray) throw new UsageProblem(`\`--${stray}\` is for live runs. Add \`--live\`, or leave it out for a demo run.`);
  return flags.live ? "live" : "demo";
}

/** Sets up progress and Ctrl-C around `execute`. It prints the findings before, and with `--json` the report after. */
async function inSession<Report extends RunReport<RawJson>>(
  { engine, run }: { readonly engine: Engine; readonly run: PreparedRun },
  flags: CommonFlags,
  isRecorded: boolean,
  execute: (options: RunOptions<RawJson>, progress: Progress) => Promise<Report>,
): Promise<Report> {
  printFindings(engine, [...run.warnings, ...run.findings], process.stderr);
  const progress = new Progress(process.stderr);
  const isResponsive = flags.live === true || isRecorded;
  const stopping = isResponsive ? stopOnSignals(flags.handlers !== undefined) : stopOnCtrlC();
  const whyOutOfMemory = watchHeap();
  const options: RunOptions<RawJson> = {
    live: Object.fromEntries(LIVE_FLAGS.map((flag) => [flag, flags[flag]])),
    isResponsive,
    signal: stopping.signal,
    readJson: (text) => new RawJson(text),
    detail: flags.json
      ? {}
      : { json: "none", maxCalls: MAX_CALLS_SHOWN, hidesValues: flags.live === true && !flags.showValues },
    interruption() {
      stopping.poll();
      progress.update();
      return whyOutOfMemory();
    },
    ...(!flags.json && { onDebugLine: (line: string) => progress.print([printable(line)], process.stderr) }),
  };
  const report = await execute(options, progress).finally(() => {
    progress.stop();
    stopping.dispose();
  });
  process.exitCode = EXIT_STATUSES[report.status];
  if (flags.json) printJsonPieces((write) => writeJson(report, write));
  return report;
}

/** Only what the program gives goes to stdout, so that a script can read it. */
function printFileRun(view: View, report: FileRunReport): void {
  const ui = report.ui_output.length > 0 ? ["", "--- UI Output ---", ...report.ui_output] : [];
  printLines([...(report.value === null ? [] : [report.value]), ...ui].map(printable));

  const callCount = report.calls.length + report.calls_omitted;
  const summary = `${describeMode(view)}: ${counted(callCount, "call")}, ${describeDuration(report.duration_ms)}`;
  printLines(
    [
      ...(callCount > 0 ? [view.colors.dim(summary), ...describeCalls(view, report)] : []),
      ...describeNotes(view, report),
      ...(report.error ? describeFailure(view, report.error) : []),
    ],
    process.stderr,
  );
}

/** `stepCount` is undefined for a run that was refused. */
function printWorkflowEnding(view: View, report: WorkflowRunReport, stepCount: number | undefined): void {
  const { error, status, evidence } = report;
  if (error) printLines(describeFailure({ ...view, colors: colorsFor(process.stderr) }, error), process.stderr);
  if (stepCount === undefined) return;
  const done = Object.values(report.step_results).filter((step) => step.status === "completed").length;
  const total = counted(stepCount, "step");
  const wayOn =
    report.mode === "live"
      ? "To approve a gate, run it on a terminal."
      : `To go on, run it again with \`${flagsToGoOn(report)}\`.`;
  printLines([
    ...describeNotes(view, report),
    `${view.colors.bold(status)}: ${status === "completed" ? total : `${done} of ${total} done`} in ${describeDuration(report.total_duration_ms)}`,
    ...(status === "paused" ? [printable(wayOn)] : []),
    ...(evidence ? [printable(`evidence bundle: ${evidence.folder}`), `bundle hash: ${evidence.bundle_hash}`] : []),
  ]);
}

/** No state is kept, so every gate that a person approved is named again. */
function flagsToGoOn({ step_results }: WorkflowRunReport): string {
  const word = (id: string): string => (/^[\w.-]+$/.test(id) ? id : `'${id.replaceAll("'", "'\\''")}'`);
  return Object.values(step_results)
    .flatMap(({ step_id: id, status, approval }) => {
      if (status === "awaiting_external_event") return `--trigger ${word(id)}=JSON`;
      return status === "awaiting_approval" || approval ? `--approve ${word(id)}` : [];
    })
    .join(" ");
}
