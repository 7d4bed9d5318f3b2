import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import type { Context, Models } from "../context";
import { keepList } from "../memo";
import { folderOf, isInside } from "../paths";
import type { Project, StepUse } from "../project";
import type { Roles } from "../roles";
import type { Search } from "../search/search";
import type { Roots } from "../settings";

/** Finds the steps that run a source file. Files are compared by their real paths, so links make no difference. */
export function createStepUses(
  { memo, files, options }: Context,
  models: Models,
  roots: Roots,
  search: Search,
  roles: Roles,
): Pick<Project, "stepsUsing" | "stepsBySource"> {
  const usesIn = memo.memoize((file: FileId) => {
    const uses = new Map<FileId, StepUse[]>();
    const workflow = models.workflow(file);
    if (!workflow) return uses;
    for (const step of workflow.steps) {
      if (step.kind === "source" && step.source) addTo(uses, files.realPath(step.source.file), { workflow, step });
    }
    return uses;
  });

  const sourcesOf = memo.memoize<FileId, readonly FileId[]>((file, previous) =>
    keepList(previous, [...usesIn(file).keys()]),
  );

  /** By source, among the workflows in a folder, or else in all the project's folders and named files. */
  const workflowsBySource = memo.memoize((folder: FileId | undefined) => {
    const named = (): FileId[] => options.named().filter((file) => roles.roleOf(file) === "workflow");
    const workflows = folder
      ? roles.workflowsIn(folder)
      : [...options.folders().flatMap(roles.workflowsIn), ...named()];
    const index = new Map<FileId, FileId[]>();
    for (const workflow of workflows) for (const source of sourcesOf(workflow)) addTo(index, source, workflow);
    return index;
  });

  const stepsUsing = memo.memoize<FileId, readonly StepUse[]>((source, previous) => {
    const real = files.realPath(source);
    const root = roots.rootAbove(folderOf(source));
    const isRootSearched = !root || options.folders().some((folder) => isInside(root, folder));
    const workflows = new Set([
      ...(workflowsBySource(undefined).get(real) ?? []),
      ...((!isRootSearched && workflowsBySource(root).get(real)) || []),
    ]);
    // No search finds the workflow of a file that lies outside the project, or in a part that is skipped.
    if (workflows.size === 0 && (!root || search.isSkipped(source))) {
      for (const workflow of roles.workflowsAbove(folderOf(source))) workflows.add(workflow);
    }
    return keepList(
      previous,
      [...workflows].sort().flatMap((workflow) => usesIn(workflow).get(real) ?? []),
    );
  });

  return { stepsUsing, stepsBySource: usesIn };
}
