import { isAbsolute } from "node:path";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { URI } from "vscode-uri";
import { DISK, toFileId, toNativePath } from "../host/disk";
import type { FileId, Location } from "../language/location";
import { nameOf } from "../project/paths";
import type { Project } from "../project/project";

interface Place {
  readonly source: DebugProtocol.Source;
  readonly line: number;
  readonly column: number;
}

/** How the client counts lines and columns, and how it spells files. */
export class Dialect {
  firstLine = 1;
  firstColumn = 1;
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
    const file = DISK.realPath(toFileId(path));
    if (isAbsolute(path)) this.spellings.set(file, spelling);
    return file;
  }

  placeOf(project: Project, { file, start }: Location): Place {
    const { line, character } = project.text(file).positionAt(start);
    const native = toNativePath(file);
    const path = this.spellings.get(DISK.realPath(file)) ?? (this.usesUris ? URI.file(native).toString() : native);
    return { source: { name: nameOf(file), path }, line: line + this.firstLine, column: character + this.firstColumn };
  }
}

export function nativePathOf(pathOrUri: string): string {
  return pathOrUri.startsWith("file:/") ? URI.parse(pathOrUri).fsPath : pathOrUri;
}
