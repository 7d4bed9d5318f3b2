const EMPTY: readonly never[] = [];

/** An array that was pushed to has room for seventeen elements, and trees and modules hold very many short ones. */
export function compact<T>(elements: readonly T[]): readonly T[] {
  return elements.length === 0 ? EMPTY : elements.slice();
}
