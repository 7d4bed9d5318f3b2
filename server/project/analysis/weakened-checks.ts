import type { FileId } from "../../language/location";
import type { Project } from "../project";
import type { RuleName } from "../rule-names";
import { RULE_LEVELS, type Settings } from "../settings";

/** A change that grants nothing itself, but after which a gain could pass unseen. */
export interface WeakenedCheck {
  readonly file: FileId;
  /** A phrase that follows the file's name. */
  readonly change: string;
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

/** By the settings that hold for each file, so that adding or deleting an inner `boruna.json` shows too. */
export function loweredRules(before: Project, after: Project, files: readonly FileId[]): WeakenedCheck[] {
  const found = new Map<string, WeakenedCheck>();
  for (const each of files) {
    const is = after.settingsFor(each);
    if (!is.file || is.rules.size === 0) continue;
    const was = before.settingsFor(each);
    for (const rule of GUARDING_RULES.filter((name) => rankOf(is, name) < rankOf(was, name))) {
      found.set(`${rule} ${is.file}`, { file: is.file, change: `lowers \`${rule}\` to \`${is.rules.get(rule)}\`` });
    }
  }
  return [...found.values()];
}

function rankOf({ rules }: Settings, rule: RuleName): number {
  return RULE_LEVELS.indexOf(rules.get(rule) ?? "error");
}
