import { toFileId } from "../../host/disk";
import { counted } from "../../project/wording";
import { executePlan } from "../../run/execute-plan";
import { failedRun, NOTHING_RAN, type RunOutcome } from "../../run/outcome";
import type { FilePlan } from "../../run/plan";
import { type FileRunRequest, planFileRun } from "../../run/planning/plan-file-run";
import { createLogFile } from "../../run/record/log-file";
import { fileRunReport } from "../../run/report";
import { EXIT } from "../exit";
import { openProject } from "../open-project";
import { printFindings } from "../print-findings";
import { colorsFor, printable, printLines } from "../terminal";
import type { CommonFlags, RunFlags } from "./commands";
import { describeCalls, describeDuration, describeFailure, describeMode, describeNotes, type View } from "./describe";
import { explainingUsage, inSession, modeOf, printRunReport, REPORT_STYLE } from "./session";

export function runFile(path: string, flags: RunFlags): Promise<void> {
  const { record } = flags;
  return runAndPrint(path, flags, { mode: modeOf(flags), inputs: flags.input }, (plan) =>
    inSession(plan, flags, record !== undefined, async (hooks) => {
      if (record === undefined) return executePlan(plan, hooks);
      const file = createLogFile(record);
      try {
        const outcome = await executePlan(plan, { ...hooks, record: file.append });
        return { ...outcome, notes: [...outcome.notes, `The event log is in \`${record}\`.`] };
      } finally {
        file.close();
      }
    }),
  );
}

export async function replayFile(path: string, log: string, flags: CommonFlags): Promise<void> {
  const { replay } = await import("../../run/record/replay");
  return runAndPrint(path, flags, { mode: "replay" }, (plan) =>
    inSession(plan, flags, false, (hooks) => replay(plan, log, hooks)),
  );
}

function runAndPrint(
  path: string,
  flags: CommonFlags,
  request: Omit<FileRunRequest, "file">,
  execute: (plan: FilePlan) => Promise<RunOutcome>,
): Promise<void> {
  const file = toFileId(path);
  const { project, checker } = openProject([file], flags);
  return explainingUsage(project, async () => {
    const run = planFileRun(project, checker, { ...request, file, maxSteps: flags.maxSteps });
    printFindings(project, run.findings, process.stderr);
    const outcome = run.plan ? await execute(run.plan) : failedRun(run.refusal);
    process.exitCode = outcome.error ? EXIT.failed : EXIT.fine;
    if (flags.json) printRunReport(fileRunReport(run, outcome, REPORT_STYLE));
    else printOutcome({ project, run, colors: colorsFor(process.stderr) }, outcome);
  });
}

/** Only what the program gives goes to stdout, so that a script can read it. */
function printOutcome(view: View, outcome: RunOutcome): void {
  const { program = NOTHING_RAN, error } = outcome;
  const ui = program.uiOutput.length > 0 ? ["", "--- UI Output ---", ...program.uiOutput] : [];
  printLines([...(program.shown === undefined ? [] : [program.shown]), ...ui].map(printable));

  const callCount = program.calls.length + program.callsOmitted;
  const summary = `${describeMode(view.run)}: ${counted(callCount, "call")}, ${describeDuration(program.durationMs)}`;
  printLines(
    [
      ...(callCount > 0 ? [view.colors.dim(summary), ...describeCalls(view, program)] : []),
      ...describeNotes(view, outcome),
      ...(error ? describeFailure(view, error) : []),
    ],
    process.stderr,
  );
}
