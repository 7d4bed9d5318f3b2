import { CAPABILITIES } from "../../capabilities/capabilities";
import { locateName, mainOf } from "../../language/call-graph";
import type { FileId } from "../../language/location";
import { sourceOf } from "../../project/analysis/needs";
import { whyWithin } from "../../project/analysis/why-within";
import { workflowGraph } from "../../project/analysis/workflow-graph";
import type { Project } from "../../project/project";
import type { Workflow } from "../../project/workflows/workflow";
import { WORKFLOW_GRAPH, type WorkflowGraph } from "../../protocol/graph";
import type { FileParameters } from "../../protocol/options";
import { type CapabilityRoute, WHY, type WhyParameters } from "../../protocol/routes";
import { answer, type Session } from "../session";

/** Our own requests: what a client needs for a graph and a list of routes. */
export function serveProjectViews(session: Session): void {
  const { project, uris, convert } = session;

  answer(session, WORKFLOW_GRAPH, ({ file }: FileParameters): WorkflowGraph | null => {
    const workflow = workflowOf(project, uris.fileOf(file));
    return workflow ? graphOf(session, workflow) : null;
  });

  answer(session, WHY, ({ file, capability: wanted }: WhyParameters): CapabilityRoute[] =>
    CAPABILITIES.filter(({ name, alias }) => wanted === undefined || wanted === name || wanted === alias).flatMap(
      ({ name }) =>
        whyWithin(project, [uris.fileOf(file)], name)
          .flatMap(({ routes }) => routes)
          .map((route) => ({
            capability: name,
            hops: route.map(({ label, location }) => ({ label, location: convert.location(location) })),
          })),
    ),
  );
}

/** The file itself, or the first workflow that runs it. */
export function workflowOf(project: Project, file: FileId): Workflow | undefined {
  const role = project.roleOf(file);
  if (role === "source") return project.stepsUsing(file)[0]?.workflow;
  return role === "workflow" ? project.workflow(file) : undefined;
}

function graphOf({ project, uris, convert }: Session, workflow: Workflow): WorkflowGraph {
  const { steps, edges } = workflowGraph(project, workflow);
  return {
    workflow: uris.uriOf(workflow.file),
    name: workflow.name,
    policy: project.policyFor(workflow.file).name,
    edges,
    steps: steps.map(({ step, capabilities }) => {
      const file = sourceOf(step);
      const module = file && project.module(file);
      const main = mainOf(module);
      return {
        id: step.id,
        kind: step.kind,
        location: convert.location(step.idLocation),
        source: module && convert.location(main ? locateName(main) : { file: module.file, start: 0, end: 0 }),
        capabilities: capabilities.map(({ name, verdict }) => ({
          name,
          verdict: verdict.kind,
          reason: verdict.reason,
        })),
      };
    }),
  };
}
