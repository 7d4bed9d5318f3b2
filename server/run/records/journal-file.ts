// A journal on disk. Each line is a checksum in eight hex digits, a space and an entry as JSON. The checksum is the CRC-32
// of all entries so far, so a line that was changed, moved or removed shows.
import {
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { buf as crc32 } from "crc-32";
import { systemReason } from "../../host/system-error";
import { UsageProblem } from "../../project/usage-problem";
import { JOURNAL_FILE } from "../../protocol/stored-runs";
import type { JournalSink, TextKeeper } from "../journal";
import { type Entry, JOURNAL_VERSION, type Kept, type StartEntry, type StopEntry } from "../state";
import { sha256, syncFolder, writeAt } from "./bytes";

const PREFIX_LENGTH = 9;
const LINE_FEED = 10;
const LONGEST_TEXT_IN_ENTRY = 65_536;
/** Enough for a `stop` entry, and for nearly every `start`. */
const END_LENGTH = 2048;

export class JournalFile implements JournalSink, TextKeeper {
  private descriptor: number | undefined;
  /** Where the last whole entry ends, and the checksum there. */
  private length = 0;
  private checksum = 0;
  private lacksLineFeed = false;
  /** After a gap, a later entry would tell a false story. */
  private failure: Error | undefined;

  constructor(private folder: string) {}

  private get path(): string {
    return join(this.folder, JOURNAL_FILE);
  }

  create(): void {
    this.descriptor = openSync(this.path, "wx", 0o600);
  }

  moveTo(folder: string): void {
    if (this.failure) throw this.failure;
    fsyncSync(this.descriptor as number);
    // Windows does not rename a folder that holds an open file.
    this.close();
    syncFolder(this.folder);
    renameSync(this.folder, folder);
    this.folder = folder;
  }

  /** A last line that was cut off is left out. Any other damage is a `UsageProblem`. */
  read(): Entry[] {
    const bytes = this.explaining("journal", () => readFileSync(this.path));
    const entries: Entry[] = [];
    for (let start = 0; start < bytes.length; start = this.length) {
      const feed = bytes.indexOf(LINE_FEED, start);
      const end = feed < 0 ? bytes.length : feed;
      const json = bytes.subarray(start + PREFIX_LENGTH, bytes[end - 1] === 13 ? end - 1 : end);
      const checksum = crc32(json, this.checksum);
      const isWhole =
        json.length > 0 && Number.parseInt(bytes.toString("latin1", start, start + 8), 16) === checksum >>> 0;
      if (!isWhole && feed < 0) break;
      if (!isWhole)
        throw this.damage(`line ${entries.length + 1} of its journal was changed, or a line before it was removed`);
      entries.push(JSON.parse(json.toString()));
      if (entries.length === 1) requireKnownVersion(entries[0] as StartEntry, this.folder);
      this.checksum = checksum;
      this.lacksLineFeed = feed < 0;
      this.length = Math.min(end + 1, bytes.length);
    }
    if (!entries.some(({ kind }) => kind === "session")) throw this.damage("its journal has lost its beginning");
    // The id names the folder that the run's evidence is written to, and is part of its idempotency keys.
    if ((entries[0] as StartEntry).id !== basename(this.folder))
      throw this.damage("its journal is that of another run");
    return entries;
  }

  append(entry: Entry): void {
    this.writing(() => {
      if (this.descriptor === undefined) {
        this.descriptor = openSync(this.path, "r+");
        ftruncateSync(this.descriptor, this.length);
      }
      const start = this.lacksLineFeed ? 1 : 0;
      const line = Buffer.from(`${start ? "\n" : ""}00000000 ${JSON.stringify(entry)}\n`);
      this.checksum = crc32(line.subarray(start + PREFIX_LENGTH, -1), this.checksum);
      line.write((this.checksum >>> 0).toString(16).padStart(8, "0"), start, "latin1");
      writeAt(this.descriptor, line, this.length);
      this.length += line.length;
      this.lacksLineFeed = false;
      // A write, a pause or an end must never be ahead of what the disk holds.
      if (entry.kind === "stop" || (entry.kind === "call" && entry.isWrite)) fsyncSync(this.descriptor);
    });
  }

  keep(text: string, apart = false): Kept {
    if (text.length <= (apart ? END_LENGTH / 4 : LONGEST_TEXT_IN_ENTRY)) return text;
    const bytes = Buffer.from(text);
    const file = sha256(bytes);
    const texts = join(this.folder, "texts");
    this.writing(() => {
      if (existsSync(join(texts, file))) return;
      if (mkdirSync(texts, { recursive: true, mode: 0o700 })) syncFolder(this.folder);
      writeFileSync(join(texts, "unfinished"), bytes, { mode: 0o600, flush: true });
      renameSync(join(texts, "unfinished"), join(texts, file));
      syncFolder(texts);
    });
    return { file };
  }

  fetch(kept: Kept): string {
    if (typeof kept === "string") return kept;
    const name = `texts/${kept.file.replace(/\W/g, "")}`;
    const bytes = this.explaining(name, () => readFileSync(join(this.folder, name)));
    if (sha256(bytes) !== kept.file) throw this.damage(`\`${name}\` was changed`);
    return bytes.toString();
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private writing(write: () => void): void {
    if (this.failure) throw this.failure;
    try {
      write();
    } catch (error) {
      this.failure = new Error(`cannot write the run's journal: ${systemReason(error)}`);
      throw this.failure;
    }
  }

  private explaining(name: string, read: () => Buffer): Buffer {
    try {
      return read();
    } catch (error) {
      throw this.damage(`\`${name}\` cannot be read: ${systemReason(error)}`);
    }
  }

  private damage(what: string): UsageProblem {
    return new UsageProblem(`The stored run in \`${this.folder}\` is damaged: ${what}. Nothing was done.`);
  }
}

function requireKnownVersion({ version }: StartEntry, folder: string): void {
  if (version === JOURNAL_VERSION) return;
  throw new UsageProblem(
    `The run in \`${folder}\` has a journal of version ${version}, which needs a newer boruna-ax.`,
  );
}

/** The first entry, and the last if it is a `stop`. Checksums are not looked at. */
export function readEnds(folder: string): { readonly start?: StartEntry; readonly stop?: StopEntry | undefined } {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(`${folder}/${JOURNAL_FILE}`, "r");
    const { size } = fstatSync(descriptor);
    const textAt = (position: number, length: number): string => {
      const bytes = Buffer.allocUnsafe(length);
      return bytes.toString("utf8", 0, readSync(descriptor as number, bytes, 0, length, position));
    };
    let head = textAt(0, END_LENGTH);
    if (!head.includes("\n")) head = textAt(0, size);
    const start = JSON.parse(head.slice(PREFIX_LENGTH, head.indexOf("\n")));
    const last = /\n\w{8} (\{"kind":"stop".*\})\r?\n$/.exec(textAt(Math.max(0, size - 2 * END_LENGTH), 2 * END_LENGTH));
    return start.kind === "start" ? { start, stop: last ? JSON.parse(last[1] as string) : undefined } : {};
  } catch {
    return {};
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
