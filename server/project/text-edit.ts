import type { Location } from "../language/location";

/** Replaces the location's text. New lines in `text` are already the file's own kind. */
export interface TextEdit extends Location {
  readonly text: string;
}

/** The edits must be for this text and must not overlap. */
export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  let result = "";
  let copiedUpTo = 0;
  for (const edit of edits.toSorted((left, right) => left.start - right.start || left.end - right.end)) {
    result += text.slice(copiedUpTo, edit.start) + edit.text;
    copiedUpTo = edit.end;
  }
  return result + text.slice(copiedUpTo);
}
