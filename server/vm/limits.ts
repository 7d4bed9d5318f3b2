import { Fault } from "./run-error";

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

/**
 * Each call passes on one small integer that holds two counts: the frames of the actor's stack, and an estimate of the
 * machine words that they take. Past `STACK_ROOM`, calls go on as generators on the heap, so that the frame limit fits the
 * default JavaScript stack of about 1 MB whatever the frames' size.
 */
const FRAME_BITS = 14;
const WORDS_PER_FRAME = 24;

export const STACK_ROOM = 60_000 << FRAME_BITS;

/** What a call adds to the depth. */
export function frameCost(words: number): number {
  return ((WORDS_PER_FRAME + words) << FRAME_BITS) + 1;
}

export function frameCount(depth: number): number {
  return depth & ((1 << FRAME_BITS) - 1);
}
