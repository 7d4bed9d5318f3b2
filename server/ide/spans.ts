import type { Span } from "../../grammar/ast";

/** From an item's offsets to the file's, given where the item's stretch begins. */
export function shift(span: Span, base: number): Span {
  return { start: base + span.start, end: base + span.end };
}

/** A cursor at either edge counts. */
export function touches(span: Span, offset: number): boolean {
  return span.start <= offset && offset <= span.end;
}

export function overlaps(one: Span, other: Span): boolean {
  return one.start <= other.end && other.start <= one.end;
}
