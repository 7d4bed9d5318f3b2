import { compareUtf8 } from "../../language/lists";
import { closestName } from "../../language/suggest";
import type { PlannedStep } from "../plan";
import { sha256 } from "../sha256";

interface Finished {
  readonly step: PlannedStep;
  readonly tagged: string;
}

/** The results of the steps that have completed, as tagged JSON. */
export class StepValues {
  private readonly finished = new Map<string, Finished>();
  /** For each step that was read by its id, the last one that read it. Whatever depends on that one may read it too. */
  private readonly lastReaders = new Map<string, string>();

  set(step: PlannedStep, tagged: string): void {
    this.finished.set(step.id, { step, tagged });
  }

  get(id: string): string | undefined {
    return this.finished.get(id)?.tagged;
  }

  inputHash({ inputs }: PlannedStep): string {
    const members = [...inputs]
      .sort(([left], [right]) => compareUtf8(left, right))
      .flatMap(([name, source], index) => [index > 0 ? "," : "", JSON.stringify(name), ":", this.get(source) ?? ""]);
    return sha256(['{"Map":{', ...members, "}}"]);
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
        for (const dependency of this.finished.get(next.value)?.step.dependencies ?? []) earlier.add(dependency);
      }
      this.lastReaders.set(id, step.id);
      return true;
    };
    return (name) => {
      const source = step.inputs.get(name) ?? (dependsOn(name) ? name : undefined);
      const tagged = source === undefined ? undefined : this.get(source);
      if (tagged !== undefined) return tagged;
      const near = closestName(name, [...step.inputs.keys(), ...earlier]);
      const fact = `\`${name}\` is neither an input of step \`${step.id}\` nor a step that runs before it`;
      throw new Error(near ? `${fact}; did you mean \`${near}\`?` : fact);
    };
  }
}
