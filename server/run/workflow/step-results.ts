import { compareUtf8 } from "../../language/lists";
import { closestName } from "../../language/suggest";
import type { StepReport } from "../../protocol/run-report";
import { toTaggedJson } from "../../vm/convert/tagged";
import type { TypedValue } from "../../vm/values/value";
import type { PlannedStep, WorkflowPlan } from "../plan";
import type { RunContext } from "../program-run";
import type { Failure } from "../reporter";
import type { StoredResult } from "../state";
import { storeType, toStoredJson } from "../stored-values";
import { restoreResult } from "./stored-report";

export interface StepEnding {
  readonly report: StepReport<string>;
  readonly failure?: Failure | undefined;
}

/** A stored run holds this many long results in memory, and reads any other from its store. */
const MAX_LONG_RESULTS = 3;
const LONGEST_ALWAYS_HELD = 4096;

/** The results of the steps that have completed, and which steps may read them. */
export class StepResults {
  private readonly steps: ReadonlyMap<string, PlannedStep>;
  private readonly values = new Map<string, { readonly value: TypedValue; readonly tagged: string }>();
  private readonly long: string[] = [];
  /** How many steps that have not completed may read each result. Under `undefined`, those that may read any. */
  private readonly readers = new Map<string | undefined, number>();
  /** For each step that was read by its id, the last one that read it. Whatever depends on that one may read it too. */
  private readonly lastReaders = new Map<string, string>();

  constructor(
    private readonly context: Pick<RunContext, "machine" | "journal">,
    private readonly plan: WorkflowPlan,
  ) {
    this.steps = new Map(plan.steps.map((step) => [step.id, step]));
    for (const step of plan.steps) this.countReads(step, 1);
  }

  /** Answers with the result as the journal takes it. Throws a `ValueError` for a value that is too large to pass on. */
  complete(step: PlannedStep, value: TypedValue): StoredResult {
    const { journal, machine } = this.context;
    const tagged = toTaggedJson(value);
    const type = journal.isStored ? storeType(value.type) : [];
    // Long results are nearly always Strings, whose JSON stands in the tagged form already.
    const write = (): string =>
      value.type.kind === "string" ? tagged.slice('{"String":'.length, -1) : toStoredJson(value);
    const json = journal.isStored ? journal.keep(write()) : "";
    this.values.set(step.id, { value, tagged });
    if (typeof json !== "string" && this.long.push(step.id) > MAX_LONG_RESULTS)
      this.values.delete(this.long.shift() as string);
    this.release(step);
    const holdsFunction = type.some(({ kind }) => kind === "function");
    return { hash: machine.sha256(tagged), type, json, tagged: holdsFunction ? journal.keep(tagged) : undefined };
  }

  /** Lets go of the long results that no step will read any more, so that a long chain needs no more memory than a short one. */
  release(step: PlannedStep): void {
    this.countReads(step, -1);
    if (this.readers.get(undefined)) return;
    for (const id of step.reads ? [step.id, ...step.reads] : this.values.keys())
      if (!this.readers.get(id) && (this.values.get(id)?.tagged.length ?? 0) > LONGEST_ALWAYS_HELD)
        this.values.delete(id);
  }

  hash(value: TypedValue): string {
    return this.context.machine.sha256(toTaggedJson(value));
  }

  valueOf(id: string): TypedValue | undefined {
    const stored = this.storedOf(id);
    return (
      this.values.get(id)?.value ??
      (stored && this.context.journal.isStored ? restoreResult(this.context.journal, stored) : undefined)
    );
  }

  hashOf(id: string): string | undefined {
    return this.storedOf(id)?.hash;
  }

  /** The other results that a step behind the gate may read, which whoever approves should know of. */
  alsoReadBehind(gate: PlannedStep, shown: readonly PlannedStep[]): string[] {
    const behind = new Set([gate.id]);
    for (const { id, dependencies } of this.plan.steps)
      if (dependencies.some((each) => behind.has(each))) behind.add(id);
    const readers = this.plan.steps.filter(({ id, kind }) => kind === "source" && behind.has(id));
    const read = new Set(readers.flatMap(({ reads }) => reads ?? []));
    // A step that works out the name of its input may read any step before it.
    const dependencies = readers.flatMap((step) => (step.reads ? [] : step.dependencies));
    for (const { id } of this.stepsBefore({ ...gate, dependencies })) read.add(id);
    for (const { id } of shown) read.delete(id);
    return this.plan.steps.flatMap(({ id, kind }) =>
      read.has(id) && !behind.has(id) && kind !== "approval_gate" ? id : [],
    );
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
    return this.context.machine.sha256(`{"Map":{${members.join(",")}}}`);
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
    return (name) => {
      const tagged = this.tagged(name, step.inputs.get(name) ?? (dependsOn(name) ? name : undefined));
      if (tagged !== undefined) return tagged;
      if (this.plan.given) throw new Error(`the step was given no input \`${name}\``);
      const near = closestName(name, [...step.inputs.keys(), ...earlier]);
      const fact = `\`${name}\` is neither an input of step \`${step.id}\` nor a step that runs before it`;
      throw new Error(near ? `${fact}; did you mean \`${near}\`?` : fact);
    };
  }

  private tagged(name: string, source: string | undefined): string | undefined {
    if (this.plan.given) return this.plan.given.get(name)?.tagged;
    const tagged =
      source === undefined ? undefined : (this.values.get(source)?.tagged ?? this.storedOf(source)?.tagged);
    const value = source === undefined || tagged ? undefined : this.valueOf(source);
    return tagged ? this.context.journal.fetch(tagged) : value && toTaggedJson(value);
  }

  private storedOf(id: string): StoredResult | undefined {
    return this.context.journal.state.steps.get(id)?.end?.result;
  }

  private countReads({ reads }: PlannedStep, change: number): void {
    for (const id of reads ?? [undefined]) this.readers.set(id, (this.readers.get(id) ?? 0) + change);
  }
}
