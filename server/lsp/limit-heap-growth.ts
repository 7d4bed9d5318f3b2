/**
 * Left alone, V8 lets the heap grow to several times what is live before it collects, which nearly doubles the memory
 * of a server that has been edited in for a while. Electron may freeze V8's flags, so there it is left as it is.
 */
export async function limitHeapGrowth(): Promise<void> {
  if (process.versions.electron) return;
  const { setFlagsFromString } = await import("node:v8");
  setFlagsFromString("--heap-growing-percent=15");
}
