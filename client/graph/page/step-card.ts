import type { GraphCapability, GraphStep } from "../../../server/protocol/graph";
import type { StepOutcome } from "../messages";
import { button, element, type Send, titled } from "./elements";

const VERDICT_SIGNS = { allowed: "✓", denied: "✕", unknown: "?" };
const WITHOUT_CAPABILITIES = { source: "pure", approval_gate: "approval gate", external_trigger: "external trigger" };

export function stepCard(step: GraphStep, outcome: StepOutcome | undefined, canRun: boolean, send: Send): HTMLElement {
  const open = () => send({ kind: "openStep", step: step.id });
  const heading = element("div", "heading", titled(button("name", step.id, `open ${step.id}`, open), step.id));
  if (canRun && step.kind === "source") {
    const run = button("link", "Run", `run ${step.id}`, () => send({ kind: "runStep", step: step.id }));
    run.ariaLabel = `Run step ${step.id}`;
    heading.append(run);
  }

  const chips = step.capabilities.map(chip);
  const needs = chips.length > 0 ? chips : [element("span", "remark", WITHOUT_CAPABILITIES[step.kind])];
  const card = element("section", `step ${step.kind}`, heading, element("div", "capabilities", ...needs));
  if (outcome) {
    card.dataset.status = outcome.status;
    const status = element("div", "status", `${outcome.status.replaceAll("_", " ")} (demo)`);
    const detail = titled(element("div", "detail", outcome.detail ?? ""), outcome.detail ?? "");
    card.append(element("div", "outcome", status, detail));
  }
  card.addEventListener("click", open);
  return card;
}

function chip({ name, verdict, reason }: GraphCapability): HTMLElement {
  const created = element("span", `chip ${verdict}`, element("span", "sign", VERDICT_SIGNS[verdict]), name);
  created.role = "img";
  created.ariaLabel = `${name}: ${verdict}`;
  return titled(created, reason);
}
