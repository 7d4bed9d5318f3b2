import { createTokenInstance, type IToken } from "chevrotain";
import type { Span, SyntaxProblem } from "../ast";
import { lex, spanOf } from "../lexer";
import { blankLineStart, Lines } from "../lines";
import type { Stretch } from "../stretch";
import { BlockComment, Comment, End } from "../vocabulary";
import { ItemParser, type ParsedItem } from "./item-parser";
import { BLOCK_COMMENT } from "./messages";

const parser = new ItemParser(true);

export function parseItem(stretch: Stretch): ParsedItem {
  const { text } = stretch;
  const tokens: IToken[] = [];
  const comments: Span[] = [];
  const problems: SyntaxProblem[] = [];
  for (const token of lex(stretch)) {
    if (token.tokenType === Comment || token.tokenType === BlockComment) comments.push(spanOf(token));
    else tokens.push(token);
    if (token.tokenType === BlockComment) {
      problems.push({ stage: "parser", message: BLOCK_COMMENT, start: token.startOffset, end: token.startOffset + 2 });
    }
  }
  tokens.push(createTokenInstance(End, "", text.length, text.length, 0, 0, 0, 0));
  const lines = new Lines(text, stretch.indentation);
  const { item, strayStart } = parser.parse(tokens, lines, stretch.startsFile, comments, problems);
  return { item, strayStart: strayStart === undefined ? undefined : blankLineStart(text, strayStart) };
}
