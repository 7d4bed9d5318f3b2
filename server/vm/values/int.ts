import { Fault } from "../run-error";

/** A 64-bit integer: a number while it is a safe integer, and never -0. */
export type Int = number | Wide;

const SAFE = Number.MAX_SAFE_INTEGER;
const BOUND = 2 ** 63;
/** Sums of a few numbers up to this size are still safe. */
const MAX_QUICK = 2 ** 50;

/**
 * An Int past 2^53, as the nearest Float and the exact rest. Hashes and random generators pass through such values at
 * every turn, and arithmetic on two Floats is several times as fast as on a bigint.
 */
class Wide {
  declare readonly high: number;
  declare readonly low: number;

  constructor(high: number, low: number) {
    this.high = high;
    this.low = low;
  }

  /** Makes JavaScript's `<` and `>` exact on any two Ints. */
  valueOf(): bigint {
    return BigInt(this.high) + BigInt(this.low);
  }

  toString(): string {
    return this.valueOf().toString();
  }
}

/** Undefined outside the range of an Int. */
export function intOf(value: bigint): Int | undefined {
  if (BigInt.asIntN(64, value) !== value) return undefined;
  const high = Number(value);
  return Math.abs(high) <= SAFE ? high : new Wide(high, Number(value - BigInt(high)));
}

export function parseInteger(text: string): Int | undefined {
  const start = text[0] === "-" || text[0] === "+" ? 1 : 0;
  let size = 0;
  for (let index = start; index < text.length; index++) {
    const digit = text.charCodeAt(index) - 0x30;
    if (digit < 0 || digit > 9) return undefined;
    size = size * 10 + digit;
  }
  if (start === text.length || size > 2 * BOUND) return undefined;
  if (size > SAFE) return intOf(BigInt(text));
  return text[0] === "-" ? 0 - size : size;
}

export function sameInt(left: Int, right: Int): boolean {
  return toFloat(left) === toFloat(right) && restOf(left) === restOf(right);
}

export function toFloat(value: Int): number {
  return typeof value === "number" ? value : value.high;
}

/** Halves go away from zero. */
export function roundToInt(value: number): Int {
  const rounded = Math.sign(value) * Math.round(Math.abs(value)) + 0;
  if (Math.abs(rounded) <= SAFE) return rounded;
  if (Number.isNaN(value)) throw new Fault("InvalidArgument", "`float_round` got NaN, which has no nearest Int");
  return (Number.isFinite(value) ? intOf(BigInt(rounded)) : undefined) ?? overflow("`float_round`");
}

export function add(left: Int, right: Int): Int {
  return sum(toFloat(left), toFloat(right), restOf(left) + restOf(right), "addition");
}

export function subtract(left: Int, right: Int): Int {
  return sum(toFloat(left), -toFloat(right), restOf(left) - restOf(right), "subtraction");
}

export function negate(value: Int): Int {
  return normalize(-toFloat(value), -restOf(value), "negation");
}

export function multiply(left: Int, right: Int): Int {
  const one = toFloat(left);
  const other = toFloat(right);
  const product = one * other;
  // A wide factor leaves the other so small that the cross terms are exact, or else the product overflows anyway.
  const rest = productError(one, other, product) + one * restOf(right) + other * restOf(left);
  return normalize(product, rest, "multiplication");
}

/** `one * other + addend` for safe integers, without making the value in between. */
export function multiplyAdd(one: number, other: number, addend: number): Int {
  const product = one * other;
  return normalize(product, productError(one, other, product) + addend, "multiplication");
}

export function divide(left: Int, right: Int): Int {
  if (right === 0) throw divisionByZero();
  if (typeof left === "number" && typeof right === "number") return Math.trunc(left / right) + 0;
  return intOf(BigInt(left.valueOf()) / BigInt(right.valueOf())) ?? overflow("division");
}

export function remainder(left: Int, right: Int): Int {
  if (right === 0) throw divisionByZero();
  if (typeof right !== "number") return exactRemainder(left, right);
  if (typeof left === "number") return left - Math.trunc(left / right) * right;
  const size = Math.abs(right);
  if (right === -1 || size > MAX_QUICK) return exactRemainder(left, right);
  return left.high > 0 ? wideRemainder(left.high, left.low, size) : 0 - wideRemainder(-left.high, -left.low, size);
}

/** `(one * other + addend) % modulus` for a product past 2^53, or -1 where that takes the general operations. */
export function productRemainder(one: number, other: number, addend: number, modulus: number): number {
  const product = one * other;
  const isQuick =
    product < BOUND - 2 * MAX_QUICK && Math.abs(addend) <= MAX_QUICK && modulus > 0 && modulus <= MAX_QUICK;
  return isQuick ? wideRemainder(product, productError(one, other, product) + addend, modulus) : -1;
}

export function divisionByZero(): Fault {
  return new Fault("DivisionByZero", "division by zero");
}

/** The remainder of a positive `high + low`. The estimated quotient leaves a safe integer of the same remainder. */
function wideRemainder(high: number, low: number, size: number): number {
  const quotient = Math.trunc(high / size);
  const product = quotient * size;
  const near = high - product - productError(quotient, size, product) + low;
  return near >= 0 && near < size ? near : near - Math.floor(near / size) * size;
}

function exactRemainder(left: Int, right: Int): Int {
  const dividend = BigInt(left.valueOf());
  if (right === -1 && intOf(-dividend) === undefined) return overflow("remainder");
  return intOf(dividend % BigInt(right.valueOf())) as Int;
}

function restOf(value: Int): number {
  return typeof value === "number" ? 0 : value.low;
}

/** Knuth's two-sum finds what rounding lost. */
function sum(one: number, other: number, rest: number, operation: string): Int {
  const rounded = one + other;
  const part = rounded - one;
  return normalize(rounded, one - (rounded - part) + (other - part) + rest, operation);
}

/** Dekker's method: what rounding took from the product. */
function productError(one: number, other: number, product: number): number {
  const oneHigh = upperHalf(one);
  const otherHigh = upperHalf(other);
  const oneLow = one - oneHigh;
  const otherLow = other - otherHigh;
  return oneHigh * otherHigh - product + oneHigh * otherLow + oneLow * otherHigh + oneLow * otherLow;
}

function upperHalf(value: number): number {
  const scaled = value * 134_217_729;
  return scaled - (scaled - value);
}

function normalize(near: number, rest: number, operation: string): Int {
  const high = near + rest;
  if (Math.abs(high) <= SAFE) return high + 0;
  const low = rest - (high - near) + 0;
  if (Math.abs(high) < BOUND || (high === BOUND && low < 0) || (high === -BOUND && low >= 0))
    return new Wide(high, low);
  return overflow(operation);
}

function overflow(operation: string): never {
  throw new Fault("ArithmeticOverflow", `integer overflow in ${operation}`);
}
