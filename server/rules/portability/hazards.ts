import { type Expression, type Span, withoutParentheses } from "../../../grammar/ast";
import { type Node, walk } from "../../../grammar/walk";
import type { CheckedFunction, Signature } from "../../language/module";
import { boundedReads } from "./bounded-reads";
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
