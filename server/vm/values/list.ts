import { checkItemCount } from "../limits";
import { concatenate, elementAt, forEachPiece, Rope, type Sequence, sliceSequence } from "./rope";
import type { Value } from "./value";

export type List = Sequence<Piece>;
type Piece = Slice | View;

/** Pieces up to this long are copied, longer ones are shared. */
const SHORT = 64;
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

/** Items that are read from elsewhere when they are needed, forwards or backwards. */
class View {
  /** As in a `Rope`: the items in one array once they were read often, and how often that was. */
  flat: Slice | undefined = undefined;
  reads = 0;

  constructor(
    readonly read: (index: number) => Value,
    readonly start: number,
    readonly step: number,
    readonly length: number,
  ) {}
}

/** Takes the array over. */
export function listFrom(items: Value[]): Slice {
  checkItemCount("List", items.length);
  return new Slice(items, 0, items.length);
}

/** `read` must always give the same item for an index. */
export function listReading(length: number, read: (index: number) => Value): List {
  const view = new View(read, 0, 1, length);
  return length <= SHORT ? listFrom(itemsOf(view)) : view;
}

/** A read by the program. The index must lie inside the list. */
export function itemAt(list: List, index: number): Value {
  return list instanceof Slice ? (list.items[list.start + index] as Value) : distantItemAt(list, index);
}

/** A read that never makes a copy. Else each version of a list that was once compared or written would keep one. */
export function peekItem(list: List, index: number): Value {
  if (list instanceof Slice) return itemAt(list, index);
  return list.flat ? readPiece(list.flat, index) : elementAt(list, index, readPiece);
}

export function append(list: List, item: Value): List {
  if (!(list instanceof Slice && canGrow(list))) return concatLists(list, new Slice([item], 0, 1));
  list.items.push(item);
  return new Slice(list.items, list.start, list.length + 1);
}

export function concatLists(left: List, right: List): List {
  checkItemCount("List", left.length + right.length);
  return concatenate(left, right, mergePieces);
}

export function tail(list: List): List {
  return sliceList(list, 1, list.length);
}

/** The range is cut to the list. */
export function sliceList(list: List, from: number, to: number): List {
  const start = Math.max(from, 0);
  const end = Math.min(to, list.length);
  if (start >= end) return listFrom([]);
  return list instanceof Rope ? sliceSequence(list, start, end, cutPiece) : cutPiece(list, start, end);
}

/** A tree and its mirror know each other, so that only the nodes that are new since the last time are turned. */
export function reverse(list: List): List {
  if (list instanceof Rope) {
    list.mirror ??= new Rope(reverse(list.right), reverse(list.left));
    list.mirror.mirror = list;
    return list.mirror;
  }
  if (list.length <= SHORT) return listFrom(itemsOf(list).reverse());
  const { read, step } = list instanceof View ? list : { read: readerOf(list.items), step: 1 };
  return new View(read, list.start + step * (list.length - 1), -step, list.length);
}

/** A new array. */
export function itemsOf(list: List): Value[] {
  if (list instanceof Slice) return list.items.slice(list.start, list.start + list.length);
  const items: Value[] = [];
  forEachPiece(list, (piece) => pushAll(items, piece));
  return items;
}

/** A list that is read much is copied into one array, which the reads so far have paid for. */
function distantItemAt(list: Rope<Piece> | View, index: number): Value {
  if (!list.flat && ++list.reads > SHORT + list.length / 8) list.flat = listFrom(itemsOf(list));
  return peekItem(list, index);
}

function readerOf(items: readonly Value[]): View["read"] {
  return (index) => items[index] as Value;
}

function canGrow({ items, start, length }: Slice): boolean {
  return start + length === items.length && items.length < MAX_ARRAY;
}

function mergePieces(left: Piece, right: Piece): Piece | undefined {
  const length = left.length + right.length;
  if (right.length <= SHORT && left instanceof Slice && canGrow(left)) {
    return new Slice(pushAll(left.items, right), left.start, length);
  }
  return length <= SHORT ? new Slice(itemsOf(left).concat(itemsOf(right)), 0, length) : undefined;
}

function pushAll(items: Value[], piece: Piece): Value[] {
  for (let index = 0; index < piece.length; index++) items.push(readPiece(piece, index));
  return items;
}

function readPiece(piece: Piece, index: number): Value {
  return piece instanceof Slice ? itemAt(piece, index) : piece.read(piece.start + piece.step * index);
}

function cutPiece(piece: Piece, start: number, end: number): Piece {
  if (piece instanceof Slice) return new Slice(piece.items, piece.start + start, end - start);
  return new View(piece.read, piece.start + piece.step * start, piece.step, end - start);
}
