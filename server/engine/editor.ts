// What an editor asks of the engine. Places are files and offsets here: positions and URIs belong to the protocol.

import type { FileSpan } from "../../grammar/ast";
import { BUILT_IN_POLICIES } from "../capabilities/policy";
import * as anyFile from "../ide/any-file";
import { denyFlowFixes } from "../ide/call-flows";
import { definitions, typeDefinitions } from "../ide/definition";
import { filesToFix, findFix, fixesAt, type OfferedFix, type SafeFixes, safeFixesIn } from "../ide/fixes";
import { formattingEdits } from "../ide/formatting";
import { type Lens, lenses, type RunSubject, type RunTarget, runSubject } from "../ide/lenses";
import { createOpenDocuments, isVirtual } from "../ide/open-documents";
import { type LeastPolicyEdit, leastPolicyFor, policyChoices, policyStatus } from "../ide/policies";
import { type GraphView, graphView, type RouteView, routeViews } from "../ide/project-views";
import { editsForMoves } from "../ide/rename-package";
import type * as result from "../ide/results";
import { sampleActions } from "../ide/sample-types";
import { callHierarchyRoot, incomingCalls, outgoingCalls } from "../ide/source/call-hierarchy";
import { folds } from "../ide/source/folding";
import { semanticTokens } from "../ide/source/semantic-tokens";
import { signatureHelp } from "../ide/source/signature-help";
import { documentSymbols, workspaceSymbols } from "../ide/symbols";
import { addNew } from "../language/lists";
import type { FileId } from "../language/location";
import { JSON_FILES, WORKFLOW_FILE } from "../project/file-names";
import type { WatchedFiles } from "../project/file-system";
import { childOf, folderOf, foldersUpFrom, isInside, nameOf, resolvePath } from "../project/paths";
import type { ClosedFolder, Project } from "../project/project";
import type { SourceText } from "../project/source-text";
import type { TextEdit } from "../project/text-edit";
import { UsageProblem } from "../project/usage-problem";
import { isError } from "../protocol/diagnostics";
import type { PolicyChoice, PolicyStatus } from "../protocol/policies";
import type { Checker } from "../rules/checker";
import type { Finding, Fix } from "../rules/finding";
import { filesBehind } from "../rules/findings-behind";
import type { Host } from "./host";
import { openWorkspace, rootOfLoneFile, type Workspace } from "./workspace";

export type { FileSpan } from "../../grammar/ast";
export { COMPLETION_TRIGGERS } from "../ide/any-file";
export type { Lens, RunTarget } from "../ide/lenses";
export { type Markup, toMarkdown, toPlainText } from "../ide/markup";
export { isVirtual, VIRTUAL_FOLDER } from "../ide/open-documents";
export * from "../ide/results";
export { DEMO_FILE } from "../project/file-names";
export { CLOSED_FOLDER_ADVICE } from "../project/file-system";
export { childOf, folderOf, isInside, nameOf, relativePath, resolvePath } from "../project/paths";
export type { ClosedFolder } from "../project/project";
export { narrowEdit, type TextEdit } from "../project/text-edit";
export type { Fix } from "../rules/finding";

export interface EditorHost extends Host {
  /** The disk. `onChange` gets the paths that have changed since they were read. */
  watchFiles(onChange: (paths: readonly FileId[]) => void): WatchedFiles;
  /** Makes the folders too. It never overwrites, and rejects with the cause. */
  createFile(file: FileId, text: string): Promise<void>;
}

/** Holds what the user has open and chosen. Every change goes in here, and every answer comes from `analysis`. */
export interface Editor {
  readonly analysis: Analysis;
  /** The files in these show findings, open or not. */
  readonly folders: readonly FileId[];
  setFolders(folders: readonly FileId[]): void;
  /** Opens or edits a document. Its text counts instead of the file's until it is closed. */
  setText(file: FileId, text: string): void;
  saved(file: FileId): void;
  close(file: FileId): void;
  /** Passes on an event from the editor's own watcher. `isEdit` excludes a creation or a deletion. */
  diskChanged(path: FileId, isEdit: boolean): void;
  /** Any watcher can miss a change. This reads the files, or else all, from the disk again, and tells if any differed. */
  reread(files?: readonly FileId[]): boolean;
  /** The same for all that a run of the file or workflow rests on. For a run, the disk beats an unedited document. */
  rereadForRun(subject: FileId): void;
  /** The path itself, and every other that leads to its file: through a link, or in another case. */
  namesOf(file: FileId): readonly FileId[];
  /** A built-in policy's name stays as it is. Anything else is a path, which counts from the first folder. */
  resolvePolicy(written: string): string;
  /** A built-in name or a file. Undefined lets the project's files decide. */
  readonly policy: string | undefined;
  choosePolicy(policy: string | undefined): void;
  /** Writes straight to the disk, so that the command line sees the file too. Rejects with a `UsageProblem`. */
  createFile(file: FileId, text: string): Promise<void>;
}

/** Answers from the current text, however broken. A file that has no such feature gets an empty answer. */
export interface Analysis {
  text(file: FileId): SourceText;
  /** Keeps what a front end derives from these answers, until one of them changes. */
  memoize<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value;

  /** Our files in the editor's folders, and the folders there that cannot be listed. */
  search(): { readonly files: ReadonlySet<FileId>; readonly closed: readonly ClosedFolder[] };
  /** Undefined for another product's file. */
  findings(file: FileId): readonly Finding[] | undefined;
  fixes(file: FileId, span: FileSpan): readonly OfferedFix[];
  /** A fix that was offered earlier, as it is now: the nearest one to the offset with that rule and title. */
  findFix(file: FileId, offset: number, rule: string, title: string): Fix | undefined;
  refactorings(file: FileId, span: FileSpan): readonly result.Refactoring[];
  /** For each flow of the call at the offset, the edit that has the policy deny it. */
  flowRules(file: FileId, offset: number): readonly Fix[];
  /** Every safe fix that stays within the file. */
  fixFile(file: FileId): SafeFixes;
  /** Every safe fix in the file's project, or else in the editor's folders, as `check --fix` makes them. */
  fixProject(file?: FileId): SafeFixes;

  hover: AtCursor<result.Hover | undefined>;
  signatureHelp: AtCursor<result.SignatureHelp | undefined>;
  /** `trigger` is the character whose typing asked for the list, if one did. */
  completions(file: FileId, offset: number, trigger?: string): result.CompletionList;
  definitions: AtCursor<readonly result.Definition[]>;
  typeDefinitions: AtCursor<readonly result.Definition[] | undefined>;
  references: AtCursor<readonly result.Occurrence[]>;
  highlights: AtCursor<readonly result.Occurrence[]>;
  callHierarchyRoot: AtCursor<result.DeclaredSymbol | undefined>;
  incomingCalls: AtCursor<readonly result.HierarchyCall[] | undefined>;
  outgoingCalls: AtCursor<readonly result.HierarchyCall[] | undefined>;
  outline(file: FileId): readonly result.DeclaredSymbol[] | undefined;
  /** Looks in the editor's folders, and in the files that `open` names. */
  findSymbols(query: string, open: readonly FileId[]): readonly result.DeclaredSymbol[];

  semanticTokens(file: FileId, span?: FileSpan): readonly result.SemanticToken[] | undefined;
  inlayHints(file: FileId, span: FileSpan, kinds: result.InlayHintKinds): readonly result.InlayHint[];
  folds(file: FileId): readonly result.Fold[] | undefined;
  lenses(file: FileId): readonly Lens[];
  runSubject(target: RunTarget): RunSubject;

  renameTarget: AtCursor<result.RenameTarget | undefined>;
  rename(file: FileId, offset: number, newName: string): result.Renaming | undefined;
  /** What must be edited before these files or folders move. */
  editsForMoves(moves: readonly result.Move[]): readonly TextEdit[];
  format(file: FileId, selection?: FileSpan): Promise<readonly TextEdit[] | result.Refusal | undefined>;

  /** These five take a workflow, or a source that one runs. Files and policies are `FileId`s in their answers. */
  graph(file: FileId): GraphView | undefined;
  routes(file: FileId, capability?: string, offset?: number): readonly RouteView[];
  policyStatus(file: FileId): PolicyStatus | undefined;
  policyChoices(file: FileId): readonly PolicyChoice[];
  leastPolicy(file: FileId): LeastPolicyEdit | result.Refusal;
}

type AtCursor<Answer> = (file: FileId, offset: number) => Answer;

export interface EditorOptions {
  /** How the reports of runs name a file. */
  readonly nameFile: (file: FileId) => string;
  /** Follows each change that may alter an answer. It gets the document if the user opened, edited or saved one. */
  readonly onChange: (edited?: FileId) => void;
  /** The editor means to reload an unedited document whose file has changed, so the disk counts even if it misses that. */
  readonly reloadsDocuments: boolean;
}

/** The workspace reads the editor's documents, so the other parts of the engine see unsaved text too. */
export function createEditor(
  host: EditorHost,
  { nameFile, onChange, reloadsDocuments }: EditorOptions,
): [Workspace, Editor] {
  const disk = host.watchFiles(reread);
  const documents = createOpenDocuments(disk);
  const workspace = openWorkspace({ ...host, files: documents }, [], { nameFile });
  const { project, checker } = workspace;
  let folders: readonly FileId[] = [];

  /** Tells whether any answer rested on the paths. */
  function invalidate(paths: readonly FileId[]): boolean {
    return paths.map((path) => project.changed(path)).includes(true);
  }

  function reread(paths: readonly FileId[] = disk.topFolders(), prefersDisk = reloadsDocuments): boolean {
    const unique = [...new Set(paths)];
    for (const path of unique) documents.diskChanged(path);
    if (prefersDisk) unique.push(...documents.preferDisk());
    const hasChanged = invalidate(unique.flatMap(documents.namesOf));
    if (hasChanged) onChange();
    return hasChanged;
  }

  function rereadForRun(subject: FileId): void {
    const file = project.files.kindOf(subject) === "folder" ? childOf(subject, WORKFLOW_FILE) : subject;
    const settings = foldersUpFrom(folderOf(file)).flatMap((folder) => JSON_FILES.map((name) => childOf(folder, name)));
    reread([file, ...settings], true);
    const seen = new Set<FileId>();
    const isNew = (each: FileId): boolean => addNew(seen, each);
    // A file that has changed may import others now.
    while (reread(filesBehind(project, [file]).filter(isNew), true));
    // An error may be a file that seems to be missing, which could be anywhere.
    const hasErrors = [...seen].some((each) => checker.findingsIn(each).some(isError));
    if (hasErrors) reread(undefined, true);
  }

  function updateRoots(): void {
    const isLone = (file: FileId): boolean => !isVirtual(file) && !folders.some((folder) => isInside(file, folder));
    const lone = documents.files().filter((file) => isLone(file) && project.roleOf(file));
    const roots = [...new Set([...folders, ...lone.flatMap((file) => rootOfLoneFile(disk, file) ?? []).sort()])];
    if (roots.join("\n") !== project.options.folders.join("\n"))
      project.configure({ ...project.options, folders: roots });
  }

  const editor: Editor = {
    analysis: createAnalysis(project, checker, () => folders),
    get folders() {
      return folders;
    },
    setFolders(all) {
      folders = [...new Set(all)].filter((folder) => !isVirtual(folder));
      disk.setFolders(folders);
      updateRoots();
      onChange();
    },
    setText(file, text) {
      const isNew = documents.setText(file, text);
      invalidate(documents.namesOf(file));
      if (isNew) updateRoots();
      onChange(file);
    },
    saved(file) {
      documents.diskChanged(file);
      invalidate(documents.namesOf(file));
      onChange(file);
    },
    close(file) {
      const names = documents.namesOf(file);
      documents.close(file);
      invalidate(names);
      updateRoots();
      onChange();
    },
    diskChanged: disk.report,
    reread,
    rereadForRun,
    namesOf: documents.namesOf,
    resolvePolicy: (written) =>
      BUILT_IN_POLICIES.has(written) ? written : resolvePath(folders[0] ?? host.workingFolder, written),
    get policy() {
      return project.options.policy;
    },
    choosePolicy(policy) {
      project.configure({ ...project.options, policy });
      onChange();
    },
    async createFile(file, text) {
      if (isVirtual(file)) throw new UsageProblem("Save the document first.");
      if (project.files.kindOf(file)) throw new UsageProblem(`${nameOf(file)} exists already.`);
      await host.createFile(file, text).catch((error: Error) => {
        throw new UsageProblem(`${nameOf(file)} cannot be written: ${error.message}.`);
      });
      reread([file]);
    },
  };
  return [workspace, editor];
}

function createAnalysis(project: Project, checker: Checker, folders: () => readonly FileId[]): Analysis {
  type Feature<Rest extends unknown[], Answer> = (project: Project, file: FileId, ...rest: Rest) => Answer;
  function inAnyFile<Rest extends unknown[], Answer>(feature: Feature<Rest, Answer>) {
    return (file: FileId, ...rest: Rest) => feature(project, file, ...rest);
  }
  function inSource<Rest extends unknown[], Answer>(feature: Feature<Rest, Answer>) {
    return (file: FileId, ...rest: Rest) =>
      project.roleOf(file) === "source" ? feature(project, file, ...rest) : undefined;
  }

  const searchIn = project.memoize((key: string) => {
    const all = JSON.parse(key) as FileId[];
    return {
      files: new Set(all.flatMap((folder) => project.filesIn(folder))),
      closed: all.flatMap((folder) => project.closedFoldersIn(folder)),
    };
  });

  return {
    text: project.text,
    memoize: project.memoize,
    search: () => searchIn(JSON.stringify(folders())),
    findings: (file) => project.roleOf(file) && checker.findingsIn(file),
    fixes: (file, span) => fixesAt(checker.findingsIn(file), span),
    findFix: (file, ...wanted) => findFix(checker.findingsIn(file), ...wanted),
    refactorings: (file, span) => sampleActions(project, file, span),
    flowRules: (file, offset) => denyFlowFixes(project, file, offset),
    fixFile: (file) => safeFixesIn(project, checker, [file]),
    fixProject: (file) => safeFixesIn(project, checker, filesToFix(project, file, folders())),
    hover: inAnyFile(anyFile.hoverAt),
    signatureHelp: inSource(signatureHelp),
    completions: inAnyFile(anyFile.completionsAt),
    definitions: inAnyFile(definitions),
    typeDefinitions: inSource(typeDefinitions),
    references: inAnyFile(anyFile.referencesAt),
    highlights: inAnyFile(anyFile.highlightsAt),
    callHierarchyRoot: inSource(callHierarchyRoot),
    incomingCalls: inSource(incomingCalls),
    outgoingCalls: inSource(outgoingCalls),
    outline: inSource(documentSymbols),
    findSymbols: (query, open) => workspaceSymbols(project, query, open),
    semanticTokens: inSource(semanticTokens),
    inlayHints: inAnyFile(anyFile.inlayHintsIn),
    folds: inSource(folds),
    lenses: inAnyFile(lenses),
    runSubject: (target) => runSubject(project, target),
    renameTarget: inAnyFile(anyFile.renameTargetAt),
    rename: inAnyFile(anyFile.renameAt),
    editsForMoves: (moves) => editsForMoves(project, moves),
    format: inAnyFile(formattingEdits),
    graph: inAnyFile(graphView),
    routes: inAnyFile(routeViews),
    policyStatus: inAnyFile(policyStatus),
    policyChoices: inAnyFile(policyChoices),
    leastPolicy: inAnyFile(leastPolicyFor),
  };
}
