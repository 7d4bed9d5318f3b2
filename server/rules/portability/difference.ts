import type { Item, Span } from "../../../grammar/ast";
import type { Explanation } from "../../../grammar/explanation";
import type { Related } from "../finding";

/** One place where the reference parts from us. Spans are the item's own, so that it lasts as long as the item. */
export interface Difference extends Span {
  /** A `minor` one is a difference in result that is too common, or too plainly meant, for a warning. */
  readonly kind: "differs" | "minor" | "rejects";
  readonly explanation: Explanation;
  readonly related?: readonly Related[];
  readonly repair?: Repair | undefined;
}

export interface Repair {
  readonly title: string;
  /** Whether the program surely means the same to us afterwards. */
  readonly isSafe: boolean;
  edits(textOf: (span: Span) => string): readonly (Span & { readonly text: string })[];
}

export function differs({ start, end }: Span, explanation: Explanation, repair?: Repair): Difference {
  return { kind: "differs", start, end, explanation, repair };
}

export function minor({ start, end }: Span, explanation: Explanation): Difference {
  return { kind: "minor", start, end, explanation };
}

export function rejects({ start, end }: Span, explanation: Explanation, repair?: Repair): Difference {
  return { kind: "rejects", start, end, explanation, repair };
}

export function replacing({ start, end }: Span, text: string, title: string, isSafe: boolean): Repair {
  return { title, isSafe, edits: () => [{ start, end, text }] };
}

/** A difference and the item that its spans count from. Without an item they count from the start of the file. */
export type Found = readonly [item: Item | undefined, difference: Difference];
