import { checkItemCount } from "../limits";
import { concatenate, elementAt, forEachPiece, type Sequence, sliceSequence } from "./rope";
import type { Value } from "./value";

export type List = Sequence<Slice>;

/** Pieces up to this long are copied, longer ones are shared. */
const SHORT = 32;
/** An array stops growing here, so that a queue lets go of the items that it has passed. */
const MAX_ARRAY = 1 << 20;

/** A stretch of an array that many lists share. Items are only ever added to its end, which no other slice can see. */
export class Slice {
  declare readonly items: Value[];
  declare readonly start: number;
  declare readonly length: number;

  constructor(items: Value[], start: number, length: number) {
    this.items = items;
    this.start = start;
    this.length = length;
  }
}

/** Takes the array over. */
export function listFrom(items: Value[]): List {
  checkItemCount("List", items.length);
  return new Slice(items, 0, items.length);
}

/** The index must lie inside the list. */
export function itemAt(list: List, index: number): Value {
  return list instanceof Slice ? readSlice(list, index) : elementAt(list, index, readSlice);
}

export function append(list: List, item: Value): List {
  if (!(list instanceof Slice && canGrow(list))) return concatLists(list, new Slice([item], 0, 1));
  list.items.push(item);
  return new Slice(list.items, list.start, list.length + 1);
}

export function concatLists(left: List, right: List): List {
  checkItemCount("List", left.length + right.length);
  return concatenate(left, right, mergeSlices);
}

export function tail(list: List): List {
  return sliceList(list, 1, list.length);
}

/** The range is cut to the list. */
export function sliceList(list: List, from: number, to: number): List {
  const start = Math.max(from, 0);
  const end = Math.min(to, list.length);
  if (start >= end) return listFrom([]);
  return list instanceof Slice ? cutSlice(list, start, end) : sliceSequence(list, start, end, cutSlice);
}

/** A new array. */
export function itemsOf(list: List): Value[] {
  if (list instanceof Slice) return list.items.slice(list.start, list.start + list.length);
  const items: Value[] = [];
  forEachPiece(list, (slice) => pushAll(items, slice));
  return items;
}

function canGrow({ items, start, length }: Slice): boolean {
  return start + length === items.length && items.length < MAX_ARRAY;
}

function mergeSlices(left: Slice, right: Slice): Slice | undefined {
  const length = left.length + right.length;
  if (right.length <= SHORT && canGrow(left)) return new Slice(pushAll(left.items, right), left.start, length);
  return length <= SHORT ? new Slice(pushAll(itemsOf(left), right), 0, length) : undefined;
}

function pushAll(items: Value[], slice: Slice): Value[] {
  for (let index = 0; index < slice.length; index++) items.push(readSlice(slice, index));
  return items;
}

function readSlice(slice: Slice, index: number): Value {
  return slice.items[slice.start + index] as Value;
}

function cutSlice(slice: Slice, start: number, end: number): Slice {
  return new Slice(slice.items, slice.start + start, end - start);
}
