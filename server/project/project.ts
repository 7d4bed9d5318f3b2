import type { FileId, Location } from "../language/location";
import type { Module } from "../language/module";
import type { Demo } from "./demo";
import type { FileContent, FileSystem } from "./file-system";
import type { CapabilityEntry, FileProblem, JsonDocument } from "./json/document";
import type { Manifest, PackagePolicy, ResolvedDependency } from "./packages/manifest";
import { relativePath } from "./paths";
import type { PolicyFile, PolicyInForce } from "./policies/policy-file";
import type { Scenario } from "./scenario";
import type { Settings } from "./settings";
import type { SourceText } from "./source-text";
import type { Calibration } from "./workflows/calibration";
import type { SourceStep, Workflow } from "./workflows/workflow";

export interface ProjectOptions {
  /** The editor's folders, or the repository's root, else the working folder. Without a `boruna.json` these are the roots. */
  readonly folders: readonly FileId[];
  /** `--policy` or the editor's choice: a built-in name or a FileId. */
  readonly policy?: string | undefined;
  readonly portable?: boolean | undefined;
  /** Files named on the command line, which are ours whatever they hold. */
  readonly named?: readonly FileId[] | undefined;
}

export type FileRole =
  "source" | "workflow" | "policy" | "manifest" | "package-policy" | "settings" | "demo" | "calibration" | "scenario";

/**
 * Everything known about the files, worked out on demand and kept until a file that it read changes. Every answer
 * equals that of a new project over the same files, and is the same object while nothing behind it has changed.
 */
export interface Project {
  readonly options: ProjectOptions;
  configure(options: ProjectOptions): void;
  /** Call it after a file or folder was edited, created or deleted. It returns false if no answer given so far depends on the path. */
  changed(path: FileId): boolean;
  /** Keeps `compute`'s answer for each key until anything that it asked of this project changes. */
  memoize<Key, Value>(compute: (key: Key, previous: Value | undefined) => Value): (key: Key) => Value;
  /**
   * The same for a value that builds on those of a key's successors, in a graph that may have cycles. Keys that reach
   * each other form one group and share one value; `below` has the values of the other groups that they lead to.
   */
  memoizeGraph<Key extends string, Value>(
    successors: (key: Key) => readonly Key[],
    summarize: (group: readonly Key[], below: readonly Value[]) => Value,
  ): (key: Key) => Value;

  /** The file system, as the project sees it: `memoize` notes what is read through it. */
  readonly files: FileSystem;
  /** Files of ours in or below the folder, sorted, less what searches skip. */
  filesIn(folder: FileId): readonly FileId[];
  /** The folders that this search should have entered, but could not list. */
  closedFoldersIn(folder: FileId): readonly ClosedFolder[];
  /** Whether a search from the root leaves the path out. */
  isSkipped(path: FileId): boolean;
  /** The existing JSON files that affect how this one is checked and run, wherever they lie. Check them along with it. */
  supportingFiles(file: FileId): readonly FileId[];
  /** Undefined for another product's file. */
  roleOf(file: FileId): FileRole | undefined;
  rootOf(path: FileId): FileId;
  settingsFor(file: FileId): Settings;
  content(file: FileId): FileContent;
  /** Empty for a file that cannot be read. */
  text(file: FileId): SourceText;

  /** Each is undefined for a file that cannot be read as text. A broken file gives a model with problems. */
  module(file: FileId): Module | undefined;
  /** The files that its imports name, even those that it cannot use. Finding them checks no module. */
  importedFiles(file: FileId): readonly FileId[];
  workflow(file: FileId): Workflow | undefined;
  manifest(file: FileId): Manifest | undefined;
  policyFile(file: FileId): PolicyFile | undefined;
  packagePolicy(file: FileId): PackagePolicy | undefined;
  calibration(file: FileId): Calibration | undefined;
  demo(file: FileId): Demo | undefined;
  scenario(file: FileId): Scenario | undefined;
  /** The workflow in whose folder, or in whose `tests/`, the file lies. */
  workflowTestedBy(scenario: FileId): FileId | undefined;
  scenariosOf(workflow: FileId): readonly FileId[];
  /** Any JSON file of ours, under the format of its role. */
  json(file: FileId): JsonDocument | undefined;
  /** What is wrong in a JSON file of ours, judged by its role. */
  problemsIn(file: FileId): readonly FileProblem[];
  /** Every capability name written in a JSON file of ours, known or not. Empty while the text is not JSON. */
  capabilityNamesIn(file: FileId): readonly CapabilityEntry[];

  /** For a workflow or a source file. `choice` stands in for `options.policy`. */
  policyFor(file: FileId, choice?: string): PolicyInForce;
  /** The `demo.json` beside a workflow or a source file, if there is one and it is ours. It may be unreadable. */
  demoFileFor(file: FileId): FileId | undefined;
  /** The steps that run the source, in any of the project's workflows. Finding those takes a search. */
  stepsUsing(source: FileId): readonly StepUse[];
  /** A workflow's steps by the real path of their source. */
  stepsBySource(workflow: FileId): ReadonlyMap<FileId, readonly StepUse[]>;

  /** The package whose `src/` holds the file. */
  packageOf(source: FileId): Manifest | undefined;
  dependenciesOf(manifest: Manifest): readonly ResolvedDependency[];
  /** Every `.ax` file under the package's `src/`, less the tests. */
  sourcesOf(manifest: Manifest): readonly FileId[];
  /** The folders under its `src/` that may hold more. */
  closedSourceFoldersOf(manifest: Manifest): readonly ClosedFolder[];
  /** The `policy.ax.json` beside it. */
  packagePolicyOf(manifest: Manifest): PackagePolicy | undefined;
  /** What `import "name"` finds from a source file. */
  findLibrary(source: FileId, name: string): Library | undefined;
  /** Everything that the source file can import, nearest first, each name once. */
  librariesFor(source: FileId): readonly Library[];
}

/** A folder that cannot be listed. */
export interface ClosedFolder {
  readonly folder: FileId;
  /** The system's words, such as "permission denied". */
  readonly reason: string;
}

export interface StepUse {
  readonly workflow: Workflow;
  readonly step: SourceStep;
}

export interface Library {
  /** As an import spells it. */
  readonly name: string;
  readonly folder: FileId;
  /** A folder in `libs/` needs none. */
  readonly manifest: Manifest | undefined;
  /** The files of the exposed modules. */
  readonly modules: readonly FileId[];
}

/** Turns a query into one that each project memoizes for itself, so that callers need pass only the project. */
export function perProject<Key, Value>(
  compute: (project: Project, key: Key, previous: Value | undefined) => Value,
): (project: Project, key: Key) => Value {
  const queries = new WeakMap<Project, (key: Key) => Value>();
  return (project, key) => {
    let query = queries.get(project);
    if (!query) {
      query = project.memoize<Key, Value>((each, previous) => compute(project, each, previous));
      queries.set(project, query);
    }
    return query(key);
  };
}

/** As in `steps/a.ax:3`, for a sentence. */
export function showLine(project: Project, from: FileId, { file, start }: Pick<Location, "file" | "start">): string {
  return `${relativePath(from, file)}:${project.text(file).positionAt(start).line + 1}`;
}
