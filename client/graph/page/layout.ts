import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import type { Shape } from "../messages";
import { svg } from "./elements";
import type { Size } from "./viewport";

/** The elements are on the page already, so that they can be measured. */
export interface Pieces {
  readonly canvas: HTMLElement;
  readonly cards: ReadonlyMap<string, HTMLElement>;
  readonly edges: readonly { readonly from: string; readonly to: string; readonly label?: HTMLElement }[];
}

/** Where everything would go. Nothing moves until `apply`, which answers the arrows. */
interface Layout extends Size {
  apply(): SVGElement;
}

const ARROW = 7;

export function layOut({ canvas, cards, edges }: Pieces, shape: Shape): Layout {
  canvas.dataset.shape = shape;
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: shape === "right" ? "LR" : "TB", nodesep: 14, ranksep: 40 });
  // The library keeps names as keys of plain objects, and a step may be called `__proto__`.
  const nodeOf = (id: string) => `step ${id}`;
  const sizeOf = (element: HTMLElement) => ({ width: element.offsetWidth, height: element.offsetHeight });
  const drawn = edges.filter(({ from, to }) => cards.has(from) && cards.has(to));
  for (const [id, card] of cards) graph.setNode(nodeOf(id), sizeOf(card));
  for (const { from, to, label } of drawn) {
    graph.setEdge(nodeOf(from), nodeOf(to), label ? { ...sizeOf(label), labelpos: "c" } : {});
  }
  layout(graph);
  keepOrder(graph, shape === "right" ? "y" : "x");

  // The library's size holds the cards and labels, but an edge may swing out beside them.
  const paths = graph.edges().map((edge) => graph.edge(edge).points ?? []);
  let { width: right = 0, height: bottom = 0 } = graph.graph();
  let [left, top] = [0, 0];
  for (const { x, y } of paths.flat()) {
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  }

  function place(element: HTMLElement, { x = 0, y = 0, width = 0, height = 0 }: NodeLabel | EdgeLabel): void {
    element.style.left = `${x - width / 2 - left}px`;
    element.style.top = `${y - height / 2 - top}px`;
  }

  return {
    width: right - left,
    height: bottom - top,
    apply() {
      for (const [id, card] of cards) place(card, graph.node(nodeOf(id)));
      for (const { from, to, label } of drawn) if (label) place(label, graph.edge(nodeOf(from), nodeOf(to)));
      return arrowsAlong(paths.map((path) => path.map(({ x, y }) => `${x - left},${y - top}`).join(" ")));
    },
  };
}

/** The library may set steps that stand abreast in reverse. A mirror image is as good a layout, and reads like the file. */
function keepOrder(graph: Graph<GraphLabel, NodeLabel, EdgeLabel>, axis: "x" | "y"): void {
  const nodes = graph.nodes().map((id) => graph.node(id));
  let agreement = 0;
  for (const [index, node] of nodes.entries()) {
    const next = nodes[index + 1];
    if (next && next.rank === node.rank) agreement += Math.sign((next[axis] ?? 0) - (node[axis] ?? 0));
  }
  if (agreement >= 0) return;
  const extent = graph.graph()[axis === "x" ? "width" : "height"] ?? 0;
  const edges = graph.edges().map((edge) => graph.edge(edge));
  for (const placed of [...nodes, ...edges, ...edges.flatMap(({ points = [] }) => points)]) {
    placed[axis] = extent - (placed[axis] ?? 0);
  }
}

function arrowsAlong(paths: readonly string[]): SVGElement {
  const head = svg("path", { d: `M0,0 L${ARROW},${ARROW / 2} L0,${ARROW} z` });
  const size = { markerWidth: ARROW, markerHeight: ARROW, refX: ARROW, refY: ARROW / 2 };
  const arrows = svg("svg", {}, svg("marker", { id: "arrow", orient: "auto", ...size }, head));
  for (const points of paths) arrows.append(svg("polyline", { points, "marker-end": "url(#arrow)" }));
  return arrows;
}
