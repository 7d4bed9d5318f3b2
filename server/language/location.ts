import type { Span } from "../../grammar/ast";

/** An absolute, normalised path with `/` between its parts, on every platform. Folders have one too. */
export type FileId = string & { readonly brand: "FileId" };

/** Offsets count UTF-16 units from the start of the file's text, which has no byte order mark. */
export interface Location extends Span {
  readonly file: FileId;
}
