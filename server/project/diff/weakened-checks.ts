import { compareUtf8 } from "../../language/lists";
import type { FileId } from "../../language/location";
import { inBackticks } from "../../protocol/text";
import { flowsOf } from "../flows/flows";
import type { Project } from "../project";
import type { RuleName } from "../rule-names";
import { RULE_LEVELS, type Settings } from "../settings";
import type { Retry, Step } from "../workflows/workflow";
import { digestOfRun } from "./digests";
import type { Holder, Pairing } from "./holders";

/** A change that grants no capability, but takes away something that held them in check. */
export interface WeakenedCheck {
  readonly file: FileId;
  /** A phrase that follows the file's name. */
  readonly change: string;
  /** What the phrase leaves unsaid, and a fingerprint must hold all the same. */
  readonly detail?: unknown;
}

/** The errors that hold code, steps, packages and policies against each other. */
const GUARDING_RULES: readonly RuleName[] = [
  "undeclared-capability",
  "framework-purity",
  "step-capability-missing",
  "policy-denies",
  "manifest-capability-missing",
  "package-policy-denies",
];

export function hiddenFile(file: FileId): WeakenedCheck {
  return { file, change: "is newly left out of checks" };
}

/** For a workflow or a program that has changed. Accepting it holds for this very code. */
export function unfollowedFlows(project: Project, file: FileId): WeakenedCheck[] {
  if (flowsOf(project, file).extent !== "some") return [];
  return [{ file, change: "has changed, and has too many flows to compare them", detail: digestOfRun(project, file) }];
}

/** By the settings that hold for each file, so that adding or deleting an inner `boruna.json` shows too. */
export function loweredRules({ before, after, formerFile }: Pairing, files: readonly FileId[]): WeakenedCheck[] {
  const found = new Map<string, WeakenedCheck>();
  const movedWith = new Map(
    files.flatMap((file) => (formerFile(file) === file ? [] : [[after.settingsFor(file), file] as const])),
  );
  for (const each of files) {
    const is = after.settingsFor(each);
    if (!is.file || is.rules.size === 0) continue;
    // A file that is new here may have been moved together with its settings.
    const was = before.settingsFor(before.files.kindOf(each) ? each : formerFile(movedWith.get(is) ?? each));
    for (const rule of GUARDING_RULES.filter((name) => rankOf(is, name) < rankOf(was, name))) {
      found.set(`${rule} ${is.file}`, { file: is.file, change: `lowers \`${rule}\` to \`${is.rules.get(rule)}\`` });
    }
  }
  return [...found.values()];
}

function rankOf({ rules }: Settings, rule: RuleName): number {
  return RULE_LEVELS.indexOf(rules.get(rule) ?? "error");
}

/** A step that has no capability can do no harm, however it is run. */
export function canAct({ step, listed, needed }: Holder): boolean {
  return step?.kind === "source" && (listed | needed) !== 0;
}

/** Steps that may make more calls or attempts, or take longer. */
export function raisedLimits({ pairs }: Pairing): WeakenedCheck[] {
  return [...pairs].flatMap(([holder, former]) => {
    const { file, step } = holder;
    if (!step || !former?.step || !canAct(holder)) return [];
    return limitPhrases(former.step, step).map((phrase) => ({
      file,
      change: `lets step ${inBackticks(step.id)} ${phrase}`,
    }));
  });
}

function limitPhrases(was: Step, is: Step): string[] {
  const raised = (old: number | undefined, limit: number | undefined, phrase: string): string[] =>
    old !== undefined && (limit ?? Number.POSITIVE_INFINITY) > old ? [`${phrase} (was ${old})`] : [];
  const [attemptsWere = 1, attempts = 1] = [was.retry?.maxAttempts, is.retry?.maxAttempts];
  const failures = attempts > 1 && attempts <= attemptsWere ? newlyRetried(was.retry, is.retry) : [];
  return [
    ...raised(was.maxCalls, is.maxCalls, `make ${is.maxCalls ?? "any number of"} calls of each capability`),
    ...raised(was.maxTokens, is.maxTokens, `spend ${is.maxTokens ?? "any number of"} tokens`),
    ...raised(
      was.timeoutMs,
      is.timeoutMs,
      `run ${is.timeoutMs === undefined ? "with no timeout" : `for ${is.timeoutMs} ms`}`,
    ),
    ...raised(Math.max(attemptsWere, 1), attempts, `make ${attempts} attempts`),
    ...failures.map((failure) => `try again after ${failure}`),
  ];
}

/** Without a `retry_on`, `on_transient` retries every failure. */
function newlyRetried(was: Retry | undefined, is: Retry | undefined): string[] {
  const retriesAll = (retry: Retry | undefined): boolean => retry?.retryOn.length === 0 && retry.onTransient;
  if (retriesAll(was)) return [];
  if (retriesAll(is)) return ["any failure"];
  return (is?.retryOn ?? [])
    .filter((each) => !was?.retryOn.includes(each))
    .sort(compareUtf8)
    .map(inBackticks);
}
