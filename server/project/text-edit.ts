import type { FileId, Location } from "../language/location";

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

/** The edit from one text to another, less the whole lines that they share at both ends. None if they are equal. */
export function narrowEdit(file: FileId, before: string, after: string): TextEdit[] {
  if (before === after) return [];
  let start = 0;
  while (before[start] === after[start]) start++;
  start = start === 0 ? 0 : before.lastIndexOf("\n", start - 1) + 1;
  let end = before.length;
  const growth = after.length - before.length;
  while (end > start && end + growth > start && before[end - 1] === after[end + growth - 1]) end--;
  // A position cannot lie inside a CRLF or a surrogate pair.
  if (end > 0 && before[end - 1] !== "\n") end = before.indexOf("\n", end) + 1 || before.length;
  return [{ file, start, end, text: after.slice(start, end + growth) }];
}
