// What every command that runs something does around the run.
import {
  type Engine,
  openProject,
  RawJson,
  type RunMode,
  type RunOptions,
  UsageProblem,
  writeJson,
} from "../../engine/index";
import { liveEffects, nodeHost, records, watchHeap } from "../../host/index";
import type { RunReport } from "../../protocol/run-report";
import { EXIT, printable, printJsonPieces } from "../terminal";
import type { CommonFlags } from "./commands";
import { MAX_CALLS_SHOWN } from "./describe";
import { Progress } from "./progress";
import { stopOnCtrlC, stopOnSignals } from "./stopping";

const EXIT_STATUSES = { completed: EXIT.fine, failed: EXIT.failed, paused: EXIT.paused };
export const LIVE_FLAGS = ["services", "providers", "model", "db", "handlers"] as const;

export function openEngine(paths: readonly string[], policy?: string, watched = {}): Engine {
  return openProject({ ...nodeHost(), ...watched, liveEffects, records }, paths, { policy });
}

/** A flag for live runs is refused without `--live`, lest demo answers be taken for its effect. */
export function modeOf(flags: CommonFlags): RunMode {
  const stray = flags.live ? undefined : LIVE_FLAGS.find((flag) => flags[flag] !== undefined);
  if (stray) throw new UsageProblem(`\`--${stray}\` is for live runs. Add \`--live\`, or leave it out for a demo run.`);
  return flags.live ? "live" : "demo";
}

/** Keeps wide Ints exact. */
export function readJson(text: string): RawJson {
  return new RawJson(text);
}

export function printReport(report: object): void {
  printJsonPieces((write) => writeJson(report, write));
}

/** Sets up progress and Ctrl-C around `execute`. It sets the exit status, and with `--json` prints the report. */
export async function inSession<Report extends RunReport<RawJson>>(
  flags: CommonFlags,
  isRecorded: boolean,
  execute: (options: RunOptions<RawJson>, progress: Progress) => Promise<Report>,
): Promise<Report> {
  const progress = new Progress(process.stderr);
  const isResponsive = flags.live === true || isRecorded;
  const hidesValues = flags.live === true && !flags.showValues && !flags.json;
  const stopping = isResponsive ? stopOnSignals(flags.handlers !== undefined, hidesValues) : stopOnCtrlC();
  const whyOutOfMemory = watchHeap();
  const options: RunOptions<RawJson> = {
    live: Object.fromEntries(LIVE_FLAGS.map((flag) => [flag, flags[flag]])),
    isResponsive,
    signal: stopping.signal,
    readJson,
    detail: flags.json ? {} : { json: "none", maxCalls: MAX_CALLS_SHOWN, hidesValues },
    interruption() {
      stopping.poll();
      progress.update();
      return whyOutOfMemory();
    },
    ...(!flags.json && { onDebugLine: (line: string) => progress.print([printable(line)], process.stderr) }),
  };
  const report = await execute(options, progress).finally(() => {
    progress.stop();
    stopping.dispose();
  });
  process.exitCode = EXIT_STATUSES[report.status];
  if (flags.json) printReport(report);
  return report;
}
