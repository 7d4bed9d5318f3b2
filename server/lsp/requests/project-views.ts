import {
  type CapabilityRoute,
  WHY,
  type WhyParameters,
  WORKFLOW_GRAPH,
  type WorkflowGraph,
} from "../../protocol/graph";
import type { FileParameters } from "../../protocol/options";
import { answer, type Session } from "../session";

/** Our own requests: what a client needs for a graph and a list of routes. */
export function serveProjectViews(session: Session): void {
  const { analysis, uris, convert } = session;

  answer(session, WORKFLOW_GRAPH, ({ file }: FileParameters): WorkflowGraph | null => {
    const graph = analysis.graph(uris.fileOf(file));
    if (!graph) return null;
    const steps = graph.steps.map(({ location, source, ...step }) => ({
      ...step,
      location: convert.location(location),
      source: source && convert.location(source),
    }));
    return { ...graph, workflow: uris.uriOf(graph.workflow), steps };
  });

  answer(session, WHY, ({ file, capability, position }: WhyParameters): CapabilityRoute[] =>
    analysis
      .routes(uris.fileOf(file), capability, position && convert.linesOf(uris.fileOf(file)).offset(position))
      .map((route) => ({
        ...route,
        hops: route.hops.map(({ label, location }) => ({ label, location: convert.location(location) })),
      })),
  );
}
