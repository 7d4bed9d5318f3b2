import type { FileSpan } from "../../grammar/ast";
import { MOST_SPREAD } from "../../grammar/filtered-list";
import { changeBetween, indexAtOrBefore } from "../../grammar/lines";

/** Zero-based, as in the language server protocol. `character` counts UTF-16 units. */
export interface Position {
  readonly line: number;
  readonly character: number;
}

/** A file's text with its lines, which end at `\n`, `\r\n` or `\r`. Arguments out of range are clamped. */
export interface SourceText {
  readonly text: string;
  /** The first line end in the file, else `\n`. */
  readonly lineEnd: "\n" | "\r\n";
  /** Hands where its lines start to the next version, which saves a copy. It looks for them again if it is asked later. */
  giveUpLines(): number[];
  positionAt(offset: number): Position;
  offsetAt(position: Position): number;
  /** Without its line end. */
  lineText(line: number): string;
}

/**
 * Lines are found only as far as they are asked for, so an edit to a long file without findings costs nothing. Those that
 * were found in `previous`, an earlier version, are searched for again only where the text changed.
 */
export function sourceText(text: string, previous?: SourceText): SourceText {
  let starts = [0];
  let nextFeed = -1;
  let nextReturn = -1;

  function indexOrEnd(character: string, from: number): number {
    const index = text.indexOf(character, from);
    return index < 0 ? text.length : index;
  }

  function findNextLine(): boolean {
    const from = starts[starts.length - 1] as number;
    if (nextFeed < from) nextFeed = indexOrEnd("\n", from);
    if (nextReturn < from) nextReturn = indexOrEnd("\r", from);
    const last = nextReturn + 1 === nextFeed && nextFeed < text.length ? nextFeed : Math.min(nextFeed, nextReturn);
    if (last === text.length) return false;
    starts.push(last + 1);
    return true;
  }

  function startOf(line: number): number | undefined {
    while (starts.length <= line && findNextLine());
    return starts[line];
  }

  function endOf(line: number): number {
    const next = startOf(line + 1);
    if (next === undefined) return text.length;
    return text[next - 1] === "\n" && text[next - 2] === "\r" ? next - 2 : next - 1;
  }

  function takeOverLines(old: SourceText): void {
    const known = old.giveUpLines();
    if (known.length === 1) return;
    const { changeStart, sharedTail } = changeBetween(old.text, text);
    const growth = text.length - old.text.length;
    const lastBefore = indexAtOrBefore(known, changeStart - 1);
    const firstAfter = indexAtOrBefore(known, old.text.length - sharedTail) + 1;
    starts = [known[lastBefore] as number];
    if (firstAfter < known.length) {
      const resumed = (known[firstAfter] as number) + growth;
      while ((starts.at(-1) as number) < resumed && findNextLine());
      starts.pop();
    }
    if (growth !== 0)
      for (let line = firstAfter; line < known.length; line++) known[line] = (known[line] as number) + growth;
    if (starts.length > MOST_SPREAD) starts = known.slice(0, lastBefore).concat(starts, known.slice(firstAfter));
    else {
      known.splice(lastBefore, firstAfter - lastBefore, ...starts);
      starts = known;
    }
  }

  if (previous) takeOverLines(previous);
  return {
    text,
    giveUpLines() {
      const known = starts;
      starts = [0];
      nextFeed = nextReturn = -1;
      return known;
    },
    get lineEnd() {
      return lineEndOf(text);
    },
    positionAt(wanted) {
      const offset = Math.max(0, Math.min(wanted, text.length));
      while ((starts[starts.length - 1] as number) <= offset && findNextLine());
      const line = indexAtOrBefore(starts, offset);
      return { line, character: Math.min(offset, endOf(line)) - (starts[line] as number) };
    },
    offsetAt({ line, character }) {
      if (line < 0) return 0;
      const start = startOf(line);
      return start === undefined ? text.length : Math.min(start + Math.max(0, character), endOf(line));
    },
    lineText(line) {
      const start = startOf(line);
      return start === undefined ? "" : text.slice(start, endOf(line));
    },
  };
}

/** A span as reports give it. Lines and columns start at 1, and columns count UTF-16 units. */
export interface LineRange {
  readonly line: number;
  readonly col: number;
  readonly end_line: number;
  readonly end_col: number;
}

export function lineRange(text: SourceText, { start, end }: FileSpan): LineRange {
  const [from, to] = [text.positionAt(start), text.positionAt(end)];
  return { line: from.line + 1, col: from.character + 1, end_line: to.line + 1, end_col: to.character + 1 };
}

export function lineEndOf(text: string): "\n" | "\r\n" {
  return text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
}
