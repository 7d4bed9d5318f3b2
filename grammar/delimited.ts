/** Where strings and comments end. The lexer and the search for items must agree on that. */

export const LINE_COMMENT = /\/\/[^\r\n]*/;

/** How many strings that span lines are followed, each opening on the line where the last one closed. */
const MAX_LINKED_STRINGS = 8;

/** No one writes these right after a closing quote, but many a string begins with one. */
const STRING_START = /[\w"\\\x80-\uffff]/;

interface Extent {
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
  for (let links = 0; end !== undefined && closing !== undefined; links++) {
    const lineEnd = endOfLine(text, closing);
    const { isInsideOut, reopened } = readAfterString(text.slice(closing, lineEnd));
    if (isInsideOut) return { end: endOfLine(text, start), reach: lineEnd, isClosed: false };
    if (reopened === undefined || links === MAX_LINKED_STRINGS) return { end, reach: lineEnd, isClosed: true };
    closing = stringEnd(text, closing + reopened);
  }
  return { end: endOfLine(text, start), reach: text.length, isClosed: false };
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

/** Reads what follows a closing quote on its line, for signs that the quote really opened a string. */
function readAfterString(rest: string): { readonly isInsideOut: boolean; readonly reopened: number | undefined } {
  const marks = /\\.|\/\/.*|"/g;
  let isSuspect = STRING_START.test(rest.charAt(0));
  for (let mark = marks.exec(rest); mark; mark = marks.exec(rest)) {
    if (mark[0].startsWith("//")) return { isInsideOut: isSuspect && mark[0].includes('"'), reopened: undefined };
    if (mark[0] !== '"') continue;
    const end = stringEnd(rest, mark.index);
    if (end === undefined) return { isInsideOut: isSuspect, reopened: mark.index };
    isSuspect ||= STRING_START.test(rest.charAt(end));
    marks.lastIndex = end;
  }
  return { isInsideOut: false, reopened: undefined };
}

const ESCAPES: ReadonlyMap<string, string> = new Map([
  ["\\\\", "\\"],
  ['\\"', '"'],
  ["\\n", "\n"],
  ["\\t", "\t"],
  ["\\r", "\r"],
  ["\r\n", "\n"],
]);

/** Decodes the text between a string's quotes. A pair that is no escape stays as it is. */
export function stringValue(content: string): string {
  return content.replace(/\\[\\"ntr]|\r\n/g, (pair) => ESCAPES.get(pair) ?? pair);
}

export function hasEscape(content: string): boolean {
  return /\\[\\"ntr]/.test(content);
}
