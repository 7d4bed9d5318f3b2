import { type IToken, type TokenType, tokenMatcher } from "chevrotain";
import type { Span } from "./ast";
import { findItemText } from "./item-text";
import { endOf, lex } from "./lexer";
import { BlockComment, Comment, Identifier, Keyword, Numeral, Text, Unknown } from "./vocabulary";

export interface Token extends Span {
  /** A lone `_` is punctuation. A string that lacks its closing quote runs to the end of its line. */
  readonly kind: "keyword" | "name" | "number" | "string" | "comment" | "punctuation" | "unknown";
  readonly text: string;
}

const KINDS: readonly (readonly [TokenType, Token["kind"]])[] = [
  [Identifier, "name"],
  [Keyword, "keyword"],
  [Numeral, "number"],
  [Text, "string"],
  [Comment, "comment"],
  [BlockComment, "comment"],
  [Unknown, "unknown"],
];

/** The tokens and comments of any text, as the parser sees them. Pass one item's text to pay for that item alone. */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; start < text.length; ) {
    const itemText = findItemText(text, start, 0);
    for (const token of lex(itemText)) {
      tokens.push({
        kind: kindOf(token),
        text: token.image,
        start: start + token.startOffset,
        end: start + endOf(token),
      });
    }
    start += itemText.text.length;
  }
  return tokens;
}

function kindOf(token: IToken): Token["kind"] {
  return KINDS.find(([type]) => tokenMatcher(token, type))?.[1] ?? "punctuation";
}
