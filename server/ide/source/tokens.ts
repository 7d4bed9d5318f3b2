import type { SourceTree } from "../../../grammar/ast";
import { type Token, tokenize } from "../../../grammar/tokens";
import { itemAtCursor } from "./names";

export interface OpenBracket {
  readonly bracket: Token;
  readonly before: Token | undefined;
  /** Those directly inside it, before the cursor. */
  readonly commas: number;
}

/** The tokens and comments of the item at the cursor, with the file's offsets. */
export function tokensAround(tree: SourceTree, offset: number): Token[] {
  const item = itemAtCursor(tree, offset);
  if (!item) return [];
  const base = tree.offsetOf(item);
  const next = tree.items[tree.items.indexOf(item) + 1];
  return tokenize(tree.text.slice(base, next && tree.offsetOf(next))).map(({ kind, text, start, end }) => ({
    kind,
    text,
    start: base + start,
    end: base + end,
  }));
}

const OPENER_OF: ReadonlyMap<string, string> = new Map([
  [")", "("],
  ["]", "["],
  ["}", "{"],
]);

/** The brackets around the cursor, outermost first. */
export function openBrackets(tokens: readonly Token[], offset: number): OpenBracket[] {
  const open: { bracket: Token; before: Token | undefined; commas: number }[] = [];
  let before: Token | undefined;
  for (const token of tokens) {
    if (token.end > offset) break;
    if (token.kind === "comment") continue;
    const { text } = token;
    if (text === "(" || text === "[" || text === "{") open.push({ bracket: token, before, commas: 0 });
    else if (text === "}" || text === "let") {
      // Neither can stand directly in `()` or `[]`, so those were left unclosed.
      while (open.length > 0 && open.at(-1)?.bracket.text !== "{") open.pop();
    }
    const innermost = open.at(-1);
    if (innermost && text === ",") innermost.commas++;
    if (innermost && OPENER_OF.get(text) === innermost.bracket.text) open.pop();
    before = token;
  }
  return open;
}
