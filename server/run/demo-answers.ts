// The answers of a demo run: the user's own from `demo.json`, else the stock ones.

import type { CapabilityName } from "../capabilities/capabilities";
import { BRING_DATA } from "../capabilities/flow-rules";
import { hostOf } from "../capabilities/net-policy";
import { jsonKeyOf } from "../language/data-types";
import type { Location } from "../language/location";
import { showType } from "../language/show";
import type { DemoAnswer, PlainJson } from "../project/demo";
import type { AnsweredBy, RunSummary } from "../protocol/run-report";
import { forEachInstruction, type Instruction, type Program } from "../vm/bytecode";
import type { CallRecord } from "../vm/call";
import { emptyValue } from "../vm/convert/empty-value";
import { fromPlain, toPlain } from "../vm/convert/plain";
import { type CapabilityCall, type CapabilitySite, HandlerFailure } from "../vm/handlers";
import { link } from "../vm/link";
import { Fault, type RunError, type StackFrame } from "../vm/run-error";
import type { ValueType } from "../vm/value-type";
import { type TypedValue, ValueError } from "../vm/values/value";
import { DemoStarter } from "./demo-starter";
import { catchesFailures, errOf, isResultForm, statusFailure, successTypeOf, takesWholeReply } from "./failures";
import type { RunPlan } from "./plan";
import type { Failure, Reporter } from "./reporter";

const MAX_UNUSED_NOTES = 10;
/** A place that is answered this often is taken to be in a loop that waits for another answer. */
const POLLING_CALLS = 100_000;

export class DemoAnswers {
  private readonly used = new Set<DemoAnswer>();
  private readonly counts = new Map<CapabilitySite, { calls: number; stock: number }>();
  private readonly starter: DemoStarter | undefined;

  constructor(
    private readonly plan: RunPlan,
    private readonly reporter: Reporter,
  ) {
    this.starter = reporter.detail.hasDemoStarter ? new DemoStarter() : undefined;
  }

  /** `tell` learns who answers each call. */
  answererFor(site: CapabilitySite, tell: (who: AnsweredBy) => void): (call: CapabilityCall) => unknown {
    if (site.origin === "keyword") return () => null;
    const stock = stockAnswerer(site);
    const own = this.answersFor(site);
    const count = { calls: 0, stock: 0 };
    this.counts.set(site, count);
    // A loop over the clock is cheap enough to meet the limit on steps.
    const watch = BRING_DATA.includes(site.capability) && this.plan.maxSteps === undefined ? pollWatcher() : undefined;
    return (call) => {
      count.calls += 1;
      watch?.(call);
      const answer = own.length > 0 ? findAnswer(own, call.arguments) : undefined;
      tell(answer ? "demo.json" : "stock");
      if (answer) return giveAnswer(this.use(answer), site, call.arguments);
      count.stock += 1;
      return stock(call);
    };
  }

  /** If the call has only its capability's stock answer, and that has another type than the call takes: that type. */
  misfitOfStock(site: CapabilitySite, given: readonly unknown[]): string | undefined {
    const kinds = Object.keys(STOCK_ANSWERS[site.capability] ?? {}) as ValueType["kind"][];
    const [first] = kinds;
    const isMisfit = first && !kinds.includes(successTypeOf(site).kind) && !findAnswer(this.answersFor(site), given);
    return isMisfit ? showType({ kind: first } as ValueType) : undefined;
  }

  remember(call: CallRecord): void {
    this.starter?.add(call, () => findAnswer(this.answersFor(call.site), call.values.map(toPlain)));
  }

  /** A demo answer never changes, so a loop that waits for another one ends at a limit. This says so, at the loop. */
  explainEndless(program: Program, error: RunError): Failure | undefined {
    if (error.kind !== "ExecutionLimitExceeded") return undefined;
    const [site] =
      [...this.counts].findLast(
        ([{ capability }, { calls }]) => calls >= POLLING_CALLS && capability !== "step.input",
      ) ?? [];
    const location = site && whileLoopAround(program, error.stack);
    if (!site || !location) return undefined;
    const fact = `this loop keeps calling \`${site.name}\`, whose demo answer never changes`;
    const message = `${fact}. Give \`${site.capability}\` an answer in \`demo.json\` that ends the loop`;
    return { kind: error.kind, message, location, stack: error.stack };
  }

  /** What the report says of the answers. `isWhole` tells that every step ran to its end. */
  finish(isWhole: boolean): Partial<RunSummary> {
    const { demo } = this.plan;
    // The file may serve other programs too, so an answer counts as missed only where it could have been wanted.
    const missed = new Set([...this.counts].flatMap(([site, { stock }]) => (stock > 0 ? site.capability : [])));
    const unused = (demo?.answers ?? []).filter(
      (each) => !this.used.has(each) && (isWhole || missed.has(each.capability)),
    );
    const places = unused.map(({ location }) => this.reporter.location(location));
    for (const [index, { line }] of places.slice(0, MAX_UNUSED_NOTES).entries())
      this.reporter.notes.add(
        `No call took the \`${unused[index]?.capability}\` answer in \`demo.json\`, line ${line}.`,
      );
    const text = this.starter?.text(demo?.text);
    return {
      ...(this.used.size > 0 && { demo_file: demo?.name }),
      ...(places.length > 0 && { unused_answers: places }),
      ...(text && (demo ? { demo_update: text } : { demo_starter: text })),
    };
  }

  private use(answer: DemoAnswer): DemoAnswer {
    this.used.add(answer);
    return answer;
  }

  /** One without `args` is meant for the calls whose type it has. */
  protected answersFor(site: CapabilitySite, answers = this.plan.demo?.answers ?? []): DemoAnswer[] {
    const isMeant = (answer: DemoAnswer): boolean => answer.args.length > 0 || fits(answer, site);
    return answers.filter((each) => each.capability === site.capability && isMeant(each));
  }
}

/** Ends the run once the very same call has been made too often in a row. */
function pollWatcher(): (call: CapabilityCall) => void {
  let last: readonly TypedValue[] = [];
  let repeats = 0;
  return ({ values }) => {
    repeats = values.every(({ value }, index) => value === last[index]?.value) ? repeats + 1 : 0;
    last = values;
    if (repeats < POLLING_CALLS) return;
    repeats = 0;
    throw new Fault("ExecutionLimitExceeded", `a demo run answers the same call ${POLLING_CALLS} times at most`);
  };
}

/** The innermost `while` that holds a frame of the stack. */
function whileLoopAround(program: Program, stack: readonly StackFrame[]): Location | undefined {
  const { locations } = link(program);
  for (const { function: name, location } of stack) {
    let loop: Location | undefined;
    const visit = (outer: Instruction): void => {
      if (outer.op !== "while") return;
      forEachInstruction([outer], (inner) => {
        const site =
          inner.op === "capability" ? program.effects[inner.effect]?.site : "site" in inner ? inner.site : -1;
        if (locations[site ?? -1]?.start === location.start) loop = locations[outer.site];
      });
    };
    for (const code of program.functions)
      if (code.name === name && code.file === location.file) forEachInstruction(code.body, visit);
    if (loop) return loop;
  }
  return undefined;
}

/** The first of a capability's answers in `demo.json` whose `args` are the call's first arguments. */
export function findAnswer(answers: readonly DemoAnswer[], given: readonly unknown[]): DemoAnswer | undefined {
  return answers.find(
    ({ args }) => args.length <= given.length && args.every((expected, index) => isSame(expected, given[index])),
  );
}

function fits(answer: DemoAnswer, site: CapabilitySite): boolean {
  try {
    giveAnswer(answer, site);
    return true;
  } catch (error) {
    return !(error instanceof ValueError);
  }
}

/** An answer may be large and taken in a loop, so all calls at a site share one value. */
const valuesAt = new WeakMap<CapabilitySite, WeakMap<DemoAnswer, TypedValue>>();

export function giveAnswer(
  answer: DemoAnswer,
  site: CapabilitySite,
  given: readonly unknown[] = [],
  subject = "the answer in demo.json",
): unknown {
  const failed = failureIn(answer, site, given);
  if (failed && catchesFailures(site)) return errOf(failed);
  if (failed) throw failed;
  const values = valuesAt.get(site) ?? new WeakMap();
  const value = values.get(answer) ?? convertAnswer(answer, site, subject);
  valuesAt.set(site, values.set(answer, value));
  return value;
}

function convertAnswer(answer: DemoAnswer, site: CapabilitySite, subject: string): TypedValue {
  const { result, jsonBody, reply } = answer as DemoAnswer & { kind: "result" };
  const body = takesWholeReply(site) || successTypeOf(site).kind === "string" ? (jsonBody ?? result) : result;
  const value = takesWholeReply(site) ? { status: 200, headers: {}, ...reply, body } : body;
  // A call that gives its failure as `Err` may be answered with a whole Result, or with what its `Ok` holds.
  const isWhole = isResultForm(result instanceof Map ? Object.fromEntries(result) : result);
  try {
    return fromPlain(catchesFailures(site) ? (isWhole ? result : { Ok: value }) : value, site.result);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    const expectation = `\`${site.name}\` returns \`${showType(site.result)}\``;
    throw new ValueError(`${subject} does not fit, as ${expectation}: ${error.message}`);
  }
}

/** It fails as the live call would, so that a step's `retry_on` can be tried out. */
function failureIn(answer: DemoAnswer, site: CapabilitySite, [url]: readonly unknown[]): Error | undefined {
  if (answer.kind === "error") {
    return site.capability === "net.fetch"
      ? new HandlerFailure("TransientNetwork", answer.error)
      : new Error(answer.error);
  }
  if (!answer.reply || answer.reply.status < 400 || takesWholeReply(site)) return undefined;
  const body = typeof answer.result === "string" ? answer.result : (answer.jsonBody ?? "");
  return statusFailure(hostOf(String(url)) ?? "the server", { ...answer.reply, body });
}

export function isSame(expected: PlainJson, actual: unknown): boolean {
  if (typeof expected === "bigint" && typeof actual === "number") return Number(expected) === actual;
  if (Array.isArray(expected)) {
    return (
      Array.isArray(actual) &&
      actual.length === expected.length &&
      expected.every((item, index) => isSame(item, actual[index]))
    );
  }
  if (!(expected instanceof Map)) return expected === actual;
  if (typeof actual !== "object" || actual === null || Array.isArray(actual)) return false;
  const members = Object.entries(actual);
  return (
    members.length === expected.size &&
    members.every(([key, member]) => {
      // The field `type_` has the key `type`, and may be given by its name too.
      const given = expected.has(key) || jsonKeyOf(`${key}_`) !== key ? key : `${key}_`;
      return expected.has(given) && isSame(expected.get(given) ?? null, member);
    })
  );
}

type Answers = { readonly [Kind in ValueType["kind"]]?: (call: CapabilityCall) => unknown };

/** By the type of the result. */
const STOCK_ANSWERS: { readonly [Name in CapabilityName]?: Answers } = {
  "net.fetch": { string: stockBody },
  "llm.call": {
    string: (call) =>
      `{"mock": true, "model": ${JSON.stringify(textAt(call, 1) ?? "demo")}, "prompt_chars": ${countCharacters(textAt(call, 0) ?? "")}}`,
  },
  "fs.read": { string: (call) => `mock file content for ${textAt(call, 0) ?? ""}` },
  "fs.write": { bool: () => true },
  "time.now": { int: () => 1_700_000_000_000 },
  random: {
    float: () => 0.42,
    int: ({ site: { parameters }, values }) =>
      parameters[0]?.kind === "int" && parameters[1]?.kind === "int" ? values[0] : 0,
  },
};

/** The capability's demo answer if it has the type that the call expects, else that type's empty value. */
function stockAnswerer(site: CapabilitySite): (call: CapabilityCall) => unknown {
  const { capability, result } = site;
  if (takesWholeReply(site)) {
    return (call) => ({ Ok: { status: 200, headers: { "content-type": "application/json" }, body: stockBody(call) } });
  }
  let empty: TypedValue | undefined;
  return STOCK_ANSWERS[capability]?.[result.kind] ?? (() => (empty ??= emptyValue(result)));
}

function stockBody(call: CapabilityCall): string {
  return `{"mock": true, "url": ${JSON.stringify(textAt(call, 0) ?? "")}}`;
}

function textAt(call: CapabilityCall, index: number): string | undefined {
  return call.site.parameters[index]?.kind === "string" ? (call.arguments[index] as string) : undefined;
}

function countCharacters(text: string): number {
  let count = 0;
  for (const _ of text) count += 1;
  return count;
}
