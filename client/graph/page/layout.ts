import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import type { WorkflowGraph } from "../../../server/protocol/graph";

const SVG = "http://www.w3.org/2000/svg";
const ARROW = 7;
const MARGIN = 16;

/** Places the cards, which are in `canvas` already so that they can be measured, and draws the edges between them. */
export function layOut(canvas: HTMLElement, cards: Map<string, HTMLElement>, edges: WorkflowGraph["edges"]): void {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ nodesep: 24, ranksep: 36 });
  // The library keeps names as keys of plain objects, and a step may be called `__proto__`.
  const nodeOf = (id: string) => `step ${id}`;
  for (const [id, card] of cards) graph.setNode(nodeOf(id), { width: card.offsetWidth, height: card.offsetHeight });
  for (const { from, to } of edges) {
    if (cards.has(from) && cards.has(to)) graph.setEdge(nodeOf(from), nodeOf(to), {});
  }
  layout(graph);

  for (const [id, card] of cards) {
    const { x = 0, y = 0, width, height } = graph.node(nodeOf(id));
    card.style.left = `${x - width / 2}px`;
    card.style.top = `${y - height / 2}px`;
  }
  // The library's size holds the cards, but an edge may swing out beside them.
  const paths = graph.edges().map((edge) => graph.edge(edge).points ?? []);
  const { width = 0, height = 0 } = graph.graph();
  const swing = paths.flat().reduce((widest, { x }) => Math.max(widest, -x, x - width), 0);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  canvas.style.borderWidth = `${MARGIN}px ${MARGIN + swing}px`;

  const head = svg("path", { d: `M0,0 L${ARROW},${ARROW / 2} L0,${ARROW} z` });
  const size = { markerWidth: ARROW, markerHeight: ARROW, refX: ARROW, refY: ARROW / 2 };
  const drawing = svg("svg", {}, svg("marker", { id: "arrow", orient: "auto", ...size }, head));
  for (const path of paths) {
    const points = path.map(({ x, y }) => `${x},${y}`).join(" ");
    drawing.append(svg("polyline", { points, "marker-end": "url(#arrow)" }));
  }
  canvas.prepend(drawing);
}

function svg(tag: string, attributes: Record<string, string | number>, ...children: Node[]): SVGElement {
  const created = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) created.setAttribute(name, String(value));
  created.append(...children);
  return created;
}
