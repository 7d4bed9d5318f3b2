import type { WorkflowGraph } from "../../../server/protocol/graph";
import type { PageState, SavedPage, Shape } from "../messages";
import { edgeLabel, questionPart, stepCard } from "./cards";
import { button, element, type Send, titled } from "./elements";
import { layOut, type Pieces } from "./layout";
import { createViewport, ZOOM_STEP } from "./viewport";
import "./style.css";

declare function acquireVsCodeApi(): {
  postMessage: Send;
  getState(): SavedPage | undefined;
  setState(state: SavedPage): void;
};

/** A shape wins over the ones before it only if it shows the graph this much larger. */
const LEAST_GAIN = 1.2;
const READABLE_SCALE = 0.7;
/** The layout library calls itself for each step of a chain, and runs out of stack on a much longer one. */
const MOST_STEPS = 1000;

const host = acquireVsCodeApi();
const send: Send = (request) => host.postMessage(request);
const save = (changes: SavedPage) => host.setState({ ...host.getState(), ...changes });
const header = element("header", "");
const canvas = element("div", "canvas");
const frame = element("main", "", canvas);
document.body.append(header, frame);
const viewport = createViewport(frame, canvas, host.getState()?.camera, (camera) => save({ camera }));
const zoomButtons = element(
  "nav",
  "",
  zoomButton("−", "Zoom out", () => viewport.zoomBy(1 / ZOOM_STEP)),
  zoomButton("Fit", "Fit the whole graph", viewport.showAll),
  zoomButton("+", "Zoom in", () => viewport.zoomBy(ZOOM_STEP)),
);
document.body.append(zoomButtons);
let drawn = "";

window.addEventListener("message", ({ data }: MessageEvent<PageState>) => {
  save({ subject: data.subject });
  // Most edits move a step's position and nothing that is shown, and a large layout is slow.
  const shown = JSON.stringify(data, (key, value) => (key === "range" ? undefined : value));
  if (shown === drawn) return;
  drawn = shown;
  keepingFocus(() => draw(data));
});
send({ kind: "ready" });

function draw(state: PageState): void {
  const { graph, remark, outcomes, question } = state;
  const count = graph?.steps.length ?? 0;
  zoomButtons.hidden = count === 0 || count > MOST_STEPS;
  if (!graph || zoomButtons.hidden) {
    const tooMany = `This workflow has ${count} steps, and the graph draws ${MOST_STEPS} at most.`;
    header.replaceChildren(element("p", "remark", count > MOST_STEPS ? tooMany : remark));
    canvas.replaceChildren();
    return;
  }
  const outcomeOf = new Map(outcomes.map((outcome) => [outcome.id, outcome]));
  const cards = new Map(graph.steps.map((step) => [step.id, stepCard(step, outcomeOf.get(step.id), state, send)]));
  if (question) cards.get(question.step)?.append(questionPart(question, send));
  const edges = graph.edges.map((edge) => ({ ...edge, label: edgeLabel(edge) }));
  header.replaceChildren(...toolbar(graph, state));
  canvas.replaceChildren(...cards.values(), ...edges.flatMap(({ label }) => label ?? []));
  const pieces = { canvas, cards, edges };
  // The shape is chosen once, so that the graph does not turn while the user types.
  const shape = host.getState()?.shape ?? bestShape(pieces);
  save({ shape });
  const layout = layOut(pieces, shape);
  canvas.prepend(layout.apply());
  viewport.resize(layout);
}

function bestShape(pieces: Pieces): Shape {
  let best = { shape: "down" as Shape, scale: 0 };
  for (const shape of ["down", "right", "narrow"] as const) {
    if (best.scale >= READABLE_SCALE) break;
    const scale = viewport.scaleFor(layOut(pieces, shape));
    if (scale > best.scale * LEAST_GAIN) best = { shape, scale };
  }
  return best.shape;
}

function toolbar({ name, policy }: WorkflowGraph, { canRun, stored }: PageState): HTMLElement[] {
  const heading = titled(element("h1", "", name), name);
  if (stored) {
    const debug = button("primary", "Debug this run", "debug", () => send({ kind: "debug" }));
    const label = titled(element("span", "remark", stored.label), `Policy: ${policy}`);
    return [heading, label, ...(canRun && stored.programs.length > 0 ? [debug] : [])];
  }
  return [
    heading,
    button("link", `Policy: ${policy}`, "policy", () => send({ kind: "pickPolicy" })),
    ...(canRun ? [button("primary", "Run workflow", "run", () => send({ kind: "runWorkflow" }))] : []),
  ];
}

function zoomButton(sign: string, label: string, onClick: () => void): HTMLElement {
  const created = titled(button("zoom", sign, label, onClick), label);
  created.ariaLabel = label;
  return created;
}

function keepingFocus(redraw: () => void): void {
  const focused = document.hasFocus() ? document.querySelector<HTMLElement>("button:focus")?.dataset.key : undefined;
  redraw();
  const buttons = [...document.querySelectorAll("button")];
  buttons.find(({ dataset }) => dataset.key === focused)?.focus({ preventScroll: true });
}
