import {
  type Assignment,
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
  let bounded: ReadonlySet<Node> | undefined;
  const isBounded = (node: Node): boolean => {
    bounded ??= boundedReads(checked);
    return bounded.has(node);
  };
  return (root) => {
    let reason: string | undefined;
    const callees: Signature[] = [];
    walk(root, (node) => {
      if (reason !== undefined) return false;
      const failure = failureAt(checked, node);
      reason = effectAt(checked, node, root) ?? (failure && !isBounded(node) ? failure : undefined);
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
    const divides = node.links.some(({ operator, operand }) => "/%".includes(operator) && !isNonZero(operand));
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

function isNonZero(divisor: Expression): boolean {
  const inner = withoutParentheses(divisor);
  if (inner.kind === "unary") return isNonZero(inner.operand);
  if (inner.kind === "chain") {
    return (
      isNonZero(inner.first) && inner.links.every(({ operator, operand }) => operator === "*" && isNonZero(operand))
    );
  }
  return (inner.kind === "int" || inner.kind === "float") && inner.value !== 0;
}

function isWithin(inner: Span, outer: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/**
 * The callees of the `list_get` calls that cannot fail, since they stand in the usual counting loop:
 * `let mut i = 0`, `while i < list_len(xs) { list_get(xs, i) ... i = i + 1 }`.
 */
export function boundedReads(checked: CheckedFunction): ReadonlySet<Node> {
  const initial = new Map<Referent | undefined, Expression>();
  const assignments = new Map<Referent | undefined, Assignment[]>();
  const loops: While[] = [];
  walk(checked.item, (node) => {
    if (node.kind === "let" && node.name) initial.set(checked.referentOf(node.name), node.value);
    else if (node.kind === "assignment") addTo(assignments, checked.referentOf(node.target), node);
    else if (node.kind === "while") loops.push(node);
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

  const reads = new Set<Node>();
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
      for (const callee of found) reads.add(callee);
    }
  }
  return reads;
}

function isNatural(value: Expression | undefined): boolean {
  return value?.kind === "int" && value.value >= 0;
}
