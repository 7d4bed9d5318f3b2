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
import { mainOf, type PlacedFunction } from "../../language/module";
import { runnersOf, usersAmong } from "../analysis/source-users";
import { keepList, keepObject } from "../memo";
import { resolvePath } from "../paths";
import { type Project, perProject } from "../project";
import type { Step } from "../workflows/workflow";
import { type Flow, type Source, showEnd } from "./flow";
import { FlowGraph, type FlowQuery, sinksOf } from "./flow-graph";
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

export const ALL_FLOWS: FlowQuery = {
  least: Strength.control,
  trusted: [],
  sinks: setOf(...SINK_NAMES),
  follow: (graph, call) => graph.useBy(call),
  isSource: () => true,
};

/** Every flow. A chain of steps that each pass everything on has quadratically many, so their number is limited. */
export const flowsOf: (project: Project, file: FileId) => Flows = perProject((project, file) => {
  const graph = new FlowGraph(project, file, ALL_FLOWS);
  const byField = new Map<string, Start[]>();
  for (const start of graph.sources)
    addTo(byField, JSON.stringify([showEnd(start.source), start.source.field.name]), start);
  const attempt = (identify: (source: Source) => unknown, room: number): { flows: Flow[]; isWhole: boolean } => {
    const search = new FlowSearch();
    const limit = room * (20_000 + 10 * graph.size);
    const flows: Flow[] = [];
    for (const starts of byField.values()) {
      for (const flow of search.from(starts, Strength.control, identify, limit)) flows.push(flow);
      if (search.work > limit || flows.length > room * (300 + graph.sinkCount)) return { flows, isWhole: false };
    }
    return { flows, isWhole: true };
  };
  const all = attempt(({ step }) => step, 5);
  const { flows, isWhole } = all.isWhole ? all : attempt(() => undefined, 50);
  const extent = graph.hasGivenUp || !isWhole ? "some" : all.isWhole ? "all" : "nearest";
  return { flows: distinct(flows), extent };
});

/** The flows from some sources or to some sinks, for one place in the editor. If there are very many, the shortest. */
export function shortestFlows(
  project: Project,
  file: FileId,
  narrowing: Partial<Pick<FlowQuery, "follow" | "isSource">>,
): { flows: Flow[]; isWhole: boolean } {
  const graph = new FlowGraph(project, file, { ...ALL_FLOWS, ...narrowing });
  const limit = 20_000 + 2 * graph.size;
  const keys = new Map(graph.sources.map(({ source }) => [source, keyOf(source)]));
  const search = new FlowSearch();
  const flows = distinct(search.from(graph.sources, Strength.control, (source) => keys.get(source), limit));
  return { flows, isWhole: search.work <= limit && !graph.hasGivenUp };
}

/** For each sink of a query, the flow from the nearest source. */
export interface NearestFlows {
  readonly flows: readonly Flow[];
  /** Whether a program on the way is too large to follow, so that there may be others. */
  readonly hasGivenUp: boolean;
}

const NO_FLOWS: NearestFlows = { flows: [], hasGivenUp: false };

/**
 * Answers a query for one step at a time, in time in proportion to the code that its sinks depend on, however many flows
 * there are. Whether any source gets to a junction is remembered, so an edit has only its own step looked at again, and
 * routes are searched for only where there is a flow.
 */
export function watchFlows(project: Project, file: FileId, query: FlowQuery): (step: Step | undefined) => NearestFlows {
  const surroundings = project.memoize((junction: string, previous: Surroundings | undefined) => {
    const graph = new FlowGraph(project, file, query, junction);
    const next = keepList(previous?.next, [...graph.junctions.keys()]);
    return keepObject(previous, { next, hasSource: graph.sources.length > 0 || graph.hasGivenUp });
  });
  const isReached = project.memoizeGraph<string, boolean>(
    (junction) => surroundings(junction).next,
    (group, below) => below.includes(true) || group.some((junction) => surroundings(junction).hasSource),
  );
  const search = project.memoize(() => {
    const graph = new FlowGraph(project, file, query);
    const byStep = new Map<Step | undefined, Flow[]>();
    for (const flow of new FlowSearch().from(graph.sources, query.least)) addTo(byStep, flow.to.step, flow);
    return { byStep, hasGivenUp: graph.hasGivenUp };
  });
  return (step) => {
    const { next, hasSource } = surroundings(sinksOf(step));
    if (!hasSource && !next.some(isReached)) return NO_FLOWS;
    const { byStep, hasGivenUp } = search(undefined);
    return { flows: byStep.get(step) ?? [], hasGivenUp };
  };
}

interface Surroundings {
  readonly next: readonly string[];
  readonly hasSource: boolean;
}

/** The flows into a step, or into a file that runs alone, that the rule denies. */
export function deniedBy(project: Project, file: FileId, rule: FlowRule, step: Step | undefined): NearestFlows {
  return watchesOf(project, rule)(file)(step);
}

const watchesOf = perProject((project, rule: FlowRule) =>
  project.memoize((file: FileId) => watchFlows(project, file, queryOf(project, file, rule))),
);

/** Asks for the flows that the rule denies. */
export function queryOf(project: Project, file: FileId, rule: FlowRule): FlowQuery {
  return {
    least: Strength.control,
    trusted: trustedBy(project, file, rule),
    sinks: sinksNamedBy(rule),
    follow: (graph, call, sink) => (isRuleSink(rule, sink) ? graph.useBy(call) : undefined),
    isSource: (source) => isRuleSource(rule, source, source.field),
  };
}

export function sinksNamedBy({ to }: FlowRule): CapabilitySet {
  return setOf(...SINK_NAMES.filter((name) => matchesWildcard(splitEnd(to)[0], name)));
}

/** The flows that any of the rules denies, in all the steps. */
export function deniedFlows(project: Project, file: FileId, rules: readonly FlowRule[]): Flow[] {
  const steps = runnersOf(project, file).map(({ use }) => use?.step);
  return rules.flatMap((rule) => steps.flatMap((step) => deniedBy(project, file, rule, step).flows));
}

/** The workflows among the files, and the programs that are not their steps. */
export function flowSubjects(project: Project, files: readonly FileId[]): FileId[] {
  const users = usersAmong(project, files);
  const isProgram = (file: FileId): boolean => users.runsAlone(file) && mainOf(project.module(file)) !== undefined;
  return files.filter(
    (file) => project.roleOf(file) === "workflow" || (project.roleOf(file) === "source" && isProgram(file)),
  );
}

/** The functions of a rule's `unless_through`, as `REAL_PATH#NAME`. */
function trustedBy(project: Project, file: FileId, { unlessThrough }: FlowRule): string[] {
  const trusted = unlessThrough.map((written) => {
    const mark = written.lastIndexOf("#");
    return project.files.realPath(resolvePath(project.rootOf(file), written.slice(0, mark))) + written.slice(mark);
  });
  return trusted.sort();
}

/** The function that an entry of `unless_through` names, from the root of the file's project. */
export function trustedFunction(project: Project, file: FileId, written: string): PlacedFunction | undefined {
  const mark = written.lastIndexOf("#");
  const module = mark > 0 ? project.module(resolvePath(project.rootOf(file), written.slice(0, mark))) : undefined;
  const checked = module?.functionNamed(written.slice(mark + 1));
  return module && checked && { module, checked };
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
