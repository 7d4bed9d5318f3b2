// Decides how a step that did not complete goes on, for a retry and for `resume` alike. The promise is that no write which
// succeeded is made again, nor one that may have, unless `retry` or a person says so.
import { wordsOf } from "../../capabilities/sql";
import type { Journal } from "../journal";
import type { WorkflowPlan } from "../plan";
import type { RunContext } from "../program-run";
import type { Failure } from "../reporter";
import { type CallState, type Entry, isInDoubt, type StepState } from "../state";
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
  | { readonly kind: "in-doubt"; readonly call: CallState; readonly why: string }
  | { readonly kind: "blocked"; readonly why: string };

/** These come from outside the step, which may well complete if it is given another go. */
const CUT_SHORT = ["Interrupted", "RecordFailed", "ReplayMismatch", "CapabilityDenied", "CapabilityBudgetExceeded"];
const BEGINNING = ["begin", "start", "savepoint"];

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
    let way = wayOn(journal, id, breakOf(state));
    if (way.kind === "in-doubt" && resolution?.assumed?.step === id) {
      const result = journal.keep(resolution.assumed.json);
      journal.add({ kind: "answer", step: id, call: way.call.call.number, by: "person", result });
      way = wayOn(journal, id, undefined);
      reporter.notes.add(`A write of step \`${id}\` was in doubt, and a person gave its result.`);
      resolution = undefined;
    } else if (way.kind === "in-doubt" && resolution?.repeatsCall) {
      way = wayOn(journal, id, breakOf(state), "person");
      reporter.notes.add(`A write of step \`${id}\` was in doubt, and a person said to make it again.`);
      resolution = undefined;
    }
    if (way.kind === "blocked") {
      const message = `the step \`${id}\` cannot go on: ${way.why}`;
      return { status: "failed", step: id, failure: { kind: "CannotResume", message, location } };
    }
    if (way.kind === "in-doubt") {
      const message = `the step \`${id}\` cannot go on by itself: ${way.why}`;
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
    const state = journal.state.steps.get(id);
    const way = state && state.end?.status !== "completed" ? wayOn(journal, id, breakOf(state)) : undefined;
    if (way?.kind === "in-doubt") return way.call;
  }
  return undefined;
}

function breakOf({ end }: StepState): Break | undefined {
  return end?.error && { kind: end.error.kind, failedCall: end.failedCall };
}

/**
 * Without `broken`, the step was killed or has not begun. A person may have any write in doubt made again. A retry may
 * only if that call's failure ended the step, since a program that caught it has made its own choice.
 */
export function wayOn(journal: Journal, id: string, broken: Break | undefined, askedBy?: "retry" | "person"): WayOn {
  const step = journal.state.steps.get(id);
  const calls = [...(step?.calls.values() ?? [])];
  if (!step || calls.length === 0) return { kind: "ready", entries: [] };
  const failed = calls.find(({ call, answer }) => call.number === broken?.failedCall && answer?.fault);
  const isCutOff = ({ answer, isDue }: CallState): boolean =>
    !isDue && (!answer || answer.fault?.kind === "Interrupted");
  const culprit = calls.findLast(isCutOff) ?? failed;
  const nameOf = ({ call }: CallState): string => `\`${step.sites[call.site]?.name}\``;
  const needsPerson = (each: CallState): boolean =>
    isInDoubt(each) && !each.isDue && askedBy !== "person" && !(askedBy === "retry" && each === culprit);
  const inDoubt = (call: CallState): WayOn => {
    return { kind: "in-doubt", call, why: `nobody knows whether the write of ${nameOf(call)} happened` };
  };

  // A transaction that is still open has been rolled back, so the step goes on from its `begin`.
  const begin = openTransactionAt(step, calls);
  const [kept, undone] = [calls.slice(0, begin), calls.slice(begin)];
  const statements = undone.filter((each) => isStatement(step, each));
  const opening = statements[0] ? wordsIn(journal, statements[0]) : [];
  const commits = statements.filter((each) => isCommit(wordsIn(journal, each), opening));
  const doubtful = commits.find(needsPerson);
  if (doubtful) return inDoubt(doubtful);
  if (undone[0]?.answer?.transaction === "unknown") {
    const why = "it stopped inside a transaction of your own `db.query` handler, which the run cannot take up again";
    return { kind: "blocked", why };
  }
  // After `commit and chain` a transaction is open, although the statements before it are final.
  const lasting =
    commits.find(({ answer }) => answer && !answer.fault && !answer.caught) ??
    undone.find((each) => !isStatement(step, each) && isWritten(each) && (each !== culprit || isInDoubt(each)));
  if (lasting) {
    const why = `its transaction was rolled back, and going on from \`begin\` would repeat the write of ${nameOf(lasting)}`;
    return { kind: "blocked", why };
  }

  const drop = (dropped: readonly CallState[]): Entry[] =>
    dropped.length > 0 ? [{ kind: "drop", step: id, calls: dropped.map(({ call }) => call.number) }] : [];
  const goOnAt = (again: CallState | undefined): WayOn => {
    if (!again || again.isDue || !kept.includes(again)) return { kind: "ready", entries: drop(undone) };
    const isBegin = isStatement(step, again) && BEGINNING.includes(wordsIn(journal, again)[0] ?? "");
    if (needsPerson(again) && !isBegin) return inDoubt(again);
    return { kind: "ready", entries: [...drop(undone), { kind: "repeat", step: id, call: again.call.number }] };
  };
  if (culprit || !broken || !isOwnFailure(broken.kind)) return goOnAt(culprit);
  const write = kept.find((each) => (each.isDue ? isInDoubt(each) : isWritten(each)));
  if (!write) return { kind: "ready", entries: drop(calls) };
  // A step that passes its last call's `Err` on was ended by that call.
  const last = calls.at(-1) as CallState;
  // A fault that did not end the step has ended an actor, whose parent got it as an `Err`.
  const isCaught = (last.answer?.caught ?? last.answer?.fault) !== undefined;
  if (isCaught && (broken.kind === "StepReturnedErr" || isInDoubt(last))) return goOnAt(last);
  return { kind: "stuck", entries: drop(undone), why: `starting afresh would repeat the write of ${nameOf(write)}` };
}

export function isOwnFailure(kind: string): boolean {
  return !CUT_SHORT.includes(kind);
}

/** Whether the call is a write that was made, and is not to be made again. */
export function isWritten(state: CallState): boolean {
  const { call, answer, isDue } = state;
  // A request may be denied only where it is redirected, after it has done its work.
  return call.isWrite === true && !isDue && (!answer?.fault?.denial || isInDoubt(state));
}

/** What a statement does to a transaction, by its words alone. */
export function isOpenAfter(sql: string, wasOpen: boolean): boolean {
  const [first = "", ...rest] = wordsOf(sql.slice(0, 4096));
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

/** `opening` began the transaction. In SQLite that may be a savepoint, whose release then commits. */
function isCommit(words: readonly string[], opening: readonly string[]): boolean {
  const [first, second] = words;
  if (first === "release") return opening[0] === "savepoint" && bareName(opening) === bareName(words);
  return first === "commit" || first === "end" || (first === "prepare" && second === "transaction");
}

function bareName(words: readonly string[]): string | undefined {
  return words.at(-1)?.replace(/^["'`[]|["'`\]]$/g, "");
}

function wordsIn(journal: Journal, { call }: CallState): string[] {
  const [sql] = JSON.parse(journal.fetch(call.args));
  return typeof sql === "string" ? wordsOf(sql).filter((word) => word !== ";") : [];
}
