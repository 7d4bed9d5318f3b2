import type { Clause, Expression, Item, Pattern, Span, Statement, TypeNode } from "./ast";

/** Whatever has a `kind`. Names, arms, parameters and fields are reached through the node that holds them. */
export type Node = Item | Clause | Statement | Pattern | TypeNode;

/** Visits a node and all below it in source order, parents first. Returning `false` skips what is below a node. */
export function walk(root: Node, visit: (node: Node, parent: Node | undefined) => unknown): void {
  const descend = (node: Node, parent: Node | undefined): void => {
    if (visit(node, parent) === false) return;
    for (const child of childrenOf(node)) descend(child, node);
  };
  descend(root, undefined);
}

/**
 * The nodes around an offset in the item, from the item inward. A node holds both its ends; where two touch, the later
 * one wins. A bracket that is never closed reaches to the next token, so it holds a cursor in half-typed code.
 */
export function pathAt(item: Item, offset: number): Node[] {
  const holds = (span: Span): boolean => span.start <= offset && offset <= span.end;
  const path: Node[] = [];
  for (let node: Node | undefined = item; node; node = childrenOf(node).findLast(holds)) path.push(node);
  return path;
}

const STATEMENT_KINDS: ReadonlySet<string> = new Set([
  "let",
  "assignment",
  "return",
  "while",
  "for",
  "break",
  "continue",
]);

export function isExpression(statement: Statement): statement is Expression {
  return !STATEMENT_KINDS.has(statement.kind);
}

/** In source order. */
export function childrenOf(node: Node): readonly Node[] {
  switch (node.kind) {
    case "function":
      return present([...node.parameters.map(({ type }) => type), node.result, ...node.clauses, node.body]);
    case "record":
      return node.fields.map(({ type }) => type);
    case "enum":
      return present(node.variants.map(({ payload }) => payload));
    case "intent":
      return [node.text];
    case "requires":
    case "ensures":
      return [node.condition];
    case "named-type":
      return node.arguments;
    case "function-type":
      return [...node.parameters, node.result];
    case "let":
      return present([node.type, node.value]);
    case "assignment":
    case "return":
    case "wrap":
    case "emit":
      return present([node.value]);
    case "while":
      return [node.condition, node.body];
    case "for":
      return [node.list, node.body];
    case "list":
      return node.items;
    case "map":
      return node.entries.flatMap(({ key, value }) => [key, value]);
    case "record-literal":
      return present([node.base, ...node.fields.map(({ value }) => value)]);
    case "variant-literal":
    case "variant-pattern":
      return present([node.payload]);
    case "unary":
      return [node.operand];
    case "chain":
      return [node.first, ...node.links.map(({ operand }) => operand)];
    case "call":
      return [node.callee, ...node.arguments];
    case "field":
      return [node.record];
    case "if":
      return present([...node.branches.flatMap(({ condition, body }) => [condition, body]), node.otherwise]);
    case "match":
      return [node.subject, ...node.arms.flatMap(({ pattern, body }) => [pattern, body])];
    case "block":
      return node.statements;
    case "parenthesized":
    case "wrap-pattern":
      return [node.inner];
    case "spawn":
      return [node.target];
    case "send":
      return [node.target, node.message];
    default:
      return [];
  }
}

function present(nodes: readonly (Node | undefined)[]): Node[] {
  return nodes.filter((node) => node !== undefined);
}
