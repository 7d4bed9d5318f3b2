import { applyEdits, modify, parse } from "jsonc-parser";
import { type CapabilityName, findCapability } from "../capabilities/capabilities";
import { lineEndOf } from "../project/source-text";
import type { CallRecord } from "../vm/call";
import { toPlain } from "../vm/convert/plain";
import { showValue } from "../vm/convert/show";
import type { CapabilitySite } from "../vm/handlers";
import type { TypedValue } from "../vm/values/value";
import { type HttpReply, takesWholeReply } from "./failures";
import { jsonText } from "./json-text";

const FROM_OUTSIDE: readonly CapabilityName[] = [
  "net.fetch",
  "llm.call",
  "db.query",
  "fs.read",
  "fs.write",
  "time.now",
  "random",
];
const MAX_CALLS_EACH = 10;
const MAX_VALUE_LENGTH = 10_000;
/** Stands for an answer while the layout is worked out, since `modify` would round its Ints. */
const PLACEHOLDER = "\u0000";

/** Calls with the same arguments count as one. Values are plain JSON. */
interface SeenCall {
  /** Up to the first that is too long to write. */
  readonly args: readonly string[];
  /** The JSON members that an answer in `demo.json` needs to give the same result. */
  readonly members: string | undefined;
  /** The answer in `demo.json` that it got, if it got one. */
  readonly answer: object | undefined;
}

/** Gathers a run's calls, to write a `demo.json` in which each has an answer of its own for the user to edit. */
export class DemoStarter {
  private readonly seen = new Map<CapabilityName, Map<string, SeenCall>>();

  add({ site, values, result }: CallRecord, answerOf: () => object | undefined): void {
    const { capability } = site;
    const calls = this.seen.get(capability) ?? new Map<string, SeenCall>();
    if (!FROM_OUTSIDE.includes(capability) || calls.size === MAX_CALLS_EACH) return;
    const written = values.map(plainText);
    const args = written.slice(0, written.includes(undefined) ? written.indexOf(undefined) : undefined) as string[];
    const key = args.join(", ");
    if (!calls.has(key)) calls.set(key, { args, members: result && answerMembers(site, result), answer: answerOf() });
    this.seen.set(capability, calls);
  }

  /** The file with an answer added for each call that has none to itself. Undefined if there is no such call. */
  text(existing = "{}\n"): string | undefined {
    const keys = Object.keys(parse(existing) ?? {});
    const formattingOptions = { insertSpaces: true, tabSize: 2, eol: lineEndOf(existing) };
    let text = existing;
    for (const [capability, known] of this.seen) {
      const key = keys.find((each) => findCapability(each)?.name === capability) ?? capability;
      const calls = [...known.values()];
      const added = calls
        .filter((call) => !call.answer || calls.find(({ answer }) => answer === call.answer) !== call)
        .map((call) => ({ ...call, args: call.args.slice(0, pinnedCount(call, calls)) }))
        // The first match wins, so the more exact answers go first.
        .sort((left, right) => right.args.length - left.args.length);
      let front = 0;
      for (const { args, members, answer } of added) {
        if (members === undefined) continue;
        // One that shared another call's answer must stand before that answer.
        const place = [key, answer ? front++ : -1];
        const entry = `{ ${args.length > 0 ? `"args": [${args.join(", ")}], ` : ""}${members} }`;
        text = applyEdits(text, modify(text, place, PLACEHOLDER, { formattingOptions, isArrayInsertion: true }));
        text = text.replace(JSON.stringify(PLACEHOLDER), () => entry);
      }
    }
    return text === existing ? undefined : text;
  }
}

/** The fewest arguments that tell a call from the others. More would stop matching when an earlier answer is edited. */
function pinnedCount(call: SeenCall, calls: readonly SeenCall[]): number {
  const counts = calls.map((other) => {
    const difference = call.args.findIndex((text, index) => text !== other.args[index]);
    return other === call ? 0 : difference < 0 ? call.args.length : difference + 1;
  });
  return Math.max(...counts);
}

/** A reply is written as its status and body, which answers `net_fetch` as well. */
function answerMembers(site: CapabilitySite, result: TypedValue): string | undefined {
  const text = plainText(result);
  if (text === undefined || !takesWholeReply(site)) return text && `"result": ${text}`;
  const { Ok: reply, Err: error } = toPlain(result) as { Ok?: HttpReply; Err?: string };
  return reply
    ? `"status": ${reply.status}, "result": ${JSON.stringify(reply.body)}`
    : `"error": ${JSON.stringify(error)}`;
}

function plainText(value: TypedValue): string | undefined {
  const isLong = showValue(value, MAX_VALUE_LENGTH + 1).length > MAX_VALUE_LENGTH;
  return isLong ? undefined : jsonText(toPlain(value)).replace(/\n */g, " ");
}
