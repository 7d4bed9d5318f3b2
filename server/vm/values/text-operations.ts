import { checkItemCount, checkStringSize } from "../limits";
import { itemsOf, type List, listFrom } from "./list";
import {
  type Bytes,
  byteOf,
  concatTexts,
  decode,
  flatten,
  isBoundary,
  joined,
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
    const byte = bytes.charCodeAt(start);
    const end = byte < 0x80 ? start + 1 : nextBoundary(bytes, start, 1);
    checkItemCount(
      "List",
      found.push((byte < 0x80 ? String.fromCharCode(byte) : bytes.substring(start, end)) as Bytes),
    );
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
  while (start < end && isWhitespaceAt(text, start)) start = nextBoundary(text, start, 1);
  while (start < end && isWhitespaceAt(text, nextBoundary(text, end, -1))) end = nextBoundary(text, end, -1);
  return end - start === text.length ? text : sliceText(text, start, end);
}

/** JavaScript's own `split` takes twice as long to cut a line into a few cells. */
export function split(text: Text, separator: Text): List {
  if (separator.length === 0) return listFrom(characters(text));
  const bytes = flatten(text);
  const sought = flatten(separator);
  const pieces: string[] = [];
  let start = 0;
  for (let hit = bytes.indexOf(sought); hit >= 0; hit = bytes.indexOf(sought, start)) {
    checkItemCount("List", pieces.push(bytes.substring(start, hit)));
    start = hit + sought.length;
  }
  pieces.push(bytes.substring(start));
  return listFrom(pieces as Bytes[]);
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
  let piece = "";
  let size = bytes.length;
  let copied = 0;
  for (let hit = bytes.indexOf(sought); hit >= 0; ) {
    size += replacement.length - sought.length;
    checkStringSize(size);
    piece += bytes.substring(copied, hit) + replacement;
    if (piece.length > SHORT_TEXT) {
      result += joined(piece);
      piece = "";
    }
    copied = hit + sought.length;
    if (sought !== "") hit = bytes.indexOf(sought, copied);
    else hit = hit < bytes.length ? nextBoundary(bytes, hit, 1) : -1;
  }
  return (result + piece + bytes.substring(copied)) as Bytes;
}

function nextBoundary(text: Text, from: number, direction: 1 | -1): number {
  let offset = from + direction;
  while (!isBoundary(text, offset)) offset += direction;
  return offset;
}

function isWhitespaceAt(text: Text, offset: number): boolean {
  const byte = byteOf(text, offset);
  if (byte < 0x80) return byte === 0x20 || (byte >= 0x09 && byte <= 0x0d);
  return WHITESPACE.test(decode(sliceText(text, offset, nextBoundary(text, offset, 1))));
}
