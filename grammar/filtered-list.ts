/** It must depend on nothing but the element, and be the same function each time, or its answers cannot be reused. */
export type Test<Element> = (element: Element) => unknown;

/** Most files are short and never edited, and their answers would only take up memory. */
const LONGEST_FORGETFUL = 32;

/**
 * One version of a list, from which elements are picked by tests. It takes over the answers of the version before, so
 * that after an edit a test sees only the stretch of the list that changed.
 */
export class FilteredList<Element> {
  readonly #positions: Map<Test<Element>, readonly number[]> | undefined;
  readonly #earlier: ReadonlyMap<Test<Element>, readonly number[]> | undefined;
  /** The changed stretch, and by how much what follows it has moved. */
  readonly #start: number;
  readonly #end: number;
  readonly #shift: number;

  constructor(
    readonly all: readonly Element[],
    previous?: FilteredList<Element>,
  ) {
    const old = previous?.all ?? [];
    const shift = all.length - old.length;
    const shared = Math.min(all.length, old.length);
    let start = 0;
    while (start < shared && all[start] === old[start]) start++;
    let end = all.length;
    while (end > start && end - shift > start && all[end - 1] === old[end - shift - 1]) end--;
    this.#positions = old.length > 0 || all.length > LONGEST_FORGETFUL ? new Map() : undefined;
    this.#earlier = previous ? previous.#positions : undefined;
    this.#start = start;
    this.#end = end;
    this.#shift = shift;
  }

  /** Gives what `all.filter(test)` would. */
  where(test: Test<Element>): Element[] {
    if (!this.#positions) return this.all.filter((element) => test(element));
    const positions = this.#positions.get(test) ?? this.#find(test);
    this.#positions.set(test, positions);
    return positions.map((position) => this.all[position] as Element);
  }

  #find(test: Test<Element>): number[] {
    const earlier = this.#earlier?.get(test);
    const start = earlier ? this.#start : 0;
    const end = earlier ? this.#end : this.all.length;
    const positions = earlier?.filter((position) => position < start) ?? [];
    for (let position = start; position < end; position++) {
      if (test(this.all[position] as Element)) positions.push(position);
    }
    for (const position of earlier ?? []) if (position + this.#shift >= end) positions.push(position + this.#shift);
    return positions;
  }
}
