import { addTo } from "../../language/lists";
import { type FileId, isTestFile } from "../../language/location";
import { importedModules, type Module } from "../../language/module";
import { keepList } from "../memo";
import { moduleFile } from "../packages/manifest";
import { folderOf } from "../paths";
import { type Project, perProject, type StepUse } from "../project";

/** Who runs a source file. To know that for a whole project takes a search, so a command may settle for its own files. */
export interface SourceUsers {
  /** The steps whose source it is. */
  stepsUsing(source: FileId): readonly StepUse[];
  /** Whether its `main`, if it has one, runs as a file and not as a step. */
  runsAlone(source: FileId): boolean;
  /** Those that import it, at any depth. Only the sources of the wanted ones are read. */
  importersOf(source: FileId, isWanted: RunnerFilter): readonly Starter[];
}

type Starter = StepUse | FileId;

/** Judges a workflow, or a file that runs alone. Answers are kept for each filter, so it must not be made anew. */
export type RunnerFilter = (project: Project, file: FileId) => boolean;

export const anyRunner: RunnerFilter = () => true;

/** A step, or a file that runs alone. */
export interface Runner {
  /** The workflow, or the file that runs alone. */
  readonly file: FileId;
  readonly use: StepUse | undefined;
  /** The file whose `main` it runs. */
  readonly source: FileId;
}

/** The steps of a workflow that run code, or the source file itself. */
export function runnersOf(project: Project, file: FileId): Runner[] {
  const workflow = project.roleOf(file) === "workflow" ? project.workflow(file) : undefined;
  if (!workflow) return [{ file, use: undefined, source: file }];
  return workflow.steps.flatMap((step) =>
    step.kind === "source" && step.source ? { file, use: { workflow, step }, source: step.source.file } : [],
  );
}

/** The steps and programs that have the module among their code. */
export function runnersReaching(
  project: Project,
  users: SourceUsers,
  { file }: Module,
  isWanted: RunnerFilter,
): Runner[] {
  const reach = (runner: Starter, source: FileId | undefined): Runner | [] =>
    source ? { file: fileOf(runner), use: typeof runner === "string" ? undefined : runner, source } : [];
  const direct: readonly Starter[] = users.runsAlone(file) ? [file] : users.stepsUsing(file);
  const importers = canBeImported(project, file) ? users.importersOf(file, isWanted) : [];
  return [
    // From the file itself, since a step may name it through a link.
    ...direct.filter((runner) => isWanted(project, fileOf(runner))).flatMap((runner) => reach(runner, file)),
    ...importers.flatMap((runner) => reach(runner, startOf(runner))),
  ];
}

export function usersInProject(project: Project): SourceUsers {
  return projectUsers(project, undefined);
}

const projectUsers = perProject<undefined, SourceUsers>(searchForUsers);

function searchForUsers(project: Project): SourceUsers {
  const runsAlone = (source: FileId): boolean => !isTestFile(source) && project.stepsUsing(source).length === 0;
  const importersBy = memoizeByFilter((isWanted) => {
    const indexIn = project.memoize((folder: FileId) =>
      indexImporters(project, project.filesIn(folder), runsAlone, isWanted),
    );
    return project.memoize<FileId, readonly Starter[]>((source, previous) => {
      const folders = [...new Set([project.rootOf(source), ...project.options.folders])];
      return keepList(previous, [...new Set(folders.flatMap((folder) => indexIn(folder).get(source) ?? []))]);
    });
  });
  return {
    stepsUsing: project.stepsUsing,
    runsAlone,
    importersOf: (source, isWanted) => importersBy(isWanted)(source),
  };
}

/** Only the workflows and the sources among the files count as running anything. It holds until the project changes. */
export function usersAmong(project: Project, files: readonly FileId[]): SourceUsers {
  const given = new Set(files);
  let bySource: Map<FileId, StepUse[]> | undefined;

  function stepsUsing(source: FileId): readonly StepUse[] {
    if (!bySource) {
      bySource = new Map();
      for (const workflow of files.filter((file) => project.roleOf(file) === "workflow")) {
        for (const [real, uses] of project.stepsBySource(workflow)) for (const use of uses) addTo(bySource, real, use);
      }
    }
    return bySource.get(project.files.realPath(source)) ?? [];
  }

  const runsAlone = (source: FileId): boolean =>
    given.has(source) && !isTestFile(source) && stepsUsing(source).length === 0;
  const indexBy = memoizeByFilter((isWanted) => indexImporters(project, files, runsAlone, isWanted));
  return { stepsUsing, runsAlone, importersOf: (source, isWanted) => indexBy(isWanted).get(source) ?? [] };
}

function indexImporters(
  project: Project,
  files: readonly FileId[],
  runsAlone: SourceUsers["runsAlone"],
  isWanted: RunnerFilter,
): ReadonlyMap<FileId, readonly Starter[]> {
  const runners = files.flatMap((file): Starter[] => {
    const role = project.roleOf(file);
    if (role === "workflow") return isWanted(project, file) ? [...project.stepsBySource(file).values()].flat() : [];
    // A package's modules are left out, since there may be thousands, each imported by the next.
    return role === "source" && runsAlone(file) && !canBeImported(project, file) && isWanted(project, file)
      ? [file]
      : [];
  });
  const index = new Map<FileId, Starter[]>();
  for (const runner of runners) {
    const start = startOf(runner);
    const imported = new Set(start && importsOf(project, start));
    for (const file of imported) {
      addTo(index, file, runner);
      for (const next of importsOf(project, file)) imported.add(next);
    }
  }
  return index;
}

const importsOf: (project: Project, file: FileId) => readonly FileId[] = perProject((project, file, previous) => {
  const module = project.module(file);
  return keepList(previous, module ? importedModules(module).map((imported) => imported.file) : []);
});

const canBeImported: (project: Project, file: FileId) => boolean = perProject(
  (project, file) => file === moduleFile(folderOf(folderOf(file)), "core") || project.packageOf(file) !== undefined,
);

function fileOf(runner: Starter): FileId {
  return typeof runner === "string" ? runner : runner.workflow.file;
}

function startOf(runner: Starter): FileId | undefined {
  return typeof runner === "string" ? runner : runner.step.source?.file;
}

function memoizeByFilter<Value>(create: (isWanted: RunnerFilter) => Value): (isWanted: RunnerFilter) => Value {
  const values = new Map<RunnerFilter, Value>();
  return (isWanted) => {
    const value = values.get(isWanted) ?? create(isWanted);
    values.set(isWanted, value);
    return value;
  };
}
