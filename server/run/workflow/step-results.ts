import { compareUtf8 } from "../../language/lists";
import { closestName } from "../../language/suggest";
import type { StepReport, StepStatus } from "../../protocol/run-report";
import { toTaggedJson } from "../../vm/convert/tagged";
import type { TypedValue } from "../../vm/values/value";
import type { Machine } from "../hooks";
import type { PlannedStep, WorkflowPlan } from "../plan";
import { type Failure, NOTHING_RAN } from "../reporter";

export interface StepEnding {
  readonly report: StepReport<string>;
  readonly failure?: Failure | undefined;
}

/** Without `more`, that of a step that ran no program. */
export function stepReport(id: string, status: StepStatus, more?: Partial<StepReport<string>>): StepReport<string> {
  const unused = { output_hash: null, duration_ms: 0, capabilities_used: [], error: null, attempt_count: 1 };
  return { step_id: id, status, ...unused, ...NOTHING_RAN, ...more };
}

/** The results of the steps that have completed, and which steps may read them. */
export class StepResults {
  private readonly steps: ReadonlyMap<string, PlannedStep>;
  private readonly results = new Map<string, { readonly value: TypedValue; readonly hash: string }>();
  /** For each step that was read by its id, the last one that read it. Whatever depends on that one may read it too. */
  private readonly lastReaders = new Map<string, string>();

  constructor(
    private readonly machine: Machine,
    private readonly plan: WorkflowPlan,
  ) {
    this.steps = new Map(plan.steps.map((step) => [step.id, step]));
  }

  /** Throws a `ValueError` for a value that is too large to pass on. */
  set({ id }: PlannedStep, value: TypedValue): void {
    this.results.set(id, { value, hash: this.machine.sha256(toTaggedJson(value)) });
  }

  valueOf(id: string): TypedValue | undefined {
    return this.results.get(id)?.value;
  }

  hashOf(id: string): string | undefined {
    return this.results.get(id)?.hash;
  }

  /** The steps that it depends on, directly or not, in the order of the run. */
  stepsBefore(step: PlannedStep): PlannedStep[] {
    const earlier = new Set(step.dependencies);
    for (const id of earlier) for (const each of this.steps.get(id)?.dependencies ?? []) earlier.add(each);
    return this.plan.steps.filter(({ id }) => earlier.has(id));
  }

  inputHash({ inputs }: PlannedStep): string {
    const members = [...inputs]
      .sort(([left], [right]) => compareUtf8(left, right))
      .map(([name, source]) => `${JSON.stringify(name)}:${this.tagged(name, source) ?? ""}`);
    return this.machine.sha256(`{"Map":{${members.join(",")}}}`);
  }

  /** Answers `step_input` for a step: by a key of its `inputs`, else by the id of a step that it depends on. */
  readerFor(step: PlannedStep): (name: string) => string {
    const earlier = new Set(step.dependencies);
    // The search goes only as far back as a name needs, and never over a step twice.
    const unvisited = earlier.values();
    const dependsOn = (id: string): boolean => {
      const reader = this.lastReaders.get(id) ?? id;
      while (reader !== step.id && !earlier.has(id) && !earlier.has(reader)) {
        const next = unvisited.next();
        if (next.done) return false;
        for (const dependency of this.steps.get(next.value)?.dependencies ?? []) earlier.add(dependency);
      }
      this.lastReaders.set(id, step.id);
      return true;
    };
    const read = new Map<string, string>();
    return (name) => {
      const tagged = read.get(name) ?? this.tagged(name, step.inputs.get(name) ?? (dependsOn(name) ? name : undefined));
      if (tagged !== undefined) return read.set(name, tagged).get(name) as string;
      if (this.plan.given) throw new Error(`the step was given no input \`${name}\``);
      const near = closestName(name, [...step.inputs.keys(), ...earlier]);
      const fact = `\`${name}\` is neither an input of step \`${step.id}\` nor a step that runs before it`;
      throw new Error(near ? `${fact}; did you mean \`${near}\`?` : fact);
    };
  }

  private tagged(name: string, source: string | undefined): string | undefined {
    if (this.plan.given) return this.plan.given.get(name)?.tagged;
    const value = source === undefined ? undefined : this.valueOf(source);
    return value && toTaggedJson(value);
  }
}
