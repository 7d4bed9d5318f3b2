// Hashing and writing bytes, as every kind of record does.

import { createHash } from "node:crypto";
import { closeSync, fsyncSync, openSync, writeSync } from "node:fs";

type Bytes = string | Uint8Array;

/** In hexadecimal. Parts are hashed as if they were joined. */
export function sha256(data: Bytes | Iterable<Bytes>): string {
  const hash = createHash("sha256");
  for (const part of typeof data === "string" || data instanceof Uint8Array ? [data] : data) hash.update(part);
  return hash.digest("hex");
}

/** The form in which the reference hashes a counter. */
export function littleEndian(counter: number): Uint8Array {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt(counter));
  return bytes;
}

/** One write may take only a part, as on a disk that is filling up. */
export function writeAt(descriptor: number, content: string | Buffer, position: number): void {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  for (let done = 0; done < bytes.length; )
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
}

/** Makes the names in a folder last. Windows cannot open a folder, and needs no such step. */
export function syncFolder(folder: string): void {
  if (process.platform === "win32") return;
  const descriptor = openSync(folder, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
