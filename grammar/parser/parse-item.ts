import { compact, type Span, type SyntaxProblem } from "../ast";
import type { ItemText } from "../item-text";
import { lex, spanOf } from "../lexer";
import { blankLineStart, Lines } from "../lines";
import { BlockComment, Comment, End } from "../vocabulary";
import { ItemParser, type ParsedItem } from "./item-parser";
import { BLOCK_COMMENT } from "./messages";

/** Like the lexer, it is built for the first source that is read. */
let parser: ItemParser | undefined;

export function parseItem(itemText: ItemText): ParsedItem {
  parser ??= new ItemParser(true);
  const { text } = itemText;
  const tokens = lex(itemText);
  const comments: Span[] = [];
  const problems: SyntaxProblem[] = [];
  let kept = 0;
  for (const token of tokens) {
    if (token.tokenType === Comment || token.tokenType === BlockComment) comments.push(spanOf(token));
    else tokens[kept++] = token;
    if (token.tokenType === BlockComment) {
      problems.push({ stage: "parser", ...BLOCK_COMMENT, start: token.startOffset, end: token.startOffset + 2 });
    }
  }
  if (comments.length > 0) tokens.length = kept;
  // In the shape of the lexer's tokens: `createTokenInstance` would give the parser a second one to tell apart.
  tokens.push({ image: "", startOffset: text.length, tokenTypeIdx: End.tokenTypeIdx ?? 0, tokenType: End });
  const lines = new Lines(text, itemText.indentation);
  const { item, strayStart } = parser.parse(tokens, lines, itemText.startsFile, compact(comments), problems);
  return { item, strayStart: strayStart === undefined ? undefined : blankLineStart(text, strayStart) };
}
