import type { PlacedFunction } from "../../language/call-graph";
import type { FileId } from "../../language/location";
import type { Module } from "../../language/module";
import { addTo } from "../../language/multimap";
import { keepList } from "../memo/keep";
import { moduleFile } from "../packages/read-manifest";
import { folderOf } from "../paths";
import type { Project, StepUse } from "../project";
import { reachOfMain } from "./needs";
import { perProject } from "./per-project";

/** Who runs a source file. To know that for a whole project takes a search, so a command may settle for its own files. */
export interface SourceUsers {
  /** The steps whose source it is. */
  stepsUsing(source: FileId): readonly StepUse[];
  /** Whether its `main`, if it has one, runs as a file and not as a step. */
  runsAlone(source: FileId): boolean;
  /** The workflows whose steps might import it. */
  workflowsAround(source: FileId): readonly FileId[];
  /** The files that run alone and might import it. */
  programsAround(source: FileId): readonly FileId[];
}

export function usersInProject(project: Project): SourceUsers {
  function around(source: FileId, find: (folder: FileId) => readonly FileId[]): FileId[] {
    const folders = canBeImported(project, source) ? [project.rootOf(source), ...project.options.folders] : [];
    return [...new Set([...new Set(folders)].flatMap((folder) => find(folder)))];
  }
  return {
    stepsUsing: project.stepsUsing,
    runsAlone: (source) => project.stepsUsing(source).length === 0,
    workflowsAround: (source) => around(source, project.workflowsIn),
    programsAround: (source) => around(source, (folder) => programsIn(project, folder)),
  };
}

const programsIn: (project: Project, folder: FileId) => readonly FileId[] = perProject((project, folder, previous) =>
  keepList(
    previous,
    project.filesIn(folder).filter((file) => mayBeProgram(project, file) && project.stepsUsing(file).length === 0),
  ),
);

/** A package's modules are left out, since there may be thousands, each imported by the next. */
function mayBeProgram(project: Project, file: FileId): boolean {
  return project.roleOf(file) === "source" && !canBeImported(project, file);
}

/** Only the workflows and the sources among the files count as running anything. */
export function usersAmong(project: Project, files: readonly FileId[]): SourceUsers {
  const given = new Set(files);
  const workflows = files.filter((file) => project.roleOf(file) === "workflow");
  let programs: FileId[] | undefined;
  let bySource: Map<FileId, StepUse[]> | undefined;

  function stepsUsing(source: FileId): readonly StepUse[] {
    if (!bySource) {
      bySource = new Map();
      for (const workflow of workflows) {
        for (const [real, uses] of project.stepsBySource(workflow)) for (const use of uses) addTo(bySource, real, use);
      }
    }
    return bySource.get(project.files.realPath(source)) ?? [];
  }

  return {
    stepsUsing,
    runsAlone: (source) => given.has(source) && stepsUsing(source).length === 0,
    workflowsAround: (source) => (canBeImported(project, source) ? workflows : []),
    programsAround(source) {
      if (!canBeImported(project, source)) return [];
      programs ??= files.filter((file) => mayBeProgram(project, file) && stepsUsing(file).length === 0);
      return programs;
    },
  };
}

/** A step with those of a module's functions that it can come to run. */
export interface StepReach extends StepUse {
  readonly functions: readonly PlacedFunction[];
}

/** The steps that use the module or import it, at any depth. The sources of other workflows than the wanted are not read. */
export function stepsReaching(
  project: Project,
  users: SourceUsers,
  { file }: Module,
  isWanted: (workflow: FileId) => boolean,
): StepReach[] {
  const direct = users.stepsUsing(file).filter(({ workflow }) => isWanted(workflow.file));
  const workflows = users.workflowsAround(file).filter(isWanted);
  const importing = workflows.flatMap((workflow) => stepsByImport(project, workflow).get(file) ?? []);
  return [...new Set([...direct, ...importing])].map((use) => ({
    ...use,
    functions: use.step.source ? reachedIn(project, use.step.source.file, file) : [],
  }));
}

/** The functions of `file` that the `main` of `program` can come to run. */
export function reachedIn(project: Project, program: FileId, file: FileId): PlacedFunction[] {
  return reachOfMain(project, program).filter(({ module }) => module.file === file);
}

function canBeImported(project: Project, file: FileId): boolean {
  return file === moduleFile(folderOf(folderOf(file)), "core") || project.packageOf(file) !== undefined;
}

const stepsByImport: (project: Project, workflow: FileId) => ReadonlyMap<FileId, readonly StepUse[]> = perProject(
  (project, workflow) => {
    const steps = new Map<FileId, StepUse[]>();
    for (const use of [...project.stepsBySource(workflow).values()].flat()) {
      const imported = new Set(use.step.source && importsOf(project, use.step.source.file));
      for (const file of imported) {
        addTo(steps, file, use);
        for (const next of importsOf(project, file)) imported.add(next);
      }
    }
    return steps;
  },
);

const importsOf: (project: Project, file: FileId) => readonly FileId[] = perProject((project, file, previous) => {
  const modules = project.module(file)?.imports.flatMap((each) => each.modules ?? []) ?? [];
  return keepList(
    previous,
    modules.map((module) => module.file),
  );
});
