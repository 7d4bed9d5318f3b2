import { locate, locateName, mainOf } from "../../language/call-graph";
import type { FileId, Location } from "../../language/location";
import type { MeaningfulName } from "../../project/json/document";
import type { ResolvedDependency } from "../../project/packages/manifest";
import type { Project } from "../../project/project";
import type { Definition } from "../results";
import { pathNamedBy } from "./move-files";
import { meaningfulNameAt } from "./names";
import { stepNamesAt } from "./step-names";

/** Leads to a step, to its source, to a dependency's manifest, or to any other file that a JSON file names. */
export function jsonDefinitions(project: Project, file: FileId, offset: number): Definition[] {
  const steps = stepNamesAt(project, file, offset);
  if (steps.length > 0) return steps.map(({ origin, declaration }) => definition(origin, declaration.location));
  const name = project.roleOf(file) === "source" ? undefined : meaningfulNameAt(project, file, offset);
  if (!name) return [];

  const manifest = dependencyNamedBy(project, name)?.manifest;
  if (manifest) return [definition(name.location, manifest.nameLocation)];
  const target = pathNamedBy(name);
  if (!target || project.files.kindOf(target) !== "file") return [];
  const main = name.meaning === "source-path" ? mainOf(project.module(target)) : undefined;
  if (!main) return [definition(name.location, { file: target, start: 0, end: 0 })];
  const { item } = main.checked;
  return [{ origin: name.location, location: locate(main.module, item, item), name: locateName(main) }];
}

export function dependencyNamedBy(
  project: Project,
  { meaning, location }: MeaningfulName,
): ResolvedDependency | undefined {
  const manifest = meaning.startsWith("dependency-") ? project.manifest(location.file) : undefined;
  return (manifest ? project.dependenciesOf(manifest) : []).find(({ name, version }) =>
    [name, version].some((part) => part.location.start === location.start),
  );
}

function definition(origin: Location, location: Location): Definition {
  return { origin, location, name: location };
}
