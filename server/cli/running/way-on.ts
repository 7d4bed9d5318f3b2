// The commands that take a run further, written so that they can be pasted into a shell.
import type { StoredRunReport, WorkflowRunReport } from "../../protocol/run-report";
import { printable } from "../terminal";
import type { ResumeFlags, StoreFlags } from "./commands";
import { LIVE_FLAGS } from "./session";

/** `flags` are those of the command that ran it. Where they are not known, capitals stand in. */
export function describeWayOn(report: WorkflowRunReport | StoredRunReport, flags: ResumeFlags): string[] {
  const { status, error, run_id: id } = report;
  if (status === "completed" || status === "running" || error?.kind === "GateRejected") return [];
  if (report.data_dir === undefined) return status === "paused" ? [runAgain(report)] : [];
  if (error?.kind === "CannotResume") return [];

  const command = (name: string, ...words: string[]): string =>
    ["  boruna workflow", name, id, ...words, ...option("data-dir", flags.dataDir)].join(" ");
  const resume = (...words: string[]): string =>
    command("resume", ...resumeWords(report.mode === "live", flags), ...words);
  if (error?.kind === "CallInDoubt") {
    return [
      "Find out whether the write happened. This shows the call:",
      command("show"),
      "If it did not, make it again. If it did, give the answer that it would have had:",
      resume("--repeat-call"),
      resume("--assume-result", "JSON"),
    ];
  }
  const seeErr = error?.kind === "StepReturnedErr" ? ["To read the Err:", command("show")] : [];
  if (status !== "paused") return [...seeErr, "To go on from where it stopped:", resume()];
  const decisions = Object.values(report.step_results).flatMap(({ step_id, status, question, approval, value }) => {
    const step = step_id.startsWith("-")
      ? [...option("data-dir", flags.dataDir), "--", word(step_id)]
      : [word(step_id)];
    const at = (name: string, ...words: string[]): string =>
      step.length > 1 ? ["  boruna workflow", name, id, ...words, ...step].join(" ") : command(name, ...step, ...words);
    if (status === "awaiting_external_event") return value === null ? at("trigger", "--payload", "JSON") : [];
    return question && !approval
      ? [...("workflow" in report ? [] : [command("show")]), at("approve", "--expect", question.hash)]
      : [];
  });
  return ["To go on:", ...decisions, resume()];
}

/** For after a decision or a payload, when only the store is known. */
export function resumeAdvice(id: string, { dataDir }: StoreFlags): string {
  const command = ["boruna workflow resume", id, ...option("data-dir", dataDir)].join(" ");
  return printable(
    `Nothing runs until \`${command}\`. For a live run, add \`--live\`, \`--policy\` and its other live flags.`,
  );
}

function resumeWords(isLive: boolean, flags: ResumeFlags): string[] {
  // A database's URL may hold a password.
  const db = flags.db && /:\/\/.*(:.*@|password)/is.test(flags.db) ? "DATABASE_URL" : flags.db;
  return [
    ...(isLive ? ["--live"] : []),
    ...option("policy", flags.policy ?? (isLive ? "POLICY" : undefined)),
    ...LIVE_FLAGS.flatMap((flag) => option(flag, flag === "db" ? db : flags[flag])),
    ...option("workflow-dir", flags.workflowDir),
    ...option("concurrency", flags.concurrency?.toString()),
  ];
}

/** For a run that was not stored. Every gate that a person approved is named again. */
function runAgain({ mode, step_results }: WorkflowRunReport | StoredRunReport): string {
  if (mode === "live") return "The run was not stored, so it cannot go on. Without `--ephemeral` it would wait here.";
  const flags = Object.values(step_results).flatMap(({ step_id: id, status, approval }) => {
    if (status === "awaiting_external_event") return `--trigger ${word(id)}=JSON`;
    return status === "awaiting_approval" || approval ? `--approve ${word(id)}` : [];
  });
  return `To go on, run it again with \`${flags.join(" ")}\`.`;
}

function option(name: string, value: string | undefined): string[] {
  return value === undefined ? [] : [`--${name}`, word(value)];
}

function word(text: string): string {
  return /^[\w./:@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
