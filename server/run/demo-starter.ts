import type { CapabilityName } from "../capabilities/capabilities";
import { toPlain } from "../vm/convert/plain";
import { showValue } from "../vm/convert/show";
import type { CallRecord } from "../vm/event-log";
import type { TypedValue } from "../vm/values/value";
import { jsonText, RawJson } from "./json-text";

const FROM_OUTSIDE: readonly CapabilityName[] = [
  "net.fetch",
  "llm.call",
  "db.query",
  "fs.read",
  "fs.write",
  "time.now",
  "random",
];
const MAX_ANSWERS_EACH = 10;
const MAX_ARGUMENT_LENGTH = 200;
const MAX_RESULT_LENGTH = 10_000;

export interface DemoStarter {
  add(call: CallRecord): void;
  /** Undefined while there is no call to answer. */
  text(): string | undefined;
}

/** Gathers a `demo.json` that answers a run's calls as they were answered, for the user to edit. */
export function demoStarter(): DemoStarter {
  const answers = new Map<
    CapabilityName,
    Map<string, { readonly args: RawJson | undefined; readonly count: number; readonly result: unknown }>
  >();
  return {
    add({ site: { capability }, values, result }) {
      if (!result || !FROM_OUTSIDE.includes(capability)) return;
      const known = answers.get(capability) ?? new Map();
      if (known.size === MAX_ANSWERS_EACH || isLongerThan(result, MAX_RESULT_LENGTH)) return;
      // A long argument, such as a prompt, changes with any earlier answer, and would then no longer match.
      const firstLong = values.findIndex((value) => isLongerThan(value, MAX_ARGUMENT_LENGTH));
      const args = values.slice(0, firstLong < 0 ? undefined : firstLong).map((value) => jsonText(toPlain(value), ""));
      const key = `[${args.join(", ")}]`;
      if (known.has(key)) return;
      known.set(key, {
        args: args.length > 0 ? new RawJson(key) : undefined,
        count: args.length,
        result: toPlain(result),
      });
      answers.set(capability, known);
    },
    text() {
      if (answers.size === 0) return undefined;
      // The first match wins, so the more exact answers go first.
      const lists = [...answers].map(([capability, known]) => {
        const sorted = [...known.values()].sort((left, right) => right.count - left.count);
        return [capability, sorted.map(({ args, result }) => ({ args, result }))] as const;
      });
      return `${jsonText(new Map(lists))}\n`;
    },
  };
}

function isLongerThan(value: TypedValue, length: number): boolean {
  return showValue(value, length * 2).length > length;
}
