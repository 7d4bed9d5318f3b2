import { createHash } from "node:crypto";

type Bytes = string | Uint8Array;

/** In hexadecimal. A list is hashed as if it were joined. */
export function sha256(data: Bytes | Bytes[]): string {
  const hash = createHash("sha256");
  for (const part of Array.isArray(data) ? data : [data]) hash.update(part);
  return hash.digest("hex");
}

/** The form in which the reference hashes a counter. */
export function littleEndian(counter: number): Uint8Array {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt(counter));
  return bytes;
}
