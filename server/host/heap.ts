import { HEAP_GROWTH_FLAG } from "../protocol/options";

const MIB = 1024 * 1024;
/** The rest is room for the largest single operation, and for the report. */
const USABLE_SHARE = 0.75;
const SMALL_PROCESS = 192 * MIB;
/** Most runs are over by then, and need not load the module. */
const WATCH_HEAP_AFTER_MS = 10;
/** A look costs as much as a tenth of a short step. */
const LOOK_EVERY_MS = 2;

/** Gives a check that says why the run must end, while there is still room to say so. V8 aborts when its heap is full. */
export function watchHeap(): () => string | undefined {
  let nextLook = performance.now() + WATCH_HEAP_AFTER_MS;
  let v8: typeof import("node:v8") | undefined;
  return () => {
    const now = performance.now();
    if (now < nextLook) return undefined;
    v8 ??= require("node:v8") as typeof import("node:v8");
    const { used_heap_size: used, heap_size_limit: limit } = v8.getHeapStatistics();
    if (used <= limit * USABLE_SHARE) {
      nextLook = now + LOOK_EVERY_MS;
      return undefined;
    }
    const larger = `NODE_OPTIONS=--max-old-space-size=${Math.round((2 * limit) / MIB)}`;
    return `the run was stopped at ${Math.round(used / MIB)} MiB, as Node is nearly out of memory; \`${larger}\` gives it more`;
  };
}

/**
 * V8 lets garbage grow to several times what is in use, which a long chain of large results would fill. A small
 * process is left alone: it would collect more often for nothing, and V8 refuses code that is cached under another flag.
 */
export function limitHeapGrowth(): void {
  if (process.memoryUsage.rss() < SMALL_PROCESS) return;
  (require("node:v8") as typeof import("node:v8")).setFlagsFromString(HEAP_GROWTH_FLAG);
}
