import { addTo } from "../language/lists";
import type { FileId } from "../language/location";
import { type Crossing, crossingsIn, MAX_SOURCES } from "../project/flows/crossings";
import { describeSource } from "../project/flows/flow";
import type { Project } from "../project/project";
import type { GraphEdge } from "../protocol/graph";
import { splitAtNames } from "../protocol/text";

type Label = NonNullable<GraphEdge["labels"]>[number];

const MAX_LINES = 3;

/** The edges with the data that passes along each. A step that reads from further back gets an edge for that too. */
export function withFlowLabels(project: Project, workflow: FileId, edges: readonly GraphEdge[]): GraphEdge[] {
  const byEnds = new Map(edges.map((edge) => [JSON.stringify([edge.from, edge.to]), edge]));
  const crossings = new Map<string, Crossing[]>();
  for (const each of crossingsIn(project, workflow)) addTo(crossings, JSON.stringify([each.from.id, each.to.id]), each);
  for (const [ends, along] of crossings) {
    const [from, to] = JSON.parse(ends);
    const edge: GraphEdge = byEnds.get(ends) ?? { from, to };
    byEnds.set(ends, { ...edge, labels: [...(edge.labels ?? []), ...labelsOf(along)] });
  }
  return [...byEnds.values()];
}

/** One line for each kind of source, as in "db.query: name, plan". */
function labelsOf(crossings: readonly Crossing[]): Label[] {
  const seen = new Set<string>();
  const lines = new Map<string, Crossing[]>();
  for (const each of crossings) {
    const name = describeSource(each.source);
    if (!seen.has(name)) addTo(lines, `${each.isDenied} ${each.source.capability}`, each);
    seen.add(name);
  }
  const labels = [...lines.values()].map((line): Label => {
    const { source, isDenied, to } = line[0] as Crossing;
    const fields = new Set(line.map((each) => each.source.field.name?.replace(/^\*$/, "answer") ?? "shape").sort());
    const named = line.map((each) => splitAtNames(describeSource(each.source)).join("")).join(", ");
    return {
      kind: isDenied ? "denied-flow" : "flow",
      text: `${isDenied ? "✕ " : ""}${source.capability}: ${[...fields].join(", ")}`,
      detail: `Step ${to.id} gets ${named}${isDenied ? ", which goes on to a call that the policy keeps it from" : ""}.`,
    };
  });
  if (labels.length <= MAX_LINES && seen.size < MAX_SOURCES) return labels;
  const detail = [
    ...labels.slice(MAX_LINES).map((each) => each.detail),
    "Run boruna capability flows to list them all.",
  ];
  return [...labels.slice(0, MAX_LINES), { kind: "flow", text: "and more", detail: detail.join(" ") }];
}
