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
