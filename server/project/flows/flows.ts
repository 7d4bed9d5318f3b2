import type { CapabilityName } from "../../capabilities/capabilities";
import { type CapabilitySet, setOf } from "../../capabilities/capability-set";
import {
  type FlowRule,
  isRuleSink,
  isRuleSource,
  matchesWildcard,
  SINK_NAMES,
  splitEnd,
} from "../../capabilities/flow-rules";
import { Strength } from "../../language/flow/values";
import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import { perProject } from "../analysis/per-project";
import { resolvePath } from "../paths";
import type { Project } from "../project";
import { type Flow, type Source, showEnd } from "./flow";
import { FlowGraph } from "./flow-graph";
import { FlowSearch, type Start } from "./search";

// Each function takes a workflow, or a source file whose `main` runs alone. Errors in the files may hide flows.

export interface Flows {
  /** For each call that is a sink, each of its targets and each field of each source: one flow, `data` if it can be. */
  readonly flows: readonly Flow[];
  /**
   * `all`; `nearest` if there were so many that of the steps with one same source, a sink has only the nearest; `some` if
   * even those were too many, or a program is too large to follow.
   */
  readonly extent: "all" | "nearest" | "some";
}

const ALL_SINKS: CapabilitySet = setOf(...SINK_NAMES);

/** Every flow. A chain of steps that each pass everything on has quadratically many, so their number is limited. */
export const flowsOf: (project: Project, file: FileId) => Flows = perProject((project, file) => {
  const graph = new FlowGraph(project, file, Strength.control, []);
  graph.addSinks(ALL_SINKS, (dependences, call) => dependences.useBy(call));
  const byField = new Map<string, Start[]>();
  for (const start of graph.sources)
    addTo(byField, JSON.stringify([showEnd(start.source), start.source.field.name]), start);
  const attempt = (identify: (source: Source) => unknown, room: number): { flows: Flow[]; isWhole: boolean } => {
    const search = new FlowSearch();
    const limit = room * (20_000 + 10 * graph.size);
    const flows: Flow[] = [];
    for (const starts of byField.values()) {
      for (const flow of search.from(starts, Strength.control, identify, limit)) flows.push(flow);
      if (search.work > limit || flows.length > room * (1000 + graph.sinkCount)) return { flows, isWhole: false };
    }
    return { flows, isWhole: true };
  };
  const all = attempt(({ step }) => step, 5);
  const { flows, isWhole } = all.isWhole ? all : attempt(() => undefined, 20);
  const extent = graph.givenUp.length > 0 || !isWhole ? "some" : all.isWhole ? "all" : "nearest";
  return { flows: distinct(flows), extent };
});

/** The flows of the sources that `isWanted` picks, each on its own: for the hover on one call, whose answer another may share. */
export function flowsFrom(project: Project, file: FileId, isWanted: (source: Source) => boolean): Flow[] {
  const graph = new FlowGraph(project, file, Strength.control, []);
  graph.addSinks(ALL_SINKS, (dependences, call) => dependences.useBy(call));
  const starts = graph.sources.filter(({ source }) => isWanted(source));
  return distinct(new FlowSearch().from(starts, Strength.control, keyOf));
}

export interface DeniedFlows {
  /** For each rule and each call that it forbids, the flow from the nearest source. */
  readonly denied: readonly { readonly flow: Flow; readonly rule: number }[];
  /** The programs that are too large to follow, so that a rule cannot be held. */
  readonly givenUp: readonly FileId[];
}

/** It takes time in proportion to the code that the rules' sinks depend on, however many flows there are. */
export function deniedFlows(project: Project, file: FileId, rules: readonly FlowRule[]): DeniedFlows {
  const byTrust = new Map<string, FlowRule[]>();
  for (const rule of rules) addTo(byTrust, JSON.stringify(trustedBy(project, file, rule)), rule);
  const denied: DeniedFlows["denied"][number][] = [];
  const givenUp: FileId[] = [];
  for (const [trusted, group] of byTrust) {
    const graph = new FlowGraph(project, file, Strength.control, JSON.parse(trusted));
    const isNamed = (name: CapabilityName): boolean => group.some(({ to }) => matchesWildcard(splitEnd(to)[0], name));
    graph.addSinks(setOf(...SINK_NAMES.filter(isNamed)), (dependences, call, sink) =>
      group.some((rule) => isRuleSink(rule, sink)) ? dependences.useBy(call) : undefined,
    );
    const search = new FlowSearch();
    for (const rule of group) {
      const starts = graph.sources.filter(({ source }) => isRuleSource(rule, source, source.field));
      for (const flow of search.from(starts, Strength.control)) {
        if (isRuleSink(rule, flow.to)) denied.push({ flow, rule: rules.indexOf(rule) });
      }
    }
    givenUp.push(...graph.givenUp);
  }
  return { denied, givenUp: [...new Set(givenUp)] };
}

/** The functions of a rule's `unless_through`, as `REAL_PATH#NAME`. */
export function trustedBy(project: Project, file: FileId, { unlessThrough }: FlowRule): string[] {
  const trusted = unlessThrough.map((written) => {
    const mark = written.lastIndexOf("#");
    return project.files.realPath(resolvePath(project.rootOf(file), written.slice(0, mark))) + written.slice(mark);
  });
  return trusted.sort();
}

function keyOf(source: Source): string {
  return JSON.stringify([showEnd(source), source.field.name, source.step?.id]);
}

/** A helper's call is a sink once for each instance of the helper. */
function distinct(flows: readonly Flow[]): Flow[] {
  const byKey = new Map<string, Flow>();
  for (const flow of flows) {
    const { from, to, kind } = flow;
    const key = JSON.stringify([to.step?.id, to.location.file, to.location.start, showEnd(to), keyOf(from)]);
    if (!byKey.has(key) || (kind === "data" && byKey.get(key)?.kind === "control")) byKey.set(key, flow);
  }
  return [...byKey.values()];
}
