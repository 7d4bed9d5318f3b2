import { showType } from "../../language/show";
import type { DemoAnswer, PlainJson } from "../../project/demo";
import { fromPlain } from "../../vm/convert/plain";
import { type CapabilityCall, HandlerFailure } from "../../vm/handlers";
import type { TypedValue } from "../../vm/values/value";
import { ValueError } from "../../vm/values/value";

/** The first of a capability's answers in `demo.json` whose `args` are the call's first arguments. */
export function findAnswer(answers: readonly DemoAnswer[], call: CapabilityCall): DemoAnswer | undefined {
  return answers.find(
    ({ args }) =>
      args.length <= call.values.length && args.every((expected, index) => isSame(expected, call.arguments[index])),
  );
}

export function giveAnswer(answer: DemoAnswer, { site }: CapabilityCall): TypedValue {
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
