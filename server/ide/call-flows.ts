// What the call under the cursor can touch, whose data it gets and where its answer goes: as a hover, and as new rules.

import { flowRuleToJson, isRuleSink, isRuleSource } from "../capabilities/flow-rules";
import type { GatewayCall, Program } from "../language/flow/program";
import { addNew, addTo } from "../language/lists";
import type { FileId } from "../language/location";
import type { CheckedFunction, Use } from "../language/module";
import { programOfMain } from "../project/analysis/programs";
import { describeTouch, showTarget, type Touch, touchesOf } from "../project/analysis/reach";
import { anyRunner, type Runner, runnersReaching, usersInProject } from "../project/analysis/source-users";
import { describeSource, type Flow, type Sink, type Source, showEnd } from "../project/flows/flow";
import { deniedBy, shortestFlows } from "../project/flows/flows";
import { appendToList } from "../project/json/edits";
import type { Project } from "../project/project";
import { inBackticks } from "../protocol/text";
import type { Fix } from "../rules/finding";
import { showRoute } from "./capability-hover-why";
import { code, type Inline, link, list, type Markup, paragraph, prose, strong } from "./markup";
import { effectAt } from "./source/names";

/** A library may serve thousands of steps, and a hover must not wait for them all. */
export const MAX_RUNNERS = 50;
const MAX_WORKFLOWS = 5;
const MAX_ROUTES = 4;
const MAX_NAMED = 12;

interface CallFlows {
  readonly reach: Touch[];
  readonly incoming: PlacedFlow[];
  readonly outgoing: PlacedFlow[];
  /** False if there are more flows than these. */
  isWhole: boolean;
}

interface PlacedFlow extends Flow {
  /** The workflow or the program that has it. */
  readonly file: FileId;
  readonly isDenied: boolean;
}

/** Empty anywhere but on a call that some run leads to the gateway. */
export function flowHover(project: Project, file: FileId, offset: number): Markup {
  const { reach, incoming, outgoing, isWhole } = flowsAt(project, file, offset);
  const touched = [...new Set(reach.flatMap((touch) => describeTouch(touch) ?? []))];
  const inStep = ({ step }: Source | Sink): string => (step ? ` in step ${inBackticks(step.id)}` : "");
  const verb = ({ kind }: Flow): string => (kind === "data" ? "reaches" : "steers");
  const steers = ({ kind }: Flow): string => (kind === "data" ? "" : ", which only steers it");
  return [
    ...(touched.length > 0 ? [paragraph(strong("Reach:"), " ", ...someOf(touched.map((each) => [code(each)])))] : []),
    ...showFlows(
      "The data that it gets",
      incoming,
      "from",
      (flow) =>
        `${describeSource(flow.from)}${flow.from.capability === "trigger" ? "" : inStep(flow.from)}${steers(flow)}`,
    ),
    ...showFlows("Where its answer goes", outgoing, "to", (flow) => {
      const { name } = flow.from.field;
      const part = name === null ? "its shape" : name === "*" ? "it" : inBackticks(name);
      return `${part} ${verb(flow)} ${inBackticks(showEnd(flow.to))}${inStep(flow.to)}`;
    }),
    ...(isWhole ? [] : [paragraph("There are more flows than these.")]),
  ];
}

/** The first few with their routes, and the others with a link to their far end. */
function showFlows(
  title: string,
  flows: readonly PlacedFlow[],
  end: "from" | "to",
  describe: (flow: Flow) => string,
): Markup {
  const seen = new Set<string>();
  const distinct = flows.toSorted(byInterest).filter((flow) => addNew(seen, describe(flow)));
  // The line has named the source already, so its first hop needs only the call's name.
  const hops = (flow: Flow): Inline[] =>
    showRoute(flow.route().map((hop, index) => (index === 0 ? { ...hop, label: flow.from.name } : hop)));
  const head = (flow: PlacedFlow): Inline[] => [
    ...(flow.isDenied ? [strong("Denied:"), " "] : []),
    ...prose(describe(flow)),
  ];
  const routed = distinct.filter((flow, index) => index < MAX_ROUTES && (index === 0 || rankOf(flow) < 2));
  const others = distinct
    .slice(routed.length)
    .map((flow) => [link(describe(flow).replaceAll("`", ""), flow[end].location)]);
  if (routed.length === 0) return [];
  return [
    paragraph(strong(title)),
    list([
      ...routed.map((flow) => [...head(flow), ": ", ...hops(flow)]),
      ...(others.length > 0 ? [["Also: ", ...someOf(others)]] : []),
    ]),
  ];
}

function someOf(items: readonly Inline[][]): Inline[] {
  const shown = items.slice(0, MAX_NAMED).flatMap((item, index) => (index > 0 ? ["; ", ...item] : item));
  return items.length > MAX_NAMED ? [...shown, ` and ${items.length - MAX_NAMED} more`] : shown;
}

function rankOf({ isDenied, kind, from }: PlacedFlow): number {
  return isDenied ? 0 : from.field.name === null ? 3 : kind === "data" ? 1 : 2;
}

function byInterest(left: PlacedFlow, right: PlacedFlow): number {
  return rankOf(left) - rankOf(right);
}

/** For each flow of the call that no rule is about yet, the edit that adds one to the policy in force. */
export function denyFlowFixes(project: Project, file: FileId, offset: number): Fix[] {
  const { incoming, outgoing } = flowsAt(project, file, offset);
  const fixes = new Map<string, Fix>();
  for (const { from, to, file: subject } of [...incoming, ...outgoing].sort(byInterest)) {
    const { name, source, policy } = project.policyFor(subject);
    const isRuled = policy?.denyFlows?.some((rule) => isRuleSource(rule, from, from.field) && isRuleSink(rule, to));
    if (!policy || !source?.json.root || isRuled || from.field.name === null) continue;
    // Data that is kept from one model is meant to be kept from the next one too.
    const sink = to.capability === "llm.call" ? to.capability : showEnd(to);
    const field = from.field.name === "*" ? undefined : from.field.name;
    const rule = flowRuleToJson({ from: showEnd(from), field, to: sink, exceptTo: [], unlessThrough: [] });
    const title = `Keep ${describeSource(from)} out of ${inBackticks(sink)} in ${name}`;
    fixes.set(title, {
      title,
      kind: "choice",
      edits: [appendToList(source.json, source.json.root, "deny_flows", [rule])],
    });
  }
  return [...fixes.values()].slice(0, MAX_NAMED);
}

function flowsAt(project: Project, file: FileId, offset: number): CallFlows {
  const found: CallFlows = { reach: [], incoming: [], outgoing: [], isWhole: true };
  const { placed, use } = effectAt(project.roleOf(file) === "source" ? project.module(file) : undefined, offset) ?? {};
  if (!placed || !use) return found;
  const byFile = new Map<FileId, Runner[]>();
  const runners = runnersReaching(project, usersInProject(project), placed.module, anyRunner);
  for (const runner of runners.slice(0, MAX_RUNNERS)) addTo(byFile, runner.file, runner);
  found.isWhole = runners.length <= MAX_RUNNERS && byFile.size <= MAX_WORKFLOWS;
  for (const [subject, own] of [...byFile].slice(0, MAX_WORKFLOWS))
    addFlows(project, subject, own, placed.checked, use, found);
  return found;
}

function addFlows(
  project: Project,
  file: FileId,
  runners: readonly Runner[],
  owner: CheckedFunction,
  use: Use,
  found: CallFlows,
): void {
  const keyOf = ({ step, location, target }: Pick<Sink, "step" | "location" | "target">): string =>
    JSON.stringify([step?.id, location.start, showTarget(target), location.file]);
  const calls = new Set<GatewayCall>();
  const ends = new Set<string>();
  for (const runner of runners) {
    const program = programOfMain(project, runner.source);
    for (const call of callsBehind(program, owner, use)) {
      calls.add(call);
      for (const touch of touchesOf(program, call)) {
        found.reach.push(touch);
        ends.add(keyOf({ ...touch, step: runner.use?.step }));
      }
    }
  }
  if (calls.size === 0) return;
  const incoming = shortestFlows(project, file, {
    follow: (graph, call, sink) => (calls.has(call) && ends.has(keyOf(sink)) ? graph.useBy(call) : undefined),
  });
  const outgoing = shortestFlows(project, file, { isSource: (source) => ends.has(keyOf(source)) });
  const rules = project.policyFor(file).policy?.denyFlows ?? [];
  const place = (flow: Flow): PlacedFlow => {
    const { from, to } = flow;
    const isDenied = rules.some(
      (rule) =>
        isRuleSource(rule, from, from.field) &&
        isRuleSink(rule, to) &&
        deniedBy(project, file, rule, to.step).flows.some((each) => keyOf(each.to) === keyOf(to)),
    );
    return { ...flow, file, isDenied };
  };
  for (const flow of incoming.flows) found.incoming.push(place(flow));
  for (const flow of outgoing.flows) found.outgoing.push(place(flow));
  found.isWhole &&= incoming.isWhole && outgoing.isWhole;
}

/** The calls of the gateway that the use is, or that it leads to. */
function callsBehind(program: Program, owner: CheckedFunction, use: Use): GatewayCall[] {
  const own = program.instances
    .filter((each) => each.function.checked === owner)
    .flatMap((instance) =>
      instance.graph.calls.filter(({ at }) => at.start === use.start).map((call) => ({ instance, call })),
    );
  const below = new Set(own.flatMap(({ instance, call }) => instance.callees.get(call) ?? []));
  for (const instance of below)
    for (const callees of instance.callees.values()) for (const each of callees) below.add(each);
  const direct = new Set(own.map(({ call }) => call));
  return program.calls.filter(({ instance, call }) => below.has(instance) || direct.has(call));
}
