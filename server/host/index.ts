// The host that a front end hands to the engine when it runs on Node.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { EditorHost } from "../engine/editor";
import type { Host } from "../engine/host";
import type { Executor } from "../run/hooks";
import { DISK, toFileId, toNativePath } from "./disk";
import { systemReason } from "./system-error";
import { watchDisk } from "./watched-disk";

export { memoryExcess, PROCESS_LIMITS } from "../run/process/messages";
export { createRunProcess } from "../run/process/run-process";
export { toNativePath } from "./disk";
export { limitHeapGrowth, watchHeap } from "./heap";
export { errorCode, systemReason } from "./system-error";

interface NodeHostOptions {
  /** By default, that of the process at this moment. */
  readonly workingFolder?: string | undefined;
  readonly execute?: Executor | undefined;
}

export function nodeHost(options: NodeHostOptions = {}): Host {
  const workingFolder = toFileId(options.workingFolder ?? ".");
  return {
    files: DISK,
    workingFolder,
    resolve: (path) => toFileId(resolve(toNativePath(workingFolder), path)),
    now: Date.now,
    sha256,
    randomId: () => Buffer.from(crypto.getRandomValues(new Uint8Array(8))).toString("hex"),
    dataDir: process.env.BORUNA_DATA_DIR || undefined,
    execute: options.execute,
    writeText: async (file, text) => (await import("./replace-file")).writeText(file, text),
    history: async () => (await import("./git-revision")).GIT_HISTORY,
  };
}

let nodeCrypto: typeof import("node:crypto") | undefined;

function sha256(text: string): string {
  // The module is loaded only now, since that takes longer than a small check.
  nodeCrypto ??= require("node:crypto") as typeof import("node:crypto");
  // `hash` is several times as fast for a short text, and came with Node 20.12.
  return nodeCrypto.hash?.("sha256", text) ?? nodeCrypto.createHash("sha256").update(text).digest("hex");
}

/** Only the command line and the library add this to their host, so that no server can run live. */
export const liveEffects: Host["liveEffects"] = async (plan, options) =>
  (await import("../run/live/live-effects")).liveEffects(plan, options);

export const records: Host["records"] = async () => (await import("../run/records/index")).RECORDS;

/** Its runs are in child processes, whose code is loaded for the first run so that it does not slow the start. */
export function editorHost(): EditorHost & { stopRuns(): Promise<void> } {
  let runProcess: ReturnType<typeof startRunProcess> | undefined;
  async function startRunProcess() {
    const started = (await import("../run/process/run-process")).createRunProcess();
    process.on("exit", started.dispose);
    return started;
  }
  return {
    ...nodeHost(),
    async execute(...run) {
      runProcess ??= startRunProcess();
      return (await runProcess).execute(...run);
    },
    records,
    stopRuns: async () => (await runProcess)?.dispose(),
    watchFiles: (onChange) => watchDisk(DISK, onChange),
    async createFile(file, text) {
      const path = toNativePath(file);
      try {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, text, { flag: "wx" });
      } catch (error) {
        throw new Error(systemReason(error));
      }
    },
  };
}
