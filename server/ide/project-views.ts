// The workflow graph and the routes to a capability, as the protocol has them but with the engine's locations.
import { CAPABILITIES, type CapabilityName } from "../capabilities/capabilities";
import type { FileId, Location } from "../language/location";
import { locateName, mainOf } from "../language/module";
import { sourceOf } from "../project/analysis/needs";
import { type Routes, whyWithin } from "../project/analysis/why";
import { judgeWorkflow } from "../project/analysis/workflow-graph";
import type { Project } from "../project/project";
import type { Workflow } from "../project/workflows/workflow";
import type { GraphStep, WorkflowGraph } from "../protocol/graph";
import { routesOfMention } from "./capability-hover-why";
import { capabilityMentionAt } from "./capability-names";
import { withFlowLabels } from "./flow-labels";
import { placedFunctionAt } from "./source/names";
import { typeLabels } from "./source/step-inputs";

export interface GraphView extends Omit<WorkflowGraph, "steps"> {
  readonly workflow: FileId;
  readonly steps: readonly (Omit<GraphStep, "location" | "source"> & { location: Location; source?: Location })[];
}

export interface RouteView {
  readonly capability: string;
  readonly hops: readonly { readonly label: string; readonly location: Location }[];
}

export function graphView(project: Project, file: FileId): GraphView | undefined {
  const workflow = workflowOf(project, file);
  if (!workflow) return undefined;
  const { steps, edges } = judgeWorkflow(project, workflow);
  const typedEdges = edges.map((edge) => {
    const labels = typeLabels(project, workflow, edge);
    return labels.length > 0 ? { ...edge, labels } : edge;
  });
  return {
    workflow: workflow.file,
    name: workflow.name,
    policy: project.policyFor(workflow.file).name,
    edges: withFlowLabels(project, workflow.file, typedEdges),
    steps: steps.map(({ step, capabilities, problem }) => {
      const source = sourceOf(step);
      const module = source && project.module(source);
      const main = mainOf(module);
      return {
        id: step.id,
        kind: step.kind,
        location: step.idLocation,
        source: module && (main ? locateName(main) : { file: module.file, start: 0, end: 0 }),
        capabilities: capabilities.map(({ name, verdict, reach }) => ({
          name,
          verdict: verdict.kind,
          reason: verdict.reason,
          ...(reach.length > 0 && { reach }),
        })),
        problem,
      };
    }),
  };
}

/**
 * The routes to the capability that is wanted, else to the one at the offset, else to every one. Those from the function
 * or the step at the offset come first, and then the file's others.
 */
export function routeViews(project: Project, file: FileId, wanted?: string, offset?: number): RouteView[] {
  const module = project.roleOf(file) === "source" ? project.module(file) : undefined;
  const owner = module && offset !== undefined ? placedFunctionAt(module, offset) : undefined;
  const named = wanted ?? (offset === undefined ? undefined : capabilityMentionAt(project, file, offset)?.capability);
  const asked = CAPABILITIES.filter(({ name, alias }) => named === undefined || named === name || named === alias);
  const views = (find: (name: CapabilityName) => readonly Routes[] | undefined): RouteView[] =>
    asked.flatMap(({ name }) =>
      (find(name) ?? []).flatMap(({ routes }) => routes.map((hops) => ({ capability: name, hops }))),
    );
  const nearest = views((capability) => routesOfMention(project, { file, start: offset ?? -1, capability, owner }));
  const all = [...nearest, ...views((name) => whyWithin(project, [file], name))];
  return [...new Map(all.map((view) => [JSON.stringify(view), view])).values()];
}

/** The file itself, or the first workflow that runs it. */
export function workflowOf(project: Project, file: FileId): Workflow | undefined {
  const role = project.roleOf(file);
  if (role === "source") return project.stepsUsing(file)[0]?.workflow;
  return role === "workflow" ? project.workflow(file) : undefined;
}
