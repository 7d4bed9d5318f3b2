import { hasErrors } from "../../project/json/document";
import { canonicalDefinition } from "../../project/workflows/canonical";
import { findingsBehind } from "../../rules/findings-behind";
import { sha256 } from "../../run/sha256";
import { EXIT, type ExitStatus } from "../exit";
import { openWorkflow } from "../open-project";
import { displayPath, printable } from "../terminal";
import { printReport, type ReportFlags } from "./report";

export async function validateWorkflow(folder: string, flags: ReportFlags & { printHash?: boolean }): Promise<void> {
  const { project, checker, workflow } = openWorkflow(folder, flags);
  const findings = findingsBehind(project, checker, workflow.file);
  const hash = hasErrors(workflow.problems) ? null : sha256(canonicalDefinition(workflow));
  const order = workflow.order.map(({ id }) => id);
  const policy = project.policyFor(workflow.file);
  const summary = (count: string, status: ExitStatus): string[] => {
    if (status !== EXIT.fine) return [printable(`Workflow \`${workflow.name}\` is not valid: ${count}.`)];
    return [
      `Workflow \`${workflow.name}\` ${workflow.version} is valid${count && `, with ${count}`}.`,
      `  policy: ${policy.chosenBy === "nothing" ? "none chosen" : policy.name}`,
      `  execution order: ${order.join(" -> ")}`,
      ...(flags.printHash ? [`workflow_hash=${hash}`] : []),
    ].map(printable);
  };
  const extraJson = {
    valid: findings.every(({ severity }) => severity !== "error"),
    workflow_name: workflow.name,
    workflow_version: workflow.version,
    workflow_hash: hash,
    execution_order: order,
  };
  await printReport(project, { findings, subject: displayPath(workflow.file), summary, extraJson }, flags);
}
