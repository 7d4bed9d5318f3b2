import picocolors from "picocolors";
import { replaceEach } from "../protocol/text";

const BATCH_LENGTH = 1 << 20;

export type Colors = ReturnType<typeof picocolors.createColors>;

/** Colour on a terminal, or wherever `FORCE_COLOR` asks for it, unless `NO_COLOR` is set. */
export function colorsFor(stream: NodeJS.WriteStream): Colors {
  const { FORCE_COLOR, NO_COLOR, TERM } = process.env;
  const isForced = FORCE_COLOR !== undefined && FORCE_COLOR !== "0";
  return picocolors.createColors(!NO_COLOR && (isForced || (stream.isTTY === true && TERM !== "dumb")));
}

/** Writes control characters and direction overrides as escapes, so that users' text cannot steer the terminal. */
export function printable(text: string): string {
  return replaceEach(text, /[^\P{Cc}\t]|[\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === "\n" ? "\\n" : `\\u{${character.charCodeAt(0).toString(16)}}`,
  );
}

export function printLines(lines: readonly string[], stream: NodeJS.WriteStream = process.stdout): void {
  inBatches(
    (write) => {
      for (const line of lines) write(`${line}\n`);
    },
    (batch) => stream.write(batch),
  );
}

export function printJson(value: unknown): void {
  printJsonPieces((write) => write(JSON.stringify(value, undefined, 2)));
}

/** JSON leaves some control characters and the direction overrides as they are, and a terminal would act on them. */
export function printJsonPieces(produce: Producer): void {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  inBatches(
    (write) => {
      produce(write);
      write("\n");
    },
    (batch) => process.stdout.write(replaceEach(batch, /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, escaped)),
  );
}

type Producer = (write: (piece: string) => void) => void;

/** One write for each piece is slow, and all of a run's output may not fit in one JavaScript string. */
function inBatches(produce: Producer, print: (batch: string) => void): void {
  let batch = "";
  produce((piece) => {
    batch += piece;
    if (batch.length < BATCH_LENGTH) return;
    print(batch);
    batch = "";
  });
  if (batch !== "") print(batch);
}

export function printError(message: string): void {
  const colors = colorsFor(process.stderr);
  printLines([`${colors.bold(colors.red("error"))}: ${printable(message)}`], process.stderr);
}

export const EXIT = { fine: 0, failed: 1, usage: 2, paused: 3 } as const;

export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];
