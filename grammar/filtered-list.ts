import { indexAtOrBefore } from "./lines";

/** It must depend on nothing but the element, and be the same function each time, or its answers cannot be reused. */
export type Test<Element> = (element: Element) => unknown;

/** Most files are short and never edited, and their answers would only take up memory. */
const LONGEST_FORGETFUL = 32;

interface Picked<Element> {
  readonly positions: readonly number[];
  readonly elements: readonly Element[];
}

const NOTHING: Picked<never> = { positions: [], elements: [] };

/**
 * One version of a list, from which elements are picked by tests. It takes over the answers of the version before, so
 * that after an edit a test sees only the stretch of the list that changed.
 */
export class FilteredList<Element> {
  readonly #picked: Map<object, Picked<Element>> | undefined;
  readonly #earlier: ReadonlyMap<object, Picked<Element>> | undefined;
  readonly #changed: Stretch;

  constructor(
    readonly all: readonly Element[],
    previous?: FilteredList<Element>,
    changed = changedStretch(previous?.all ?? [], all),
  ) {
    this.#picked = previous?.all.length || all.length > LONGEST_FORGETFUL ? new Map() : undefined;
    this.#earlier = previous ? previous.#picked : undefined;
    this.#changed = changed;
  }

  /** Gives what `all.filter(test)` would. */
  where(test: Test<Element>): readonly Element[] {
    return this.#picked?.get(test)?.elements ?? this.whereAt(test, (position) => test(this.all[position] as Element));
  }

  /** The same for a test that needs the element's position. Its answers are kept under `key`. */
  whereAt(key: object, test: Test<number>): readonly Element[] {
    if (!this.#picked) return this.all.filter((_, position) => test(position));
    let picked = this.#picked.get(key);
    if (!picked) {
      const earlier = this.#earlier?.get(key);
      const stretch = earlier ? this.#changed : { start: 0, end: this.all.length, oldEnd: 0 };
      picked = this.#pick(test, earlier ?? NOTHING, stretch);
      this.#picked.set(key, picked);
    }
    return picked.elements;
  }

  #pick(test: Test<number>, earlier: Picked<Element>, { start, end, oldEnd }: Stretch): Picked<Element> {
    const positions: number[] = [];
    const elements: Element[] = [];
    for (let position = start; position < end; position++) {
      if (!test(position)) continue;
      positions.push(position);
      elements.push(this.all[position] as Element);
    }
    const from = countBelow(earlier.positions, start);
    const to = countBelow(earlier.positions, oldEnd);
    return {
      positions: splicedOffsets(earlier.positions, from, to, positions, end - oldEnd),
      elements: spliced(earlier.elements, from, to, elements),
    };
  }
}

function countBelow(ascending: readonly number[], limit: number): number {
  return (ascending[0] ?? limit) < limit ? indexAtOrBefore(ascending, limit - 1) + 1 : 0;
}

/** What lies between the ends that two versions of a list share. It ends at `end` in the new one, and at `oldEnd` in the old. */
export interface Stretch {
  readonly start: number;
  readonly end: number;
  readonly oldEnd: number;
}

export function changedStretch<Element>(old: readonly Element[], all: readonly Element[]): Stretch {
  const shared = Math.min(all.length, old.length);
  let start = old === all ? shared : 0;
  // Unlike `===`, this does not look into the elements, which lie all over the memory.
  while (start < shared && Object.is(all[start], old[start])) start++;
  let end = all.length;
  let oldEnd = old.length;
  while (end > start && oldEnd > start && Object.is(all[end - 1], old[oldEnd - 1])) {
    end--;
    oldEnd--;
  }
  return { start, end, oldEnd };
}

/** A call takes only so many arguments. */
export const MOST_SPREAD = 1000;

/** The list with `middle` in place of what lies from `from` up to `to`. It is copied at most once. */
export function spliced<Element>(
  list: readonly Element[],
  from: number,
  to: number,
  middle: readonly Element[],
): readonly Element[] {
  if (middle.length === to - from && middle.every((element, index) => element === list[from + index])) return list;
  if (middle.length <= MOST_SPREAD) return list.toSpliced(from, to - from, ...middle);
  return list.slice(0, from).concat(middle, list.slice(to));
}

/** The same for offsets, of which those after `middle` have moved by `shift`. */
export function splicedOffsets(
  offsets: readonly number[],
  from: number,
  to: number,
  middle: readonly number[],
  shift: number,
): readonly number[] {
  const unmoved = spliced(offsets, from, to, middle);
  if (shift === 0 || to === offsets.length) return unmoved;
  const moved = unmoved === offsets ? offsets.slice() : (unmoved as number[]);
  for (let index = from + middle.length; index < moved.length; index++) moved[index] = (moved[index] as number) + shift;
  return moved;
}
