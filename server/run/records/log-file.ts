import { closeSync, constants, fchmodSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { systemReason } from "../../host/system-error";
import { UsageProblem } from "../../project/usage-problem";
import type { RunMode } from "../plan";
import { type GrowingList, growingList } from "./growing-list";

/** Without white space. Other JSON has an `events` list too, and must not be taken for a log and replaced. */
const START_OF_A_LOG =
  /^\{"version":[12],("mode":"(demo|live)",)?"events":\[(\]\}$|\{"(Cap(Call|Result)|UiEmit|ContractCheck|ActorSpawn|Message(Send|Receive)|SchedulerTick)")/;

interface LogFile {
  /** Takes the JSON of each event. If it throws, the file is as it was. */
  append(events: readonly string[]): void;
  close(): void;
}

export function readLogFile(path: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new Error(systemReason(error));
  }
}

export function createLogFile(path: string, mode: RunMode): LogFile {
  const { descriptor, list } = open(path, mode);
  let failure: Error | undefined;
  return {
    append(events) {
      // A log with a gap would replay as another run.
      if (failure) throw failure;
      try {
        list.append(events);
      } catch (error) {
        failure = new Error(`cannot write the event log \`${path}\`: ${systemReason(error)}`);
        throw failure;
      }
    },
    close: () => closeSync(descriptor),
  };
}

function open(path: string, mode: RunMode): { readonly descriptor: number; readonly list: GrowingList } {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDWR | constants.O_CREAT, 0o600);
    if (!fstatSync(descriptor).isFile()) throw new Error("it is not a regular file");
    const head = Buffer.alloc(256);
    const start = head.toString("utf8", 0, readSync(descriptor, head, 0, head.length, 0));
    const earlier = START_OF_A_LOG.exec(start.replace(/\s/g, ""));
    if (start !== "" && !earlier) throw new Error("it exists and is not an event log");
    // A log that does not say what it is may be the only record of real effects.
    if (earlier && earlier[2] !== "demo" && mode === "demo")
      throw new Error(
        "it may be the log of a live run, which a demo run never replaces. Remove it, or name another file",
      );
    // It holds every argument and result, so it is for its owner alone.
    fchmodSync(descriptor, 0o600);
    const opening = `{\n  "version": 2,\n  "mode": "${mode}",\n  "events": [`;
    return { descriptor, list: growingList(descriptor, { opening, indent: "    ", closing: "\n  ]\n}\n" }) };
  } catch (error) {
    if (descriptor !== undefined) closeSync(descriptor);
    throw new UsageProblem(`Cannot record to \`${path}\`: ${systemReason(error)}.`);
  }
}
