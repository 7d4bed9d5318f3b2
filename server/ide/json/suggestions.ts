import { CAPABILITIES } from "../../capabilities/capabilities";
import { BUILT_IN_POLICIES } from "../../capabilities/policy";
import type { FileId } from "../../language/location";
import { MANIFEST_FILE, SOURCE_EXTENSION } from "../../project/file-names";
import type { JsonDocument } from "../../project/json/document";
import { itemsOf, stringOf, stringsOf, valueAt } from "../../project/json/nodes";
import type { JsonPlace } from "../../project/json/place";
import type { StringShape } from "../../project/json/shape";
import { type Manifest, packageKey, SOURCE_FOLDER } from "../../project/packages/manifest";
import { childOf, folderOf, nameOf, relativePath, resolvePath } from "../../project/paths";
import type { Project } from "../../project/project";
import { RULES } from "../../rules/registry";
import { describeCapability } from "../capability-hover";
import { paragraph, prose } from "../markup";
import type { Completion } from "../results";
import { suggestEnds, suggestFields, suggestTargets, suggestTrusted } from "./policy-suggestions";
import { workflowNamedIn } from "./step-names";

/** A string that may stand at a place. `value` is what follows it, if it is a key. */
export type Suggestion = Pick<Completion, "label" | "kind" | "detail" | "documentation"> & { readonly value?: string };

/** `typed` is the part of the string before the cursor. */
export function suggestStrings(
  project: Project,
  json: JsonDocument,
  place: JsonPlace,
  shape: StringShape,
  typed: string,
): Suggestion[] {
  const folder = folderOf(json.file);
  switch (shape.meaning) {
    case "capability":
      return withoutSiblings(place, capabilities());
    case "step-reference":
      return withoutSiblings(
        place,
        project.roleOf(json.file) === "scenario" ? stepsForScenario(project, json, place) : otherSteps(json, place, ""),
      );
    case "input-reference":
      return otherSteps(json, place, ".result");
    case "source-path":
      return typed.startsWith(".") ? entries(project, folder, typed, SOURCE_EXTENSION) : sources(project, folder);
    case "calibration-path":
      return entries(project, folder, typed, ".json");
    case "folder-path":
      return entries(project, folder, typed);
    case "policy":
      return [...values([...BUILT_IN_POLICIES.keys()]), ...entries(project, folder, typed, ".json")];
    case "module-name":
      return withoutSiblings(place, modules(project, childOf(folder, SOURCE_FOLDER)));
    case "dependency-name":
      return otherPackages(project, json.file).map(packageSuggestion);
    case "dependency-version":
      return values(
        otherPackages(project, json.file).flatMap(({ name, version }) =>
          version && packageKey(name) === packageKey(String(place.path.at(-1))) ? version : [],
        ),
      );
    case "host":
    case "model":
      return withoutSiblings(
        place,
        suggestTargets(project, json.file, shape.meaning === "host" ? "net.fetch" : "llm.call"),
      );
    case "flow-source":
    case "flow-sink":
      return withoutSiblings(
        place,
        suggestEnds(project, json.file, shape.meaning === "flow-source" ? "source" : "sink"),
      );
    case "flow-field":
      return suggestFields(project, json.file, place);
    case "trusted-function":
      return withoutSiblings(place, suggestTrusted(project, json.file));
    case "rule-name":
      return RULES.map(({ name, summary }) => ({
        label: name,
        kind: "value",
        documentation: () => [paragraph(...prose(summary))],
      }));
    default:
      return withoutSiblings(place, values(shape.values ?? []));
  }
}

function values(labels: readonly string[]): Suggestion[] {
  return labels.map((label) => ({ label, kind: "value" }));
}

function withoutSiblings({ container, token }: JsonPlace, suggestions: Suggestion[]): Suggestion[] {
  const taken = new Set(stringsOf(container));
  return suggestions.filter(({ label }) => label === token?.text || !taken.has(label));
}

function capabilities(): Suggestion[] {
  return CAPABILITIES.map(({ name, permits }) => ({
    label: name,
    kind: "capability",
    detail: permits,
    documentation: () => describeCapability(name),
  }));
}

function otherSteps(json: JsonDocument, { path }: JsonPlace, suffix: string): Suggestion[] {
  const own = path[0] === "steps" ? path[1] : undefined;
  const ownId = typeof own === "number" ? stringOf(valueAt(itemsOf(valueAt(json.tree, "steps"))[own], "id")) : own;
  return json.names
    .filter(({ meaning, text }) => meaning === "step-id" && text !== ownId)
    .map(({ text }) => ({ label: text + suffix, kind: "value" }));
}

function stepsForScenario(project: Project, { file }: JsonDocument, { path: [key] }: JsonPlace): Suggestion[] {
  const wanted = key === "expect" ? "source" : key === "triggers" ? "external_trigger" : "approval_gate";
  return values(workflowNamedIn(project, file)?.steps.flatMap(({ id, kind }) => (kind === wanted ? id : [])) ?? []);
}

function sources(project: Project, folder: FileId): Suggestion[] {
  return project
    .filesIn(folder)
    .filter((file) => file.endsWith(SOURCE_EXTENSION))
    .map((file) => ({ label: relativePath(folder, file), kind: "file" }));
}

function modules(project: Project, folder: FileId): Suggestion[] {
  return sources(project, folder).map(({ label }) => ({
    label: label.slice(0, -SOURCE_EXTENSION.length),
    kind: "file",
  }));
}

/** What the folder typed so far holds: its folders, and its files with the ending. */
function entries(project: Project, from: FileId, typed: string, ending?: string): Suggestion[] {
  const written = typed.slice(0, typed.lastIndexOf("/") + 1);
  return project.files
    .list(resolvePath(from, written))
    .filter(({ name, kind }) => !name.startsWith(".") && (kind === "folder" || (ending && name.endsWith(ending))))
    .map(({ name, kind }) => ({ label: written + name, kind }));
}

function otherPackages(project: Project, own: FileId): Manifest[] {
  const nearby = project.filesIn(project.rootOf(own)).filter((file) => nameOf(file) === MANIFEST_FILE);
  const libraries = project.librariesFor(own).flatMap(({ manifest }) => manifest ?? []);
  return [...libraries, ...nearby.flatMap((file) => project.manifest(file) ?? [])].filter(({ file }) => file !== own);
}

function packageSuggestion({ name, version, description }: Manifest): Suggestion {
  return {
    label: name,
    kind: "package",
    detail: version,
    value: version,
    documentation: () => [paragraph(description ?? "")],
  };
}
