import { join } from "node:path";
import type { Detail, Executor } from "../hooks";
import { cancellationOf, failedReport } from "../reporter";
import { Child } from "./child";
import { PROCESS_LIMITS, type ProcessLimits } from "./messages";

const MAX_RUNS_AT_ONCE = 4;

/** As much as an editor can show without stalling. */
const CAPPED: Partial<Detail> = {
  maxCalls: 1000,
  maxOutputLines: 1000,
  maxShownLength: 50_000,
  maxCharacters: 4_000_000,
};

interface RunProcess {
  /** For demo plans. It never rejects: a process that was cancelled, killed or over a limit gives a failed report. */
  readonly execute: Executor;
  /** Ends every process, and the runs in them. */
  dispose(): void;
}

/** Runs plans in child processes, and keeps one warm between runs. `bundles` is the folder that holds `runner.cjs`. */
export function createRunProcess(bundles: string = __dirname, limits: ProcessLimits = PROCESS_LIMITS): RunProcess {
  const busy = new Set<Child>();
  const queue: (() => void)[] = [];
  let idle: Child | undefined;
  let isDisposed = false;

  const takeIdle = (): Child => {
    const child = idle?.isUsable ? idle : new Child(join(bundles, "runner.cjs"), limits);
    idle = undefined;
    return child;
  };

  const execute: Executor = async (plan, state, hooks) => {
    const isCancelled = (): boolean => isDisposed || hooks.signal?.aborted === true;
    while (busy.size >= MAX_RUNS_AT_ONCE && !isCancelled()) {
      await new Promise<void>((resolve) => {
        queue.push(resolve);
        hooks.signal?.addEventListener("abort", () => resolve(), { once: true });
      });
    }
    if (isCancelled()) return failedReport(plan.basis, cancellationOf(hooks.signal));

    const child = takeIdle();
    busy.add(child);
    const report = await child.run(plan, state, { ...hooks, detail: { ...CAPPED, ...hooks.detail } });
    busy.delete(child);
    if (idle?.isUsable) child.stop();
    else idle = child;
    if (!isDisposed) idle = takeIdle();
    for (const wake of queue.splice(0)) wake();
    return report;
  };

  return {
    execute,
    dispose() {
      isDisposed = true;
      for (const child of [idle, ...busy]) child?.stop();
    },
  };
}
