import { closeSync, constants, fstatSync, ftruncateSync, openSync, readSync, writeSync } from "node:fs";
import { systemReason } from "../../host/system-error";
import { UsageProblem } from "../usage-problem";

const OPENING = '{\n  "version": 2,\n  "events": [';
const CLOSING = "\n  ]\n}\n";

interface LogFile {
  /** Takes the JSON of each event. If it throws, the file is as it was. */
  append(events: readonly string[]): void;
  close(): void;
}

/** An event log that is whole JSON after every event, so that a kill or a full disk loses nothing that was written. */
export function createLogFile(path: string): LogFile {
  const descriptor = open(path);
  let end = OPENING.length;
  let failure: Error | undefined;
  return {
    append(events) {
      // A log with a gap would replay as another run.
      if (failure) throw failure;
      if (events.length === 0) return;
      const added = `${end > OPENING.length ? "," : ""}\n    ${events.join(",\n    ")}`;
      try {
        writeAt(descriptor, added + CLOSING, end);
        end += Buffer.byteLength(added);
      } catch (error) {
        failure = new Error(`cannot write the event log \`${path}\`: ${systemReason(error)}`);
        ftruncateSync(descriptor, end + CLOSING.length);
        writeAt(descriptor, CLOSING, end);
        throw failure;
      }
    },
    close: () => closeSync(descriptor),
  };
}

function open(path: string): number {
  let descriptor: number | undefined;
  try {
    // It holds every argument and result, so it is for its owner alone.
    descriptor = openSync(path, constants.O_RDWR | constants.O_CREAT, 0o600);
    if (!fstatSync(descriptor).isFile()) throw new Error("it is not a regular file");
    const head = Buffer.alloc(64);
    const length = readSync(descriptor, head, 0, head.length, 0);
    if (length > 0 && !head.includes('"events"')) throw new Error("it exists and is not an event log");
    writeAt(descriptor, OPENING + CLOSING, 0);
    ftruncateSync(descriptor, OPENING.length + CLOSING.length);
    return descriptor;
  } catch (error) {
    if (descriptor !== undefined) closeSync(descriptor);
    throw new UsageProblem(`Cannot record to \`${path}\`: ${systemReason(error)}.`);
  }
}

function writeAt(descriptor: number, text: string, position: number): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; )
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
}
