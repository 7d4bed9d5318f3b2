import { NO_CAPABILITIES } from "../../capabilities/capability-set";
import { shorten, showValue } from "../../vm/convert/show";
import { fromTagged, loadJsonParser, toTaggedJson } from "../../vm/convert/tagged";
import { type CapabilityCall, HandlerFailure } from "../../vm/handlers";
import type { TypedValue } from "../../vm/values/value";
import { ValueError } from "../../vm/values/value";
import { executePlan } from "../execute-plan";
import type { LocalHooks } from "../hooks";
import { jsonText } from "../json-text";
import type { RunOutcome } from "../outcome";
import type { FilePlan } from "../plan";
import { type RecordedCall, readLog } from "./read-log";

const MAX_SHOWN = 200;

/** Runs the plan with the log's answers and no effect. It fails at the first call that is not the log's next. */
export async function replay(plan: FilePlan, logPath: string, hooks: LocalHooks = {}): Promise<RunOutcome> {
  const parseJson = await loadJsonParser();
  const recorded = readLog(logPath, parseJson);
  let count = 0;

  const handle = (call: CapabilityCall): TypedValue | null => {
    // A keyword has no answer, and is no call in the log.
    if (call.site.origin === "keyword") return null;
    const expected = recorded[count];
    count += 1;
    const differs = (how: string): Error => {
      const made = `${call.site.capability}(${call.values.map((value) => showValue(value, MAX_SHOWN)).join(", ")})`;
      return new HandlerFailure("ReplayMismatch", `replay differs at call ${count}: the program calls ${made}, ${how}`);
    };
    if (!expected) throw differs("and the log has no more calls");
    const args = call.values.map((value) => parseJson(toTaggedJson(value)));
    if (expected.capability !== call.site.capability || !sameJson(expected.args, args)) {
      throw differs(`and the log has ${describe(expected)}`);
    }
    // Not a difference: the run, or just one actor, ends here as it did before.
    if (expected.result === undefined) throw new Error(`call ${count} failed or was interrupted in the recorded run`);
    try {
      return fromTagged(expected.result, call.site.result);
    } catch (error) {
      throw error instanceof ValueError ? differs(`and the log's result does not fit: ${error.message}`) : error;
    }
  };

  const outcome = await executePlan(plan, { ...hooks, effects: { waiting: NO_CAPABILITIES, handle } });
  const unmade = recorded[count];
  if (outcome.error || !unmade) return outcome;
  const message = `replay differs at call ${count + 1}: the program has ended, and the log has ${describe(unmade)}`;
  const program = outcome.program && { ...outcome.program, shown: undefined, json: undefined };
  return { ...outcome, status: "failed", error: { kind: "ReplayMismatch", message }, program };
}

/** Without recursion, which Node's own comparison has: a linked list of a few hundred items would overflow the stack. */
function sameJson(left: unknown, right: unknown): boolean {
  const pairs: [unknown, unknown][] = [[left, right]];
  for (let pair = pairs.pop(); pair; pair = pairs.pop()) {
    const [one, other] = pair;
    if (Object.is(one, other)) continue;
    if (!(one instanceof Object && other instanceof Object) || Array.isArray(one) !== Array.isArray(other))
      return false;
    const members = new Map(Object.entries(other));
    if (Object.keys(one).length !== members.size) return false;
    for (const [key, member] of Object.entries(one)) pairs.push([member, members.get(key)]);
  }
  return true;
}

/** The log has no types, so only the tags of plain values are left out. */
function describe({ capability, args }: RecordedCall): string {
  const shown = args.map((tagged) => {
    const [tag, inner] = Object.entries(tagged ?? {})[0] ?? [];
    const isPlain = tag !== undefined && ["Int", "Float", "Bool", "String"].includes(tag);
    return shorten(jsonText(isPlain ? inner : tagged).replace(/\n */g, " "), MAX_SHOWN);
  });
  return `${capability}(${shown.join(", ")})`;
}
