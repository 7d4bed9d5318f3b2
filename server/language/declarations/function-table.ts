import { type Stretch, spliced } from "../../../grammar/filtered-list";
import type { Named, Signature } from "../module";
import { sameType } from "../types";
import { typeOfFunction } from "./signature";

const NOWHERE = -1;
const NO_NAMES: ReadonlySet<string> = new Set();

/** The functions that a file declares, by position and by name. A name stands for the first function that has it. */
export class FunctionTable implements Named<Signature> {
  private constructor(
    /** One for each function item, in order. */
    readonly signatures: readonly Signature[],
    /** Numbers the names. Later versions of the table share it and add to it, since a copy would cost as much as a new one. */
    private readonly numbers: Map<string, number>,
    /** By the name's number. */
    private readonly positions: readonly number[],
    /** Whether some function has no name, or that of an earlier one. */
    readonly hasRepeats: boolean,
    /** Names that are repeated with another type. */
    readonly overloaded: ReadonlySet<string>,
  ) {}

  static of(given: readonly Signature[]): FunctionTable {
    const numbers = new Map<string, number>();
    const positions: number[] = [];
    let overloaded: Set<string> | undefined;
    const signatures = given.map((signature, position) => {
      const number = numbers.get(signature.name);
      if (number === undefined) {
        if (signature.name) numbers.set(signature.name, positions.push(position) - 1);
        return signature;
      }
      const first = given[positions[number] as number] as Signature;
      if (!sameType(typeOfFunction(first), typeOfFunction(signature))) {
        overloaded = (overloaded ?? new Set()).add(signature.name);
      }
      // A repeated function may have been given its namesake's signature.
      return { ...signature };
    });
    return new FunctionTable(signatures, numbers, positions, positions.length < given.length, overloaded ?? NO_NAMES);
  }

  /** The table with these signatures in the stretch. It is this very one if they are what it has there. */
  with({ start, end, oldEnd }: Stretch, added: readonly Signature[]): FunctionTable {
    const { numbers } = this;
    const signatures = spliced(this.signatures, start, oldEnd, added);
    if (signatures === this.signatures) return this;
    const isMostlyOutdated = numbers.size > 2 * signatures.length;
    if (this.hasRepeats || isMostlyOutdated) return FunctionTable.of(signatures);
    const positions = this.positions.slice();
    for (let number = 0; number < positions.length; number++) {
      const position = positions[number] as number;
      if (position >= start) positions[number] = position < oldEnd ? NOWHERE : position + end - oldEnd;
    }
    for (const [index, { name }] of added.entries()) {
      const number = numbers.get(name) ?? numbers.size;
      while (positions.length <= number) positions.push(NOWHERE);
      if (!name || positions[number] !== NOWHERE) return FunctionTable.of(signatures);
      numbers.set(name, number);
      positions[number] = start + index;
    }
    return new FunctionTable(signatures, numbers, positions, false, NO_NAMES);
  }

  positionOf(name: string): number | undefined {
    const number = this.numbers.get(name);
    const position = number === undefined ? undefined : this.positions[number];
    return position === NOWHERE ? undefined : position;
  }

  get(name: string): Signature | undefined {
    const position = this.positionOf(name);
    return position === undefined ? undefined : this.signatures[position];
  }

  has(name: string): boolean {
    return this.positionOf(name) !== undefined;
  }

  values(): readonly Signature[] {
    return this.hasRepeats ? this.signatures.filter((each) => this.get(each.name) === each) : this.signatures;
  }
}
