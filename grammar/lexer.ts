import { type IToken, Lexer, type TokenType } from "chevrotain";
import type { Span } from "./ast";
import type { ItemText } from "./item-text";
import { Identifier, LEXED_TOKENS, RESERVED_WORDS } from "./vocabulary";

export function createLexer(skipValidations: boolean): Lexer {
  return new Lexer([...LEXED_TOKENS], { positionTracking: "onlyOffset", ensureOptimizations: true, skipValidations });
}

/** Building it takes milliseconds, which a command that reads no source is spared. */
let lexer: Lexer | undefined;

/** The tokens of an item's text, comments included. */
export function lex({ text, cuts }: ItemText): IToken[] {
  lexer ??= createLexer(true);
  const tokens = lexer.tokenize(text.slice(0, cuts[0])).tokens;
  for (const [index, cut] of cuts.entries()) {
    for (const token of lexer.tokenize(text.slice(cut, cuts[index + 1])).tokens) {
      token.startOffset += cut;
      tokens.push(token);
    }
  }
  for (const token of tokens) {
    const reserved = token.tokenType === Identifier ? RESERVED_WORDS.get(token.image) : undefined;
    if (reserved) retype(token, reserved);
  }
  return tokens;
}

export function retype(token: IToken, type: TokenType): void {
  token.tokenType = type;
  token.tokenTypeIdx = type.tokenTypeIdx ?? 0;
}

/**
 * Chevrotain's placeholder tokens lie at NaN. One node built from them while it records the grammar would make V8 box
 * the offsets of all later nodes, and double the size of every tree.
 */
export function startOf(token: IToken): number {
  return token.startOffset | 0;
}

export function endOf(token: IToken): number {
  return startOf(token) + token.image.length;
}

export function spanOf(token: IToken): Span {
  return { start: startOf(token), end: endOf(token) };
}
