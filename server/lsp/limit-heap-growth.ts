import { setFlagsFromString } from "node:v8";
import { HEAP_GROWTH_FLAG } from "../protocol/options";

/** Compiled code that was cached under other flags is refused, so the flag waits until the start is over. */
const AFTER_START_MS = 1000;

/** Electron may freeze V8's flags, so a client that starts the server in it passes the flag itself. */
export function limitHeapGrowth(): void {
  if (!process.versions.electron) setTimeout(() => setFlagsFromString(HEAP_GROWTH_FLAG), AFTER_START_MS).unref();
}
