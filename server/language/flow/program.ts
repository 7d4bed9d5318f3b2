import type { Span } from "../../../grammar/ast";
import type { CapabilityName } from "../../capabilities/capabilities";
import { hasCapability } from "../../capabilities/capability-set";
import { type TargetPart, targetLayout } from "../../capabilities/target";
import { addTo, withAdded } from "../lists";
import type { CheckedFunction, PlacedFunction, Signature } from "../module";
import { callersAmong, type FindModule, type ReachedFunction, reachableFrom } from "./call-graph";
import { type Known, KnownValues } from "./known-values";
import { type ValueGraph, valueGraphOf } from "./value-graph";
import { type Call, isScalar } from "./values";

/**
 * A function as some of its calls run it. A helper that takes texts or functions has one instance for each call, so that
 * what one caller sends is not taken to go where another caller's URL points.
 */
export interface Instance {
  readonly function: PlacedFunction;
  readonly graph: ValueGraph;
  /** Whether it is called from outside the program, with arguments that are not known. */
  readonly isEntry: boolean;
  /** False for an entry, and for a function that only computes, whose direct calls are not linked. */
  readonly hasAllCallers: boolean;
  callers: Link[];
  readonly callees: Map<Call, Instance[]>;
}

export interface Link {
  readonly caller: Instance;
  readonly call: Call;
}

export interface GatewayCall {
  readonly capability: CapabilityName;
  /** Of the builtin, the host function or the keyword. */
  readonly name: string;
  readonly instance: Instance;
  readonly call: Call;
  /** Where the user sees it, which for a host function is where that is called. */
  readonly owner: PlacedFunction;
  readonly at: Span;
}

/** What a part of a call's target may be. An implied part is a text; undefined if the signature does not show it. */
export type KnownPart = readonly [TargetPart, readonly Known[] | string | undefined];

/** How far up the callers a recursion is looked for. A longer one is ended by the limit on instances. */
const MAX_RECURSION = 16;
/** Past this many, a call of a function value is taken to reach every function that is named as one. */
const MAX_ROUNDS = 6;

/** The call graph from some entry functions, with calls of function values followed to the functions that they may be. */
export class Program {
  /** Every function that is called, named or spawned, nearest first. */
  readonly functions: readonly ReachedFunction[];
  readonly entries: readonly Instance[];
  /** Those that may lead to the gateway, a function value, a message or a JSON pointer, nearest first. */
  readonly instances: Instance[] = [];
  readonly calls: GatewayCall[] = [];
  readonly known: KnownValues;
  private readonly byName = new Map<string, Map<string, PlacedFunction>>();
  private readonly shared = new Map<CheckedFunction, Instance>();
  private readonly active: ReadonlySet<CheckedFunction>;
  /** How many more calls the instances of helpers may hold. Stacked diamonds would otherwise need exponentially many. */
  private room: number;
  private hasNewCaller = false;
  private named: Map<number, PlacedFunction[]> | undefined;

  constructor(entries: readonly PlacedFunction[], findModule: FindModule) {
    this.functions = reachableFrom(entries, findModule);
    this.room = 200;
    for (const placed of this.functions) {
      const { signature, uses } = placed.checked;
      const inFile = this.byName.get(signature.file) ?? new Map();
      this.byName.set(signature.file, inFile.set(signature.name, placed));
      this.room += 4 * uses.length;
    }
    this.known = new KnownValues((signature) => this.find(signature));
    this.active = this.findActive();
    this.entries = entries.map((entry) => this.create(entry, true));
    for (const entry of this.entries) {
      this.shared.set(entry.function.checked, entry);
      this.instances.push(entry);
    }
    this.linkCalls();
    for (const instance of this.instances) this.noteGatewayCalls(instance);
  }

  /** The instances that a call may run. Undefined for a function value in a function that can have no effect. */
  calleesOf(instance: Instance, call: Call): readonly Instance[] | undefined {
    const linked = instance.callees.get(call);
    if (linked || call.callee?.kind !== "function") return linked;
    const callee = this.find(call.callee.signature);
    return callee && [this.sharedInstance(callee)];
  }

  targetOf({ capability, instance, call }: GatewayCall): KnownPart[] {
    const { signature } = instance.function.checked;
    return targetLayout(capability, call.arguments.length).map(([part, source]) => {
      if (typeof source !== "number") return [part, source];
      const isText = !signature.isHost || signature.parameters[source]?.type.kind === "string";
      const value = call.arguments[source];
      return [part, isText && value ? this.known.of(instance, value) : undefined];
    });
  }

  /** For each instance, the innermost function on some stack that leads to it and that does not declare the capability. */
  undeclaredOnStack(capability: CapabilityName): ReadonlyMap<Instance, PlacedFunction> {
    const found = new Map<Instance, PlacedFunction>();
    for (const each of this.instances) {
      if (!hasCapability(each.function.checked.signature.declared, capability)) found.set(each, each.function);
    }
    for (const [instance, lacking] of found) {
      for (const callee of [...instance.callees.values()].flat()) if (!found.has(callee)) found.set(callee, lacking);
    }
    return found;
  }

  private find({ file, name }: Signature): PlacedFunction | undefined {
    return this.byName.get(file)?.get(name);
  }

  /**
   * Most functions only compute, and are read only if something asks for their result. One that calls `json_get` is
   * linked to its callers all the same, as they may give it the pointer that names the field.
   */
  private findActive(): Set<CheckedFunction> {
    const hasActors = this.functions.some(({ checked }) => checked.uses.some(({ kind }) => kind === "spawned"));
    const isActive = ({ additions, callsValues, signature, uses }: CheckedFunction): boolean =>
      hasActors ||
      callsValues ||
      signature.declared !== 0 ||
      uses.some(({ needs }) => needs !== 0) ||
      additions.some(({ text }) => text === "json_get");
    const all = this.functions.map(({ checked }) => checked);
    const active = new Set(all.filter(isActive));
    if (active.size === this.functions.length) return active;
    const callers = callersAmong(all, ({ callee }) => this.find(callee)?.checked);
    for (const checked of active) for (const caller of callers.get(checked) ?? []) active.add(caller);
    return active;
  }

  private linkCalls(): void {
    let linked = 0;
    for (let round = 0; round === 0 || this.hasNewCaller; round++) {
      this.hasNewCaller = false;
      let hasValueCalls = false;
      for (const [index, instance] of this.instances.entries()) {
        for (const call of instance.graph.calls) {
          const isDirect = call.callee?.kind === "function";
          if (!call.callee || (isDirect && index < linked)) continue;
          hasValueCalls ||= !isDirect;
          for (const callee of this.functionsCalled(instance, call, round)) this.link(instance, call, callee);
        }
      }
      linked = this.instances.length;
      if (!hasValueCalls) return;
      this.known.forgetCallers();
    }
  }

  private functionsCalled(instance: Instance, { callee, arguments: given }: Call, round: number): PlacedFunction[] {
    if (callee?.kind === "function") {
      const placed = this.find(callee.signature);
      return placed && this.active.has(placed.checked) ? [placed] : [];
    }
    const known = callee && round < MAX_ROUNDS ? this.known.of(instance, callee) : undefined;
    const functions = known?.flatMap(({ pieces: [piece] }) => (piece?.kind === "function" ? piece.function : []));
    return functions && functions.length === known?.length ? functions : this.namedAsValues(given.length);
  }

  private namedAsValues(parameterCount: number): PlacedFunction[] {
    if (!this.named) {
      const uses = this.functions.flatMap(({ checked }) => checked.uses);
      this.named = new Map();
      for (const placed of new Set(uses.map((use) => use.kind === "value" && this.find(use.callee)))) {
        if (placed) addTo(this.named, placed.checked.signature.parameters.length, placed);
      }
    }
    return this.named.get(parameterCount) ?? [];
  }

  private link(caller: Instance, call: Call, callee: PlacedFunction): void {
    if (caller.callees.get(call)?.some((each) => each.function.checked === callee.checked)) return;
    const instance = this.recursionOf(caller, callee) ?? this.ownInstance(callee) ?? this.sharedInstance(callee);
    if (instance.callers.length > 0 || instance.isEntry) this.hasNewCaller = true;
    else if (this.active.has(callee.checked)) this.instances.push(instance);
    instance.callers = withAdded(instance.callers, { caller, call });
    addTo(caller.callees, call, instance);
  }

  private recursionOf(caller: Instance, { checked }: PlacedFunction): Instance | undefined {
    let above: Instance | undefined = caller;
    for (let depth = 0; above && depth < MAX_RECURSION; depth++, above = above.callers[0]?.caller) {
      if (above.function.checked === checked) return above;
    }
    return undefined;
  }

  private ownInstance(callee: PlacedFunction): Instance | undefined {
    const { signature, uses } = callee.checked;
    const isPlainHost = signature.isHost && uses.length === 0;
    const mayDiffer = signature.isHost || signature.parameters.some(({ type }) => !isScalar(type));
    if (!isPlainHost && (!mayDiffer || this.room <= 0 || !this.active.has(callee.checked))) return undefined;
    this.room -= uses.length + (isPlainHost ? 0 : 1);
    return this.create(callee, false);
  }

  private sharedInstance(callee: PlacedFunction): Instance {
    const instance = this.shared.get(callee.checked) ?? this.create(callee, false);
    this.shared.set(callee.checked, instance);
    return instance;
  }

  private create(placed: PlacedFunction, isEntry: boolean): Instance {
    const graph = valueGraphOf(placed.checked);
    const hasAllCallers = !isEntry && this.active.has(placed.checked);
    return { function: placed, graph, isEntry, hasAllCallers, callers: [], callees: new Map() };
  }

  private noteGatewayCalls(instance: Instance): void {
    const { signature } = instance.function.checked;
    for (const call of instance.graph.calls) {
      if (!call.gateway) continue;
      const [link] = signature.isHost && call.gateway.name === signature.name ? instance.callers : [];
      const [owner, at] = link ? [link.caller.function, link.call.at] : [instance.function, call.at];
      this.calls.push({ instance, call, owner, at, ...call.gateway });
    }
  }
}
