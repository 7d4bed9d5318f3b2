import type { GraphCapability, GraphEdge, GraphStep } from "../../../server/protocol/graph";
import type { StepOutcome } from "../../../server/protocol/runs";
import { splitAtNames } from "../../../server/protocol/text";
import type { PageState } from "../messages";
import { button, element, type Send, titled, wrapping } from "./elements";

const VERDICT_SIGNS = { allowed: "✓", denied: "✕", unknown: "?" };
const WITHOUT_CAPABILITIES = { source: "pure", approval_gate: "approval gate", external_trigger: "external trigger" };

export function stepCard(
  step: GraphStep,
  outcome: StepOutcome | undefined,
  { canRun, stored }: PageState,
  send: Send,
): HTMLElement {
  const open = () => send({ kind: "openStep", step: step.id });
  const heading = element("div", "heading", wrapping(button("name", step.id, `open ${step.id}`, open)));
  if (canRun && (stored ? stored.programs.includes(step.id) : step.kind === "source")) {
    const [label, kind] = stored ? (["Debug", "debug"] as const) : (["Run", "runStep"] as const);
    const start = button("link", label, `start ${step.id}`, () => send({ kind, step: step.id }));
    start.ariaLabel = `${label} step ${step.id}`;
    heading.append(start);
  }

  const chips = step.capabilities.map(chip);
  // A stored run has the calls that were made, which do not tell whether a step is pure.
  const remark =
    stored && step.kind === "source" ? (outcome ? "no calls" : "not reached") : WITHOUT_CAPABILITIES[step.kind];
  if (chips.length === 0 && !step.problem) chips.push(element("span", "remark", remark));
  const card = element("section", `step ${step.kind}`, heading, element("div", "capabilities", ...chips));
  if (step.problem) card.append(prose("problem", step.problem));
  // A denial is spelled out, since a tooltip is easily missed and cannot be reached by keyboard.
  const denials = step.capabilities.filter(({ verdict }) => verdict === "denied");
  for (const reason of new Set(denials.map(({ reason }) => reason))) card.append(prose("reason", reason));
  if (outcome) {
    card.dataset.status = outcome.status;
    const status = element("div", "status", `${outcome.status.replaceAll("_", " ")}${stored ? "" : " (demo)"}`);
    const detail = titled(element("div", "detail", outcome.detail ?? ""), outcome.detail ?? "");
    card.append(element("div", "outcome", status, detail));
  }
  card.addEventListener("click", open);
  return card;
}

/** What a waiting step's card ends with: the question, what it is about, and the answers. */
export function questionPart({ id, kind, text, results }: NonNullable<PageState["question"]>, send: Send): HTMLElement {
  const answer = (className: string, label: string, decision?: "approve" | "reject") =>
    button(className, label, `${label} ${id}`, () => send({ kind: "answer", question: id, decision }));
  const answers =
    kind === "payload"
      ? [answer("primary", "Give the payload…")]
      : [answer("primary", "Approve", "approve"), answer("link", "Reject", "reject")];
  // Earlier results are on their own cards.
  const shown = results
    .slice(-1)
    .map(({ step, value }) => titled(element("div", "detail", `${step}: ${value}`), value));
  return element("div", "outcome question", prose("status", text), ...shown, element("div", "answers", ...answers));
}

/** Undefined for an edge along which nothing is known to pass. */
export function edgeLabel({ labels = [] }: GraphEdge): HTMLElement | undefined {
  const lines = labels.map(({ kind, text, detail }) => titled(wrapping(element("div", kind, text)), detail ?? text));
  return lines.length > 0 ? element("div", "edge-label", ...lines) : undefined;
}

/** The server's sentences put names between backticks. */
function prose(className: string, sentence: string): HTMLElement {
  const parts = splitAtNames(sentence).map((part, index) => (index % 2 ? element("code", "", part) : part));
  return element("div", className, ...parts);
}

function chip({ name, verdict, reason, reach = [] }: GraphCapability): HTMLElement {
  const created = element("span", `chip ${verdict}`, element("span", "sign", VERDICT_SIGNS[verdict]), name);
  if (reach.length > 0) created.append(wrapping(element("span", "reach", reach.join(", "))));
  created.role = "img";
  created.ariaLabel = `${name}: ${verdict}`;
  return titled(created, reason);
}
