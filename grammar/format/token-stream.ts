import { builders } from "prettier/doc";
import { type Token, tokenize } from "../tokens";

export type Doc = builders.Doc;

const { breakParent, hardline, indent, join, lineSuffix, literalline } = builders;

/** Where a blank line of the source is kept in a gap that becomes a line break. */
type BlankLines = "none" | "anywhere" | "not-first";

/**
 * Hands out the source's tokens in order, each with the comments before it. The printer writes no word of its own, so it
 * cannot lose or move a comment. Only commas are left out: the layout decides those.
 */
export class TokenStream {
  private readonly tokens: readonly Token[];
  private index = 0;

  constructor(private readonly text: string) {
    this.tokens = tokenize(text).filter((token) => token.text !== ",");
  }

  /** The sum of the brackets around each token, which the indentation and the work of a layout grow with. */
  totalDepth(): number {
    let depth = 0;
    let total = 0;
    for (const { text } of this.tokens) {
      if (text === "(" || text === "[" || text === "{") depth++;
      else if (text === ")" || text === "]" || text === "}") depth--;
      total += depth;
    }
    return total;
  }

  get next(): Token | undefined {
    return this.tokens[this.index];
  }

  get lastText(): string | undefined {
    return this.tokens[this.index - 1]?.text;
  }

  get atComment(): boolean {
    return this.next?.kind === "comment";
  }

  get atLineStart(): boolean {
    return /[\r\n]/.test(this.spaceBefore());
  }

  /** Whether the next token is the last on its line. */
  get opensLine(): boolean {
    return this.spaceBefore(this.index + 1).includes("\n");
  }

  get atBlankLine(): boolean {
    return /\n[ \t\r]*\n/.test(this.spaceBefore());
  }

  /** The next token. A comment before it ends the line, and the token goes on the next one, indented. */
  take(space: "" | " " = ""): Doc {
    const gap = this.atComment ? indent(this.gap(space)) : space;
    const text = this.tokens[this.index++]?.text ?? "";
    if (text.includes("\n")) return [gap, join(literalline, text.split("\n"))];
    return typeof gap === "string" ? gap + text : [gap, text];
  }

  /** The separator, or else the comments that stand here and a line break. */
  gap(separator: Doc): Doc {
    return this.atComment ? [this.comments("none"), hardline] : separator;
  }

  /** The comments that stand here, and a line break. */
  lineBreak(blankLines: "anywhere" | "not-first"): Doc {
    const comments = this.comments(blankLines);
    const mayBeBlank = blankLines === "anywhere" || comments.length > 0;
    return [comments, hardline, mayBeBlank && this.atBlankLine ? hardline : ""];
  }

  /** The comment that shares a line with the last token, if any. It does not count towards that line's width. */
  trailingComment(): Doc[] {
    if (!this.atComment || this.atLineStart || this.index === 0) return [];
    return [lineSuffix([" ", this.takeComment()]), breakParent];
  }

  /** Each on its own line, with no line break after the last. */
  comments(blankLines: BlankLines): Doc[] {
    const docs = this.trailingComment();
    while (this.atComment) {
      const mayBeBlank = blankLines === "anywhere" || (blankLines === "not-first" && docs.length > 0);
      docs.push(hardline, mayBeBlank && this.atBlankLine ? hardline : "", this.takeComment());
    }
    return docs;
  }

  takeComment(): string {
    return this.tokens[this.index++]?.text.trimEnd() ?? "";
  }

  private spaceBefore(index = this.index): string {
    return this.text.slice(this.tokens[index - 1]?.end, this.tokens[index]?.start);
  }
}
