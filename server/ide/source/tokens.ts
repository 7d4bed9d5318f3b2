import type { SourceTree } from "../../../grammar/ast";
import { type Token, tokenize } from "../../../grammar/tokens";
import { itemAtCursor } from "./names";

interface OpenBracket {
  readonly bracket: Token;
  readonly before: Token | undefined;
  /** How many commas stand directly inside it, before the cursor. */
  readonly commas: number;
}

/** The tokens and comments of the item at the cursor, with the file's offsets; in a body, of the nearest statements. */
export function tokensAround(tree: SourceTree, offset: number): Token[] {
  const item = itemAtCursor(tree, offset);
  if (!item) return [];
  const base = tree.offsetOf(item);
  const statements = (item.kind === "function" && item.body?.statements) || [];
  const current = statements.findLastIndex(({ start }) => base + start < offset);
  const from = base + (statements[current - 1]?.start ?? 0);
  const [beyond, next] = [statements[current + 2], tree.items[tree.items.indexOf(item) + 1]];
  const to = beyond ? base + beyond.start : next && tree.offsetOf(next);
  return tokenize(tree.text.slice(from, to)).map(({ kind, text, start, end }) => ({
    kind,
    text,
    start: from + start,
    end: from + end,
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
