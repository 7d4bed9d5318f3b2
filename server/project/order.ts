/** The order of UTF-8 bytes, in which the reference sorts. JavaScript's own differs past U+FFFF. */
export function compareUtf8(left: string, right: string): number {
  let index = 0;
  while (index < left.length && left[index] === right[index]) index += 1;
  return (left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1);
}
