import type { CapabilityName } from "../capabilities/capabilities";
import type { FileId } from "../language/location";
import { sourceOf } from "../project/analysis/needs";
import { describeTouch, reachOf, showTarget } from "../project/analysis/reach";
import { RunVerdicts, type Verdict } from "../project/analysis/verdict";
import { judgeStep } from "../project/analysis/workflow-graph";
import { describeFlow, type Flow, type Sink, type Source } from "../project/flows/flow";
import { type Flows, flowSubjects, flowsOf } from "../project/flows/flows";
import type { LocationJson } from "../protocol/diagnostics";
import { locationJson, type RouteJson, routesJson } from "../rules/diagnostics-json";
import type { Finding } from "../rules/finding";
import { hidingErrors } from "../rules/findings-behind";
import { openedFiles, type Workspace } from "./workspace";

export interface ReachReport {
  readonly programs: readonly ProgramReach[];
  /** The errors that may hide a call. */
  readonly errors: readonly Finding[];
}

interface ProgramReach {
  /** These two are null for a program that is no step. */
  readonly workflow: string | null;
  readonly step: string | null;
  readonly source: string;
  readonly capabilities: readonly {
    readonly capability: CapabilityName;
    readonly verdict: Verdict["kind"];
    readonly reason: string;
    /** Each thing that its calls can touch, with the first call that does. Empty if it is only listed or declared. */
    readonly reach: readonly { readonly touches: string | null; readonly location: LocationJson }[];
  }[];
}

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

/** The reach of each step of the opened workflows, and of each opened program that is no step of one. */
export function reportReach(workspace: Workspace): ReachReport {
  const { project, nameFile } = workspace;
  const files = openedFiles(workspace);

  const describe = (source: FileId, judged: readonly { name: CapabilityName; verdict: Verdict }[]) => ({
    source: nameFile(source),
    capabilities: judged.map(({ name, verdict }) => ({
      capability: name,
      verdict: verdict.kind,
      reason: verdict.reason,
      reach: reachOf(project, source)
        .filter(({ capability }) => capability === name)
        .map((touch) => ({
          touches: describeTouch(touch) ?? null,
          location: locationJson(project, touch.location, nameFile),
        })),
    })),
  });

  const programs = flowSubjects(project, files).flatMap((file): ProgramReach | ProgramReach[] => {
    if (project.roleOf(file) === "source") {
      const verdicts = new RunVerdicts(project, { file, source: file, use: undefined });
      const names = new Set(reachOf(project, file).map(({ capability }) => capability));
      const judged = [...names].map((name) => ({ name, verdict: verdicts.onCapability(name) }));
      return { workflow: null, step: null, ...describe(file, judged) };
    }
    const workflow = project.workflow(file);
    return (workflow?.steps ?? []).flatMap((step) => {
      const source = sourceOf(step);
      if (!workflow || !source) return [];
      const { capabilities } = judgeStep(project, workflow, step);
      return { workflow: nameFile(file), step: step.id, ...describe(source, capabilities) };
    });
  });
  return { programs, errors: hidingErrors(project, files) };
}

/** The flows of each opened workflow, and of each opened program that is no step of one. */
export function reportFlows(workspace: Workspace): FlowReport {
  const { project, nameFile } = workspace;
  const files = openedFiles(workspace);
  const found = flowSubjects(project, files).map((file) => ({ file, ...flowsOf(project, file) }));
  // A reviewer looks for the data first, and there are far more flows that only steer.
  const flows = ["data", "control"].flatMap((kind) =>
    found.flatMap((each) => each.flows.filter((flow) => flow.kind === kind)),
  );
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
