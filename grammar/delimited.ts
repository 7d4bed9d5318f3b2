/** Where strings and comments end. The lexer and the search for items must agree on that. */

export const LINE_COMMENT = /\/\/[^\r\n]*/;

/** How many strings that span lines are followed, each opening on the line where the last one closed. */
const MAX_LINKED_STRINGS = 8;

export interface Extent {
  readonly end: number;
  /** How far the text had to be read to tell. */
  readonly reach: number;
}

/** The end of the string that opens at `start`, if any quote closes it. */
export function stringEnd(text: string, start: number): number | undefined {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return undefined;
}

/**
 * Strings may span lines, so a forgotten quote would turn the rest of the file inside out. A string counts as unclosed,
 * and ends with its line, when the quote that would close it plainly opens another string.
 */
export function stringExtent(text: string, start: number): Extent & { readonly isClosed: boolean } {
  const end = stringEnd(text, start);
  if (end !== undefined && !text.slice(start, end).includes("\n")) return { end, reach: end, isClosed: true };
  let closing = end;
  let reach = text.length;
  for (let links = 0; end !== undefined && closing !== undefined; links++) {
    const lineEnd = endOfLine(text, closing);
    const rest = text.slice(closing, lineEnd);
    if (/^[\w\x80-\uffff]/.test(rest) && openQuote(rest, /\\.|"/g) !== undefined) {
      reach = lineEnd;
      break;
    }
    const reopened = openQuote(rest, /\\.|\/\/.*|"/g);
    if (reopened === undefined || links === MAX_LINKED_STRINGS) return { end, reach: lineEnd, isClosed: true };
    closing = stringEnd(text, closing + reopened);
  }
  return { end: endOfLine(text, start), reach, isClosed: false };
}

/** A block comment that is not closed before the next one opens ends with its line. */
export function blockCommentEnd(text: string, start: number): Extent {
  const marks = /\*\/|\/\*/g;
  marks.lastIndex = start + 2;
  const mark = marks.exec(text);
  if (mark?.[0] === "*/") return { end: marks.lastIndex, reach: marks.lastIndex };
  return { end: endOfLine(text, start), reach: mark ? marks.lastIndex : text.length };
}

function endOfLine(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}

/** The first quote of the line that opens a string which the line does not close. `marks` also finds what hides a quote. */
function openQuote(line: string, marks: RegExp): number | undefined {
  for (let mark = marks.exec(line); mark; mark = marks.exec(line)) {
    if (mark[0] !== '"') continue;
    const end = stringEnd(line, mark.index);
    if (end === undefined) return mark.index;
    marks.lastIndex = end;
  }
  return undefined;
}
