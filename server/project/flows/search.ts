import type { Stop } from "../../language/flow/dependences";
import { Strength } from "../../language/flow/values";
import { locateIn } from "../../language/module";
import { inBackticks } from "../../protocol/text";
import { gap, type Hop, type Route } from "../analysis/why";
import { describeSource, type Flow, type Sink, type Source } from "./flow";
import type { FlowGraph, Use, Vertex } from "./flow-graph";

export type Start = FlowGraph["sources"][number];

/** The stops so far on one way from a source. Ways share their starts, so each costs one link. */
interface Trail {
  readonly stop: NonNullable<Use["stop"]>;
  readonly previous: Trail | undefined;
  readonly length: number;
  /** Its first stops, so that a long route can be told without walking it. */
  readonly head: Trail | undefined;
}

const STOPS_AT_EACH_END = 10;

/** Follows sources forwards through a graph to the sinks, by the shortest ways. */
export class FlowSearch {
  /** How many vertices it has passed. */
  work = 0;

  /**
   * Each sink that the sources reach with at least that strength. `identify` tells which sources are told apart: of those
   * that it gives one value, a sink gets only the nearest. The search stops early once `work` is past `limit`.
   */
  from(
    starts: readonly Start[],
    least: Strength,
    identify: (source: Source) => unknown = () => undefined,
    limit = Number.POSITIVE_INFINITY,
  ): Flow[] {
    const flows: Flow[] = [];
    const found = new Map<Sink, Set<unknown>>();
    for (const strength of least < Strength.data ? [Strength.data, least] : [least]) {
      const search = {};
      const queue: [Vertex, Source, Trail | undefined][] = [];
      const enter = (vertex: Vertex, source: Source, trail: Trail | undefined, stop?: Use["stop"]): void => {
        if (vertex.search !== search) [vertex.search, vertex.seen] = [search, new Set()];
        if (vertex.seen?.has(identify(source))) return;
        vertex.seen?.add(identify(source));
        queue.push([vertex, source, stop ? extended(trail, stop) : trail]);
      };
      for (const { vertex, source } of starts) enter(vertex, source, undefined);
      for (const [vertex, source, trail] of queue) {
        if (++this.work > limit) return flows;
        for (const use of vertex.users) if (use.strength >= strength) enter(use.by, source, trail, use.stop);
        const { sink } = vertex;
        if (!sink || found.get(sink)?.has(identify(source))) continue;
        found.set(sink, (found.get(sink) ?? new Set()).add(identify(source)));
        const kind = strength === Strength.control ? "control" : "data";
        flows.push({ from: source, to: sink, kind, route: () => routeOf(source, trail, sink, kind) });
      }
    }
    return flows;
  }
}

function extended(previous: Trail | undefined, stop: Trail["stop"]): Trail {
  const length = (previous?.length ?? 0) + 1;
  return { stop, previous, length, head: length === STOPS_AT_EACH_END + 1 ? previous : previous?.head };
}

function routeOf(source: Source, trail: Trail | undefined, sink: Sink, kind: Flow["kind"]): Route {
  const hops: Hop[] = [];
  let link = trail;
  for (; link; link = link.previous) {
    const omitted = link.length - STOPS_AT_EACH_END;
    const isGap = hops.length === STOPS_AT_EACH_END && link.head && omitted > 1;
    hops.push(isGap ? gap(omitted, hopOf(link.stop).location) : hopOf(link.stop));
    if (isGap) link = { ...link, previous: link.head };
  }
  const giver = source.capability === "trigger" ? `trigger ${inBackticks(source.name)}` : `\`${source.name}\``;
  return [
    { label: `${giver} gives ${describeSource(source)}`, location: source.location },
    ...hops.reverse(),
    { label: kind === "data" ? `\`${sink.name}\` gets it` : `\`${sink.name}\` depends on it`, location: sink.location },
  ];
}

const LABELS: Record<Stop["what"], (name: string) => string> = {
  field: (name) => `the field \`${name}\` is read`,
  decoded: () => "it is decoded from JSON",
  condition: () => "it decides a branch or a loop",
  argument: (name) => `it is passed to \`${name}\``,
  result: (name) => `\`${name}\` returns it`,
  through: (name) => `it passes through \`${name}\``,
  sent: () => "it goes to another actor",
  received: () => "it is received",
  failure: () => "it may cause a failure that is caught",
};

function hopOf(stop: Trail["stop"]): Hop {
  return "label" in stop
    ? stop
    : { label: LABELS[stop.what](stop.name ?? ""), location: locateIn(stop.owner, stop.at) };
}
