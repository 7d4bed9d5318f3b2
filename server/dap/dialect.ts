import { isAbsolute, posix } from "node:path";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { URI } from "vscode-uri";
import type { ChangedSource, FileId, Host } from "../engine";
import { nodeHost, toNativePath } from "../host";
import type { LocationJson } from "../protocol/diagnostics";

interface Place {
  readonly source: DebugProtocol.Source;
  readonly line: number;
  readonly column: number;
}

/** How the client counts lines and columns, and how it spells files. */
export class Dialect {
  firstLine = 1;
  firstColumn = 1;
  /** A run names its files from this one's working folder, which the launch sets. */
  host: Host = nodeHost();
  /** The client cannot read these from the disk, so it gets a reference, which is the index from 1. */
  changedSources: readonly (readonly [FileId, ChangedSource])[] = [];
  private usesUris = false;
  /** By real path. Under another spelling, an editor would open the file a second time, without its breakpoints. */
  private readonly spellings = new Map<FileId, string>();

  adopt({ linesStartAt1, columnsStartAt1, pathFormat }: DebugProtocol.InitializeRequestArguments): void {
    this.firstLine = linesStartAt1 === false ? 0 : 1;
    this.firstColumn = columnsStartAt1 === false ? 0 : 1;
    this.usesUris = pathFormat === "uri";
  }

  /** The real path of a file that the client names. From now on, the file is spelled this way. */
  learnFile(spelling: string): FileId {
    const path = nativePathOf(spelling);
    const file = this.host.files.realPath(this.host.resolve(path));
    if (isAbsolute(path)) this.spellings.set(file, spelling);
    return file;
  }

  storedFile(reference = 0): FileId | undefined {
    return this.changedSources[reference - 1]?.[0];
  }

  placeOf({ file: name, line, col }: LocationJson): Place {
    const file = this.host.resolve(name);
    const native = toNativePath(file);
    const realPath = this.host.files.realPath(file);
    const sourceReference = this.changedSources.findIndex(([each]) => each === realPath) + 1;
    const stored = sourceReference > 0 && { sourceReference, origin: "as the run stored it" };
    const path = this.spellings.get(realPath) ?? (this.usesUris ? URI.file(native).toString() : native);
    return {
      source: { name: posix.basename(file), path, ...stored },
      line: line - 1 + this.firstLine,
      column: col - 1 + this.firstColumn,
    };
  }
}

export function nativePathOf(pathOrUri: string): string {
  return pathOrUri.startsWith("file:/") ? URI.parse(pathOrUri).fsPath : pathOrUri;
}
