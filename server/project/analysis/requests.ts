import type { Expression, Span } from "../../../grammar/ast";
import { setOf } from "../../capabilities/capability-set";
import { isFunctionUse, type PlacedFunction } from "../../language/call-graph";
import type { Use } from "../../language/module";
import { withoutParentheses } from "../../language/syntax";

/** A `net.fetch` call, with as much of it as its text shows. */
export interface Request {
  readonly owner: PlacedFunction;
  /** Enough of the URL to know its host. */
  readonly url: KnownText | undefined;
  readonly method: KnownText | undefined;
}

export interface KnownText {
  readonly text: string;
  readonly span: Span;
}

const NET_FETCH = setOf("net.fetch");
/** Whatever follows such a prefix cannot change the host. */
const PAST_THE_HOST = /^https?:\/\/[^/?#\\\s]+[/?#]/i;

export function requestsIn(functions: readonly PlacedFunction[]): Request[] {
  return functions.flatMap((owner) => owner.checked.uses.filter(isRequest).map((use) => requestOf(owner, use)));
}

export function isRequest(use: Use): boolean {
  return (use.needs & NET_FETCH) !== 0 && (!isFunctionUse(use) || use.callee.isHost);
}

export function literalText(expression: Expression | undefined): KnownText | undefined {
  const inner = expression && withoutParentheses(expression);
  return inner?.kind === "string" ? { text: inner.value, span: inner } : undefined;
}

function requestOf(owner: PlacedFunction, use: Use): Request {
  const given = (use.kind === "keyword" ? undefined : use.call?.arguments) ?? [];
  const url = literalText(given[0]) ?? literalHost(given[0]);
  const method =
    given.length === 1
      ? { text: "GET", span: url?.span ?? use }
      : literalText(given.length === 3 ? given[1] : undefined);
  return { owner, url, method };
}

function literalHost(expression: Expression | undefined): KnownText | undefined {
  const inner = expression && withoutParentheses(expression);
  const isConcatenation =
    inner?.kind === "chain" && inner.links.every(({ operator }) => operator === "++" || operator === "+");
  const prefix = isConcatenation ? literalText(inner.first) : undefined;
  return prefix && PAST_THE_HOST.test(prefix.text) ? prefix : undefined;
}
