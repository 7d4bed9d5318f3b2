import { Buffer } from "node:buffer";

/** Past these, a file gets one `limit` problem. They bound the depth of every recursive pass over a tree. */
export const MAX_FILE_BYTES = 8 * 1024 * 1024;
export const MAX_NESTING = 128;
export const MAX_CHAIN_TERMS = 10_000;

/** A file of the largest size could hold millions, and their findings would exhaust the memory. */
export const MAX_BROKEN_ITEMS = 10_000;

export function isTooLarge(text: string): boolean {
  return text.length * 3 > MAX_FILE_BYTES && Buffer.byteLength(text) > MAX_FILE_BYTES;
}
