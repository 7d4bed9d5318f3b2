import { showTarget } from "../project/analysis/reach";
import { describeFlow, type Flow, type Sink, type Source } from "../project/flows/flow";
import { type Flows, flowSubjects, flowsOf } from "../project/flows/flows";
import { type RouteJson, routesJson } from "../rules/diagnostics-json";
import type { Finding } from "../rules/finding";
import { hidingErrors } from "../rules/findings-behind";
import { openedFiles, type Workspace } from "./workspace";

export interface FlowReport {
  /** False if flows were left out, or errors may hide some. */
  readonly complete: boolean;
  readonly flows: readonly FlowJson[];
  /** One sentence for each flow. */
  readonly summaries: readonly string[];
  /** Sentences on what was left out. */
  readonly notes: readonly string[];
  readonly errors: readonly Finding[];
}

export interface FlowJson {
  readonly from: EndJson & { readonly field: string | null };
  readonly to: EndJson;
  readonly kind: Flow["kind"];
  readonly route: RouteJson;
}

interface EndJson {
  readonly capability: string;
  readonly target: string | null;
  readonly step: string | null;
}

const LEFT_OUT: Record<Exclude<Flows["extent"], "all">, string> = {
  nearest: "has very many flows: where several steps have the same source, only the nearest is listed.",
  some: "has too many flows to list them all.",
};

/** The flows of each opened workflow, and of each opened program that is no step of one. */
export function reportFlows(workspace: Workspace): FlowReport {
  const { project, nameFile } = workspace;
  const files = openedFiles(workspace);
  const found = flowSubjects(project, files).map((file) => ({ file, ...flowsOf(project, file) }));
  const flows = found.flatMap((each) => each.flows);
  const notes = found.flatMap(({ file, extent }) =>
    extent === "all" ? [] : `\`${nameFile(file)}\` ${LEFT_OUT[extent]}`,
  );
  const errors = hidingErrors(project, files, "flows");
  return {
    complete: notes.length + errors.length === 0,
    flows: flows.map((flow) => flowJson(workspace, flow)),
    summaries: flows.map((flow) => `${describeFlow(flow)}${flow.to.step ? ` in step \`${flow.to.step.id}\`` : ""}`),
    notes,
    errors,
  };
}

export function flowJson({ project, nameFile }: Workspace, flow: Flow): FlowJson {
  const { step, ...source } = endJson(flow.from);
  const [route = []] = routesJson(project, [flow.route()], nameFile);
  return { from: { ...source, field: flow.from.field.name, step }, to: endJson(flow.to), kind: flow.kind, route };
}

function endJson({ capability, target, step }: Source | Sink): EndJson {
  return { capability, target: target.text === "" ? null : showTarget(target), step: step?.id ?? null };
}
