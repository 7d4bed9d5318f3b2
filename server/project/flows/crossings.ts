// Which data passes from one step to another on its way to a call, for the edges of the graph.
import { Strength } from "../../language/flow/values";
import type { FileId } from "../../language/location";
import type { Project } from "../project";
import type { Step } from "../workflows/workflow";
import { type Source, showEnd } from "./flow";
import { FlowGraph, type FlowQuery, type Vertex } from "./flow-graph";
import { ALL_FLOWS, queryOf } from "./flows";

export interface Crossing {
  readonly from: Step;
  readonly to: Step;
  readonly source: Source;
  /** Whether it goes on to a call that the policy keeps it from. */
  readonly isDenied: boolean;
}

/** A value keeps only its nearest sources, so that a long pipeline takes linear time. */
export const MAX_SOURCES = 12;

/** Denied ones first. What only steers, and the mere shape of an answer, are left out unless they are denied. */
export function crossingsIn(project: Project, workflow: FileId): Crossing[] {
  const find = (query: FlowQuery, least: Strength, isDenied: boolean): Crossing[] => {
    const graph = new FlowGraph(project, workflow, query);
    const sources = nearestSources(graph, least);
    return graph.crossings.flatMap(({ from, to, vertex }) =>
      [...(sources.get(vertex)?.values() ?? [])].map((source) => ({ from, to, source, isDenied })),
    );
  };
  const rules = project.policyFor(workflow).policy?.denyFlows ?? [];
  return [
    ...rules.flatMap((rule) => find(queryOf(project, workflow, rule), Strength.control, true)),
    ...find({ ...ALL_FLOWS, isSource: ({ field }) => field.name !== null }, Strength.data, false),
  ];
}

function nearestSources(graph: FlowGraph, least: Strength): ReadonlyMap<Vertex, ReadonlyMap<string, Source>> {
  const found = new Map<Vertex, Map<string, Source>>();
  const queue = graph.sources.map(({ vertex, source }) => ({
    vertex,
    source,
    key: `${showEnd(source)}#${source.field.name}`,
  }));
  for (const { vertex, source, key } of queue) {
    const known = found.get(vertex) ?? new Map();
    if (known.has(key) || known.size >= MAX_SOURCES) continue;
    found.set(vertex, known.set(key, source));
    for (const { by, strength } of vertex.users) if (strength >= least) queue.push({ vertex: by, source, key });
  }
  return found;
}
