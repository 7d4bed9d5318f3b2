import {
  type Assignment,
  type ChainLink,
  type Expression,
  type Name,
  type Span,
  type While,
  withoutParentheses,
} from "../../../grammar/ast";
import { type Node, walk } from "../../../grammar/walk";
import { addTo } from "../../language/lists";
import type { CheckedFunction, Referent, Signature } from "../../language/module";
import { targetOf } from "./flat-program";

/** Why running some code could be noticed, overflow aside. */
export interface Hazards {
  /** The first reason in the code itself, worded to follow "it". */
  readonly reason: string | undefined;
  /** The functions that it calls, which may add reasons. */
  readonly callees: readonly Signature[];
}

export function hazardsOfFunction(checked: CheckedFunction): Hazards {
  const { item, signature } = checked;
  if (signature.isHost) return { reason: "calls a host function", callees: [] };
  if (item.clauses.some(({ kind }) => kind !== "intent")) return { reason: "checks a contract", callees: [] };
  return hazardFinder(checked)(item);
}

/** Gives the hazards of any part of the function. */
export function hazardFinder(checked: CheckedFunction): (root: Node) => Hazards {
  let harmless: ReadonlySet<Node> | undefined;
  // Few functions need this, and it takes a walk of its own.
  const isHarmless = (node: Node): boolean => {
    harmless ??= harmlessIn(checked);
    return harmless.has(node);
  };
  return (root) => {
    let reason: string | undefined;
    const callees: Signature[] = [];
    walk(root, (node) => {
      if (reason !== undefined) return false;
      const failure = failureAt(checked, node);
      reason = effectAt(checked, node, root) ?? (failure && !isHarmless(node) ? failure : undefined);
      const target = node.kind === "call" ? targetOf(checked, node) : undefined;
      if (typeof target === "object") callees.push(target);
      return true;
    });
    return { reason, callees };
  };
}

/** Whether it matters when the expression runs, other than for which of two failures comes first. */
export function hasEffect(checked: CheckedFunction, root: Expression): boolean {
  let isFound = false;
  walk(root, (node) => {
    const target = node.kind === "call" ? targetOf(checked, node) : undefined;
    isFound ||= effectAt(checked, node, root) !== undefined || (typeof target === "object" && target.declared !== 0);
    return !isFound;
  });
  return isFound;
}

function effectAt(checked: CheckedFunction, node: Node, root: Node): string | undefined {
  switch (node.kind) {
    case "emit":
    case "spawn":
    case "send":
    case "receive":
      return `uses \`${node.kind}\``;
    case "return":
      return root.kind === "function" ? undefined : "returns from the function";
    case "assignment": {
      const local = checked.referentOf(node.target);
      return local?.kind === "local" && isWithin(local.name, root) ? undefined : `assigns \`${node.target.text}\``;
    }
    case "call":
      return targetOf(checked, node) === "value" ? "calls a function value" : undefined;
    case "reference": {
      const referent = checked.referentOf(node);
      const acts = referent?.kind === "builtin" && (referent.builtin.capability || referent.builtin.writesOutput);
      return acts ? `calls \`${node.text}\`, which has an effect` : undefined;
    }
    default:
      return undefined;
  }
}

function failureAt(checked: CheckedFunction, node: Node): string | undefined {
  if (node.kind === "chain") {
    const divides = node.links.some(isDivision);
    return divides ? "divides by a value that may be zero" : undefined;
  }
  if (node.kind === "match") {
    const isPartial = checked.problems.some((problem) => problem.kind === "missing-cases" && problem.match === node);
    return isPartial ? "has a `match` that may find no arm" : undefined;
  }
  if (node.kind !== "reference") return undefined;
  const referent = checked.referentOf(node);
  return referent?.kind === "builtin" && referent.builtin.canFail
    ? `calls \`${node.text}\`, which can fail`
    : undefined;
}

function isDivision({ operator }: ChainLink): boolean {
  return operator === "/" || operator === "%";
}

function isWithin(inner: Span, outer: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/**
 * What looks as if it could fail, and cannot: the chains that divide only by known numbers, and the callees of the
 * `list_get` calls in the usual counting loop, `let mut i = 0`, `while i < list_len(xs) { list_get(xs, i) ... i = i + 1 }`.
 */
function harmlessIn(checked: CheckedFunction): ReadonlySet<Node> {
  const harmless = new Set<Node>();
  const initial = new Map<Referent | undefined, Expression>();
  const numbers = new Map<Referent | undefined, number>();
  const assignments = new Map<Referent | undefined, Assignment[]>();
  const loops: While[] = [];
  const numberOf = (expression: Expression): number =>
    knownNumber(expression, (name) => numbers.get(checked.referentOf(name)));
  walk(checked.item, (node) => {
    if (node.kind === "let" && node.name) {
      initial.set(checked.referentOf(node.name), node.value);
      if (!node.isMutable) numbers.set(checked.referentOf(node.name), numberOf(node.value));
    } else if (node.kind === "assignment") addTo(assignments, checked.referentOf(node.target), node);
    else if (node.kind === "while") loops.push(node);
    else if (
      node.kind === "chain" &&
      node.links.every((link) => !isDivision(link) || Math.abs(numberOf(link.operand)) > 0)
    )
      harmless.add(node);
  });

  const localOf = (node: Expression | Name | undefined): Referent | undefined =>
    node && "text" in node ? checked.referentOf(node) : undefined;
  const argumentsOf = (node: Node | undefined, builtin: string): readonly Expression[] => {
    const callee = node?.kind === "call" ? localOf(node.callee) : undefined;
    return node?.kind === "call" && callee?.kind === "builtin" && callee.builtin.name === builtin ? node.arguments : [];
  };
  const increases = ({ target, value }: Assignment): boolean =>
    value.kind === "chain" &&
    localOf(value.first) === localOf(target) &&
    value.links.every(({ operator, operand }) => operator === "+" && isNatural(operand));
  const shrinking = new Set([...assignments].flatMap(([local, each]) => (each.every(increases) ? [] : [local])));

  for (const { condition, body } of loops) {
    const link = condition.kind === "chain" && condition.links.length === 1 ? condition.links[0] : undefined;
    if (condition.kind !== "chain" || link?.operator !== "<") continue;
    const counter = localOf(condition.first);
    const bound = localOf(link.operand);
    const list = localOf(argumentsOf(bound ? initial.get(bound) : link.operand, "list_len")[0]);
    if (!counter || !isNatural(initial.get(counter)) || shrinking.has(counter)) continue;
    if (!list || assignments.has(list) || (bound && assignments.has(bound))) continue;
    for (const statement of body.statements) {
      const found: Node[] = [];
      let movesCounter = false;
      walk(statement, (node) => {
        movesCounter ||= node.kind === "assignment" && localOf(node.target) === counter;
        const [read, index] = argumentsOf(node, "list_get");
        if (node.kind === "call" && localOf(read) === list && localOf(index) === counter) found.push(node.callee);
      });
      if (movesCounter) break;
      for (const callee of found) harmless.add(callee);
    }
  }
  return harmless;
}

/** The value of literals and their sums and products, or NaN if it is not known. A product of tiny Floats can be zero. */
function knownNumber(expression: Expression, numberNamed: (name: Name) => number | undefined): number {
  const inner = withoutParentheses(expression);
  if (inner.kind === "int" || inner.kind === "float") return Number(inner.value);
  if (inner.kind === "reference") return numberNamed(inner) ?? Number.NaN;
  if (inner.kind === "unary") return -knownNumber(inner.operand, numberNamed);
  if (inner.kind !== "chain") return Number.NaN;
  return inner.links.reduce(
    (left, { operator, operand }) => {
      const right = knownNumber(operand, numberNamed);
      if (operator === "*") return left * right;
      // A sum of Ints that were rounded could miss a zero.
      if (Math.max(Math.abs(left), Math.abs(right)) > Number.MAX_SAFE_INTEGER) return Number.NaN;
      return operator === "+" ? left + right : operator === "-" ? left - right : Number.NaN;
    },
    knownNumber(inner.first, numberNamed),
  );
}

function isNatural(value: Expression | undefined): boolean {
  return value?.kind === "int" && value.value >= 0;
}
