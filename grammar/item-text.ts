import { blockCommentEnd, LINE_COMMENT, stringExtent } from "./delimited";
import { blankLineStart, indentationFrom } from "./lines";

/** One item's share of a file. The item is a function of this alone, which is why it can be reused after an edit. */
export interface ItemText {
  readonly text: string;
  /** Of the line on which the text begins, which may be a line that an earlier item began. */
  readonly indentation: number;
  readonly startsFile: boolean;
  /** Where each string that lacks its closing quote is taken to end. */
  readonly cuts: readonly number[];
}

interface FoundItemText extends ItemText {
  /** How far past its start the file was read. An edit beyond that cannot change the item's text. */
  readonly reach: number;
}

const MARKS = new RegExp(
  `[{}"]|${LINE_COMMENT.source}|/\\*|\\\\["\\\\]|\\b(?:fn|type|enum|import|module|export)\\b`,
  "g",
);
const NOT_BLANK = /[^ \t\r\n]/g;

/**
 * Cuts the text before the next declaration and the comments above it. Cutting before parsing keeps an error, even a
 * missing brace or quote, from spreading to the other items.
 */
export function findItemText(text: string, start: number, indentation: number): FoundItemText {
  const cuts: number[] = [];
  let reach = start;
  let depth = 0;
  let ownKeyword = skipBlanks(text, start);
  let ownIndentation = indentation;
  let commentsStart: number | undefined;
  let afterComments = -1;

  const endingAt = (end: number, seen: number): FoundItemText => ({
    text: text.slice(start, end),
    indentation,
    startsFile: start === 0,
    cuts,
    reach: Math.max(reach, seen) - start,
  });

  MARKS.lastIndex = start;
  for (let mark = MARKS.exec(text); mark; mark = MARKS.exec(text)) {
    const { 0: found, index } = mark;
    if (found === "{") depth++;
    else if (found === "}") depth = Math.max(0, depth - 1);
    else if (found === '"') {
      const extent = stringExtent(text, index);
      if (!extent.isClosed) cuts.push(extent.end - start);
      reach = Math.max(reach, extent.reach);
      MARKS.lastIndex = extent.end;
    } else if (found[0] === "/") {
      if (found === "/*") {
        const extent = blockCommentEnd(text, index);
        reach = Math.max(reach, extent.reach);
        MARKS.lastIndex = extent.end;
      }
      if (index !== afterComments || commentsStart === undefined) commentsStart = blankLineStart(text, index);
      afterComments = skipBlanks(text, MARKS.lastIndex);
      if (index === ownKeyword) ownKeyword = afterComments;
    } else if (found[0] !== "\\") {
      const following = skipBlanks(text, MARKS.lastIndex);
      const lineStart = blankLineStart(text, index);
      const width = lineStart === undefined ? Number.POSITIVE_INFINITY : indentationFrom(text, lineStart);
      if (index === ownKeyword) {
        if (found === "export") ownKeyword = following;
        if (lineStart !== undefined && lineStart > start) ownIndentation = width;
      } else if (width <= ownIndentation ? text[following] !== ":" : depth === 0 && !isName(text, index, following)) {
        return endingAt((index === afterComments ? commentsStart : undefined) ?? lineStart ?? index, following + 1);
      }
    }
  }
  return endingAt(text.length, text.length);
}

/** The indentation of the line on which the item's text after this one begins. */
export function indentationAfter(text: string, start: number, itemText: ItemText): number {
  const lineBreak = itemText.text.lastIndexOf("\n");
  return lineBreak < 0 ? itemText.indentation : indentationFrom(text, start + lineBreak + 1);
}

/** As in `(type: Int)`, `fn import()` and `import std-module`. No valid declaration looks like that. */
function isName(text: string, start: number, following: number): boolean {
  return /[-.]/.test(text.charAt(start - 1)) || /[:,.=(){]/.test(text.charAt(following));
}

function skipBlanks(text: string, offset: number): number {
  NOT_BLANK.lastIndex = offset;
  return NOT_BLANK.test(text) ? NOT_BLANK.lastIndex - 1 : text.length;
}
