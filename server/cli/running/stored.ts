// The commands that look at stored runs and record decisions. None of them runs anything.

import { readFileSync } from "node:fs";
import { type StoredRuns, UsageProblem } from "../../engine/index";
import { systemReason } from "../../host/index";
import type { StepReport, StoredRunReport } from "../../protocol/run-report";
import { callLine, stepsInOrder } from "../../protocol/run-text";
import { counted } from "../../protocol/text";
import { colorsFor, EXIT, printable, printError, printJson, printLines } from "../terminal";
import type { DecisionFlags, StoreFlags, TriggerFlags } from "./commands";
import { describeFailure, describeNotes, describeStep, MAX_CALLS_SHOWN, type View } from "./describe";
import { describeApproval } from "./evidence";
import { openEngine, printReport, readJson } from "./session";
import { describeWayOn, resumeAdvice } from "./way-on";

const LIVE_FLAGS_ADVICE =
  "Give `resume` the run's `--services`, `--providers`, `--model`, `--db` and `--handlers` again. None comes from the store.";

function storeOf({ dataDir }: StoreFlags): Promise<StoredRuns> {
  return openEngine([]).storedRuns(dataDir);
}

export async function listRuns(flags: StoreFlags): Promise<void> {
  const runs = await (await storeOf(flags)).list();
  if (flags.json) return printJson({ runs });
  const row = (id: string, status: string, mode: string, started: string, name: string): string =>
    printable(`${id.padEnd(16)}  ${status.padEnd(11)}  ${mode.padEnd(4)}  ${started.padEnd(20)}  ${name}`);
  const rows = runs.map((run) =>
    row(run.run_id, run.status, run.mode ?? "", run.started_at.replace(/\.\d+/, ""), run.workflow_name),
  );
  printLines(runs.length > 0 ? [row("RUN", "STATUS", "MODE", "STARTED", "WORKFLOW"), ...rows] : ["No run is stored."]);
}

export async function showRun(id: string, flags: StoreFlags): Promise<void> {
  const engine = openEngine([]);
  const detail = flags.json ? {} : ({ json: "none", maxCalls: MAX_CALLS_SHOWN } as const);
  const report = await (await engine.storedRuns(flags.dataDir)).show(id, { detail, readJson });
  if (flags.json) return printReport(report);
  const view: View = { engine, runs: await engine.runs(), colors: colorsFor(process.stdout) };
  const { workflow_name, mode, policy, started_at, status, error } = report;
  const steps = stepsInOrder(report);
  const wayOn = describeWayOn(report, flags);
  printLines([
    `${view.colors.bold(printable(workflow_name))}: ${mode} run, policy ${printable(policy)}, id ${id}, started ${started_at}`,
    ...steps.flatMap((step) => [
      ...describeStep(view, step),
      ...describeGate(step).map((line) => `  ${printable(line)}`),
    ]),
    ...describeNotes(view, report),
    ...(error ? describeFailure(view, error.kind === "CallInDoubt" ? { ...error, call: undefined } : error) : []),
    ...describeDoubt(report).map(printable),
    view.colors.bold(status),
    ...wayOn.map(printable),
    ...(mode === "live" && wayOn.length > 0 ? [LIVE_FLAGS_ADVICE] : []),
  ]);
}

function describeGate({ step_id: step, question, approval }: StepReport): string[] {
  if (approval) return [describeApproval({ step, ...approval })];
  if (!question) return [];
  const { role, condition, before, hash, also_read } = question;
  return [
    ...(role ? [`role: ${role}`] : []),
    ...(condition ? [`condition: ${condition}`] : []),
    before.length > 0 ? `to approve: the results of ${before.join(", ")}, as shown above` : "no step runs before it",
    `hash: ${hash}`,
    ...(also_read.length > 0
      ? [`not covered, though steps behind it will read them: the results of ${also_read.join(", ")}`]
      : []),
  ];
}

/** A person has to look that call up elsewhere, so its arguments are not cut as in the list of calls. */
function describeDoubt({ error }: StoredRunReport): string[] {
  return error?.kind === "CallInDoubt" && error.call ? [`  in doubt: ${callLine(error.call)}`] : [];
}

export function decideGate(id: string, step: string, granted: boolean, flags: DecisionFlags): Promise<void> {
  return recording(async () => {
    const approval = await (await storeOf(flags)).decide(id, step, { ...flags, granted });
    if (flags.json) return printJson({ run_id: id, step, ...approval });
    printLines([printable(describeApproval({ step, ...approval })), ...(granted ? [resumeAdvice(id, flags)] : [])]);
  });
}

export function giveTrigger(id: string, step: string, flags: TriggerFlags): Promise<void> {
  const payload = flags.payloadFile === undefined ? flags.payload : readPayload(flags.payloadFile);
  if (payload === undefined) throw new UsageProblem("Give the payload with `--payload JSON` or `--payload-file FILE`.");
  return recording(async () => {
    await (await storeOf(flags)).trigger(id, step, payload);
    if (flags.json) printJson({ run_id: id, step });
    else printLines([printable(`${step}: has its payload`), resumeAdvice(id, flags)]);
  });
}

export async function pruneRuns(flags: StoreFlags & { readonly olderThan: number }): Promise<void> {
  const removed = await (await storeOf(flags)).prune(flags.olderThan);
  if (flags.json) printJson({ removed });
  else printLines([`Removed ${counted(removed.length, "run")}.`]);
}

function readPayload(path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new UsageProblem(`The payload in \`${path}\` cannot be read: ${systemReason(error)}.`);
  }
}

/** The reference exits with 1 when a run does not take a decision or a payload, and scripts count on that. */
async function recording(record: () => Promise<void>): Promise<void> {
  try {
    await record();
  } catch (error) {
    if (!(error instanceof UsageProblem)) throw error;
    printError(error.message);
    process.exitCode = EXIT.failed;
  }
}
