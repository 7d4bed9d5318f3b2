import { join, relative } from "node:path";
import { toNativePath } from "../../host/disk";
import { systemReason } from "../../host/system-error";
import { counted } from "../../project/wording";
import type { OpenBundle } from "../../run/evidence/write-bundle";
import { executePlan } from "../../run/execute-plan";
import type { GateAnswer, GateQuestion, LocalHooks } from "../../run/hooks";
import { failedRun, type RunOutcome, type StepOutcome } from "../../run/outcome";
import type { WorkflowPlan } from "../../run/plan";
import { type PreparedWorkflowRun, planWorkflowRun } from "../../run/planning/plan-workflow-run";
import { workflowRunReport } from "../../run/report";
import { EXIT } from "../exit";
import { openWorkflow } from "../open-project";
import { printFindings } from "../print-findings";
import { colorsFor, printable, printLines } from "../terminal";
import type { WorkflowRunFlags } from "./commands";
import { describeCalls, describeDuration, describeFailure, describeMode, describeNotes, type View } from "./describe";
import { explainingUsage, inSession, modeOf, printRunReport, REPORT_STYLE } from "./session";

const EXIT_STATUSES = { completed: EXIT.fine, failed: EXIT.failed, paused: EXIT.paused };
const MAX_VALUE_SHOWN = 2000;

interface WorkflowView extends View {
  readonly run: PreparedWorkflowRun;
}

interface Finished {
  readonly outcome: RunOutcome;
  readonly runId?: string;
  readonly evidence?: { readonly folder: string; readonly bundle_hash: string };
}

export function runWorkflow(path: string, flags: WorkflowRunFlags): Promise<void> {
  const mode = modeOf(flags);
  const { project, checker, workflow } = openWorkflow(path, flags);
  const { step, approve: approved, trigger: triggers, maxSteps } = flags;
  const evidenceFolder =
    flags.evidenceDir ?? (flags.record ? relative(".", join(toNativePath(workflow.folder), "evidence")) : undefined);
  return explainingUsage(project, async () => {
    const run = planWorkflowRun(project, checker, {
      workflow: workflow.file,
      mode,
      step,
      approved,
      triggers,
      maxSteps,
    });
    printFindings(project, run.findings, process.stderr);
    const view = { project, run, colors: colorsFor(process.stdout) };
    const finished: Finished = run.plan
      ? await execute(view, run.plan, flags, evidenceFolder)
      : { outcome: failedRun(run.refusal) };
    const { outcome, runId, evidence } = finished;
    process.exitCode = EXIT_STATUSES[outcome.status];
    if (flags.json) printRunReport({ ...workflowRunReport(run, outcome, REPORT_STYLE, runId), evidence });
    else printEnding(view, finished);
  });
}

function execute(
  view: WorkflowView,
  plan: WorkflowPlan,
  flags: WorkflowRunFlags,
  evidenceFolder: string | undefined,
): Promise<Finished> {
  return inSession(plan, flags, evidenceFolder !== undefined, async (hooks, progress) => {
    const bundle =
      evidenceFolder === undefined
        ? undefined
        : (await import("../../run/evidence/write-bundle")).openBundle(evidenceFolder, view.run, plan);
    const askGate = async (question: GateQuestion): Promise<GateAnswer> => {
      if (!process.stderr.isTTY || !process.stdin.isTTY) return "pause";
      const { askOnTerminal } = await import("./ask-gate");
      return progress.whileHidden(() => askOnTerminal(question, hooks.signal));
    };
    if (!flags.json) printLines([`${view.colors.bold(printable(view.run.name))}: ${describeMode(view.run)}`]);
    const shown: LocalHooks = {
      ...hooks,
      detail: {
        ...hooks.detail,
        ...(!flags.json && { maxShownLength: MAX_VALUE_SHOWN }),
      },
      onStepStart: ({ step, position, total }) => progress.describe(`step ${position} of ${total}: ${step}`),
      onStepEnd: (step) => progress.print(flags.json ? [] : describeStep(view, step), process.stdout),
      askGate,
    };
    if (!bundle) return { outcome: await executePlan(plan, shown) };
    return seal(bundle, await executePlan(plan, bundle.watch(shown)));
  });
}

function seal({ runId, folder, finish }: OpenBundle, outcome: RunOutcome): Finished {
  try {
    return { outcome, runId, evidence: { folder, bundle_hash: finish(outcome) } };
  } catch (failure) {
    const message = `the evidence in \`${folder}\` could not be finished: ${systemReason(failure)}`;
    const notes = outcome.error ? [...outcome.notes, `Also, ${message}.`] : outcome.notes;
    return {
      runId,
      outcome: { ...outcome, status: "failed", error: outcome.error ?? { kind: "RecordFailed", message }, notes },
    };
  }
}

function describeStep(view: View, step: StepOutcome): string[] {
  const { bold, dim, green, red, yellow } = view.colors;
  const status = {
    completed: green("completed"),
    failed: red("failed"),
    awaiting_approval: yellow("awaits approval"),
    awaiting_external_event: yellow("awaits its event"),
  }[step.status];
  const hasProgram = step.inputHash !== undefined;
  const cost = [describeDuration(step.durationMs), ...(step.attempts > 1 ? [`${step.attempts} attempts`] : [])].join(
    ", ",
  );
  return [
    `${bold(printable(step.id))} ${status}${hasProgram ? dim(` (${cost})`) : ""}`,
    ...describeCalls(view, step),
    ...step.uiOutput.map((shown) => `  ui: ${printable(shown)}`),
    ...(step.shown === undefined || (step.shown === "{}" && !hasProgram) ? [] : [`  = ${printable(step.shown)}`]),
  ];
}

function printEnding(view: WorkflowView, { outcome, evidence }: Finished): void {
  const { error, steps, status } = outcome;
  if (error) printLines(describeFailure({ ...view, colors: colorsFor(process.stderr) }, error), process.stderr);
  if (!view.run.plan) return;
  const done = steps.filter((step) => step.status === "completed").length;
  const total = counted(view.run.plan.steps.length, "step");
  const again = view.run.mode === "live" && done > 0 ? " The steps before it will run again, with their effects." : "";
  printLines([
    ...describeNotes(view, outcome),
    `${view.colors.bold(status)}: ${status === "completed" ? total : `${done} of ${total} done`} in ${describeDuration(outcome.durationMs)}`,
    ...(status === "paused" ? [printable(`To go on, run it again with \`${flagsToGoOn(steps)}\`.${again}`)] : []),
    ...(evidence ? [printable(`evidence bundle: ${evidence.folder}`), `bundle hash: ${evidence.bundle_hash}`] : []),
  ]);
}

/** No state is kept, so every gate that a person approved is named again. */
function flagsToGoOn(steps: readonly StepOutcome[]): string {
  const word = (id: string): string => (/^[\w.-]+$/.test(id) ? id : `'${id.replaceAll("'", "'\\''")}'`);
  return steps
    .flatMap(({ id, status, approval }) => {
      if (status === "awaiting_external_event") return `--trigger ${word(id)}=JSON`;
      return status === "awaiting_approval" || approval ? `--approve ${word(id)}` : [];
    })
    .join(" ");
}
