import { type Expression, type Span, type StringLiteral, withoutParentheses } from "../../../grammar/ast";
import { walk } from "../../../grammar/walk";
import type { CapabilityName } from "../../capabilities/capabilities";
import { isFunctionUse, type PlacedFunction, usesCapability } from "../../language/call-graph";
import { addTo } from "../../language/lists";
import type { CheckedFunction, Local, Module, Signature, Use } from "../../language/module";

/** An argument of a use. */
export interface Passed {
  readonly owner: PlacedFunction;
  readonly use: Use;
  readonly index: number;
}

/** A literal with which a String begins. */
export interface TextOrigin {
  readonly owner: PlacedFunction;
  readonly literal: StringLiteral;
  readonly rest: Rest;
}

/** What is joined on to a text. A `path` begins with `/`, `?` or `#`. */
type Rest = "nothing" | "path" | "anything";

export interface TextOrigins {
  readonly origins: readonly TextOrigin[];
  /** Whether some text comes about in a way that cannot be followed. */
  readonly isAnyComputed: boolean;
}

export interface Following {
  /** Besides parameters: `let`s that are never assigned, constant functions and the start of a concatenation. */
  readonly followsConstants?: boolean;
  /** Leaves out what a helper passes on only after a branch, since it may pass on just some of what it is given. */
  readonly isOnlySure?: boolean;
}

/** For a finding, which must not be false. */
export const SURE_TEXTS: Following = { followsConstants: true, isOnlySure: true };

interface Trail {
  readonly owner: PlacedFunction;
  readonly expression: Expression | undefined;
  /** Where the text leaves this function. */
  readonly exit: Span;
  readonly rest: Rest;
}

/** Follows String arguments back to their literals, among these functions. */
export function textOrigins(
  functions: readonly PlacedFunction[],
  starts: readonly Passed[],
  { followsConstants = false, isOnlySure = false }: Following,
): TextOrigins {
  const queue = starts.map((start) => trailOf(start, "nothing"));
  const origins: TextOrigin[] = [];
  const followed = { nothing: new Set<object>(), path: new Set<object>(), anything: new Set<object>() };
  const index = new FlowIndex(functions);
  let isAnyComputed = false;
  for (const trail of queue) {
    const { owner, exit, rest } = trail;
    const expression = trail.expression && withoutParentheses(trail.expression);
    const local = expression?.kind === "reference" ? owner.checked.referentOf(expression) : undefined;
    const parameter = local?.kind === "local" && local.origin === "parameter" ? local : undefined;
    const place = parameter ?? expression;
    if (place && followed[rest].has(place)) continue;
    if (parameter && isOnlySure && index.outlineOf(owner.checked).firstBranch < exit.start) continue;
    if (place) followed[rest].add(place);
    if (expression?.kind === "string") origins.push({ owner, literal: expression, rest });
    else if (parameter)
      for (const each of index.argumentsFor(owner.checked, parameter)) queue.push(trailOf(each, rest));
    else {
      const next = expression && followsConstants ? throughConstant(index, trail, expression) : undefined;
      if (next) queue.push(next);
      else isAnyComputed = true;
    }
  }
  return { origins, isAnyComputed };
}

/** Undefined for a function that is named but not called. */
export function argumentOf(use: Use, index: number): Expression | undefined {
  const argument = use.kind === "keyword" ? undefined : use.call?.arguments[index];
  return argument && withoutParentheses(argument);
}

/** Whether a literal in the module could be followed to a call of the capability. */
export function mayHoldTextFor({ functions }: Module, name: CapabilityName): boolean {
  return functions.some((checked) => usesCapability(checked, name) || constantOf(checked) !== undefined);
}

/** The body of a function that takes nothing and is one String expression: the language's only kind of constant. */
function constantOf({ item, signature }: CheckedFunction): Expression | undefined {
  const [only, second] = item.body?.statements ?? [];
  if (!only || second || signature.parameters.length > 0 || signature.result.kind !== "string") return undefined;
  return only.kind === "string" || only.kind === "chain" || only.kind === "call" ? only : undefined;
}

function trailOf({ owner, use, index }: Passed, rest: Rest): Trail {
  const expression = argumentOf(use, index);
  return { owner, expression, exit: expression ?? use, rest };
}

function throughConstant(index: FlowIndex, trail: Trail, expression: Expression): Trail | undefined {
  const { checked } = trail.owner;
  if (expression.kind === "reference") {
    const local = checked.referentOf(expression);
    return local?.kind === "local"
      ? { ...trail, expression: index.outlineOf(checked).lets.get(local.name.start) }
      : undefined;
  }
  if (expression.kind === "chain") {
    const [link] = expression.links;
    if (!link || !expression.links.every(({ operator }) => operator === "++" || operator === "+")) return undefined;
    const isPath = link.operand.kind === "string" && /^[/?#]/.test(link.operand.value);
    return { ...trail, expression: expression.first, rest: isPath ? "path" : "anything" };
  }
  if (expression.kind !== "call" || expression.callee.kind !== "reference") return undefined;
  const callee = checked.referentOf(expression.callee);
  const owner = callee?.kind === "function" ? index.functionOf(callee.signature) : undefined;
  return owner && { ...trail, owner, expression: constantOf(owner.checked) };
}

const BRANCHES: ReadonlySet<string> = new Set(["if", "match", "while", "for", "&&", "||"]);

interface Outline {
  /** The values of the `let`s that are never assigned, by where their names start. */
  readonly lets: ReadonlyMap<number, Expression>;
  readonly firstBranch: number;
}

function outline({ item }: CheckedFunction): Outline {
  const lets = new Map<number, Expression>();
  let firstBranch = Number.POSITIVE_INFINITY;
  walk(item, (node) => {
    if (node.kind === "let" && node.name && !node.isMutable) lets.set(node.name.start, node.value);
    const link = node.kind === "chain" ? node.links.find(({ operator }) => BRANCHES.has(operator)) : undefined;
    const branch = BRANCHES.has(node.kind) ? node : link;
    if (branch) firstBranch = Math.min(firstBranch, branch.start);
  });
  return { lets, firstBranch };
}

/** Each table is made on first need, since most arguments are literals as they stand. */
class FlowIndex {
  private callers: Map<string, Omit<Passed, "index">[]> | undefined;
  private placed: Map<string, PlacedFunction> | undefined;
  private readonly outlines = new Map<CheckedFunction, Outline>();

  constructor(private readonly functions: readonly PlacedFunction[]) {}

  argumentsFor({ signature }: CheckedFunction, parameter: Local): Passed[] {
    if (!this.callers) {
      this.callers = new Map();
      for (const owner of this.functions) {
        for (const use of owner.checked.uses.filter(isFunctionUse))
          addTo(this.callers, keyOf(use.callee), { owner, use });
      }
    }
    return (this.callers.get(keyOf(signature)) ?? []).map((caller) => ({ ...caller, index: parameter.index }));
  }

  functionOf(signature: Signature): PlacedFunction | undefined {
    this.placed ??= new Map(this.functions.map((each) => [keyOf(each.checked.signature), each]));
    return this.placed.get(keyOf(signature));
  }

  outlineOf(checked: CheckedFunction): Outline {
    const found = this.outlines.get(checked) ?? outline(checked);
    this.outlines.set(checked, found);
    return found;
  }
}

function keyOf({ name, file }: Signature): string {
  return `${name}:${file}`;
}
