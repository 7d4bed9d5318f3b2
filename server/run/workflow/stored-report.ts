// Reports from a run's state, for the steps that this process did not run.
import type { LocationJson } from "../../protocol/diagnostics";
import type { CallReport, ProgramReport, RunError, StepReport, StepStatus } from "../../protocol/run-report";
import type { CallRecord } from "../../vm/call";
import { fromPlain } from "../../vm/convert/plain";
import type { CapabilitySite } from "../../vm/handlers";
import { type FunctionValueType, STRING } from "../../vm/value-type";
import type { TypedValue } from "../../vm/values/value";
import type { Journal } from "../journal";
import type { RunContext } from "../program-run";
import { type Failure, HIDDEN_NOTE, NOTHING_RAN } from "../reporter";
import {
  type CallState,
  isInDoubt,
  type Kept,
  type SiteEntry,
  type StepEndEntry,
  type StepState,
  type StoredResult,
} from "../state";
import { fromStored, restoreFault, restoreType } from "../stored-values";

export type StoredContext = Pick<RunContext, "journal" | "reporter" | "nameStored">;

interface StoredEnding {
  readonly error?: RunError | undefined;
  readonly notes: readonly string[];
}

/** Without `more`, that of a step that ran no program. */
function stepReport(id: string, status: StepStatus, more?: Partial<StepReport<string>>): StepReport<string> {
  const unused = { output_hash: null, duration_ms: 0, capabilities_used: [], error: null, attempt_count: 1 };
  return { step_id: id, status, ...unused, ...NOTHING_RAN, ...more };
}

export function programStepReport(
  { reporter }: StoredContext,
  id: string,
  { end, attempts, inputHash }: StepState,
  ran: ProgramReport<string>,
  failure?: Pick<Failure, "message" | "summary">,
): StepReport<string> {
  const calls = ran.calls.map(({ capability, allowed }) => ({ capability, allowed }));
  return stepReport(id, failure ? "failed" : ran.value === null && !end ? "unfinished" : "completed", {
    output_hash: failure ? null : (end?.result?.hash ?? null),
    duration_ms: Math.round(end?.program?.durationMs ?? 0),
    capabilities_used: failure ? [] : (end?.program?.capabilities ?? []),
    error: failure ? (reporter.detail.hidesValues && failure.summary) || failure.message : null,
    attempt_count: attempts,
    input_hash: inputHash,
    ...(calls.length > 0 && { capability_calls: calls }),
    ...ran,
  });
}

/** For a gate or a trigger whose end is in the state. */
export function waitingStepReport(
  { journal, reporter }: StoredContext,
  id: string,
  value: TypedValue | undefined,
): StepReport<string> {
  const { end, decision } = journal.state.steps.get(id) as StepState;
  const { status, result, error, confidence, question } = end as StepEndEntry;
  return stepReport(id, status, {
    output_hash: result?.hash ?? null,
    error: error?.message ?? null,
    ...reporter.result(value),
    ...(confidence && { confidence }),
    ...(decision && { approval: decision }),
    ...(question && { question }),
  });
}

/** Undefined for a step that has not been reached. */
export function storedStepReport(context: StoredContext, id: string): StepReport<string> | undefined {
  const { journal, reporter } = context;
  const state = journal.state.steps.get(id);
  if (!state || (!state.end && state.attempts === 0)) return undefined;
  const { end } = state;
  const { hidesValues, maxCalls } = reporter.detail;
  const value = end?.result && !hidesValues ? restoreResult(journal, end.result) : undefined;
  // A trigger shows its payload as soon as it has one, though it completes only when the run goes on.
  const payload = state.payload === undefined || hidesValues ? undefined : fromPlain(state.payload, STRING);
  if (end && !end.program) return waitingStepReport(context, id, value ?? payload);
  const calls: CallReport<string>[] = [];
  for (const each of state.calls.values()) {
    const isCulprit = !each.answer || each.call.number === end?.failedCall;
    if (isCulprit || (calls.length < maxCalls && !reporter.isFull)) calls.push(storedCallReport(context, state, each));
  }
  const { steps = 0, debugOutput = [], uiOutput = [] } = end?.program ?? {};
  const ran = {
    ...reporter.result(value),
    calls,
    calls_omitted: state.calls.size - calls.length,
    debug_output: hidesValues ? [] : debugOutput,
    ui_output: hidesValues ? [] : uiOutput,
    steps,
  };
  return programStepReport(context, id, state, ran, end?.error);
}

export function restoreResult(journal: Journal, { json, type }: StoredResult): TypedValue {
  return fromStored(JSON.parse(journal.fetch(json)), restoreType(type));
}

const callSites = new WeakMap<SiteEntry, Omit<CapabilitySite, "location">>();

export function storedCallReport(
  context: StoredContext,
  step: StepState,
  state: CallState,
  maxLength?: number,
): CallReport<string> {
  const { journal, reporter, nameStored } = context;
  const { call, answer, attempt } = state;
  const entry = step.sites[call.site] as SiteEntry;
  const site = callSites.get(entry) ?? { ...entry, ...(restoreType(entry.type, true) as FunctionValueType) };
  callSites.set(entry, site);
  const args = JSON.parse(journal.fetch(call.args));
  const unanswered = { kind: "Interrupted", message: "no answer came", summary: "no answer came" } as const;
  const fault = answer ? answer.fault && restoreFault(answer.fault) : restoreFault(unanswered);
  const record: Omit<CallRecord, "location" | "site"> = {
    allowed: !fault?.denial,
    values: site.parameters.map((type, index) => fromStored(args[index], type)),
    result:
      answer?.result === undefined ? undefined : fromStored(JSON.parse(journal.fetch(answer.result)), site.result),
    fault,
  };
  const facts = {
    attempt,
    answered_by: answer?.by,
    destination: call.destination,
    tokens: answer?.tokens ?? undefined,
  };
  return reporter.call(
    { ...record, site },
    { ...facts, location: { ...entry.place, file: nameStored(entry.place.file) } },
    maxLength,
  );
}

export function keepEnding(journal: Journal, error: RunError | undefined, notes: readonly string[]): Kept {
  return journal.keep(
    JSON.stringify({ error: error && { ...error, call: undefined }, notes } satisfies StoredEnding),
    true,
  );
}

export function readEnding(journal: Journal, ending: Kept | undefined): StoredEnding {
  return ending === undefined ? { notes: [] } : JSON.parse(journal.fetch(ending));
}

/** With the files named as this process names them, and the call that it is about. */
export function restoreError(context: StoredContext, error: RunError): RunError {
  const { journal, reporter, nameStored } = context;
  const rename = (place: LocationJson): LocationJson => ({ ...place, file: nameStored(place.file) });
  const { message, summary, location, stack, denial } = error;
  const step = error.step === undefined ? undefined : journal.state.steps.get(error.step);
  const calls = [...(step?.calls.values() ?? [])];
  const culprit =
    calls.findLast(({ call, answer }) => !answer || call.number === step?.end?.failedCall) ??
    (error.kind === "CallInDoubt" ? calls.findLast(isInDoubt) : undefined);
  if (reporter.detail.hidesValues && summary !== message) reporter.notes.add(HIDDEN_NOTE);
  return {
    ...error,
    message: reporter.detail.hidesValues ? summary : message,
    location: location && rename(location),
    stack: stack.map((frame) => ({ ...frame, location: rename(frame.location) })),
    ...(denial?.location && { denial: { ...denial, location: rename(denial.location) } }),
    ...(step &&
      culprit && { call: { ...storedCallReport(context, step, culprit, Number.POSITIVE_INFINITY), args: [] } }),
  };
}
