import { type Call, type If, keywordOf, type Span, type Statement } from "../../../grammar/ast";
import { isExpression, type Node, walk } from "../../../grammar/walk";
import type { CheckedFunction, Referent } from "../../language/module";
import { differs, type Found } from "./difference";
import {
  type Callee,
  type FlatProgram,
  type FunctionFacts,
  faultsThroughCalls,
  isSound,
  targetOf,
} from "./flat-program";

/** What some code may give on the reference, where we give `()`. */
interface Outcome {
  /** An expression with a value of its own. */
  readonly value: Span | undefined;
  /** Functions without a result type, which pass on whatever they end in. */
  readonly callees: readonly Callee[];
}

/**
 * We drop the last value of a function with no `->` and of an `if` with no `else`. The reference passes it on, which shows
 * only where that value is used, or is `main`'s.
 */
export function droppedValues(
  program: FlatProgram,
  facts: FunctionFacts,
  withLoneIf: readonly CheckedFunction[],
): Found[] {
  const droppedIn = (checked: CheckedFunction): Span | undefined =>
    givesUnit(checked) ? facts.of(checked, resultOf).value : undefined;
  const isAnyDropped = program.modules.some((module) => module.functionsWhere(givesUnit).some(droppedIn));
  const droppedBehind = faultsThroughCalls(program, droppedIn, (each) =>
    givesUnit(each) ? facts.of(each, resultOf).callees : [],
  );
  const passes = ({ value, callees }: Outcome): boolean => !!value || callees.some(droppedBehind);
  const found: Found[] = [];
  for (const checked of isAnyDropped ? program.own.functionsWhere(usesUnits) : withLoneIf) {
    for (const site of facts.of(checked, usedUnits)) {
      if (!passes(site)) continue;
      const { node } = site;
      const difference = node.kind === "if" ? differs(keywordOf(node, "if"), NO_ELSE) : differs(node.callee, NO_RESULT);
      found.push([checked.item, difference]);
    }
  }
  for (const checked of isAnyDropped ? program.own.functionsWhere(givesUnit) : []) {
    const read = droppedBehind(checked.signature) ? readOfResult(checked) : undefined;
    if (read) found.push([checked.item, differs(read, RESULT)]);
  }
  const main = program.own.functionNamed("main");
  const last = main?.item.body?.statements.at(-1);
  if (main && last && givesUnit(main) && droppedBehind(main.signature)) {
    found.push([main.item, differs(facts.of(main, resultOf).value ?? last, MAIN)]);
  }
  return found;
}

const NO_ELSE = {
  fact: "An `if` without `else` gives `()` here, but the reference passes on the value of its block.",
  wayOut: "Add an `else`, or keep the value out of the block's end.",
};
const NO_RESULT = {
  fact: "This call gives `()` here, but the reference passes on the last value of a function that has no result type.",
  wayOut: "Give the function a result type, or end it with `return`.",
};
const RESULT = {
  fact: "`result` is `()` here, but on the reference it is the last value of this function.",
  wayOut: "Give the function a result type.",
};
const MAIN = {
  fact: "`main` has no result type, so it gives `()` here, but the reference gives this value.",
  wayOut: "Give `main` a result type, or end it with `return`.",
};

function givesUnit(checked: CheckedFunction): boolean {
  return checked.signature.result.kind === "unit" && isSound(checked);
}

function readOfResult(checked: CheckedFunction): Span | undefined {
  let read: Span | undefined;
  for (const clause of checked.item.clauses) {
    walk(clause, (node) => {
      const referent = node.kind === "reference" ? checked.referentOf(node) : undefined;
      if (referent?.kind === "local" && referent.origin === "result") read ??= node;
    });
  }
  return read;
}

function resultOf(checked: CheckedFunction): Outcome {
  return outcomeOf(checked, checked.item.body);
}

function outcomeOf(checked: CheckedFunction, root: Statement | undefined): Outcome {
  let value: Span | undefined;
  const callees: Callee[] = [];
  const pending = [root];
  for (const node of pending) {
    if (!node || !isExpression(node)) continue;
    if (node.kind === "block") pending.push(node.statements.at(-1));
    else if (node.kind === "parenthesized") pending.push(node.inner);
    else if (node.kind === "match") for (const { body } of node.arms) pending.push(body);
    else if (node.kind === "if")
      for (const { body } of [...node.branches, { body: node.otherwise }]) pending.push(body);
    else if (!["unit", "never", "unknown"].includes(checked.typeOf(node).kind)) value ??= node;
    else if (node.kind === "call") {
      const callee = targetOf(checked, node);
      if (callee !== "builtin") callees.push(callee);
    }
  }
  return { value, callees };
}

/** The calls and the `if`s without `else` whose value is `()` and is used. */
function usedUnits(checked: CheckedFunction): (Outcome & { readonly node: Call | If })[] {
  const sites: (Outcome & { readonly node: Call | If })[] = [];
  const unused = new Set<Node | undefined>();
  if (!isSound(checked)) return sites;
  const read = new Set<Referent | undefined>();
  walk(checked.item, (node) => void (node.kind === "reference" && read.add(checked.referentOf(node))));
  walk(checked.item, (node, parent) => {
    if (parent?.kind === "let" && !(parent.name && read.has(checked.referentOf(parent.name)))) unused.add(node);
    else if (parent && isUnused(checked, node, parent, unused.has(parent))) unused.add(node);
    else if (
      (node.kind === "if" && !node.otherwise) ||
      (node.kind === "call" && checked.typeOf(node).kind === "unit")
    ) {
      sites.push({ node, ...outcomeOf(checked, node) });
    }
  });
  return sites;
}

function usesUnits(checked: CheckedFunction): boolean {
  return usedUnits(checked).length > 0;
}

/** A value that only becomes that of a function without a result, or of an `if` without `else`, is judged there. */
function isUnused(checked: CheckedFunction, node: Node, parent: Node, isParentUnused: boolean): boolean {
  switch (parent.kind) {
    case "function":
      return checked.signature.result.kind === "unit";
    case "block":
      return isParentUnused || node !== parent.statements.at(-1);
    case "while":
    case "for":
      return node === parent.body;
    case "if":
      return node.kind === "block" && (isParentUnused || !parent.otherwise);
    case "match":
      return isParentUnused && node !== parent.subject;
    case "parenthesized":
      return isParentUnused;
    default:
      return false;
  }
}
