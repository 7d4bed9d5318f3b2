import type { TypedValue } from "../values/value";
import { isCompound, Parts } from "./parts";

/** One way to write values as text. */
export interface Notation {
  readonly separator: string;
  /** It need not be right past `maxLength`. */
  simple(value: TypedValue, maxLength: number): string;
  /** What stands before and after the parts of a compound value. */
  brackets(parts: Parts): readonly [string, string];
  /** What stands before a part. */
  label(parts: Parts, index: number): string;
}

interface Open {
  readonly parts: Parts;
  readonly close: string;
  next: number;
}

/** Stops as soon as the text is longer than `maxLength`: a value that shares its parts can be endless on paper. */
export function write(root: TypedValue, notation: Notation, maxLength: number): string {
  if (!isCompound(root.type)) return notation.simple(root, maxLength);
  const stack: Open[] = [];
  const start = (value: TypedValue): string => {
    if (!isCompound(value.type)) return notation.simple(value, maxLength);
    const parts = new Parts(value);
    const [open, close] = notation.brackets(parts);
    stack.push({ parts, close, next: 0 });
    return open;
  };
  let text = start(root);
  let length = text.length;
  let batch: string[] = [];
  for (let top = stack.at(-1); top && length <= maxLength; top = stack.at(-1)) {
    const index = top.next++;
    let piece = top.close;
    if (index === top.parts.count) stack.pop();
    else piece = (index > 0 ? notation.separator : "") + notation.label(top.parts, index) + start(top.parts.at(index));
    length += piece.length;
    if (batch.push(piece) === 4096) {
      text += batch.join("");
      batch = [];
    }
  }
  return text + batch.join("");
}
