import type { Value } from "./value";

const BITS = 4;
const WIDTH = 1 << BITS;
const MASK = WIDTH - 1;

type Node = readonly unknown[];

/** Every node is a copy of this one, so that V8 meets only one kind of array. */
const BLANK: Node = Array.from({ length: WIDTH });

/** An array with gaps that is never changed in place. It is a tree, and a changed copy shares all but one path. */
export class Vector {
  declare readonly root: Node;
  /** How many bits of an index the levels below the root use. */
  declare readonly shift: number;

  constructor(root: Node, shift: number) {
    this.root = root;
    this.shift = shift;
  }
}

export function vectorFrom(values: readonly unknown[], count = values.length): Vector {
  let level = nodesOf(values, count);
  let shift = 0;
  for (; level.length > 1; shift += BITS) level = nodesOf(level, level.length);
  return new Vector(level[0] ?? BLANK, shift);
}

export function valueAt({ root, shift }: Vector, index: number): Value | undefined {
  if (index >> shift >= WIDTH) return undefined;
  let node = root;
  for (let bits = shift; bits > 0; bits -= BITS) node = (node[(index >> bits) & MASK] ?? BLANK) as Node;
  return node[index & MASK] as Value | undefined;
}

export function withValueAt({ root, shift }: Vector, index: number, value: Value): Vector {
  if (index >> shift >= WIDTH)
    return withValueAt(new Vector(nodesOf([root], 1)[0] as Node, shift + BITS), index, value);
  const copy = root.slice();
  let node = copy;
  for (let bits = shift; bits > 0; bits -= BITS) {
    const position = (index >> bits) & MASK;
    const child = ((node[position] ?? BLANK) as Node).slice();
    node[position] = child;
    node = child;
  }
  node[index & MASK] = value;
  return new Vector(copy, shift);
}

/** The index must hold a value. Nodes that are left empty go, so that a walk meets only what is there. */
export function withoutValueAt({ root, shift }: Vector, index: number): Vector {
  const without = (node: Node, bits: number): Node | undefined => {
    const position = (index >> bits) & MASK;
    const copy = node.slice();
    copy[position] = bits > 0 ? without(node[position] as Node, bits - BITS) : undefined;
    return copy.some((child) => child !== undefined) ? copy : undefined;
  };
  return new Vector(without(root, shift) ?? BLANK, shift);
}

/** Goes through the values in order, until one fails the test. */
export function everyValue({ root, shift }: Vector, test: (value: Value, index: number) => boolean): boolean {
  const holdsIn = (node: Node, bits: number, first: number): boolean => {
    for (let position = 0; position < WIDTH; position++) {
      const child = node[position];
      const index = first + (position << bits);
      if (child === undefined) continue;
      if (!(bits === 0 ? test(child as Value, index) : holdsIn(child as Node, bits - BITS, index))) return false;
    }
    return true;
  };
  return holdsIn(root, shift, 0);
}

function nodesOf(children: readonly unknown[], count: number): Node[] {
  const nodes: unknown[][] = [];
  for (let start = 0; start < count; start += WIDTH) {
    const node = BLANK.slice();
    for (let index = start; index < count && index < start + WIDTH; index++) node[index - start] = children[index];
    nodes.push(node);
  }
  return nodes;
}
