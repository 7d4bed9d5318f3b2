import { checkStringSize } from "../limits";
import { concatenate, elementAt, type Rope, type Sequence, sliceSequence } from "./rope";

/** UTF-8, one byte in each character, so that JavaScript's lengths, offsets and order are those of the language. */
export type Bytes = string & { readonly brand: "Bytes" };

/** A String. Only one longer than `SHORT_TEXT` is ever a rope. */
export type Text = Sequence<Bytes>;

/** V8 copies a string that has grown whenever it is read, so only this much of one is left to V8. */
export const SHORT_TEXT = 8192;

const EMPTY = "" as Bytes;
const NOT_ASCII = /[^\0-\x7f]/;
const ENCODER = new TextEncoder();
const DECODER = new TextDecoder("utf-8", { ignoreBOM: true });
/** Most texts are converted in here, since making a typed array costs more than converting a short text. */
const SCRATCH = new Uint8Array(SHORT_TEXT);

export function encode(text: string): Bytes {
  const bytes = isAscii(text) ? text : toUtf8(text);
  checkStringSize(bytes.length);
  return bytes as Bytes;
}

export function decode(text: Text): string {
  const bytes = flatten(text);
  return isAscii(bytes) ? bytes : fromUtf8(bytes);
}

export function flatten(text: Text): Bytes {
  return typeof text === "string" ? text : flattenRope(text);
}

export function concatTexts(left: Text, right: Text): Text {
  const isShort = typeof left === "string" && typeof right === "string" && left.length + right.length <= SHORT_TEXT;
  return isShort ? ((left + right) as Bytes) : concatLong(left, right);
}

/** Reading a character makes V8 join the thousands of small strings of a text, while they are still cheap to collect. */
export function joined(text: string): string {
  return text.charCodeAt(0) >= 0 ? text : "";
}

export function sameText(left: Text, right: Text): boolean {
  return left.length === right.length && flatten(left) === flatten(right);
}

/** As much of the text as decides its order against the other. */
export function orderingPart(text: Text, other: Text): Bytes {
  if (typeof text === "string") return text;
  return flatten(other.length < SHORT_TEXT ? sliceSequence(text, 0, other.length + 1, cutBytes) : text);
}

/** Empty where the range leaves the text or cuts a character. */
export function sliceText(text: Text, start: number, end: number): Text {
  if (start < 0 || start >= end || end > text.length) return EMPTY;
  // Scanning takes one byte at a time, which V8 then compares as a number.
  if (end - start > 1 || typeof text !== "string") return sliceInside(text, start, end);
  const byte = text.charCodeAt(start);
  return byte < 0x80 ? (String.fromCharCode(byte) as Bytes) : EMPTY;
}

/** Applies a function of JavaScript strings that keeps ASCII as ASCII. */
export function mapText(text: Text, change: (plain: string) => string): Bytes {
  const bytes = flatten(text);
  return isAscii(bytes) ? (change(bytes) as Bytes) : encode(change(fromUtf8(bytes)));
}

export function byteOf(text: Text, offset: number): number {
  return typeof text === "string" ? text.charCodeAt(offset) : elementAt(text, offset, byteAt);
}

/** Whether a character starts at the offset, or the text ends there. */
export function isBoundary(text: Text, offset: number): boolean {
  return offset === text.length || (byteOf(text, offset) & 0xc0) !== 0x80;
}

function sliceInside(text: Text, start: number, end: number): Text {
  if (!isBoundary(text, start) || !isBoundary(text, end)) return EMPTY;
  if (typeof text === "string") return cutBytes(text, start, end);
  const slice = sliceSequence(text, start, end, cutBytes);
  return slice.length <= SHORT_TEXT ? flatten(slice) : slice;
}

function isAscii(text: string): boolean {
  // Starting a regular expression costs more than reading a short text.
  if (text.length > 12) return !NOT_ASCII.test(text);
  for (let index = 0; index < text.length; index++) if (text.charCodeAt(index) > 0x7f) return false;
  return true;
}

function toUtf8(text: string): string {
  let bytes = "";
  for (let start = 0; start < text.length; ) {
    const { read, written } = ENCODER.encodeInto(text.slice(start, start + SCRATCH.length + 1), SCRATCH);
    bytes += Reflect.apply(String.fromCharCode, undefined, SCRATCH.subarray(0, written));
    start += read;
  }
  return bytes;
}

function fromUtf8(bytes: Bytes): string {
  const array = bytes.length <= SCRATCH.length ? SCRATCH.subarray(0, bytes.length) : new Uint8Array(bytes.length);
  for (let index = 0; index < bytes.length; index++) array[index] = bytes.charCodeAt(index);
  return DECODER.decode(array);
}

/** Inner nodes keep no copy: each would hold on to a part of the whole once more. */
function flattenRope(rope: Rope<Bytes>): Bytes {
  const gather = (text: Text): string => (typeof text === "string" ? text : gather(text.left) + gather(text.right));
  rope.flat ??= gather(rope) as Bytes;
  return rope.flat;
}

function concatLong(left: Text, right: Text): Text {
  checkStringSize(left.length + right.length);
  return concatenate(left, right, mergeBytes);
}

function mergeBytes(left: Bytes, right: Bytes): Bytes | undefined {
  return left.length + right.length <= SHORT_TEXT ? ((left + right) as Bytes) : undefined;
}

function cutBytes(bytes: Bytes, start: number, end: number): Bytes {
  return bytes.substring(start, end) as Bytes;
}

function byteAt(bytes: Bytes, offset: number): number {
  return bytes.charCodeAt(offset);
}
