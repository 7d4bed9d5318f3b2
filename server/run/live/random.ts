import { randomBytes } from "node:crypto";
import { failure } from "../failures";

const DRAWS = 1n << 64n;

/** Uniform over both bounds and all between, whatever their distance. */
export function randomInt(low: bigint, high: bigint): bigint {
  if (low > high) throw failure("the lower bound is above the upper bound", { detail: `${low} > ${high}` });
  const count = high - low + 1n;
  // Draws past the last whole multiple would favour the low numbers.
  const fair = DRAWS - (DRAWS % count);
  for (;;) {
    const drawn = draw();
    if (drawn < fair) return low + (drawn % count);
  }
}

/** From 0 up to, and not including, 1. */
export function randomFloat(): number {
  return Number(draw() >> 11n) / 2 ** 53;
}

function draw(): bigint {
  return randomBytes(8).readBigUInt64LE();
}
