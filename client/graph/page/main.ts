import type { WorkflowGraph } from "../../../server/protocol/graph";
import type { PageState } from "../messages";
import { button, element, type Send } from "./elements";
import { layOut } from "./layout";
import { stepCard } from "./step-card";
import "./style.css";

declare function acquireVsCodeApi(): { postMessage: Send };

const host = acquireVsCodeApi();
const send: Send = (request) => host.postMessage(request);
let drawn = "";

window.addEventListener("message", ({ data }: MessageEvent<PageState>) => {
  // Most edits move a step's position and nothing that is shown, and a large layout is slow.
  const shown = JSON.stringify(data, (key, value) => (key === "range" ? undefined : value));
  if (shown === drawn) return;
  drawn = shown;
  keepingPlace(() => draw(data));
});
send({ kind: "ready" });

function draw({ graph, outcomes, canRun }: PageState): void {
  if (!graph || graph.steps.length === 0) {
    const text = "This workflow has no steps that can be read. The graph returns when it has.";
    document.body.replaceChildren(element("p", "remark", text));
    return;
  }
  const outcomeOf = new Map(outcomes.map((outcome) => [outcome.id, outcome]));
  const cards = new Map(graph.steps.map((step) => [step.id, stepCard(step, outcomeOf.get(step.id), canRun, send)]));
  const canvas = element("main", "", ...cards.values());
  document.body.replaceChildren(toolbar(graph, canRun), canvas);
  layOut(canvas, cards, graph.edges);
}

function toolbar({ name, policy }: WorkflowGraph, canRun: boolean): HTMLElement {
  const bar = element("header", "", element("h1", "", name));
  bar.append(button("link", `Policy: ${policy}`, "policy", () => send({ kind: "pickPolicy" })));
  if (canRun) bar.append(button("primary", "Run workflow", "run", () => send({ kind: "runWorkflow" })));
  return bar;
}

function keepingPlace(redraw: () => void): void {
  const { scrollX, scrollY } = window;
  const focused = document.hasFocus() ? document.querySelector<HTMLElement>("button:focus")?.dataset.key : undefined;
  redraw();
  window.scrollTo(scrollX, scrollY);
  const buttons = [...document.querySelectorAll("button")];
  buttons.find(({ dataset }) => dataset.key === focused)?.focus({ preventScroll: true });
}
