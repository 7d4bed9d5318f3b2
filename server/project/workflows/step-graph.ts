import { compareUtf8 } from "../../language/lists";
import type { Location } from "../../language/location";
import type { Edge, Step } from "./workflow";

/** For each step, the steps that it waits for, each with the first place that says so. */
export type StepGraph = ReadonlyMap<Step, ReadonlyMap<Step, StepDependency>>;

export interface StepDependency {
  readonly by: "edge" | "depends_on" | "input" | "sequence";
  readonly location: Location;
}

/** Names of no step are left out. */
export function stepGraph(steps: ReadonlyMap<string, Step>, edges: readonly Edge[], isSequence: boolean): StepGraph {
  const graph = new Map([...steps.values()].map((step) => [step, new Map<Step, StepDependency>()]));
  const add = (earlier: Step | undefined, later: Step | undefined, wait: StepDependency): void => {
    const waits = later && graph.get(later);
    if (earlier && waits && !waits.has(earlier)) waits.set(earlier, wait);
  };
  for (const { from, to } of edges)
    add(steps.get(from.text), steps.get(to.text), { by: "edge", location: to.location });
  let previous: Step | undefined;
  for (const step of steps.values()) {
    if (isSequence) add(previous, step, { by: "sequence", location: step.idLocation });
    for (const { text, location } of step.dependsOn) add(steps.get(text), step, { by: "depends_on", location });
    for (const input of step.inputs)
      add(steps.get(input.step.text), step, { by: "input", location: input.step.location });
    previous = step;
  }
  return graph;
}

/** The reference's order: a queue that starts with the free steps by id, and takes each step as it becomes free. */
export function runOrder(steps: readonly Step[], dependenciesOf: (step: Step) => readonly Step[]): Step[] {
  const sorted = steps.toSorted((left, right) => compareUtf8(left.id, right.id));
  const states = new Map(
    sorted.map((step) => [step, { waitingFor: dependenciesOf(step).length, later: [] as Step[] }]),
  );
  for (const step of sorted) for (const earlier of dependenciesOf(step)) states.get(earlier)?.later.push(step);
  const order = sorted.filter((step) => states.get(step)?.waitingFor === 0);
  for (const step of order) {
    for (const later of states.get(step)?.later ?? []) {
      const state = states.get(later);
      if (state && --state.waitingFor === 0) order.push(later);
    }
  }
  return order;
}

/** Tells whether one step runs before another by the graph. Each step's ancestors are worked out once, as bits. */
export function precedence(
  steps: readonly Step[],
  order: readonly Step[],
  dependenciesOf: (step: Step) => readonly Step[],
): (earlier: Step, later: Step) => boolean {
  const bits = new Map(steps.map((step, index) => [step, 1n << BigInt(index)]));
  const ancestors = new Map<Step, bigint>();
  const ancestorsOf = (step: Step): bigint => {
    let found = 0n;
    // Only in or behind a cycle does this go further than the direct dependencies.
    const reached = new Set(dependenciesOf(step));
    for (const earlier of reached) {
      const known = ancestors.get(earlier);
      found |= (bits.get(earlier) ?? 0n) | (known ?? 0n);
      if (known === undefined) for (const next of dependenciesOf(earlier)) reached.add(next);
    }
    return found;
  };
  for (const step of new Set([...order, ...steps])) ancestors.set(step, ancestorsOf(step));
  return (earlier, later) => ((ancestors.get(later) ?? 0n) & (bits.get(earlier) ?? 0n)) !== 0n;
}
