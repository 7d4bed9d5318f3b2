import type * as Syntax from "../../../grammar/ast";
import { keywordOf, withoutParentheses } from "../../../grammar/ast";
import { walk } from "../../../grammar/walk";
import { CAPABILITIES, type Capability } from "../../capabilities/capabilities";
import { namesIn } from "../../capabilities/capability-set";
import type { CheckedFunction, Local } from "../module";
import { ACTOR, type Type, UNIT, UNKNOWN } from "../types";
import { type BuiltinCall, builtinSuccess, builtinValue } from "./builtin-values";
import { type Branch, ControlFlow, type SureCalls } from "./control";
import {
  type Call,
  CONSTANT,
  computed,
  either,
  holding,
  ITEM,
  type Key,
  MAP_KEY,
  type Message,
  partOf,
  Strength,
  SUCCESS_KEY,
  type Value,
} from "./values";

/** One function, as what each of its values may come from. This is the only reading of statements that the analyses have. */
export interface ValueGraph {
  readonly result: Value;
  /** Whether it gets to its end, the limits on a run and failed calls of the gateway aside. */
  readonly success: Value;
  /** In the order in which they are made. Code that follows a jump is left out. */
  readonly calls: readonly Call[];
  readonly messages: readonly Message[];
  readonly sureCalls: SureCalls;
  /** Those that need no capability. */
  readonly builtinCalls: readonly BuiltinCall[];
}

const GRAPHS = new WeakMap<CheckedFunction, ValueGraph>();

/** A checked function never changes, and an edit replaces only those that it touches, so each is read once. */
export function valueGraphOf(checked: CheckedFunction): ValueGraph {
  let graph = GRAPHS.get(checked);
  if (!graph) {
    graph = new GraphBuilder(checked).build();
    GRAPHS.set(checked, graph);
  }
  return graph;
}

/** Stands for what broken code leaves open. */
const UNCLEAR = computed([], UNKNOWN);

class GraphBuilder {
  private readonly flow: ControlFlow;
  private readonly calls: Call[] = [];
  private readonly messages: Message[] = [];
  private readonly builtinCalls: BuiltinCall[] = [];
  private readonly checks: Value[] = [];
  private readonly results: Value[] = [];

  constructor(private readonly checked: CheckedFunction) {
    this.flow = new ControlFlow(checked.signature.parameters.length > 0 && checked.signature.name !== "main");
  }

  build(): ValueGraph {
    const { flow, calls, messages, builtinCalls } = this;
    const { item, signature, locals } = this.checked;
    const { sureCalls } = flow;
    const parameters = signature.parameters.map((_, index): Value => ({ kind: "parameter", index }));
    for (const [index, value] of parameters.entries()) flow.define(locals[index] as Local, value);
    this.contracts("requires");
    const [capability] = signature.isHost ? namesIn(signature.declared) : [];
    const last = capability
      ? this.call({ gateway: { capability, name: signature.name } }, parameters, signature.result, item.name ?? item)
      : item.body && this.block(item.body);
    if (!flow.isDead) this.results.push(flow.steered(last ?? UNCLEAR));
    const result = signature.result.kind === "unit" && !capability ? CONSTANT : flow.oneOf(this.results);
    const named = locals.find(({ origin }) => origin === "result");
    if (named) {
      flow.afterBody();
      flow.define(named, result);
      this.contracts("ensures");
    }
    return {
      result,
      success: either([CONSTANT], this.checks, Strength.control),
      calls,
      messages,
      sureCalls,
      builtinCalls,
    };
  }

  private contracts(kind: "requires" | "ensures"): void {
    for (const clause of this.checked.item.clauses) if (clause.kind === kind) this.check(this.value(clause.condition));
  }

  /** Notes that the function may fail here, depending on the value. */
  private check(value: Value): Value {
    if (value !== CONSTANT || this.flow.control !== CONSTANT) this.checks.push(value, this.flow.control);
    return value;
  }

  private block({ statements }: Syntax.Block): Value {
    let last = CONSTANT;
    for (const statement of statements) if (!this.flow.isDead) last = this.statement(statement);
    return last;
  }

  private statement(node: Syntax.Statement): Value {
    const { flow } = this;
    switch (node.kind) {
      case "let":
        this.define(node.name, this.value(node.value));
        break;
      case "assignment": {
        const value = this.value(node.value);
        const local = this.localOf(node.target);
        if (local) flow.assign(local, value);
        break;
      }
      case "return": {
        const value = node.value ? this.value(node.value) : CONSTANT;
        this.results.push(flow.steered(value));
        flow.jump("return");
        break;
      }
      case "break":
      case "continue":
        flow.jump(node.kind);
        break;
      case "while": {
        const test = (): Value[] => [this.value(node.condition)];
        flow.repeat(this.assignedIn(node), test, node.condition, 0, () => this.block(node.body));
        break;
      }
      case "for": {
        const list = this.value(node.list);
        const times = list.kind === "structure" && list.at ? list.parts.length : 0;
        this.define(node.name, partOf(list, ITEM));
        const test = (): Value[] => [list];
        flow.repeat(this.assignedIn(node.body), test, node.list, times, () => this.block(node.body));
        break;
      }
      default:
        return this.value(node);
    }
    return CONSTANT;
  }

  private value(node: Syntax.Expression): Value {
    switch (node.kind) {
      case "reference": {
        const referent = this.checked.referentOf(node);
        if (referent?.kind === "function") return { kind: "function", signature: referent.signature };
        return (referent?.kind === "local" && this.flow.read(referent)) || UNCLEAR;
      }
      case "string":
        return { kind: "text", literal: node };
      case "int":
      case "float":
      case "bool":
      case "unit":
      case "none":
        return CONSTANT;
      case "call":
        return this.writtenCall(node);
      case "chain":
        return this.chain(node);
      case "unary":
        return this.calculated([this.value(node.operand)], this.checked.typeOf(node));
      case "parenthesized":
        return this.value(node.inner);
      case "field":
        return partOf(this.value(node.record), node.name?.text ?? "", node.name);
      case "wrap":
        return holding(node.wrapper, this.value(node.value));
      case "variant-literal":
        return node.payload ? holding(node.name?.text ?? "", this.value(node.payload)) : CONSTANT;
      case "list":
        return { kind: "structure", parts: node.items.map((item) => [ITEM, this.value(item)]), at: node };
      case "map": {
        const parts = node.entries.flatMap(({ key, value }): [Key, Value][] => [
          [MAP_KEY, this.value(key)],
          [ITEM, this.value(value)],
        ]);
        const keys = parts.filter(([key]) => key === MAP_KEY).map(([, value]) => value);
        return either([{ kind: "structure", parts }], keys);
      }
      case "record-literal":
        return this.record(node);
      case "block":
        return this.block(node);
      case "if":
        return this.flow.branch([
          ...node.branches.map(({ condition, body }) => ({
            test: () => [this.value(condition)],
            run: () => this.block(body),
            at: condition,
          })),
          otherwise(() => (node.otherwise ? this.block(node.otherwise) : CONSTANT)),
        ]);
      case "match": {
        const subject = this.value(node.subject);
        const arm = ({ pattern, body }: Syntax.Arm): Branch => ({
          test: () => this.pattern(pattern, subject),
          run: () => this.value(body),
          at: node.subject,
        });
        const last = node.arms.at(-1)?.pattern.kind;
        if (last === "int" || last === "float" || last === "string") this.check(subject);
        return node.arms.length > 0 ? this.flow.branch(node.arms.map(arm)) : UNCLEAR;
      }
      case "spawn":
      case "send":
      case "emit":
        return this.keyword(node);
      case "receive": {
        const message: Message = {
          kind: "message",
          type: this.checked.typeOf(node),
          control: this.flow.control,
          at: node,
        };
        this.messages.push(message);
        return message;
      }
      case "missing":
        return UNCLEAR;
    }
  }

  /** The fields that a spread brings are named one by one, so that a replaced field is left behind. */
  private record(node: Syntax.RecordLiteral): Value {
    const base = node.base && this.value(node.base);
    const parts = new Map(node.fields.map(({ name, value }) => [name.text, this.value(value)]));
    const type = this.checked.typeOf(node);
    for (const { name } of type.kind === "record" ? type.fields : []) {
      if (base && !parts.has(name)) parts.set(name, partOf(base, name));
    }
    return { kind: "structure", parts: [...parts] };
  }

  private chain(node: Syntax.Chain): Value {
    const { first, links } = node;
    const operator = links[0]?.operator;
    const type = this.checked.typeOf(node);
    if (operator === "&&" || operator === "||") {
      let left = this.value(first);
      for (const { operand } of links) {
        const known = left;
        const right = { test: () => [known], run: () => this.value(operand), at: first };
        left = computed([known, this.flow.branch([right, otherwise(() => CONSTANT)])], UNIT);
      }
      return left;
    }
    const parts = [this.value(first), ...links.map(({ operand }) => this.value(operand))];
    return type.kind === "string" ? { kind: "joined", parts } : this.calculated(parts, type);
  }

  /** An Int may overflow, or be divided by zero. */
  private calculated(operands: readonly Value[], type: Type): Value {
    const value = computed(operands, type);
    return type.kind === "int" || type.kind === "float" ? this.check(value) : value;
  }

  /** Binds the pattern's names, and gives the values that it looks at. */
  private pattern(pattern: Syntax.Pattern, subject: Value): Value[] {
    switch (pattern.kind) {
      case "binding":
        this.define(pattern, subject);
        return [];
      case "wildcard":
        return [];
      case "wrap-pattern":
        return [subject, ...this.pattern(pattern.inner, partOf(subject, pattern.wrapper))];
      case "variant-pattern": {
        const { payload, name } = pattern;
        return [subject, ...(payload ? this.pattern(payload, partOf(subject, name?.text ?? "")) : [])];
      }
      default:
        return [subject];
    }
  }

  private writtenCall(node: Syntax.Call): Value {
    const { checked } = this;
    const at = withoutParentheses(node.callee);
    const referent = at.kind === "reference" ? checked.referentOf(at) : undefined;
    const written = node.arguments;
    const values = written.map((argument) => this.value(argument));
    const result = checked.typeOf(node);
    if (referent?.kind !== "builtin") return this.call({ callee: this.value(at), written }, values, result, at);
    const { builtin } = referent;
    const { capability, name, extraArguments } = builtin;
    if (capability) {
      const literal = (value: string): Syntax.StringLiteral => ({
        kind: "string",
        value,
        start: at.start,
        end: at.end,
      });
      const extras = extraArguments.map((extra) => this.value(literal(extra)));
      return this.call({ gateway: { capability, name }, written }, [...values, ...extras], result, at);
    }
    const call = (callee: Value, given: readonly Value[], steering: Value): Value => {
      const run = (): Value => this.call({ callee }, given, UNKNOWN, at);
      return this.flow.branch([{ test: () => [steering], run }, otherwise(() => CONSTANT)]);
    };
    const builtinCall = { builtin, values, types: written.map((each) => checked.typeOf(each)), result, call, at: node };
    this.builtinCalls.push(builtinCall);
    const success = builtinSuccess(builtinCall);
    if (success) this.check(success);
    return builtinValue(builtinCall);
  }

  private keyword(node: Syntax.Spawn | Syntax.Send | Syntax.Emit): Value {
    const { name: capability } = CAPABILITIES.find(({ keyword }) => keyword === node.kind) as Capability;
    const written = node.kind === "emit" ? [node.value] : node.kind === "send" ? [node.target, node.message] : [];
    const values = written.map((each) => this.value(each));
    const gateway = { capability, name: node.kind };
    const type = node.kind === "spawn" ? ACTOR : UNIT;
    const call = this.call({ gateway, written }, values, type, keywordOf(node, node.kind));
    if (node.kind !== "spawn") return node.kind === "emit" ? (values[0] as Value) : CONSTANT;
    this.call({ callee: this.value(withoutParentheses(node.target)), isSpawned: true }, [], UNKNOWN, node.target);
    return call;
  }

  private call(target: Partial<Call>, values: readonly Value[], type: Type, at: Syntax.Span): Call {
    const { callee, gateway, isSpawned = false, written = [] } = target;
    const { control, sureCalls } = this.flow;
    const call: Call = { kind: "call", callee, gateway, isSpawned, arguments: values, written, type, control, at };
    this.calls.push(call);
    sureCalls.push(call);
    if (callee) this.check(partOf(call, SUCCESS_KEY));
    return call;
  }

  private define(name: Syntax.Name | undefined, value: Value): void {
    const local = name && this.localOf(name);
    if (local) this.flow.define(local, value);
  }

  private localOf(name: Syntax.Name): Local | undefined {
    const referent = this.checked.referentOf(name);
    return referent?.kind === "local" ? referent : undefined;
  }

  private assignedIn(root: Syntax.Statement): Set<Local> {
    const locals = new Set<Local>();
    walk(root, (node) => {
      const local = node.kind === "assignment" && this.localOf(node.target);
      if (local) locals.add(local);
    });
    return locals;
  }
}

function otherwise(run: () => Value): Branch {
  return { test: () => [], run };
}
