import type { DebugProtocol } from "@vscode/debugprotocol";
import { toNativePath } from "../host/disk";
import type { Location } from "../language/location";
import { nameOf, relativePath } from "../project/paths";
import type { Project } from "../project/project";

/** The numbers that the client gives to the first line and the first column. */
export interface Origin {
  readonly line: number;
  readonly column: number;
}

export interface Place {
  readonly source: DebugProtocol.Source;
  readonly line: number;
  readonly column: number;
}

export function placeOf(project: Project, origin: Origin, { file, start }: Location): Place {
  const { line, character } = project.text(file).positionAt(start);
  const source = { name: nameOf(file), path: toNativePath(file) };
  return { source, line: line + origin.line, column: character + origin.column };
}

/** As in `steps/fetch.ax:3:5`. */
export function showLocation(project: Project, location: Location): string {
  const { line, column } = placeOf(project, { line: 1, column: 1 }, location);
  return `${relativePath(project.rootOf(location.file), location.file)}:${line}:${column}`;
}
