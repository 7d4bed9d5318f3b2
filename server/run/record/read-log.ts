import { readFileSync } from "node:fs";
import { systemReason } from "../../host/system-error";
import { UsageProblem } from "../../project/usage-problem";
import { valueAt } from "../value-at";

const NEWEST_VERSION = 2;

/** Values are parsed tagged JSON. */
export interface RecordedCall {
  readonly capability: string;
  readonly args: readonly unknown[];
  /** Undefined if the call failed, or the run was stopped while it waited. */
  result: unknown;
}

/** The calls in an event log of ours or of the reference's. */
export function readLog(path: string, parseJson: (text: string) => unknown): RecordedCall[] {
  try {
    return callsIn(parseJson(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path))));
  } catch (error) {
    throw new UsageProblem(`Cannot read \`${path}\` as an event log: ${systemReason(error)}.`);
  }
}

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
