import { HEAP_GROWTH_FLAG } from "../protocol/options";

const MIB = 1024 * 1024;
/** The rest is room for the largest single operation, and for the report. */
const USABLE_SHARE = 0.75;
/** Most runs are over by then, and need not load the module. */
const WATCH_HEAP_AFTER_MS = 10;

/** Gives a check that says why the run must end, while there is still room to say so. V8 aborts when its heap is full. */
export function watchHeap(): () => string | undefined {
  const watchFrom = performance.now() + WATCH_HEAP_AFTER_MS;
  let v8: typeof import("node:v8") | undefined;
  return () => {
    if (performance.now() < watchFrom) return undefined;
    v8 ??= require("node:v8") as typeof import("node:v8");
    const { used_heap_size: used, heap_size_limit: limit } = v8.getHeapStatistics();
    if (used <= limit * USABLE_SHARE) return undefined;
    const larger = `NODE_OPTIONS=--max-old-space-size=${Math.round((2 * limit) / MIB)}`;
    return `the run was stopped at ${Math.round(used / MIB)} MiB, as Node is nearly out of memory; \`${larger}\` gives it more`;
  };
}

/** V8 lets garbage grow to several times what is in use, which a long chain of large results would fill. */
export function limitHeapGrowth(): void {
  (require("node:v8") as typeof import("node:v8")).setFlagsFromString(HEAP_GROWTH_FLAG);
}
