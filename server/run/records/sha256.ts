import { createHash } from "node:crypto";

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
