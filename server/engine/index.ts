// The one way into the engine. A front end hands in a host, asks its questions, and shows the plain data that it gets.
import type { FileId, Location } from "../language/location";
import type { SourceText } from "../project/source-text";
import type { LocationJson } from "../protocol/diagnostics";
import { locationJson } from "../rules/diagnostics-json";
import type { Apps } from "./apps";
import { type Checking, createChecking } from "./checking";
import { createEditor, type Editor, type EditorHost, type EditorOptions } from "./editor";
import type { Explaining } from "./explaining";
import { type Host, hostOfTexts } from "./host";
import type { Rewriting } from "./rewriting";
import type { Runs } from "./runs";
import type { StoredRuns } from "./stored-runs";
import type { Tests } from "./tests";
import { nameInRepository, type OpenOptions, openWorkspace, type Workspace } from "./workspace";

export { CAPABILITIES, type CapabilityName, capabilityReport, findCapability } from "../capabilities/capabilities";
export { hasCapability } from "../capabilities/capability-set";
export { BUILT_IN_POLICIES } from "../capabilities/policy";
export { code, paragraph, prose } from "../ide/markup";
export type { FileId, Location } from "../language/location";
export { UsageProblem } from "../project/usage-problem";
export type { RouteJson } from "../rules/diagnostics-json";
export type { Finding } from "../rules/finding";
export { isCapabilityRule, RULES } from "../rules/registry";
export { jsonText, RawJson, writeJson } from "../run/json-text";
export type * from "./apps";
export type * from "./checking";
export * from "./debugging";
export * from "./editor";
export type * from "./explaining";
export type * from "./host";
export type * from "./revision-diff";
export type * from "./rewriting";
export type * from "./runs";
export type { StepOutline, StoredRuns } from "./stored-runs";
export type * from "./tests";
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
  /** Takes in that the path has changed on the disk, and tells whether an answer given so far may change with it. */
  changed(path: FileId): boolean;
  /** The file's name in results. */
  nameOf(file: FileId): string;
  /** For a confined project: the names of what lies outside, and could have changed the answers given so far. */
  hidden(): string[];
  /** Turns offsets into a name, lines and columns. */
  locate(location: Location): LocationJson;
  /** The same, by its path from the root of the working folder's repository, which is how code hosts name files. */
  locateInRepository(location: Location): LocationJson;

  /** Fixing and formatting. */
  rewriting(): Promise<Rewriting>;
  /** Routes, graphs, policies, packages and changes since a revision. */
  explaining(): Promise<Explaining>;
  /** Planning and running. */
  runs(): Promise<Runs>;
  /** Framework apps. */
  apps(): Promise<Apps>;
  /** Finding and running tests. */
  tests(): Promise<Tests>;
  /** The runs in a store, which is by default the one that a live run would use. */
  storedRuns(dataDir?: string): Promise<StoredRuns>;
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

/**
 * Opens a project of nothing but these texts, by their file names. No file of the host can sway its answers.
 * `paths` and `options.policy` name some of them.
 */
export function openTexts(
  host: Host,
  texts: ReadonlyMap<string, string>,
  paths: readonly string[],
  options?: OpenOptions,
): Engine {
  return openProject(hostOfTexts(host, texts), paths, options);
}

function engineOver(workspace: Workspace): Engine {
  const { host, project, paths, nameFile } = workspace;
  return {
    ...createChecking(workspace),
    paths,
    text: project.text,
    changed: project.changed,
    nameOf: nameFile,
    hidden: () => [...(host.hidden ?? [])].map((path) => nameFile(path)),
    locate: (location) => locationJson(project, location, nameFile),
    locateInRepository: (location) => locationJson(project, location, (file) => nameInRepository(workspace, file)),
    rewriting: async () => (await import("./rewriting")).createRewriting(workspace),
    explaining: async () => (await import("./explaining")).createExplaining(workspace),
    runs: async () => (await import("./runs")).createRuns(workspace),
    apps: async () => (await import("./apps")).createApps(workspace),
    tests: async () => (await import("./tests")).createTests(workspace),
    storedRuns: async (dataDir) => (await import("./stored-runs")).createStoredRuns(workspace, dataDir),
  };
}
