import { setFlagsFromString } from "node:v8";

const MANY_FILES = 500;

/**
 * Left alone, V8 lets the heap grow to several times what is live before it collects. Collecting sooner costs time, so
 * only a large workspace does. Electron may freeze V8's flags, so there they are left as they are.
 */
export function limitHeapGrowth(fileCount: number): void {
  if (fileCount >= MANY_FILES && !process.versions.electron) setFlagsFromString("--heap-growing-percent=20");
}
