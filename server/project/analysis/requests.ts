import { type Expression, type Span, withoutParentheses } from "../../../grammar/ast";
import { hasCapability } from "../../capabilities/capability-set";
import { isFunctionUse, locateIn, type PlacedFunction } from "../../language/call-graph";
import type { Location } from "../../language/location";
import type { Use } from "../../language/module";
import { argumentOf, type Following, type TextOrigin, textOrigins } from "./text-origins";

/** What the text of some functions shows of their `net.fetch` calls. */
export interface Requests {
  /** Enough of each URL to know its host. */
  readonly urls: KnownTexts;
  readonly methods: KnownTexts;
}

interface KnownTexts {
  readonly known: readonly PlacedText[];
  /** Whether there can be no others. */
  readonly isComplete: boolean;
}

export interface PlacedText {
  readonly text: string;
  readonly location: Location;
}

export interface KnownText {
  readonly text: string;
  readonly span: Span;
}

/** Whatever follows such a prefix cannot change the host. */
const PAST_THE_HOST = /^https?:\/\/[^/?#\\\s]+[/?#]/i;

export function requestsIn(functions: readonly PlacedFunction[], following: Following): Requests {
  const calls = functions.flatMap((owner) =>
    owner.checked.uses.filter(isRequest).map((use) => ({ owner, use, count: argumentCount(use) })),
  );
  const trace = (among: typeof calls, index: number, read: (origin: TextOrigin) => string | undefined): KnownTexts => {
    const starts = among.map(({ owner, use }) => ({ owner, use, index }));
    const { origins, isAnyComputed } = textOrigins(functions, starts, following);
    const known = origins.flatMap((origin) => {
      const text = read(origin);
      return text === undefined ? [] : { text, location: locateIn(origin.owner, origin.literal) };
    });
    return { known, isComplete: !isAnyComputed && known.length === origins.length };
  };
  const withMethod = calls.filter(({ count }) => count === 3);
  const written = trace(withMethod, 1, ({ literal, rest }) => (rest === "nothing" ? literal.value : undefined));
  const implied = calls
    .filter(({ count }) => count === 1)
    .map(({ owner, use }) => ({ text: "GET", location: locateIn(owner, leadingLiteral(use) ?? use) }));
  const isComplete = written.isComplete && withMethod.length + implied.length === calls.length;
  return { urls: trace(calls, 0, urlOf), methods: { known: [...written.known, ...implied], isComplete } };
}

export function literalText(expression: Expression | undefined): KnownText | undefined {
  const inner = expression && withoutParentheses(expression);
  return inner?.kind === "string" ? { text: inner.value, span: inner } : undefined;
}

function isRequest(use: Use): boolean {
  return hasCapability(use.needs, "net.fetch") && (!isFunctionUse(use) || use.callee.isHost);
}

function argumentCount(use: Use): number | undefined {
  return use.kind === "keyword" ? undefined : use.call?.arguments.length;
}

function leadingLiteral(use: Use): Span | undefined {
  const url = argumentOf(use, 0);
  return literalText(url?.kind === "chain" ? url.first : url)?.span;
}

function urlOf({ literal, rest }: TextOrigin): string | undefined {
  const text = rest === "path" ? `${literal.value}/` : literal.value;
  return rest === "nothing" || PAST_THE_HOST.test(text) ? text : undefined;
}
