import { namesIn } from "../../capabilities/capability-set";
import { isVirtual } from "../../engine";
import type { RunTarget } from "../../ide/lenses";
import { SERVER_COMMANDS } from "../../protocol/commands";
import type { Denial, FileRunReport, RunFinding, WorkflowRunReport } from "../../protocol/run-report";
import type { RunStarted } from "../../protocol/runs";
import type { Finding } from "../../rules/finding";
import type { Command } from "../library";
import { pickPolicyCommand } from "../policies";
import { fixCommand } from "../requests/code-actions";
import type { Session } from "../session";
import { runCommand, subjectOf } from "./run-target";

/** The rule that foresees each kind of denial. */
const RULES: Partial<Record<Denial["refused_by"], string>> = {
  function: "undeclared-capability",
  step: "step-capability-missing",
  policy: "policy-denies",
};

/** What the user can do next, best first: a run must never be a dead end. */
export function offersAfter(
  session: Session,
  started: RunStarted,
  target: RunTarget,
  report: FileRunReport | WorkflowRunReport,
): Command[] {
  const again = (title: string, changes: object): Command => ({
    ...runCommand(session, title, target),
    arguments: [{ ...started.target, ...changes }],
  });
  const subject = subjectOf(target);
  const file = session.uris.uriOf(subject);

  if (report.status === "completed") {
    const title = "Start a demo.json from these calls";
    const offer = { title, command: SERVER_COMMANDS.createDemoAnswers, arguments: [{ run: started.run }] };
    return report.demo_starter && !isVirtual(subject) ? [offer] : [];
  }
  if (report.status === "paused" && "workflow" in started.target) {
    const workflow = session.project.workflow(subject);
    const step = report.step_order.at(-1) ?? "";
    // The gates that were passed on the way do not ask again.
    const approve = report.step_order.filter((id) => workflow?.stepNamed(id)?.kind === "approval_gate");
    const triggers = { ...started.target.triggers, [step]: "{}" };
    return approve.includes(step)
      ? [again(`Run again and approve ${step}`, { approve })]
      : [again(`Run again with {} for ${step}`, { approve, triggers })];
  }

  const denial = report.error?.denial;
  const cause = denial
    ? report.findings.find(
        (each) =>
          each.rule === RULES[denial.refused_by] &&
          namesIn(findingOf(session, each)?.denied ?? 0).some((name) => name === denial.capability),
      )
    : report.error?.kind === "CheckFailed"
      ? report.findings[0]
      : undefined;
  const fixes = cause ? fixesFor(session, cause) : [];
  const isPolicyAtFault = denial ? denial.refused_by.startsWith("policy") : cause?.rule.includes("policy") === true;
  if (!isPolicyAtFault || cause?.rule === "package-policy-denies") return fixes;

  const offers = [again("Run again with allow-all (demo)", { policy: "allow-all" }), ...fixes];
  if ("workflow" in target && session.project.policyFor(subject).chosenBy === "nothing") {
    offers.push({
      title: "Create least-privilege policy",
      command: SERVER_COMMANDS.createPolicy,
      arguments: [{ file }],
    });
  }
  return [...offers, pickPolicyCommand(session, "Choose a policy…", file)];
}

function findingOf(session: Session, { rule, message, location }: RunFinding): Finding | undefined {
  const findings = session.checker.findingsIn(session.uris.fileOf(location.file));
  return findings.find((each) => each.rule === rule && each.message === message);
}

function fixesFor(session: Session, cause: RunFinding): Command[] {
  const finding = findingOf(session, cause);
  const [fix] = finding?.fixes?.() ?? [];
  return finding && fix ? [fixCommand(session, finding, fix)] : [];
}
