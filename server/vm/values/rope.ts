interface Sized {
  readonly length: number;
}

/** Lists and Strings are one flat piece until copying would cost too much, and then a balanced tree of pieces. */
export type Sequence<Piece extends Sized> = Piece | Rope<Piece>;

/** Gives the two as one piece where that is cheap. */
type Merge<Piece> = (left: Piece, right: Piece) => Piece | undefined;

export class Rope<Piece extends Sized> {
  declare readonly left: Sequence<Piece>;
  declare readonly right: Sequence<Piece>;
  declare readonly length: number;
  declare readonly height: number;
  /** The whole as one piece, once something has needed that. */
  declare flat: Piece | undefined;
  /** For a List: how often an item was read from the tree, and the same tree backwards once that was made. */
  declare reads: number;
  declare mirror: Rope<Piece> | undefined;

  constructor(left: Sequence<Piece>, right: Sequence<Piece>) {
    this.left = left;
    this.right = right;
    this.length = left.length + right.length;
    this.height = Math.max(heightOf(left), heightOf(right)) + 1;
    this.flat = undefined;
    this.reads = 0;
    this.mirror = undefined;
  }
}

export function concatenate<Piece extends Sized>(
  left: Sequence<Piece>,
  right: Sequence<Piece>,
  merge: Merge<Piece>,
): Sequence<Piece> {
  if (right.length === 0) return left;
  if (left.length === 0) return right;
  return mergeEdge(left, right, merge) ?? join(left, right);
}

/** The range must lie inside the sequence. */
export function sliceSequence<Piece extends Sized>(
  sequence: Sequence<Piece>,
  start: number,
  end: number,
  cut: (piece: Piece, start: number, end: number) => Piece,
): Sequence<Piece> {
  if (start === 0 && end === sequence.length) return sequence;
  if (!(sequence instanceof Rope)) return cut(sequence, start, end);
  const { left, right } = sequence;
  const middle = left.length;
  if (end <= middle) return sliceSequence(left, start, end, cut);
  if (start >= middle) return sliceSequence(right, start - middle, end - middle, cut);
  return join(sliceSequence(left, start, middle, cut), sliceSequence(right, 0, end - middle, cut));
}

export function elementAt<Piece extends Sized, Element>(
  sequence: Sequence<Piece>,
  index: number,
  read: (piece: Piece, index: number) => Element,
): Element {
  let node = sequence;
  let offset = index;
  while (node instanceof Rope) {
    const middle = node.left.length;
    node = offset < middle ? node.left : node.right;
    if (offset >= middle) offset -= middle;
  }
  return read(node, offset);
}

export function forEachPiece<Piece extends Sized>(sequence: Sequence<Piece>, visit: (piece: Piece) => void): void {
  if (sequence instanceof Rope) {
    forEachPiece(sequence.left, visit);
    forEachPiece(sequence.right, visit);
  } else {
    visit(sequence);
  }
}

/** Merges a lone piece into the nearest piece of the other side. */
function mergeEdge<Piece extends Sized>(
  left: Sequence<Piece>,
  right: Sequence<Piece>,
  merge: Merge<Piece>,
): Sequence<Piece> | undefined {
  if (left instanceof Rope) {
    const merged = right instanceof Rope ? undefined : mergeEdge(left.right, right, merge);
    return merged && new Rope(left.left, merged);
  }
  if (!(right instanceof Rope)) return merge(left, right);
  const merged = mergeEdge(left, right.left, merge);
  return merged && new Rope(merged, right.right);
}

/** The join of AVL trees. */
function join<Piece extends Sized>(left: Sequence<Piece>, right: Sequence<Piece>): Rope<Piece> {
  if (left instanceof Rope && left.height > heightOf(right) + 1) return balance(left.left, join(left.right, right));
  if (right instanceof Rope && right.height > heightOf(left) + 1) return balance(join(left, right.left), right.right);
  return new Rope(left, right);
}

function balance<Piece extends Sized>(left: Sequence<Piece>, right: Sequence<Piece>): Rope<Piece> {
  if (left instanceof Rope && left.height > heightOf(right) + 1) {
    const inner = left.right;
    return inner instanceof Rope && inner.height > heightOf(left.left)
      ? new Rope(new Rope(left.left, inner.left), new Rope(inner.right, right))
      : new Rope(left.left, new Rope(inner, right));
  }
  if (right instanceof Rope && right.height > heightOf(left) + 1) {
    const inner = right.left;
    return inner instanceof Rope && inner.height > heightOf(right.right)
      ? new Rope(new Rope(left, inner.left), new Rope(inner.right, right.right))
      : new Rope(new Rope(left, inner), right.right);
  }
  return new Rope(left, right);
}

function heightOf(sequence: Sequence<Sized>): number {
  return sequence instanceof Rope ? sequence.height : 0;
}
