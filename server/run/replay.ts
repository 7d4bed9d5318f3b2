import { NO_CAPABILITIES } from "../capabilities/capability-set";
import { UsageProblem } from "../project/usage-problem";
import type { RunReport } from "../protocol/run-report";
import { shorten } from "../protocol/text";
import { showValue } from "../vm/convert/show";
import { fromTagged, loadJsonParser, toTaggedJson } from "../vm/convert/tagged";
import { type CapabilityCall, HandlerFailure } from "../vm/handlers";
import type { TypedValue } from "../vm/values/value";
import { ValueError } from "../vm/values/value";
import type { Effects } from "./hooks";
import { jsonText, valueAt } from "./json-text";
import { runError } from "./reporter";

const NEWEST_VERSION = 2;

/** Values are parsed tagged JSON. */
interface RecordedCall {
  readonly capability: string;
  readonly args: readonly unknown[];
  /** Undefined if the call failed, or the run was stopped while it waited. */
  result: unknown;
}

const MAX_SHOWN = 200;

/** Runs the plan with the log's answers and no effect. It fails at the first call that is not the log's next. */
export async function replay(
  path: string,
  readLog: (path: string) => string,
  run: (effects: Effects) => Promise<RunReport<string>>,
): Promise<RunReport<string>> {
  const parseJson = await loadJsonParser();
  let recorded: RecordedCall[];
  try {
    recorded = callsIn(parseJson(readLog(path)));
  } catch (error) {
    throw new UsageProblem(`Cannot read \`${path}\` as an event log: ${(error as Error).message}.`);
  }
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

  const report = await run({ waiting: NO_CAPABILITIES, openStep: () => ({ handle }) });
  const unmade = recorded[count];
  if (report.error || !unmade) return report;
  const message = `replay differs at call ${count + 1}: the program has ended, and the log has ${describe(unmade)}`;
  const error = runError("ReplayMismatch", message);
  return { ...report, status: "failed", error, value: null, result: null };
}

/** The calls in an event log of ours or of the reference's. */
function callsIn(log: unknown): RecordedCall[] {
  const version = valueAt(log, "version") ?? NEWEST_VERSION;
  const events = valueAt(log, "events");
  if (!(Number(version) <= NEWEST_VERSION))
    throw new Error(`it is of version ${version}, and the newest known is ${NEWEST_VERSION}`);
  if (!Array.isArray(events)) throw new Error("it has no `events` list");

  const calls: RecordedCall[] = [];
  for (const [index, event] of events.entries()) {
    const [call, answer] = [valueAt(event, "CapCall"), valueAt(event, "CapResult")];
    if (call !== undefined) {
      const [capability, args] = [valueAt(call, "capability"), valueAt(call, "args")];
      if (typeof capability !== "string" || !Array.isArray(args))
        throw new Error(`event ${index + 1} lacks its \`capability\` or \`args\``);
      calls.push({ capability, args, result: undefined });
    } else if (answer !== undefined) {
      const last = calls.at(-1);
      if (!last || last.result !== undefined || last.capability !== valueAt(answer, "capability")) {
        throw new Error(`event ${index + 1} is a result that follows no call of its capability`);
      }
      last.result = valueAt(answer, "result") ?? null;
    }
  }
  return calls;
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
