// The answers of a demo run: the user's own from `demo.json`, else the stock ones.
import type { CapabilityName } from "../capabilities/capabilities";
import { showType } from "../language/show";
import type { DemoAnswer, PlainJson } from "../project/demo";
import type { AnsweredBy, RunSummary } from "../protocol/run-report";
import { emptyValue } from "../vm/convert/empty-value";
import { fromPlain } from "../vm/convert/plain";
import type { CallRecord } from "../vm/event-log";
import { type CapabilityCall, type CapabilitySite, HandlerFailure } from "../vm/handlers";
import type { ValueType } from "../vm/value-type";
import { type TypedValue, ValueError } from "../vm/values/value";
import { type DemoStarter, demoStarter } from "./demo-starter";
import type { PlannedDemo } from "./plan";
import type { Reporter } from "./reporter";

type Answerer = (call: CapabilityCall) => unknown;

export class DemoAnswers {
  private readonly used = new Set<DemoAnswer>();
  private readonly starter: DemoStarter | undefined;

  constructor(
    private readonly demo: PlannedDemo | undefined,
    reporter: Reporter,
  ) {
    this.starter = reporter.detail.hasDemoStarter && !demo ? demoStarter() : undefined;
  }

  /** `tell` learns who answers each call. */
  answererFor(site: CapabilitySite, tell: (who: AnsweredBy) => void): Answerer {
    if (site.origin === "keyword") return () => null;
    const stock = stockAnswerer(site);
    const own = this.demo?.answers.filter(({ capability }) => capability === site.capability) ?? [];
    return (call) => {
      const answer = own.length > 0 ? findAnswer(own, call) : undefined;
      tell(answer ? "demo.json" : "stock");
      if (!answer) return stock(call);
      this.used.add(answer);
      return giveAnswer(answer, call);
    };
  }

  remember(call: CallRecord): void {
    this.starter?.add(call);
  }

  /** What the report says of the answers. */
  finish(): Partial<RunSummary> {
    const starter = this.starter?.text();
    return { ...(this.used.size > 0 && { demo_file: this.demo?.name }), ...(starter && { demo_starter: starter }) };
  }
}

/** The first of a capability's answers in `demo.json` whose `args` are the call's first arguments. */
function findAnswer(answers: readonly DemoAnswer[], call: CapabilityCall): DemoAnswer | undefined {
  return answers.find(
    ({ args }) =>
      args.length <= call.values.length && args.every((expected, index) => isSame(expected, call.arguments[index])),
  );
}

function giveAnswer(answer: DemoAnswer, { site }: CapabilityCall): TypedValue {
  if (answer.kind === "error") {
    // So that a step's `retry_on` can be tried out as it would act live.
    throw site.capability === "net.fetch"
      ? new HandlerFailure("TransientNetwork", answer.error)
      : new Error(answer.error);
  }
  try {
    return fromPlain(answer.result, site.result);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    const expectation = `\`${site.name}\` returns \`${showType(site.result)}\``;
    throw new Error(`the answer in demo.json does not fit, as ${expectation}: ${error.message}`);
  }
}

function isSame(expected: PlainJson, actual: unknown): boolean {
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
    members.every(([key, member]) => expected.has(key) && isSame(expected.get(key) ?? null, member))
  );
}

type Answers = { readonly [Kind in ValueType["kind"]]?: (call: CapabilityCall) => unknown };

/** By the type of the result. */
const STOCK_ANSWERS: { readonly [Name in CapabilityName]?: Answers } = {
  "net.fetch": { string: (call) => `{"mock": true, "url": ${JSON.stringify(textAt(call, 0) ?? "")}}` },
  "llm.call": {
    string: (call) =>
      `{"mock": true, "model": "${textAt(call, 1) ?? "demo"}", "prompt_chars": ${countCharacters(textAt(call, 0) ?? "")}}`,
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
function stockAnswerer({ capability, result }: CapabilitySite): (call: CapabilityCall) => unknown {
  let empty: TypedValue | undefined;
  return STOCK_ANSWERS[capability]?.[result.kind] ?? (() => (empty ??= emptyValue(result)));
}

function textAt(call: CapabilityCall, index: number): string | undefined {
  return call.site.parameters[index]?.kind === "string" ? (call.arguments[index] as string) : undefined;
}

function countCharacters(text: string): number {
  let count = 0;
  for (const _ of text) count += 1;
  return count;
}
