import type { Project } from "../../project/project";
import { bestMatches } from "../matching";
import type { DeclaredSymbol } from "../results";

const MAX_RESULTS = 64;

/** The steps that match a search of the workspace, best first. */
export function stepSymbols(project: Project, query: string): DeclaredSymbol[] {
  const files = new Set(project.options.folders.flatMap((folder) => project.filesIn(folder)));
  const steps = [...files].flatMap((file) => {
    const workflow = project.roleOf(file) === "workflow" ? project.workflow(file) : undefined;
    return (workflow?.steps ?? []).map(
      ({ id, idLocation }): DeclaredSymbol => ({
        name: id,
        kind: "step",
        container: workflow?.name,
        location: idLocation,
        nameSpan: idLocation,
      }),
    );
  });
  return bestMatches(steps, ({ name }) => name, query.trim()).slice(0, MAX_RESULTS);
}
