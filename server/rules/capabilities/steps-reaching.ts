import type { PlacedFunction } from "../../language/call-graph";
import type { FileId } from "../../language/location";
import type { Module } from "../../language/module";
import { reachOfMain } from "../../project/analysis/needs";
import { perProject } from "../../project/analysis/per-project";
import { WORKFLOW_FILE } from "../../project/file-names";
import { nameOf } from "../../project/paths";
import type { Project, StepUse } from "../../project/project";

/** The steps that may run code of the file: those that use it, and for a library's module any step of the project. */
export function stepsThatMayRun(project: Project, file: FileId): readonly StepUse[] {
  const direct = project.stepsUsing(file);
  if (!file.includes("/src/")) return direct;
  const roots = new Set([project.rootOf(file), ...project.options.folders]);
  const all = [...direct, ...[...roots].flatMap((root) => stepsUnder(project, root))];
  return [...new Map(all.map((use) => [use.step, use])).values()];
}

/** The module's functions that the step can come to run. */
export function reachedBy(project: Project, { step }: StepUse, module: Module): PlacedFunction[] {
  return step.source ? reachOfMain(project, step.source.file).filter((each) => each.module.file === module.file) : [];
}

const stepsUnder: (project: Project, root: FileId) => readonly StepUse[] = perProject((project, root) =>
  project.filesIn(root).flatMap((file) => {
    const workflow = nameOf(file) === WORKFLOW_FILE ? project.workflow(file) : undefined;
    return workflow?.steps.flatMap((step) => (step.kind === "source" ? { workflow, step } : [])) ?? [];
  }),
);
