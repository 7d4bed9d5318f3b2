import { Fault } from "./fault";

export const MAX_FRAMES = 10_000;
export const REFERENCE_MAX_FRAMES = 256;
export const MAX_ROUNDS = 10_000;
export const MAX_ITEMS = 10_000_000;
export const MAX_STRING_BYTES = 64 * 1024 * 1024;

export function checkStringSize(bytes: number): void {
  if (bytes > MAX_STRING_BYTES) throw new Fault("SizeLimitExceeded", "String too large (max 64 MiB)");
}

export function checkItemCount(collection: "List" | "Map", count: number): void {
  if (count > MAX_ITEMS) throw new Fault("SizeLimitExceeded", `${collection} too large (max ${MAX_ITEMS} items)`);
}
