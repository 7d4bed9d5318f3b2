import type { FileId } from "../language/location";
import type { FileSystem } from "./file-system";
import type { Memo } from "./memo/memo";

/** What the parts of a project stand on. Every read through it counts for the memo. */
export interface Context {
  readonly memo: Memo;
  readonly files: FileSystem;
  readonly options: {
    folders(): readonly FileId[];
    named(): readonly FileId[];
    policy(): string | undefined;
    portable(): boolean;
  };
}
