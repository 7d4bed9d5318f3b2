import type { Span } from "../../../grammar/ast";
import { BRING_DATA } from "../../capabilities/flow-rules";
import { withAdded } from "../lists";
import type { PlacedFunction, Signature } from "../module";
import { UNKNOWN } from "../types";
import { Actors } from "./actors";
import { AS_HOST, type Field, fieldsAt, fitOf, jsonPathOf, keysOfPointer, pathsEncodedAt, SHAPE } from "./fields";
import { knownText, withZeros } from "./known-values";
import type { GatewayCall, Instance, Program } from "./program";
import { answerFields, unwrapped } from "./sources";
import {
  type Call,
  type Decoded,
  ENTRY,
  forEachSame,
  ITSELF,
  type Path,
  Strength,
  SUCCESS,
  shortened,
  type Value,
  WHOLE,
} from "./values";

/** Something in one program that depends on other things. */
export interface Node {
  inputs: Edge[];
  /** Set where data comes into the program. */
  readonly port?: Port | undefined;
}

export interface Edge {
  readonly from: Node;
  readonly strength: Strength;
  /**
   * A way that leaves a function by its `result` must not enter it by another call's `argument`, or the calls of one
   * helper would mix. What is `shared`, such as a mailbox, is open to all calls.
   */
  readonly kind: "within" | "argument" | "result" | "shared";
  readonly stop?: Stop | undefined;
}

/** A place on a route, with what happens to the data there. */
export interface Stop {
  readonly what:
    | "field"
    | "decoded"
    | "condition"
    | "argument"
    | "result"
    | "through"
    | "sent"
    | "received"
    | "failure";
  readonly owner: PlacedFunction;
  readonly at: Span;
  readonly name?: string;
}

export type Port =
  | { readonly kind: "answer"; readonly call: GatewayCall; readonly field: Field }
  /** What earlier writes have left where the call reads. */
  | { readonly kind: "stored"; readonly call: GatewayCall }
  /** A name that is not known stands for any input. */
  | { readonly kind: "input"; readonly call: GatewayCall; readonly name: string | undefined }
  | { readonly kind: "parameter"; readonly index: number; readonly path: Path }
  /** Whatever decides that the program runs. */
  | { readonly kind: "start" };

export interface Tracing {
  /** Weaker dependences are left out. */
  readonly least: Strength;
  /** Nothing flows out through the result of a trusted function. */
  isTrusted(signature: Signature): boolean;
}

/** One place in one value of one instance. */
interface Fact extends Node {
  readonly instance: Instance;
  readonly value: Value;
  readonly path: Path;
  /** The results of its own function that depend on it. */
  summaries: Map<Summary, Strength> | undefined;
  /** The first fact of a value holds those of its other places. Most values have no others. */
  others: Map<Path, Fact> | undefined;
}

/** Which of a function's parameters one place in its result depends on. Each call applies it to its own arguments. */
interface Summary {
  readonly parameters: Map<Fact, Strength>;
  readonly calls: { readonly result: Fact; readonly call: Call; readonly name: string }[];
}

/** Past this many places in one value, deeper ones are taken together. Only recursive types have so many. */
const MAX_PATHS = 64;
const MAX_FACTS = 400_000;

/** What the values of a program depend on, worked out backwards from those that are asked for. */
export class Dependences {
  /** True if the program was too large, so that dependences are missing. */
  hasGivenUp = false;
  readonly actors: Actors;
  private readonly facts = new Map<Instance, Map<Value, Fact>>();
  private readonly summaries = new Map<Fact, Summary>();
  private readonly gatewayCalls = new Map<Instance, Map<Call, GatewayCall>>();
  private readonly uses = new Map<GatewayCall, Node>();
  private readonly unexpanded: Fact[] = [];
  private readonly spreading: [Fact, Summary, Strength][] = [];
  private factCount = 0;

  constructor(
    readonly program: Program,
    private readonly tracing: Tracing,
  ) {
    for (const each of program.calls) {
      this.gatewayCalls.set(each.instance, (this.gatewayCalls.get(each.instance) ?? new Map()).set(each.call, each));
    }
    this.actors = new Actors(this);
  }

  /** The edges into a node, all of which are then final. */
  inputsOf(node: Node): readonly Edge[] {
    for (;;) {
      const spread = this.spreading.pop();
      const fact = spread ? undefined : this.unexpanded.pop();
      if (spread) this.spread(...spread);
      else if (fact) this.expand(fact);
      else return node.inputs;
    }
  }

  /** All that the call gets, and whether it is made. */
  useBy(gatewayCall: GatewayCall): Node {
    const known = this.uses.get(gatewayCall);
    if (known) return known;
    const { instance, call } = gatewayCall;
    const node: Node = { inputs: [] };
    this.uses.set(gatewayCall, node);
    for (const argument of call.arguments) this.connect(node, this.node(instance, argument, WHOLE), Strength.text);
    this.connectControl(node, instance, call.control, "within");
    return node;
  }

  /** That place in the result of `main`. */
  result(path: Path): Node | undefined {
    const [main] = this.program.entries;
    const isOpen = main && !this.tracing.isTrusted(main.function.checked.signature);
    return isOpen ? this.node(main, main.graph.result, path) : undefined;
  }

  /** Undefined for a value that depends on nothing. */
  node(instance: Instance, value: Value, wanted: Path): Fact | undefined {
    if (value.kind === "constant" || value.kind === "text" || value.kind === "function") return undefined;
    const byValue = this.facts.get(instance) ?? new Map<Value, Fact>();
    const first = byValue.get(value);
    const isFlat = (value.kind === "computed" && !value.encodes) || (value.kind === "joined" && wanted !== AS_HOST);
    const hasRoom = 1 + (first?.others?.size ?? 0) < MAX_PATHS;
    const path = isFlat ? ITSELF : hasRoom || factAt(first, wanted) ? wanted : shortened(wanted, 2);
    const known = factAt(first, path);
    if (known) return known;
    this.hasGivenUp ||= ++this.factCount > MAX_FACTS;
    if (this.hasGivenUp) return undefined;
    const fact: Fact = { inputs: [], instance, value, path, summaries: undefined, others: undefined };
    if (byValue.size === 0) this.facts.set(instance, byValue);
    if (first) first.others = (first.others ?? new Map()).set(path, fact);
    else byValue.set(value, fact);
    this.unexpanded.push(fact);
    return fact;
  }

  connect(
    to: Node | Fact,
    from: Node | undefined,
    strength: Strength,
    kind: Edge["kind"] = "within",
    stop?: Stop,
  ): void {
    if (!from || strength < this.tracing.least) return;
    to.inputs = withAdded(to.inputs, { from, strength, kind, stop });
    if (kind !== "within" || !("summaries" in to) || !to.summaries || !("summaries" in from)) return;
    for (const [summary, limit] of to.summaries) this.spreading.push([from as Fact, summary, weaker(limit, strength)]);
  }

  /** Makes a node depend on whatever decides that the code under `control` runs, in its function and in the callers. */
  connectControl(to: Node, instance: Instance, control: Value, kind: Edge["kind"], stop?: Stop): void {
    this.link(to, instance, control, ITSELF, Strength.control, kind, stop);
    this.link(to, instance, ENTRY, ITSELF, Strength.control, kind, stop);
  }

  /** As `connect`, but a value that is too weak to count is not even looked at. */
  link(
    to: Node,
    instance: Instance,
    value: Value,
    path: Path,
    strength: Strength,
    kind?: Edge["kind"],
    stop?: Stop,
  ): void {
    if (strength >= this.tracing.least) this.connect(to, this.node(instance, value, path), strength, kind, stop);
  }

  private expand(fact: Fact): void {
    const { instance, value, path } = fact;
    const stopAt = (what: Stop["what"], at: Span | undefined, name?: string): Stop | undefined =>
      at && { what, owner: instance.function, at, name };
    const from = (input: Value, inner: Path, strength: Strength, stop?: Stop): void =>
      this.link(fact, instance, input, inner, strength, "within", stop);
    const read = value.kind === "part" ? stopAt("field", value.at, value.key) : undefined;
    forEachSame(value, path, (same, inner) => from(same, inner, Strength.text, read));
    switch (value.kind) {
      case "either":
        for (const each of value.by) from(each, ITSELF, value.strength, stopAt("condition", value.at));
        break;
      case "computed":
        for (const inner of value.encodes ? pathsEncodedAt(value.encodes, path) : [WHOLE]) {
          for (const each of value.from) from(each, inner, value.strength);
        }
        break;
      case "joined":
        for (const part of value.parts) {
          from(part, path === AS_HOST ? path : WHOLE, Strength.text);
          if (path === AS_HOST && this.endsHost(instance, part)) break;
        }
        break;
      case "decoded":
        if (value.pointer) from(value.pointer, WHOLE, Strength.data);
        for (const [inner, strength] of this.pathsDecoded(instance, value, path)) {
          from(value.text, inner, strength, stopAt("decoded", value.at));
        }
        break;
      case "parameter":
      case "entry":
        this.expandFromCallers(fact, value.kind === "parameter" ? value.index : undefined);
        break;
      case "message":
        this.actors.connectMessage(fact, instance, value, path);
        break;
      case "call": {
        const gatewayCall = this.gatewayCalls.get(instance)?.get(value);
        if (gatewayCall) this.expandAnswer(fact, gatewayCall);
        else this.expandResult(fact, value);
        break;
      }
    }
  }

  private endsHost(instance: Instance, part: Value): boolean {
    const texts = this.program.known.of(instance, part).map((known) => knownText(known).text);
    return texts.every((text) => /[/?#]/.test(text.replace(/^\w*:?\/\/+|^\w+:\/$/, "")));
  }

  /** The paths into the JSON text that a path into the decoded `Result` stands for. */
  private pathsDecoded(instance: Instance, { pointer, type }: Decoded, path: Path): [Path, Strength][] {
    const pointers = pointer ? this.program.known.of(instance, pointer) : [{ pieces: [], isWhole: true, isSure: true }];
    return pointers.flatMap((known) => {
      const keys = keysOfPointer(withZeros(known).text);
      // A number is an index if it stands alone. In `"/line" ++ int_to_string(n)` it makes a key that is not known.
      const hasNumberedKey = !knownText(known).isWhole && keys.some((key) => key.includes("0"));
      const isWhole = known.isWhole && !hasNumberedKey;
      const fields = unwrapped(type, path, (wanted, inner) => fieldsAt(wanted, inner, keys));
      return fields.map((field): [Path, Strength] => {
        if (field === SHAPE) return [fitOf(isWhole && type.kind === "result" ? type.ok : UNKNOWN, keys), Strength.data];
        return [isWhole ? jsonPathOf(field) : ITSELF, field.isText ? Strength.text : Strength.data];
      });
    });
  }

  /** Without an index, it is the fact that the function is called at all. */
  private expandFromCallers(fact: Fact, index: number | undefined): void {
    const { instance, path } = fact;
    const { name, isHost } = instance.function.checked.signature;
    for (const { caller, call } of instance.callers) {
      const argument = index === undefined ? undefined : call.arguments[index];
      const stop: Stop | undefined = isHost
        ? undefined
        : { what: "argument", owner: caller.function, at: call.at, name };
      if (argument) this.link(fact, caller, argument, path, Strength.text, "argument", stop);
      if (index !== undefined) continue;
      this.connectControl(fact, caller, call.control, "argument");
      if (call.callee) this.link(fact, caller, call.callee, ITSELF, Strength.control, "argument");
      if (call.isSpawned) this.connect(fact, this.actors.failure(instance), Strength.control, "shared");
    }
    const port: Port = index === undefined ? { kind: "start" } : { kind: "parameter", index, path };
    if (instance.isEntry) this.connect(fact, { inputs: [], port }, Strength.text, "argument");
  }

  private expandAnswer(fact: Fact, gatewayCall: GatewayCall): void {
    const { capability, instance, call } = gatewayCall;
    const port = (from: Port, strength: Strength): void =>
      this.connect(fact, { inputs: [], port: from }, strength, "shared");
    // A model can repeat its prompt, and a failure can quote its arguments.
    for (const argument of call.arguments) this.link(fact, instance, argument, WHOLE, Strength.data);
    for (const field of BRING_DATA.includes(capability) ? answerFields(this.program, gatewayCall, fact.path) : []) {
      port({ kind: "answer", call: gatewayCall, field }, field.isText ? Strength.text : Strength.data);
    }
    const mayFindWrites = capability === "fs.write" && (call.type.kind === "result" || this.actors.catchesFailures);
    if (capability === "db.query" || capability === "fs.read" || mayFindWrites) {
      port({ kind: "stored", call: gatewayCall }, call.type.kind === "string" ? Strength.text : Strength.data);
    }
    if (capability === "actor.spawn") this.connect(fact, this.actors.order(), Strength.control, "shared");
    if (capability !== "step.input") return;
    const names = call.arguments[0] ? this.program.known.of(instance, call.arguments[0]).map(knownText) : [undefined];
    for (const name of names)
      port({ kind: "input", call: gatewayCall, name: name?.isWhole ? name.text : undefined }, Strength.text);
  }

  private expandResult(fact: Fact, call: Call): void {
    const { instance, path } = fact;
    const callees = this.program.calleesOf(instance, call);
    if (call.callee) this.link(fact, instance, call.callee, ITSELF, Strength.control);
    if (!callees) for (const argument of call.arguments) this.link(fact, instance, argument, WHOLE, Strength.text);
    for (const callee of callees ?? []) {
      const { signature } = callee.function.checked;
      const { name, isHost } = signature;
      const [value, inner] = path === SUCCESS ? [callee.graph.success, ITSELF] : [callee.graph.result, path];
      const result = this.tracing.isTrusted(signature) ? undefined : this.node(callee, value, inner);
      if (!result) continue;
      const stop: Stop | undefined = isHost
        ? undefined
        : { what: "result", owner: instance.function, at: call.at, name };
      this.connect(fact, result, Strength.text, "result", stop);
      const summary: Summary = this.summaries.get(result) ?? { parameters: new Map(), calls: [] };
      if (summary.calls.length === 0) this.spreading.push([result, summary, Strength.text]);
      this.summaries.set(result, summary);
      summary.calls.push({ result: fact, call, name });
      for (const [parameter, strength] of summary.parameters)
        this.apply({ result: fact, call, name }, parameter, strength);
    }
  }

  /** Notes that the summary's result depends on the fact, and so on all that the fact depends on in its function. */
  private spread(fact: Fact, summary: Summary, strength: Strength): void {
    if ((fact.summaries?.get(summary) ?? -1) >= strength) return;
    fact.summaries = (fact.summaries ?? new Map()).set(summary, strength);
    if (fact.value.kind === "parameter") {
      summary.parameters.set(fact, strength);
      for (const call of summary.calls) this.apply(call, fact, strength);
    }
    for (const edge of fact.inputs) {
      if (edge.kind === "within") this.spreading.push([edge.from as Fact, summary, weaker(strength, edge.strength)]);
    }
  }

  private apply({ result, call, name }: Summary["calls"][number], { value, path }: Fact, strength: Strength): void {
    const argument = value.kind === "parameter" ? call.arguments[value.index] : undefined;
    const stop: Stop = { what: "through", owner: result.instance.function, at: call.at, name };
    if (argument) this.link(result, result.instance, argument, path, strength, "within", stop);
  }
}

function factAt(first: Fact | undefined, path: Path): Fact | undefined {
  return first?.path === path ? first : first?.others?.get(path);
}

function weaker(one: Strength, other: Strength): Strength {
  return one < other ? one : other;
}
