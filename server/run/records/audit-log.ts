import { closeSync, openSync, readSync } from "node:fs";
import { littleEndian, sha256 } from "./bytes";
import { type GrowingList, growingList } from "./growing-list";

export const FIRST_HASH: string = "0".repeat(64);

/** An event's name, and its fields in the reference's order, which the hash covers. */
export type AuditEvent = Readonly<Record<string, Readonly<Record<string, string | number | boolean>>>>;

/** The hash chain of a bundle, on disk after every event. */
export class AuditLog {
  lastHash: string = FIRST_HASH;
  private hashBeforeLast = FIRST_HASH;
  private sequence = 0;
  private readonly descriptor: number;
  private readonly list: GrowingList;

  constructor(path: string) {
    this.descriptor = openSync(path, "wx+");
    this.list = growingList(this.descriptor, { opening: "[", indent: "  ", closing: "\n]\n" });
  }

  /** If it throws, the log is as it was. */
  add(event: AuditEvent): void {
    const { sequence, lastHash } = this;
    const content = sha256(JSON.stringify(event));
    const hash = entryHash(sequence, lastHash, content);
    this.list.append([
      JSON.stringify({ sequence, prev_hash: lastHash, content_sha256: content, event, entry_hash: hash }),
    ]);
    this.hashBeforeLast = lastHash;
    this.lastHash = hash;
    this.sequence += 1;
  }

  /** Takes back the last event. */
  retract(): void {
    this.list.retract();
    this.lastHash = this.hashBeforeLast;
    this.sequence -= 1;
  }

  /** Answers with the checksum of the file. */
  close(): string {
    const checksum = sha256(partsOf(this.descriptor));
    closeSync(this.descriptor);
    return checksum;
  }
}

/** Each part lasts until the next is asked for. */
function* partsOf(descriptor: number): Generator<Uint8Array> {
  const part = Buffer.alloc(1 << 16);
  for (let position = 0, length = 1; length > 0; position += length) {
    length = readSync(descriptor, part, 0, part.length, position);
    yield part.subarray(0, length);
  }
}

export function entryHash(sequence: number, previous: string, content: string): string {
  return sha256([littleEndian(sequence), previous, content]);
}
