import { BUILT_IN_POLICIES } from "../../capabilities/policy";
import type { FileId, Location } from "../../language/location";
import type { PlacedFunction } from "../../language/module";
import { trustedFunction } from "../../project/flows/flows";
import type { JsonDocument, JsonName, MeaningfulName } from "../../project/json/document";
import type { ResolvedDependency } from "../../project/packages/manifest";
import { moduleFile } from "../../project/packages/manifest";
import { folderOf, resolvePath } from "../../project/paths";
import type { Project } from "../../project/project";

/** The string or key under the cursor, if it names something. Its quotes count as part of it. */
export function meaningfulNameAt(project: Project, file: FileId, offset: number): MeaningfulName | undefined {
  return project.json(file)?.names.find(({ node }) => node.offset <= offset && offset <= node.offset + node.length);
}

/** The step that a name declares or refers to. Of `STEP.result` that is the part before the dot. */
export function stepNameIn(json: JsonDocument, name: MeaningfulName): JsonName | undefined {
  if (name.meaning === "step-id" || name.meaning === "step-reference") return name;
  if (name.meaning !== "input-reference") return undefined;
  const { location } = name;
  const dot = json.text.slice(location.start, location.end).search(/\.|\\u002e/i);
  if (dot < 0) return name;
  return { text: name.text.slice(0, name.text.indexOf(".")), location: { ...location, end: location.start + dot } };
}

/** The file or folder that a name stands for. It need not exist. */
export function pathNamedBy({ meaning, text, location }: MeaningfulName): FileId | undefined {
  const folder = folderOf(location.file);
  if (text === "") return undefined;
  if (meaning === "module-name") return moduleFile(folder, text);
  const isPath = meaning.endsWith("-path") || (meaning === "policy" && !BUILT_IN_POLICIES.has(text));
  return isPath ? resolvePath(folder, text) : undefined;
}

/** The function that an entry of `unless_through` stands for. */
export function functionNamedBy(
  project: Project,
  { meaning, text, location }: MeaningfulName,
): PlacedFunction | undefined {
  return meaning === "trusted-function" ? trustedFunction(project, location.file, text) : undefined;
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

export function stepDeclaration(json: JsonDocument, id: string): MeaningfulName | undefined {
  return json.names.find(({ meaning, text }) => meaning === "step-id" && text === id);
}

export function placeKey({ file, start }: Location): string {
  return `${start}:${file}`;
}

/** As it is written between the quotes of a JSON string. */
export function inQuotes(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
