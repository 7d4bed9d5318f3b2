// The commands that run something: `run`, `replay`, and `workflow run`, `resume` and `replay`.
import {
  type Engine,
  type FileId,
  type PreparedRun,
  type RawJson,
  type RunMode,
  type RunOptions,
  UsageProblem,
} from "../../engine/index";
import { limitHeapGrowth } from "../../host/index";
import type { FileRunReport, WorkflowRunReport } from "../../protocol/run-report";
import { counted } from "../../protocol/text";
import { printFindings } from "../print-findings";
import { colorsFor, printable, printLines } from "../terminal";
import { onceOrWatching } from "../watch";
import type { ResumeFlags, RunFlags, StoreFlags, WorkflowRunFlags } from "./commands";
import {
  describeCalls,
  describeDuration,
  describeFailure,
  describeMode,
  describeNotes,
  describeStep,
  type View,
} from "./describe";
import type { Progress } from "./progress";
import { inSession, modeOf, openEngine } from "./session";
import { describeWayOn } from "./way-on";

/** The heap is limited only after this many steps, as collecting more often would slow a program that computes. */
const LONG_CHAIN = 200;
const MAX_STEP_VALUE_SHOWN = 2000;

/** With `replayed`, the event log that answers the calls. */
export async function runFile(path: string, flags: RunFlags, replayed?: string): Promise<void> {
  const mode = replayed === undefined ? modeOf(flags) : "replay";
  const open = (watched = {}): Engine => openEngine([path], flags.policy, watched);
  await onceOrWatching(flags.watch, open, (engine) => runFileOnce(engine, mode, flags, replayed));
}

async function runFileOnce(engine: Engine, mode: RunMode, flags: RunFlags, replayed?: string): Promise<void> {
  const runs = await engine.runs();
  const run = runs.planFile({ file: engine.paths[0] as FileId, mode, inputs: flags.input, maxSteps: flags.maxSteps });
  printPlanned(engine, run);
  const report = await inSession(flags, flags.record !== undefined, (options) =>
    runs.execute(run, { ...options, eventLog: replayed ?? flags.record }),
  );
  if (!flags.json) printFileRun({ engine, runs, run, colors: colorsFor(process.stderr) }, report);
}

export async function runWorkflow(path: string, flags: WorkflowRunFlags): Promise<void> {
  const mode = modeOf(flags);
  const open = (watched = {}): Engine => openEngine([path], flags.policy, watched);
  await onceOrWatching(flags.watch, open, (engine) => runWorkflowOnce(engine, mode, flags));
}

async function runWorkflowOnce(engine: Engine, mode: RunMode, flags: WorkflowRunFlags): Promise<void> {
  const runs = await engine.runs();
  const { step, approve: approved, trigger: triggers, maxSteps, dataDir, ephemeral } = flags;
  const evidence = flags.evidenceDir ?? flags.record;
  const run = runs.planWorkflow({ workflow: runs.openedWorkflow(), mode, step, approved, triggers, maxSteps });
  const view = { engine, runs, run, colors: colorsFor(process.stdout) };
  requireHash(run, flags);
  printPlanned(engine, run);
  const report = await inSession(flags, evidence !== undefined || dataDir !== undefined, (options, progress) =>
    runs.execute(run, { ...showingSteps(view, flags, options, progress), evidence, dataDir, ephemeral }),
  );
  if (!flags.json) printEnding(view, report, flags);
}

export async function resumeWorkflow(id: string, flags: ResumeFlags): Promise<void> {
  const mode = modeOf(flags);
  const engine = openEngine([], flags.policy);
  const stored = await engine.storedRuns(flags.dataDir);
  const view: View = { engine, runs: await engine.runs(), colors: colorsFor(process.stdout) };
  const onPlanned = (run: PreparedRun): void => {
    view.run = run;
    requireHash(run, flags);
    printPlanned(engine, run);
  };
  const report = await inSession(flags, true, (options, progress) =>
    stored.resume(
      id,
      { ...flags, mode, policy: undefined },
      { ...showingSteps(view, flags, options, progress), onPlanned },
    ),
  );
  if (!flags.json) printEnding(view, report, flags);
}

export async function replayWorkflow(id: string, flags: StoreFlags): Promise<void> {
  const engine = openEngine([]);
  const stored = await engine.storedRuns(flags.dataDir);
  const view = { engine, runs: await engine.runs(), colors: colorsFor(process.stdout) };
  // It is often run where a live run was, so it shows as little.
  const detail = flags.json ? {} : ({ json: "none", maxCalls: 0, hidesValues: true } as const);
  const report = await inSession(flags, false, (options) => stored.replay(id, { ...options, detail }));
  if (flags.json) return;
  const steps = Object.values(report.step_results);
  const calls = steps.reduce((sum, step) => sum + step.calls.length + step.calls_omitted, 0);
  if (report.error)
    printLines(describeFailure({ ...view, colors: colorsFor(process.stderr) }, report.error), process.stderr);
  else printLines([`The replay matches the stored run: ${counted(steps.length, "step")}, ${counted(calls, "call")}.`]);
}

function requireHash({ plan }: PreparedRun, { expectWorkflowHash: expected }: WorkflowRunFlags): void {
  if (expected !== undefined && plan?.kind === "workflow" && plan.hash !== expected.toLowerCase())
    throw new UsageProblem(`The workflow's hash is ${plan.hash}, and ${expected} was expected.`);
}

function printPlanned(engine: Engine, { warnings, findings }: PreparedRun): void {
  printFindings(engine, [...warnings, ...findings], process.stderr);
}

/** Prints each step as it ends, and asks at gates. */
function showingSteps(
  view: View,
  flags: WorkflowRunFlags,
  options: RunOptions<RawJson>,
  progress: Progress,
): RunOptions<RawJson> {
  const print = (lines: readonly string[]): void => progress.print(flags.json ? [] : lines, process.stdout);
  return {
    ...options,
    concurrency: flags.concurrency,
    detail: { ...options.detail, ...(!flags.json && { maxShownLength: MAX_STEP_VALUE_SHOWN }) },
    onStart(id) {
      const name = view.colors.bold(printable(view.run?.basis.workflow?.workflow_name ?? ""));
      print([`${name}: ${describeMode(view)}${id ? `, id ${id}` : ""}`]);
    },
    onStepStart({ step, position, total }) {
      progress.describe(`step ${position} of ${total}: ${step}`);
      if (position % LONG_CHAIN === 0) limitHeapGrowth();
    },
    onStepEnd: (step) => print(describeStep(view, step)),
    askGate: progress.canAsk ? (question) => progress.askGate(question, options.signal) : undefined,
  };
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

function printEnding(view: View, report: WorkflowRunReport, flags: ResumeFlags): void {
  const { error, status, evidence } = report;
  const { plan, refusal } = view.run ?? {};
  if (error) printLines(describeFailure({ ...view, colors: colorsFor(process.stderr) }, error), process.stderr);
  if (refusal) return;
  const done = Object.values(report.step_results).filter((step) => step.status === "completed").length;
  const total = counted(plan?.kind === "workflow" ? plan.steps.length : done, "step");
  const extent = `${status === "completed" ? total : `${done} of ${total} done`} in ${describeDuration(report.total_duration_ms)}`;
  printLines([
    ...describeNotes(view, report),
    `${view.colors.bold(status)}: ${plan ? extent : "the run had ended already, and nothing was run"}`,
    ...(evidence ? [printable(`evidence bundle: ${evidence.folder}`), `bundle hash: ${evidence.bundle_hash}`] : []),
    ...describeWayOn(report, flags).map(printable),
  ]);
}
