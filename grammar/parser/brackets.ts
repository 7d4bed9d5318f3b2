import type { IToken, TokenType } from "chevrotain";
import type { Lines } from "../lines";
import { CloseBrace, CloseBracket, CloseParen, OpenBrace, OpenBracket, OpenParen } from "../vocabulary";

/**
 * Links each bracket to its partner before parsing, so that recovery knows whether there is a closer to skip to.
 * Returns whether all found one.
 */
export function pairBrackets(tokens: readonly IToken[], lines: Lines): boolean {
  let surplusBraces = 0;
  for (const { tokenType } of tokens) {
    if (tokenType === OpenBrace) surplusBraces++;
    else if (tokenType === CloseBrace) surplusBraces--;
  }
  const open: IToken[] = [];
  const braces: IToken[] = [];
  let unpaired = 0;
  const pair = (opener: IToken, closer: IToken): void => {
    while (open.pop() !== opener);
    opener.payload = closer;
    closer.payload = opener;
    unpaired -= 2;
  };
  for (const token of tokens) {
    const type = token.tokenType;
    if (type === OpenBrace || type === OpenParen || type === OpenBracket) {
      unpaired++;
      open.push(token);
      if (type === OpenBrace) braces.push(token);
    } else if (type === CloseBrace) {
      unpaired++;
      let opener = braces.pop();
      // With braces missing, the indentation tells which ones they are.
      for (; surplusBraces > 0 && opener && braces.length > 0 && isDeeper(opener, token, lines); surplusBraces--) {
        opener = braces.pop();
      }
      if (opener) pair(opener, token);
    } else if (type === CloseParen || type === CloseBracket) {
      unpaired++;
      const opener = innermost(open, type === CloseParen ? OpenParen : OpenBracket);
      if (opener) pair(opener, token);
    }
  }
  return unpaired === 0;
}

export function partnerOf(bracket: IToken): IToken | undefined {
  return bracket.payload;
}

/** Looks past one unclosed bracket of the other kind, as in `f([1)`, but never past a brace. */
function innermost(open: readonly IToken[], type: TokenType): IToken | undefined {
  const last = open[open.length - 1];
  if (last?.tokenType === type) return last;
  const before = open[open.length - 2];
  return last?.tokenType !== OpenBrace && before?.tokenType === type ? before : undefined;
}

function isDeeper(opener: IToken, closer: IToken, lines: Lines): boolean {
  return (
    lines.startsLine(closer.startOffset) &&
    lines.indentationAt(opener.startOffset) > lines.indentationAt(closer.startOffset)
  );
}
