import { checkItemCount, checkStringSize, MAX_ITEMS } from "../limits";
import { itemsOf, type List, listFrom } from "./list";
import {
  type Bytes,
  concatTexts,
  decode,
  flatten,
  isBoundary,
  SHORT_TEXT,
  sameText,
  sliceText,
  type Text,
} from "./text";

const WHITESPACE = /\p{White_Space}/u;

export function characters(text: Text): Bytes[] {
  const bytes = flatten(text);
  const found: Bytes[] = [];
  for (let start = 0; start < bytes.length; ) {
    const end = nextBoundary(bytes, start, 1);
    checkItemCount("List", found.push(bytes.substring(start, end) as Bytes));
    start = end;
  }
  return found;
}

export function hasPartAt(text: Text, part: Text, start: number): boolean {
  if (typeof text === "string" && typeof part === "string") return start >= 0 && text.startsWith(part, start);
  return sameText(sliceText(text, start, start + part.length), part);
}

export function trim(text: Text): Text {
  let start = 0;
  let end = text.length;
  while (start < end) {
    const next = nextBoundary(text, start, 1);
    if (!isWhitespace(sliceText(text, start, next))) break;
    start = next;
  }
  while (start < end) {
    const previous = nextBoundary(text, end, -1);
    if (!isWhitespace(sliceText(text, previous, end))) break;
    end = previous;
  }
  return sliceText(text, start, end);
}

export function split(text: Text, separator: Text): List {
  if (separator.length === 0) return listFrom(characters(text));
  return listFrom(flatten(text).split(flatten(separator), MAX_ITEMS + 1) as Bytes[]);
}

export function join(parts: List, separator: Text): Text {
  const pieces = itemsOf(parts) as Text[];
  let size = separator.length * (pieces.length - 1);
  for (const piece of pieces) size += piece.length;
  checkStringSize(size);
  // Long parts are shared, or a String that grows by joins would be copied at every turn.
  if (size > SHORT_TEXT * pieces.length) {
    return pieces.reduce((whole, piece) => concatTexts(concatTexts(whole, separator), piece));
  }
  return (size > SHORT_TEXT ? pieces.map(flatten) : pieces).join(flatten(separator)) as Bytes;
}

/** An empty `from` is found around every character. */
export function replace(text: Text, from: Text, to: Text): Text {
  const bytes = flatten(text);
  const sought = flatten(from);
  const replacement = flatten(to);
  let result = "";
  // Joined in batches, so that millions of hits do not each keep a string alive.
  let batch: string[] = [];
  let size = bytes.length;
  let copied = 0;
  for (let hit = bytes.indexOf(sought); hit >= 0; ) {
    size += replacement.length - sought.length;
    checkStringSize(size);
    if (batch.push(bytes.substring(copied, hit), replacement) > 4096) {
      result += batch.join("");
      batch = [];
    }
    copied = hit + sought.length;
    if (sought !== "") hit = bytes.indexOf(sought, copied);
    else hit = hit < bytes.length ? nextBoundary(bytes, hit, 1) : -1;
  }
  return (result + batch.join("") + bytes.substring(copied)) as Bytes;
}

function nextBoundary(text: Text, from: number, direction: 1 | -1): number {
  let offset = from + direction;
  while (!isBoundary(text, offset)) offset += direction;
  return offset;
}

function isWhitespace(character: Text): boolean {
  if (character.length > 1) return WHITESPACE.test(decode(character));
  return character === " " || (character >= "\t" && character <= "\r");
}
