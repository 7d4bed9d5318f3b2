import type { FileId, Location } from "../../language/location";
import type { JsonDocument, JsonName, MeaningfulName } from "../../project/json/document";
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
