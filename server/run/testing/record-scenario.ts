// Repeats a demo run of a workflow, and writes down what it was given and what came of it as a scenario.

import type { CapabilityName } from "../../capabilities/capabilities";
import { BRING_DATA } from "../../capabilities/flow-rules";
import { addTo } from "../../language/lists";
import type { DemoAnswer } from "../../project/demo";
import type { AnsweredBy, RunReport } from "../../protocol/run-report";
import { toPlain } from "../../vm/convert/plain";
import { showValue } from "../../vm/convert/show";
import { execute } from "../../vm/execute";
import type { CapabilityCall, CapabilitySite } from "../../vm/handlers";
import { TypedValue } from "../../vm/values/value";
import { DemoAnswers, findAnswer } from "../demo-answers";
import type { EngineHooks } from "../hooks";
import { jsonText, RawJson } from "../json-text";
import type { RunPlan } from "../plan";
import type { Reporter } from "../reporter";

/** A longer result is left out, since nobody would review it. */
const MAX_RESULT_LENGTH = 10_000;
const MAX_STOCK_ANSWERS = 1000;
const LINE_LENGTH = 100;

/** The members of a scenario that only a run can tell. Each value is JSON text. */
export interface Recording {
  readonly answers: ReadonlyMap<CapabilityName, readonly string[]>;
  readonly steps: ReadonlyMap<string, string>;
  readonly calls: ReadonlyMap<string, number>;
  /** False if the run made too many different calls to write down. */
  readonly isWhole: boolean;
}

export async function recordRun(
  plan: RunPlan,
  run: (hooks: EngineHooks) => Promise<RunReport<string>>,
  hooks: EngineHooks,
): Promise<RunReport<string> & { readonly recording: Recording }> {
  const taken: Taken = { own: new Set(), stock: new Map() };
  const [steps, calls] = [new Map<string, string>(), new Map<string, number>()];
  const report = await run({
    ...hooks,
    testAnswers: (_, reporter) => new RecordedAnswers(plan, reporter, taken),
    onCall({ capability, allowed }) {
      if (capability !== "step.input") calls.set(capability, (calls.get(capability) ?? 0) + Number(allowed));
    },
    async executeProgram(program, options, step) {
      const outcome = await execute(program, options);
      const text = outcome.status === "completed" ? plainText(outcome.value) : undefined;
      if (step !== undefined && text !== undefined) steps.set(step, text);
      return outcome;
    },
  });
  const answers = new Map<CapabilityName, string[]>();
  const own = (plan.demo?.answers ?? []).filter((answer) => taken.own.has(answer));
  // The first match wins. A call that got a stock answer matched none of the user's own, so those can come first.
  for (const { capability, members } of [...own.map(entryOf), ...taken.stock.values()])
    addTo(answers, capability, compact(members));
  return { ...report, recording: { answers, steps, calls, isWhole: taken.stock.size <= MAX_STOCK_ANSWERS } };
}

interface AnswerEntry {
  readonly capability: CapabilityName;
  readonly members: object;
}

interface Taken {
  readonly own: Set<DemoAnswer>;
  /** The stock answers that were given, by their call. */
  readonly stock: Map<string, AnswerEntry>;
}

class RecordedAnswers extends DemoAnswers {
  constructor(
    plan: RunPlan,
    reporter: Reporter,
    private readonly taken: Taken,
  ) {
    super(plan, reporter);
  }

  override answererFor(site: CapabilitySite, tell: (who: AnsweredBy) => void): (call: CapabilityCall) => unknown {
    const { capability, name } = site;
    const { own, stock } = this.taken;
    const [answerer, candidates] = [super.answererFor(site, tell), this.answersFor(site)];
    if (site.origin === "keyword") return answerer;
    return (call) => {
      const answer = findAnswer(candidates, call.arguments);
      if (answer) own.add(answer);
      const given = answerer(call);
      if (answer || !BRING_DATA.includes(capability) || stock.size > MAX_STOCK_ANSWERS) return given;
      const members = { args: call.arguments, result: given instanceof TypedValue ? toPlain(given) : given };
      stock.set(name + jsonText(call.arguments), { capability, members });
      return given;
    };
  }
}

function entryOf(answer: DemoAnswer): AnswerEntry {
  const args = answer.args.length > 0 ? answer.args : undefined;
  if (answer.kind === "error") return { capability: answer.capability, members: { args, error: answer.error } };
  const { status, headers = {} } = answer.reply ?? {};
  const members = {
    args,
    status,
    headers: Object.keys(headers).length > 0 ? headers : undefined,
    result: answer.result,
  };
  return { capability: answer.capability, members };
}

/** Undefined for a value that is too long, or that JSON cannot hold. */
function plainText(value: TypedValue): string | undefined {
  if (showValue(value, MAX_RESULT_LENGTH + 1).length > MAX_RESULT_LENGTH) return undefined;
  const plain = toPlain(value);
  const hasJson = (part: unknown): boolean =>
    typeof part === "object" && part
      ? Object.values(part).every(hasJson)
      : typeof part !== "number" || Number.isFinite(part);
  return hasJson(plain) ? compact(plain) : undefined;
}

/** On one line, if that is short. */
function compact(value: unknown): string {
  const text = jsonText(value);
  const line = text
    .replace(/\[\n */g, "[")
    .replace(/\n *\]/g, "]")
    .replace(/\n */g, " ");
  return line.length <= LINE_LENGTH ? line : text;
}

/** What the user decided in the run that is saved. */
export interface Decisions {
  readonly policy: string | undefined;
  readonly approve: readonly string[];
  readonly reject: readonly string[];
  readonly triggers: ReadonlyMap<string, string>;
}

export function scenarioText(
  { policy, approve, reject, triggers }: Decisions,
  report: RunReport,
  recording: Recording,
): string {
  const indented = (text: string, depth: number) => new RawJson(text.replaceAll("\n", `\n${"  ".repeat(depth)}`));
  const mapOf = <Value>(entries: Iterable<readonly [string, Value]>, write: (value: Value) => unknown) => {
    const map = new Map([...entries].map(([key, value]) => [key, write(value)]));
    return map.size > 0 ? map : undefined;
  };
  const listOf = (ids: readonly string[]) => (ids.length > 0 ? indented(compact(ids), 1) : undefined);
  const scenario = {
    policy,
    answers: mapOf(recording.answers, (entries) => entries.map((entry) => indented(entry, 3))),
    approve: listOf(approve),
    reject: listOf(reject),
    triggers: mapOf(triggers, (payload) => new RawJson(payload)),
    expect: {
      status: report.status,
      error: report.error?.kind,
      steps: mapOf(recording.steps, (text) => indented(text, 3)),
      calls: mapOf(recording.calls, (count) => count),
    },
  };
  return `${jsonText(scenario)}\n`;
}
