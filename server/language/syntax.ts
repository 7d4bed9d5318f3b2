import type { Expression, Span } from "../../grammar/ast";

export function withoutParentheses(expression: Expression): Expression {
  let inner = expression;
  while (inner.kind === "parenthesized") inner = inner.inner;
  return inner;
}

/** A node's span alone, to spread into a problem. */
export function spanOf({ start, end }: Span): Span {
  return { start, end };
}

/** The word that a node starts with. */
export function keywordOf(node: Span, keyword: string): Span {
  return { start: node.start, end: node.start + keyword.length };
}
