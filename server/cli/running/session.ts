import type { Project } from "../../project/project";
import { UsageProblem } from "../../project/usage-problem";
import type { Detail, LocalHooks } from "../../run/hooks";
import { RawJson, writeJson } from "../../run/json-text";
import type { RunMode, RunPlan } from "../../run/plan";
import type { ReportStyle } from "../../run/report";
import { CommandError } from "../exit";
import { displayLocation, displayPath, printable, printJsonPieces, printLines } from "../terminal";
import type { CommonFlags } from "./commands";
import { MAX_CALLS_SHOWN } from "./describe";
import { watchHeap } from "./heap";
import { Progress } from "./progress";
import { stopOnCtrlC, stopOnSignals } from "./stopping";

export const REPORT_STYLE: ReportStyle<RawJson> = { nameFile: displayPath, readJson: (text) => new RawJson(text) };

/** What a run reports is held in memory until it ends. */
const MAX_CHARACTERS = 200_000_000;
const FOR_PEOPLE: Partial<Detail> = { json: "none", maxCalls: MAX_CALLS_SHOWN, maxCharacters: MAX_CHARACTERS };
const FOR_JSON: Partial<Detail> = { maxCalls: 100_000, maxCharacters: MAX_CHARACTERS };
const LIVE_FLAGS = ["providers", "model", "db", "handlers"] as const;

export function printRunReport(report: unknown): void {
  printJsonPieces((write) => writeJson(report, write));
}

/** A flag for live runs is refused without `--live`, lest demo answers be taken for its effect. */
export function modeOf(flags: CommonFlags): RunMode {
  const stray = flags.live ? undefined : LIVE_FLAGS.find((flag) => flags[flag] !== undefined);
  if (stray) throw new CommandError(`\`--${stray}\` is for live runs. Add \`--live\`, or leave it out for a demo run.`);
  return flags.live ? "live" : "demo";
}

export async function explainingUsage(
  project: Project | undefined,
  command: () => Promise<void> | void,
): Promise<void> {
  try {
    await command();
  } catch (error) {
    if (!(error instanceof UsageProblem)) throw error;
    const place = project && error.location ? `${displayLocation(project, error.location)}: ` : "";
    throw new CommandError(place + error.message);
  }
}

interface SessionHooks extends LocalHooks {
  readonly detail: Partial<Detail>;
}

/** Sets up live handlers, progress and Ctrl-C around `run`, and takes them down however it ends. */
export async function inSession<Result>(
  plan: RunPlan,
  flags: CommonFlags,
  isRecorded: boolean,
  run: (hooks: SessionHooks, progress: Progress) => Promise<Result>,
): Promise<Result> {
  const { providers, model, db, handlers } = flags;
  const live = plan.mode === "live" ? await import("../../run/live/live-effects") : undefined;
  const effects = await live?.liveEffects(plan, { providers, model, db, handlers });
  const progress = new Progress(process.stderr);
  const isResponsive = effects !== undefined || isRecorded;
  const stopping = isResponsive ? stopOnSignals(handlers !== undefined) : stopOnCtrlC();
  const whyOutOfMemory = watchHeap();
  const hooks: SessionHooks = {
    effects,
    isResponsive,
    signal: stopping.signal,
    detail: flags.json ? FOR_JSON : FOR_PEOPLE,
    interruption() {
      stopping.poll();
      progress.update();
      return whyOutOfMemory();
    },
    ...(!flags.json && { onDebugLine: (line: string) => progress.print([printable(line)], process.stderr) }),
  };
  try {
    return await run(hooks, progress);
  } finally {
    progress.stop();
    await effects
      ?.close()
      .catch((error) => printLines([printable(`warning: the handlers did not close: ${error}`)], process.stderr));
    stopping.dispose();
  }
}
