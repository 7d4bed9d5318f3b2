import { codePointName, shorten } from "../../protocol/text";
import { type Int, intOf, multiplyAdd } from "../values/int";
import { type Bytes, decode, encode } from "../values/text";
import { type PlainKind, type Source, SourceError } from "./build";

const MAX_NESTING = 512;
const BYTE_ORDER_MARK = "\xef\xbb\xbf";
const LONGEST_NUMBER_SHOWN = 40;

/** Any number of this many digits is exact as a Float. */
const SAFE_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: SAFE_DIGITS + 1 }, (_, power) => Number(`1e${power}`));

const TAB = 0x09;
const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;
const SPACE = 0x20;
const QUOTE = 0x22;
const PLUS = 0x2b;
const COMMA = 0x2c;
const MINUS = 0x2d;
const DOT = 0x2e;
const ZERO = 0x30;
const NINE = 0x39;
const COLON = 0x3a;
const OPEN_BRACKET = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const LOWER_CASE = 0x20;
const LETTER_E = 0x65;

/** One escape: a simple one, a pair of surrogates, or a code that is no surrogate. */
const ESCAPE =
  /\\(?:["\\/bfnrt]|u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|u(?![dD][89a-fA-F])[\da-fA-F]{4})/y;

/**
 * Reads RFC 8259 text straight from a String's bytes. `JSON.parse` would round large Ints, and neither it nor an exact
 * parser can be told to build only what the type asks for, which is most of the speed.
 */
export class JsonSource implements Source {
  readonly shared = undefined;
  private offset: number;
  /** Where the value of the last `peek` starts. */
  private start = 0;
  private depth = 0;
  /** Whether an array or object was just entered, so that no comma is due. */
  private isFirst = false;
  /** Of the last number: its digits as a whole number, how many they are, and how many of them follow the point. */
  private mantissa = 0;
  private digits = 0;
  private decimals = 0;

  constructor(private readonly text: Bytes) {
    this.offset = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
  }

  peek(): PlainKind {
    const code = this.nextCode();
    this.start = this.offset;
    if (code === QUOTE) return "string";
    if (code === MINUS || isDigit(code)) return "number";
    if (code === OPEN_BRACE) return "object";
    if (code === OPEN_BRACKET) return "array";
    if (this.isAt("null")) return "null";
    if (this.isAt("true") || this.isAt("false")) return "boolean";
    throw this.unexpected("a value");
  }

  boolean(): boolean {
    const value = this.isAt("true");
    this.offset += value ? "true".length : "false".length;
    return value;
  }

  int(): Int | undefined {
    const isShort = this.readNumber();
    if (!isShort || this.decimals > 0) return this.largeInt() ?? exactInt(this.text.slice(this.start, this.offset));
    return this.text.charCodeAt(this.start) === MINUS ? 0 - this.mantissa : this.mantissa;
  }

  float(): number {
    if (!this.readNumber()) return Number(this.text.slice(this.start, this.offset));
    // Both are exact, so their quotient is the nearest Float.
    const size = this.mantissa / (POWERS_OF_TEN[this.decimals] as number);
    return this.text.charCodeAt(this.start) === MINUS ? -size : size;
  }

  string(): Bytes {
    const { text, offset } = this;
    if (!this.passString()) return text.substring(offset + 1, this.offset - 1) as Bytes;
    const literal = text.substring(offset, this.offset) as Bytes;
    return literal.includes("\\u") ? encode(JSON.parse(decode(literal))) : JSON.parse(literal);
  }

  /** What is skipped must be JSON all the same. The limit on nesting bounds the recursion. */
  skip(): void {
    const kind = this.peek();
    if (kind === "string") this.passString();
    else if (kind === "number") this.readNumber();
    else if (kind === "boolean") this.boolean();
    else if (kind === "null") this.offset += "null".length;
    else {
      this.enter();
      while (kind === "array" ? this.nextItem() : this.nextKey(undefined) !== undefined) this.skip();
    }
  }

  enter(): void {
    if (++this.depth > MAX_NESTING) throw this.invalid(`it is nested more than ${MAX_NESTING} levels deep`);
    this.offset++;
    this.isFirst = true;
  }

  nextItem(): boolean {
    return this.next(CLOSE_BRACKET);
  }

  nextKey(likely: string | undefined): Bytes | undefined {
    if (!this.next(CLOSE_BRACE)) return undefined;
    if (this.nextCode() !== QUOTE) throw this.unexpected("a key in double quotes");
    const key = likely !== undefined && this.passKey(likely) ? (likely as Bytes) : this.string();
    if (this.nextCode() !== COLON) throw this.unexpected("`:`");
    this.offset++;
    return key;
  }

  describe(): string {
    this.offset = this.start;
    const kind = this.peek();
    if (kind === "string" || kind === "array" || kind === "object") return `${kind === "string" ? "a" : "an"} ${kind}`;
    this.skip();
    return shorten(this.text.slice(this.start, this.offset), LONGEST_NUMBER_SHOWN);
  }

  /** Only white space may follow the value. */
  finish(): void {
    if (this.nextCode() >= 0) throw this.unexpected("the end of the text");
  }

  /** Passes white space, and gives -1 at the end. */
  private nextCode(): number {
    const { text } = this;
    for (let { offset } = this; offset < text.length; offset++) {
      const code = text.charCodeAt(offset);
      if (code > SPACE || (code !== SPACE && code !== LINE_FEED && code !== CARRIAGE_RETURN && code !== TAB)) {
        this.offset = offset;
        return code;
      }
    }
    this.offset = text.length;
    return -1;
  }

  private isAt(word: string): boolean {
    return this.text.startsWith(word, this.offset);
  }

  private next(closer: number): boolean {
    const code = this.nextCode();
    const { isFirst } = this;
    this.isFirst = false;
    if (code === closer) this.depth--;
    else if (isFirst) return true;
    else if (code !== COMMA) throw this.unexpected(`\`,\` or \`${String.fromCharCode(closer)}\``);
    this.offset++;
    return code !== closer;
  }

  /** Keys mostly come in the order of the fields, and one that is compared in place needs no string of its own. */
  private passKey(key: string): boolean {
    const { text } = this;
    const start = this.offset + 1;
    for (let index = 0; index < key.length; index++) {
      if (text.charCodeAt(start + index) !== key.charCodeAt(index)) return false;
    }
    if (text.charCodeAt(start + key.length) !== QUOTE) return false;
    this.offset = start + key.length + 1;
    return true;
  }

  /** Answers whether it has escapes. */
  private passString(): boolean {
    const { text } = this;
    let offset = this.offset + 1;
    let hasEscapes = false;
    for (;;) {
      const code = text.charCodeAt(offset);
      if (code >= SPACE && code !== QUOTE && code !== BACKSLASH) {
        offset++;
        continue;
      }
      this.offset = offset;
      if (code === QUOTE) break;
      if (code !== BACKSLASH) throw this.unexpected(offset < text.length ? "an escape" : 'a closing `"`');
      offset = this.escapeEnd();
      hasEscapes = true;
    }
    this.offset++;
    return hasEscapes;
  }

  private escapeEnd(): number {
    ESCAPE.lastIndex = this.offset;
    if (ESCAPE.test(this.text)) return ESCAPE.lastIndex;
    const isSurrogate = /^\\u[\da-fA-F]{4}/.test(this.text.slice(this.offset, this.offset + 6));
    throw this.invalid(isSurrogate ? "this escape is half of a surrogate pair" : "JSON has no such escape");
  }

  /** Large ids are common, and two halves are many times as quick as a bigint. It takes only digits that surely fit. */
  private largeInt(): Int | undefined {
    const { text, start, offset } = this;
    if (offset - start > 19 || this.mantissa >= 9e18) return undefined;
    let high = 0;
    let low = 0;
    for (let at = start; at < offset; at++) {
      const code = text.charCodeAt(at);
      if (!isDigit(code)) return undefined;
      if (at < offset - 9) high = high * 10 + (code - ZERO);
      else low = low * 10 + (code - ZERO);
    }
    return multiplyAdd(high, 1e9, low);
  }

  /** Answers whether `mantissa` and `decimals` give the number exactly. */
  private readNumber(): boolean {
    const { text } = this;
    if (text.charCodeAt(this.offset) === MINUS) this.offset++;
    this.mantissa = this.digits = this.decimals = 0;
    const first = this.offset;
    if (this.readDigits() > 1 && text.charCodeAt(first) === ZERO) {
      this.offset = first;
      throw this.invalid("a number has no leading zeros");
    }
    if (text.charCodeAt(this.offset) === DOT) {
      this.offset++;
      this.decimals = this.readDigits();
    }
    if ((text.charCodeAt(this.offset) | LOWER_CASE) !== LETTER_E) return this.digits <= SAFE_DIGITS;
    const sign = text.charCodeAt(++this.offset);
    if (sign === PLUS || sign === MINUS) this.offset++;
    this.readDigits();
    return false;
  }

  private readDigits(): number {
    const { text } = this;
    let { offset, mantissa } = this;
    for (let code = text.charCodeAt(offset); isDigit(code); code = text.charCodeAt(++offset)) {
      mantissa = mantissa * 10 + (code - ZERO);
    }
    const count = offset - this.offset;
    if (count === 0) throw this.unexpected("a digit");
    this.offset = offset;
    this.mantissa = mantissa;
    this.digits += count;
    return count;
  }

  private unexpected(wanted: string): SourceError {
    const [character] = decode(this.text.slice(this.offset, this.offset + 4) as Bytes);
    if (character === undefined) return this.invalid(`expected ${wanted}, got the end of the text`);
    const code = codePointName(character);
    return this.invalid(`expected ${wanted}, got ${/[\p{C}\p{Z}`]/u.test(character) ? code : `\`${character}\``}`);
  }

  private invalid(problem: string): SourceError {
    const { text, offset } = this;
    let line = 1;
    let column = 1;
    for (let at = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0; at < offset; at++) {
      const code = text.charCodeAt(at);
      if (code === LINE_FEED) [line, column] = [line + 1, 1];
      else if ((code & 0xc0) !== 0x80) column++;
    }
    const position = `line ${line}, column ${column}`;
    return new SourceError(
      (place) => `invalid JSON${place} (${position}): ${problem}`,
      `, as it is no JSON (${position})`,
    );
  }
}

function isDigit(code: number): boolean {
  return code >= ZERO && code <= NINE;
}

/** The Int that a JSON number equals, if any does: `3.0` and `1e3` do, and `3.0000000000000000001` does not. */
function exactInt(number: string): Int | undefined {
  const [, sign, whole, fraction = "", exponent = "0"] = /^(-?)(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(number) ?? [];
  const digits = `${whole}${fraction}`.replace(/^0+/, "");
  if (digits === "") return 0;
  const length = digits.length - fraction.length + Number(exponent);
  if (length < 1 || length > 19 || /[1-9]/.test(digits.slice(length))) return undefined;
  return intOf(BigInt(`${sign}${digits.slice(0, length).padEnd(length, "0")}`));
}
