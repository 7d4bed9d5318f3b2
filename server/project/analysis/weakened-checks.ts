import type { FileId } from "../../language/location";
import type { Project } from "../project";
import type { RuleName } from "../rule-names";
import { RULE_LEVELS, type Settings } from "../settings";
import type { Step, Workflow } from "../workflows/workflow";

/** A change that grants no capability, but takes away something that held them in check. */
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

/** Steps that may do something and have a higher `max_calls`, or less of an approval before them. */
export function loosenedSteps(before: Project, after: Project, files: readonly FileId[]): WeakenedCheck[] {
  return files.flatMap((file) => {
    const is = after.roleOf(file) === "workflow" ? after.workflow(file) : undefined;
    const was = is && before.workflow(file);
    if (!is || !was) return [];
    const [approvalsWere, approvalsAre] = [approvalsIn(was), approvalsIn(is)];
    return is.order.flatMap((step) => {
      const old = was.stepNamed(step.id);
      if (!old || !step.listed) return [];
      const phrases: string[] = [];
      if (old.maxCalls !== undefined && (step.maxCalls ?? Number.POSITIVE_INFINITY) > old.maxCalls) {
        phrases.push(`make ${step.maxCalls ?? "any number of"} calls of each capability (was ${old.maxCalls})`);
      }
      const approval = approvalsAre.get(step) ?? Approval.none;
      if (approval < (approvalsWere.get(old) ?? Approval.none)) {
        phrases.push(approval === Approval.none ? "run with no gate before it" : "run on a confidence score alone");
      }
      return phrases.map((phrase) => ({ file, change: `lets step \`${step.id}\` ${phrase}` }));
    });
  });
}

const Approval = { none: 0, byConfidence: 1, byPerson: 2 };

/** For each step, the strictest gate that it is or waits for. */
function approvalsIn(workflow: Workflow): ReadonlyMap<Step, number> {
  const approvals = new Map<Step, number>();
  for (const step of workflow.order) {
    let approval = Approval.none;
    if (step.kind === "approval_gate") approval = step.confidenceGate ? Approval.byConfidence : Approval.byPerson;
    for (const earlier of workflow.dependenciesOf(step)) approval = Math.max(approval, approvals.get(earlier) ?? 0);
    approvals.set(step, approval);
  }
  return approvals;
}
