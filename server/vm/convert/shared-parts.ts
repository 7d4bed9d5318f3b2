/** Below what a JavaScript Map can hold. */
const MAX_REMEMBERED = 16_000_000;

/** What each part was converted to. Parts that are shared stay shared, so that a copy is no larger than its original. */
export class SharedParts<From, To> extends Map<From, To> {
  /** Only a value with several parts can multiply the work. */
  remember(from: From, partCount: number, to: To): void {
    if (partCount > 1 && this.size < MAX_REMEMBERED) this.set(from, to);
  }
}
