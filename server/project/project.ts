import type { FileId } from "../language/location";
import type { Module } from "../language/module";
import type { FileContent, FileSystem } from "./file-system";
import type { Manifest } from "./packages/manifest";
import type { PolicyFile, PolicyInForce } from "./policies/policy-file";
import type { Settings } from "./settings";
import type { SourceText } from "./source-text";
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
  "source" | "workflow" | "policy" | "manifest" | "package-policy" | "settings" | "demo" | "calibration";

/**
 * Everything known about the files, worked out on demand and kept until a file that it read changes. Every answer
 * equals that of a new project over the same files, and is the same object while nothing behind it has changed.
 */
export interface Project {
  readonly options: ProjectOptions;
  configure(options: ProjectOptions): void;
  /** Tells the project that a file or folder was edited, created or deleted. */
  changed(path: FileId): void;
  /** Keeps `compute`'s answer for each key until anything that it asked of this project changes. */
  memoize<Key, Value>(compute: (key: Key, previous: Value | undefined) => Value): (key: Key) => Value;

  /** The file system, as the project sees it: reading through it counts for `memoize`. */
  readonly files: FileSystem;
  /** Files of ours in or below the folder, sorted, less what searches skip. */
  filesIn(folder: FileId): readonly FileId[];
  /** Undefined for another product's file. */
  roleOf(file: FileId): FileRole | undefined;
  rootOf(path: FileId): FileId;
  settingsFor(file: FileId): Settings;
  content(file: FileId): FileContent;
  /** Empty for a file that cannot be read. */
  text(file: FileId): SourceText;

  /** Each is undefined for a file that cannot be read as text. A broken file gives a model with problems. */
  module(file: FileId): Module | undefined;
  workflow(file: FileId): Workflow | undefined;
  manifest(file: FileId): Manifest | undefined;
  policyFile(file: FileId): PolicyFile | undefined;

  /** For a workflow or a source file. `choice` stands in for `options.policy`. */
  policyFor(file: FileId, choice?: string): PolicyInForce;
  stepsUsing(source: FileId): readonly { readonly workflow: Workflow; readonly step: SourceStep }[];
  /** The package whose `src/` holds the file. */
  packageOf(source: FileId): Manifest | undefined;
}

export type CreateProject = (files: FileSystem, options: ProjectOptions) => Project;
