// What the user can do after a run, as commands. A run must never be a dead end.
import {
  type CapabilityName,
  type FileId,
  type Finding,
  hasCapability,
  isVirtual,
  type PreparedRun,
  type RunTarget,
} from "../../engine";
import { type RunArguments, SERVER_COMMANDS } from "../../protocol/commands";
import type { Denial, RunReport } from "../../protocol/run-report";
import type { RunStarted } from "../../protocol/runs";
import type { Command } from "../library";
import { pickPolicyCommand, policyOffers } from "../policies";
import { fixCommand } from "../requests/code-actions";
import type { Session } from "../session";

/** The rule that foresees each kind of denial. */
const RULES: Record<Denial["refused_by"], string> = {
  function: "undeclared-capability",
  step: "step-capability-missing",
  policy: "policy-denies",
  "step-budget": "budget-exceeded",
  "policy-budget": "budget-exceeded",
};

export function runCommand(title: string, target: RunArguments): Command {
  const { runFile, runStep, runWorkflow } = SERVER_COMMANDS;
  const isStep = "step" in target && target.step !== undefined;
  return { title, command: "file" in target ? runFile : isStep ? runStep : runWorkflow, arguments: [target] };
}

export function runArguments({ uris }: Session, target: RunTarget, policy?: string): RunArguments {
  if ("file" in target) return { file: uris.uriOf(target.file), policy };
  return { workflow: uris.uriOf(target.workflow), step: target.step, policy };
}

/** Best first. None carries an approval, which holds only for the run that asked for it. */
export function offersAfter(
  session: Session,
  { run, target }: RunStarted,
  subject: FileId,
  prepared: PreparedRun,
  report: RunReport,
): Command[] {
  const { error } = report;
  const { demo_starter, demo_update } = report;
  const title = demo_update ? "Add these calls to demo.json" : "Start a demo.json from these calls";
  const hasAnswers = (demo_starter ?? demo_update) !== undefined && !isVirtual(subject);
  const answers = hasAnswers ? [{ title, command: SERVER_COMMANDS.createDemoAnswers, arguments: [{ run }] }] : [];

  const denial = error?.denial;
  // A spent budget is foreseen by a warning, and a run has only the errors.
  const atCall =
    denial && error.location ? session.analysis.findings(session.uris.fileOf(error.location.file)) : undefined;
  const cause = [...prepared.findings, ...(atCall ?? [])].find((finding) =>
    denial ? foresees(finding, denial) : error?.kind === "CheckFailed",
  );
  const [fix] = cause?.fixes?.() ?? [];
  // Under a policy that holds only for this run, the run has findings that the editor has not.
  const isAtHand =
    cause && fix && session.analysis.findFix(cause.location.file, cause.location.start, cause.rule, fix.title);
  const fixes = isAtHand ? [fixCommand(session, cause, fix)] : [];
  if (prepared.policy.kind !== "valid") return [...fixes, ...policyOffers(session, subject)];
  // A program may well fail on a stock answer, so the offer of better ones stands after a failure too.
  if (!denial && !cause) return answers;
  if (denial?.refused_by === "step-budget" && fixes.length === 0) {
    const step = { workflow: session.uris.uriOf(subject), step: error?.step };
    return [
      { title: `Go to the max_calls of step ${step.step}`, command: SERVER_COMMANDS.showStep, arguments: [step] },
    ];
  }
  const isPolicyAtFault = denial ? denial.refused_by.startsWith("policy") : cause?.rule.includes("policy") === true;
  if (!isPolicyAtFault || cause?.rule === "package-policy-denies") return fixes;

  const file = session.uris.uriOf(subject);
  const leastPolicy = {
    title: "Create least-privilege policy",
    command: SERVER_COMMANDS.createPolicy,
    arguments: [{ file }],
  };
  return [
    runCommand("Run again with allow-all (demo)", { ...target, approve: undefined, policy: "allow-all" }),
    ...fixes,
    ...("workflow" in target && prepared.policy.chosenBy === "nothing" ? [leastPolicy] : []),
    pickPolicyCommand(session, "Choose a policy…", file),
  ];
}

function foresees({ rule, denied = 0 }: Finding, { refused_by, capability }: Denial): boolean {
  return rule === RULES[refused_by] && hasCapability(denied, capability as CapabilityName);
}
