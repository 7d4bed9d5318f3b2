import type { Clause, Expression, Item, Pattern, Span, Statement, TypeNode } from "./ast";

/** Whatever has a `kind`. Names, arms, parameters and fields are reached through the node that holds them. */
export type Node = Item | Clause | Statement | Pattern | TypeNode;

/** Visits a node and all below it in source order, parents first. Returning `false` skips what is below a node. */
export function walk(root: Node, visit: (node: Node, parent: Node | undefined) => unknown): void {
  const descend = (node: Node | undefined, parent: Node | undefined): void => {
    if (node && visit(node, parent) !== false) forEachChild(node, descend);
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

/** The children come in source order. */
export function childrenOf(node: Node): readonly Node[] {
  const children: Node[] = [];
  forEachChild(node, (child) => child && children.push(child));
  return children;
}

/** Absent parts are passed too. Nothing is allocated, since rules walk every function of a file. */
function forEachChild(node: Node, visit: (child: Node | undefined, parent: Node) => unknown): unknown {
  switch (node.kind) {
    // Half of all nodes have no children, so they are tested first.
    case "reference":
    case "int":
    case "string":
      return;
    case "function":
      for (const { type } of node.parameters) visit(type, node);
      visit(node.result, node);
      for (const clause of node.clauses) visit(clause, node);
      return visit(node.body, node);
    case "record":
      for (const { type } of node.fields) visit(type, node);
      return;
    case "enum":
      for (const { payload } of node.variants) visit(payload, node);
      return;
    case "intent":
      return visit(node.text, node);
    case "requires":
    case "ensures":
      return visit(node.condition, node);
    case "named-type":
      for (const type of node.arguments) visit(type, node);
      return;
    case "function-type":
      for (const type of node.parameters) visit(type, node);
      return visit(node.result, node);
    case "let":
      visit(node.type, node);
      return visit(node.value, node);
    case "assignment":
    case "return":
    case "wrap":
    case "emit":
      return visit(node.value, node);
    case "while":
      visit(node.condition, node);
      return visit(node.body, node);
    case "for":
      visit(node.list, node);
      return visit(node.body, node);
    case "list":
      for (const item of node.items) visit(item, node);
      return;
    case "map":
      for (const { key, value } of node.entries) {
        visit(key, node);
        visit(value, node);
      }
      return;
    case "record-literal":
      visit(node.base, node);
      for (const { value } of node.fields) visit(value, node);
      return;
    case "variant-literal":
    case "variant-pattern":
      return visit(node.payload, node);
    case "unary":
      return visit(node.operand, node);
    case "chain":
      visit(node.first, node);
      for (const { operand } of node.links) visit(operand, node);
      return;
    case "call":
      visit(node.callee, node);
      for (const argument of node.arguments) visit(argument, node);
      return;
    case "field":
      return visit(node.record, node);
    case "if":
      for (const { condition, body } of node.branches) {
        visit(condition, node);
        visit(body, node);
      }
      return visit(node.otherwise, node);
    case "match":
      visit(node.subject, node);
      for (const { pattern, body } of node.arms) {
        visit(pattern, node);
        visit(body, node);
      }
      return;
    case "block":
      for (const statement of node.statements) visit(statement, node);
      return;
    case "parenthesized":
    case "wrap-pattern":
      return visit(node.inner, node);
    case "spawn":
      return visit(node.target, node);
    case "send":
      visit(node.target, node);
      return visit(node.message, node);
    default:
      return;
  }
}
