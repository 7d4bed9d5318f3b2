import type { Span } from "../../../grammar/ast";
import { addTo } from "../lists";
import type { Local } from "../module";
import { type Call, CONSTANT, type Either, either, filtered, isScalar, Strength, type Value } from "./values";

/** The calls that every run makes if it comes this way, in order. */
export type SureCalls = (
  | Call
  | { readonly oneOf: SureCalls[] }
  | { readonly times: number; readonly body: SureCalls }
)[];

export interface Branch {
  /** Evaluates the branch's condition, and gives the values that decide it. */
  test(): readonly Value[];
  run(): Value;
  readonly at?: Span;
}

type ExitKind = "return" | "break" | "continue";

interface Loop {
  /** For each variable that the loop assigns, its value at the start of a turn and its values when the loop ends. */
  readonly variables: ReadonlyMap<number, { readonly head: Either; readonly last: Value[] }>;
}

/** Keeps track of a function's variables, and of what decides that a statement runs, through branches, loops and jumps. */
export class ControlFlow {
  /** Whatever decides whether, and how often, the code at this point runs. */
  control: Value = CONSTANT;
  isDead = false;
  sureCalls: SureCalls = [];
  private readonly values: (Value | undefined)[] = [];
  /** Each assignment with the value that it replaced, so that a branch can be taken back without copying all variables. */
  private readonly trail: (readonly [number, Value | undefined])[] = [];
  private readonly history = new Map<number, Value[]>();
  /** The jumps so far whose target lies outside the code that is being read. */
  private readonly exits: { readonly kind: ExitKind; readonly control: Value }[] = [];
  private loop: Loop | undefined;
  /** Changes at each branch. A variable that is read under another than it was set under may have been tested. */
  private guard = 0;
  private guardCount = 0;
  private readonly setUnder: number[] = [];

  /** In a helper, the arguments may rule out a branch. */
  constructor(private readonly isHelper: boolean) {}

  read({ index, type }: Local): Value | undefined {
    const value = this.values[index];
    const mayBeTested = this.setUnder[index] !== this.guard && value?.kind !== "text" && !isScalar(type);
    return value && mayBeTested ? filtered(value) : value;
  }

  define({ index, isMutable }: Local, value: Value): void {
    this.values[index] = value;
    this.setUnder[index] = this.guard;
    if (isMutable) addTo(this.history, index, value);
  }

  assign({ index }: Local, value: Value): void {
    const steered = this.steered(value);
    this.set(index, steered);
    addTo(this.history, index, steered);
  }

  /** The value as one that is there only if the code at this point runs. */
  steered(value: Value): Value {
    return this.control === CONSTANT ? value : either([value], [this.control], Strength.control);
  }

  steerBy(conditions: readonly Value[], at?: Span): void {
    const by = conditions.filter((condition) => condition !== CONSTANT);
    if (by.length === 0) return;
    this.control = { kind: "either", options: [this.control], by, strength: Strength.control, isFiltered: false, at };
  }

  oneOf(options: Value[]): Value {
    return options.length > 1 && this.isHelper ? filtered(either(options)) : either(options);
  }

  /** Reads branches of which the first whose condition holds is taken, and gives the value of that one. */
  branch(branches: readonly Branch[]): Value {
    const { control, guard, sureCalls } = this;
    const [start, firstExit] = [this.trail.length, this.exits.length];
    const results: Value[] = [];
    const changes = new Map<number, Value[]>();
    const oneOf: SureCalls[] = [];
    for (const branch of branches) {
      const conditions = branch.test();
      this.steerBy(conditions, branch.at);
      const [tested, afterTest] = [this.control, this.trail.length];
      this.guard = ++this.guardCount;
      this.sureCalls = [];
      oneOf.push(this.sureCalls);
      const value = branch.run();
      if (!this.isDead) {
        results.push(this.steered(value));
        const changed = new Set(this.trail.slice(start).map(([index]) => index));
        for (const index of changed) addTo(changes, index, this.values[index] as Value);
      }
      this.undoTo(afterTest);
      [this.control, this.isDead, this.sureCalls] = [tested, false, []];
    }
    this.undoTo(start);
    for (const [index, values] of changes) {
      const before = this.values[index];
      this.set(index, this.oneOf(before && values.length < results.length ? [before, ...values] : values));
    }
    if (oneOf.every((calls) => calls.length > 0)) sureCalls.push({ oneOf });
    this.leave({ control, guard, sureCalls }, firstExit);
    this.isDead = results.length === 0;
    return this.oneOf(results);
  }

  /** Reads a loop. `begin` evaluates what decides that there is another turn; `times` is how many there surely are. */
  repeat(assigned: Iterable<Local>, begin: Branch["test"], at: Span, times: number, runBody: () => void): void {
    const { control, guard, sureCalls, loop: outer } = this;
    const firstExit = this.exits.length;
    const variables = new Map<number, { head: Either; last: Value[] }>();
    for (const { index } of assigned) {
      const before = this.values[index];
      if (!before) continue;
      const head = filtered(before);
      variables.set(index, { head, last: [] });
      this.set(index, head);
    }
    const turn = filtered(control);
    this.control = turn;
    this.loop = { variables };
    this.steerBy(begin(), at);
    this.noteVariables("break");
    // A condition that calls something is evaluated again only because it held.
    turn.options.push(this.control);
    const body: SureCalls = [];
    this.sureCalls = body;
    runBody();
    if (!this.isDead) this.noteVariables("continue");
    const exits = this.exits.splice(firstExit);
    for (const exit of exits) if (exit.kind !== "continue") turn.options.push(exit.control);
    for (const exit of exits) if (exit.kind === "return") this.exits.push(exit);
    for (const [index, { last }] of variables) this.set(index, either(last));
    if (times > 0) sureCalls.push({ times: exits.some(({ kind }) => kind !== "continue") ? 1 : times, body });
    [this.loop, this.isDead] = [outer, false];
    this.leave({ control, guard, sureCalls }, firstExit);
  }

  jump(kind: ExitKind): void {
    if (kind !== "return") this.noteVariables(kind);
    this.exits.push({ kind, control: this.control });
    this.isDead = true;
  }

  /** Goes on after the body, where every `return` arrives. */
  afterBody(): void {
    [this.control, this.isDead] = [CONSTANT, false];
    for (const [index, values] of this.history) this.values[index] = filtered(either(values));
  }

  private noteVariables(kind: "break" | "continue"): void {
    for (const [index, { head, last }] of this.loop?.variables ?? []) {
      (kind === "break" ? last : head.options).push(this.values[index] as Value);
    }
  }

  /** What follows a branch or a loop runs only if no jump out of it was taken. */
  private leave(before: { control: Value; guard: number; sureCalls: SureCalls }, firstExit: number): void {
    const byKind = new Map<ExitKind, Value[]>();
    for (const { kind, control } of this.exits.splice(firstExit)) addTo(byKind, kind, control);
    const exits = [...byKind].map(([kind, controls]) => ({ kind, control: either(controls) }));
    this.exits.push(...exits);
    this.control = either([before.control, ...exits.map(({ control }) => control)]);
    this.guard = exits.length > 0 ? ++this.guardCount : before.guard;
    this.sureCalls = exits.length > 0 ? [] : before.sureCalls;
  }

  private set(index: number, value: Value): void {
    this.trail.push([index, this.values[index]]);
    this.values[index] = value;
  }

  private undoTo(length: number): void {
    for (const [index, value] of this.trail.splice(length).reverse()) this.values[index] = value;
  }
}
