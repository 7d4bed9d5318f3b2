import { createRequire } from "node:module";
import type { Worker } from "node:worker_threads";
import { printError } from "../terminal";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const CTRL_C = "the run was interrupted (Ctrl-C)";
/** A thread costs more than most runs do, and nobody interrupts one sooner. */
const WATCH_AFTER_MS = 250;
/** Workers get no signals, but a script in one can ask to be ended by Ctrl-C. */
const WATCHER = `
  const flag = globalThis.flag = require("node:worker_threads").workerData;
  try {
    require("node:vm").runInThisContext("Atomics.wait(flag, 0, 0)", { breakOnSigint: true });
  } catch {
    Atomics.store(flag, 0, 1);
  }`;

/** How a run learns that it must end. A second signal ends the process at once. */
interface Stopping {
  readonly signal: AbortSignal;
  /** Called while a program computes. */
  poll(): void;
  dispose(): void;
}

/** For a run that gives the event loop turns: it ends in order, whatever ends it. */
export function stopOnSignals(hasOwnHandlers: boolean, hidesValues: boolean): Stopping {
  const controller = new AbortController();
  const onSignal = (name: string): void =>
    controller.abort(name === "SIGINT" ? CTRL_C : `the run was interrupted (${name})`);
  const onIdle = (): void => controller.abort("the handler's promise can never settle, as nothing is left to wait for");
  const onStrayError = (error: unknown): void => {
    // The run's own error goes into its bundle, and the handlers' words may quote a value.
    if (!hidesValues) printError(`The handlers failed outside a call: ${error}`);
    controller.abort("the handlers failed outside a call");
  };
  for (const name of STOP_SIGNALS) process.once(name, onSignal);
  process.once("beforeExit", onIdle);
  if (hasOwnHandlers) process.on("uncaughtException", onStrayError);
  return {
    signal: controller.signal,
    poll: () => undefined,
    dispose() {
      for (const name of STOP_SIGNALS) process.off(name, onSignal);
      process.off("beforeExit", onIdle).off("uncaughtException", onStrayError);
    },
  };
}

/** For a plain demo run, which is several times as fast for never giving the event loop a turn. */
export function stopOnCtrlC(): Stopping {
  const controller = new AbortController();
  const flag = new Int32Array(new SharedArrayBuffer(4));
  const watchFrom = performance.now() + WATCH_AFTER_MS;
  let watcher: Worker | undefined;
  const poll = (): void => {
    if (Atomics.load(flag, 0) === 1) controller.abort(CTRL_C);
    if (watcher || performance.now() < watchFrom) return;
    const threads: typeof import("node:worker_threads") = createRequire(__filename)("node:worker_threads");
    // Without the thread, Ctrl-C still ends the process.
    watcher = new threads.Worker(WATCHER, { eval: true, workerData: flag }).on("error", () => undefined);
    watcher.unref();
  };
  // Between a step's attempts no program computes.
  const timer = setInterval(poll, 50).unref();
  const dispose = (): void => {
    clearInterval(timer);
    // The thread would take the next Ctrl-C too, which is meant for the process.
    Atomics.store(flag, 0, 1);
    Atomics.notify(flag, 0);
  };
  return { signal: controller.signal, poll, dispose };
}
