import type { FileSpan, Span } from "../../grammar/ast";

/** An absolute, normalised path with `/` between its parts, on every platform. Folders have one too. */
export type FileId = string & { readonly brand: "FileId" };

/** Offsets count UTF-16 units from the start of the file's text, which has no byte order mark. */
export interface Location extends FileSpan {
  readonly file: FileId;
}

/** From an item's offsets to the file's, given where the item's text begins. */
export function inFile({ start, end }: Span, base: number): FileSpan {
  return { start: start + base, end: end + base };
}

export function inItem({ start, end }: FileSpan, base: number): Span {
  return { start: start - base, end: end - base };
}

/** A cursor at either edge counts. */
export function touches(span: Span | FileSpan, offset: number): boolean {
  return span.start <= offset && offset <= span.end;
}

export function overlaps(one: Span, other: Span): boolean;
export function overlaps(one: FileSpan, other: FileSpan): boolean;
export function overlaps(one: Span | FileSpan, other: Span | FileSpan): boolean {
  return one.start <= other.end && other.start <= one.end;
}

const TEST_ENDING = "_test.ax";

export function isTestFile(file: string): boolean {
  return file.endsWith(TEST_ENDING);
}

/** The `NAME.ax` beside a `NAME_test.ax`, whether or not there is one. */
export function subjectOf(file: FileId): FileId | undefined {
  return isTestFile(file) ? (`${file.slice(0, -TEST_ENDING.length)}.ax` as FileId) : undefined;
}

export function testFileOf(source: FileId): FileId {
  return source.replace(/\.ax$/, TEST_ENDING) as FileId;
}
