// Decides how a step that did not complete goes on, for a retry and for `resume` alike. The promise is that no write which
// succeeded is made again, nor one that may have, unless `retry` or a person says so.
import { tokensOf } from "../../capabilities/sql";
import type { Journal } from "../journal";
import type { WorkflowPlan } from "../plan";
import type { RunContext } from "../program-run";
import type { Failure } from "../reporter";
import type { CallState, Entry, SiteEntry, StepState } from "../state";
import { storedCallReport } from "./stored-report";

/** How the step's last attempt ended. */
export interface Break {
  readonly kind: string;
  /** The number of the call whose failure ended it. */
  readonly failedCall: number | undefined;
}

export type WayOn =
  /** The entries make the state ready for the next attempt. */
  | { readonly kind: "ready"; readonly entries: readonly Entry[] }
  /** The step failed by itself after a write. On the same code and answers, it can only fail again. */
  | { readonly kind: "stuck"; readonly entries: readonly Entry[]; readonly why: string }
  | { readonly kind: "in-doubt"; readonly call: CallState }
  | { readonly kind: "blocked"; readonly why: string };

/** These come from outside the step, which may well complete if it is given another go. */
const CUT_SHORT = ["Interrupted", "RecordFailed", "ReplayMismatch", "CapabilityDenied", "CapabilityBudgetExceeded"];
const COMMITTING = ["commit", "end", "prepare"];

/** What keeps a stored run from going on. */
interface Obstacle {
  readonly status: "paused" | "failed";
  readonly step: string;
  readonly failure: Failure;
}

/** Readies each step that an earlier process left unfinished. A person's answer settles one call in doubt. */
export function prepareToGoOn(context: RunContext, plan: WorkflowPlan): Obstacle | undefined {
  const { journal, reporter } = context;
  let resolution = context.hooks.resolution;
  for (const { id, location } of plan.steps) {
    const state = journal.state.steps.get(id);
    if (!state || state.end?.status === "completed") continue;
    const { error, failedCall } = state.end ?? {};
    let way = wayOn(journal, id, error && { kind: error.kind, failedCall }, false);
    if (way.kind === "in-doubt" && resolution?.assumed?.step === id) {
      journal.add({
        kind: "answer",
        step: id,
        call: way.call.call.number,
        by: "person",
        result: journal.keep(resolution.assumed.json),
      });
      way = wayOn(journal, id, undefined, false);
      reporter.notes.add(`A write of step \`${id}\` was in doubt, and a person gave its result.`);
      resolution = undefined;
    } else if (way.kind === "in-doubt" && resolution?.repeatsCall) {
      way = wayOn(journal, id, error && { kind: error.kind, failedCall }, true);
      reporter.notes.add(`A write of step \`${id}\` was in doubt, and a person said to make it again.`);
      resolution = undefined;
    }
    if (way.kind === "blocked") {
      return {
        status: "failed",
        step: id,
        failure: { kind: "CannotResume", message: `the step \`${id}\` cannot go on: ${way.why}`, location },
      };
    }
    if (way.kind === "in-doubt") {
      const { name } = state.sites[way.call.call.site] as SiteEntry;
      const message = `the step \`${id}\` began a write with \`${name}\` and got no answer, so nobody knows whether it happened`;
      const call = storedCallReport(context, state, way.call, Number.POSITIVE_INFINITY);
      return { status: "paused", step: id, failure: { kind: "CallInDoubt", message, call } };
    }
    for (const entry of way.entries) journal.add(entry);
  }
  return undefined;
}

/** The write that `resume` would ask about first. */
export function firstInDoubt(journal: Journal, steps: readonly { readonly id: string }[]): CallState | undefined {
  for (const { id } of steps) {
    const { status, error, failedCall } = journal.state.steps.get(id)?.end ?? {};
    const way =
      status === "completed" ? undefined : wayOn(journal, id, error && { kind: error.kind, failedCall }, false);
    if (way?.kind === "in-doubt") return way.call;
  }
  return undefined;
}

/** Without `broken`, the step was killed or has not begun. `mayRepeat` allows a write in doubt to be made again. */
export function wayOn(journal: Journal, id: string, broken: Break | undefined, mayRepeat: boolean): WayOn {
  const step = journal.state.steps.get(id);
  const calls = [...(step?.calls.values() ?? [])];
  if (!step || calls.length === 0) return { kind: "ready", entries: [] };
  const failed = calls.find(({ call, answer }) => call.number === broken?.failedCall && answer?.fault);
  const isCutOff = ({ answer, isDue }: CallState): boolean =>
    !isDue && (!answer || answer.fault?.kind === "Interrupted");
  const culprit = calls.findLast(isCutOff) ?? failed;
  const mayHaveWritten = (each: CallState): boolean => isWritten(each) && (each !== culprit || isInDoubt(each));
  const nameOf = ({ call }: CallState): string => `\`${step.sites[call.site]?.name}\``;

  // A transaction that is still open has been rolled back, so the step goes on from its `begin`.
  const begin = openTransactionAt(step, calls);
  const [kept, undone] = [calls.slice(0, begin), calls.slice(begin)];
  // A `commit` that left it open has failed. If the program got that as an `Err`, nothing tells whether a reply came.
  const isCommit = (each: CallState): boolean =>
    isStatement(step, each) && COMMITTING.includes(firstWordOf(journal, each));
  const doubtful = undone.find((each) => isCommit(each) && (each === culprit ? isInDoubt(each) : !each.answer?.fault));
  if (doubtful && !mayRepeat) return { kind: "in-doubt", call: doubtful };
  if (undone[0]?.answer?.transaction === "unknown") {
    const why = "it stopped inside a transaction of your own `db.query` handler, which the run cannot take up again";
    return { kind: "blocked", why };
  }
  const lasting = undone.find((each) => !isStatement(step, each) && mayHaveWritten(each));
  if (lasting) {
    const why = `its transaction was rolled back, and going on from \`begin\` would repeat the write of ${nameOf(lasting)}`;
    return { kind: "blocked", why };
  }
  const isOpenQuestion = culprit && undone.length === 0 && isInDoubt(culprit) && !isBegin(journal, step, culprit);
  if (isOpenQuestion && !culprit.isDue && !mayRepeat) return { kind: "in-doubt", call: culprit };

  const drop = (dropped: readonly CallState[]): Entry[] =>
    dropped.length > 0 ? [{ kind: "drop", step: id, calls: dropped.map(({ call }) => call.number) }] : [];
  if (culprit || !broken || !isOwnFailure(broken.kind)) {
    const isRepeated = culprit && kept.includes(culprit) && !culprit.isDue;
    const repeat: Entry[] = isRepeated ? [{ kind: "repeat", step: id, call: culprit.call.number }] : [];
    return { kind: "ready", entries: [...drop(undone), ...repeat] };
  }
  const write = kept.find((each) => each.call.isWrite && (each.isDue ? isInDoubt(each) : isWritten(each)));
  if (!write) return { kind: "ready", entries: drop(calls) };
  return { kind: "stuck", entries: drop(undone), why: `starting afresh would repeat the write of ${nameOf(write)}` };
}

export function isOwnFailure(kind: string): boolean {
  return !CUT_SHORT.includes(kind);
}

/** Whether the call is a write that was made, and is not to be made again. */
export function isWritten({ call, answer, isDue }: CallState): boolean {
  return call.isWrite === true && !isDue && !answer?.fault?.denial;
}

export function isInDoubt({ call, answer }: CallState): boolean {
  return call.isWrite === true && (!answer || answer.fault?.isInDoubt === true);
}

/** What a statement does to a transaction, by its words alone. */
export function isOpenAfter(sql: string, wasOpen: boolean): boolean {
  const [first = "", ...rest] = tokensOf(sql.slice(0, 4096)).map((token) => token.toLowerCase());
  if (first === "begin" || first === "start") return true;
  return wasOpen && !(["commit", "end", "abort", "rollback"].includes(first) && !rest.includes("to"));
}

/** The index of the `begin` that no `commit` or `rollback` follows, else the number of calls. */
function openTransactionAt(step: StepState, calls: readonly CallState[]): number {
  let begin: number | undefined;
  for (const [index, each] of calls.entries()) {
    if (isStatement(step, each) && each.answer) begin = each.answer.transaction ? (begin ?? index) : undefined;
  }
  return begin ?? calls.length;
}

function isStatement({ sites }: StepState, { call }: CallState): boolean {
  return sites[call.site]?.capability === "db.query";
}

function isBegin(journal: Journal, step: StepState, call: CallState): boolean {
  return isStatement(step, call) && ["begin", "start"].includes(firstWordOf(journal, call));
}

function firstWordOf(journal: Journal, { call }: CallState): string {
  const [sql] = JSON.parse(journal.fetch(call.args));
  return (typeof sql === "string" && tokensOf(sql)[0]?.toLowerCase()) || "";
}
