import { closeSync, constants, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { systemReason } from "../../host/system-error";
import { UsageProblem } from "../../project/usage-problem";
import { type GrowingList, growingList } from "./growing-list";

const FRAME = { opening: '{\n  "version": 2,\n  "events": [', indent: "    ", closing: "\n  ]\n}\n" };
/** Without white space. Other JSON has an `events` list too, and must not be taken for a log and replaced. */
const START_OF_A_LOG =
  /^\{"version":[12],"events":\[(\]\}$|\{"(Cap(Call|Result)|UiEmit|ContractCheck|ActorSpawn|Message(Send|Receive)|SchedulerTick)")/;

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

export function createLogFile(path: string): LogFile {
  const { descriptor, list } = open(path);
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

function open(path: string): { readonly descriptor: number; readonly list: GrowingList } {
  let descriptor: number | undefined;
  try {
    // It holds every argument and result, so it is for its owner alone.
    descriptor = openSync(path, constants.O_RDWR | constants.O_CREAT, 0o600);
    if (!fstatSync(descriptor).isFile()) throw new Error("it is not a regular file");
    const head = Buffer.alloc(256);
    const start = head.toString("utf8", 0, readSync(descriptor, head, 0, head.length, 0));
    if (start !== "" && !START_OF_A_LOG.test(start.replace(/\s/g, "")))
      throw new Error("it exists and is not an event log");
    return { descriptor, list: growingList(descriptor, FRAME) };
  } catch (error) {
    if (descriptor !== undefined) closeSync(descriptor);
    throw new UsageProblem(`Cannot record to \`${path}\`: ${systemReason(error)}.`);
  }
}
