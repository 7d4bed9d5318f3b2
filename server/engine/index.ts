// The one way into the engine. A front end hands in a host, asks its questions, and shows the plain data that it gets.
import type { FileId, Location } from "../language/location";
import type { SourceText } from "../project/source-text";
import { type LocationJson, locationJson } from "../rules/diagnostics-json";
import { type Checking, createChecking } from "./checking";
import { createEditor, type Editor, type EditorHost, type EditorOptions } from "./editor";
import type { Host } from "./host";
import type { Rewriting } from "./rewriting";
import { type OpenOptions, openWorkspace, type Workspace } from "./workspace";

export type { FileId, Location } from "../language/location";
export { UsageProblem } from "../project/usage-problem";
export type { DiagnosticJson, LocationJson } from "../rules/diagnostics-json";
export type { Finding, Severity } from "../rules/finding";
export type * from "./checking";
export * from "./editor";
export type * from "./host";
export type * from "./rewriting";
export type { OpenOptions } from "./workspace";

/**
 * An open project. It reads each file once, when an answer first needs it, and shares nothing with another engine.
 * Mistakes in the user's files are findings; a request that cannot work throws a `UsageProblem`.
 *
 * Checking is always there. Each other part is loaded when it is asked for, so that no command waits for the rest.
 */
export interface Engine extends Checking {
  /** The files and folders that were opened. */
  readonly paths: readonly FileId[];
  /** The text that the answers are about. It is empty for a file that cannot be read. */
  text(file: FileId): SourceText;
  /** The file's name in results. */
  nameOf(file: FileId): string;
  /** Turns offsets into a name, lines and columns. */
  locate(location: Location): LocationJson;

  /** Fixing and formatting. */
  rewriting(): Promise<Rewriting>;
}

/** Opens the project around some files or folders. A named file or policy that cannot be read is a `UsageProblem`. */
export function openProject(host: Host, paths: readonly string[], options?: OpenOptions): Engine {
  return engineOver(openWorkspace(host, paths, options));
}

/** Opens a project that follows an editor. It starts with no folders and no documents. */
export function openEditor(host: EditorHost, options: EditorOptions): Engine & { readonly editor: Editor } {
  const [workspace, editor] = createEditor(host, options);
  return { ...engineOver(workspace), editor };
}

function engineOver(workspace: Workspace): Engine {
  const { project, paths, nameFile } = workspace;
  return {
    ...createChecking(workspace),
    paths,
    text: project.text,
    nameOf: nameFile,
    locate: (location) => locationJson(project, location, nameFile),
    rewriting: async () => (await import("./rewriting")).createRewriting(workspace),
  };
}
