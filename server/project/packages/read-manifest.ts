import { ALL_CAPABILITIES } from "../../capabilities/capability-set";
import type { FileId } from "../../language/location";
import { SOURCE_EXTENSION } from "../file-names";
import type { FileProblem, JsonDocument } from "../json/document";
import {
  anchorOf,
  capabilityEntries,
  isClearList,
  nameAt,
  namesOf,
  optionalName,
  propertiesOf,
  propertyOf,
  setOfEntries,
  stringOf,
  valueAt,
} from "../json/nodes";
import { childOf, folderOf, nameOf, resolvePath } from "../paths";
import { type Dependency, type Manifest, type PackagePolicy, packageKey } from "./manifest";
import { EXACT_VERSION, MODULE_NAME } from "./manifest-format";

export const SOURCE_FOLDER = "src";

export function readManifest(json: JsonDocument): Manifest {
  const { file, root } = json;
  const folder = folderOf(file);
  const name = optionalName(json, valueAt(root, "name"));
  const lists = ["required_capabilities", "capabilities_required"].flatMap((key) => propertyOf(root, key) ?? []);
  const capabilities = lists.flatMap(({ value }) => capabilityEntries(json, value));
  const exposed = valueAt(root, "exposed_modules");
  const modules = namesOf(json, exposed).filter(({ text }) => MODULE_NAME.test(text));
  const problems = [...json.problems];
  return {
    file,
    folder,
    json,
    name: name?.text || nameOf(folder),
    nameLocation: name?.location ?? { file, start: 0, end: 0 },
    version: stringOf(valueAt(root, "version")),
    description: stringOf(valueAt(root, "description")),
    capabilitiesKey: optionalName(json, lists[0]?.key),
    capabilities,
    listed: setOfEntries(capabilities),
    isListClear: root?.type === "object" && lists.every(({ value }) => isClearList(value)),
    dependencies: readDependencies(json, problems),
    exposedModules:
      exposed?.type === "array" ? modules.map((each) => ({ ...each, file: moduleFile(folder, each.text) })) : undefined,
    problems,
  };
}

export function moduleFile(packageFolder: FileId, name: string): FileId {
  return resolvePath(childOf(packageFolder, SOURCE_FOLDER), name + SOURCE_EXTENSION);
}

/** One without an exact version has its problem already, and is left out. */
function readDependencies(json: JsonDocument, problems: FileProblem[]): Dependency[] {
  const byKey = new Map<string, Dependency>();
  for (const { key, value } of propertiesOf(valueAt(json.root, "dependencies"))) {
    const name = nameAt(json, key);
    const version = optionalName(json, value);
    const first = byKey.get(packageKey(name.text))?.name;
    if (!first && version && EXACT_VERSION.test(version.text)) byKey.set(packageKey(name.text), { name, version });
    if (!first || first.text === name.text) continue;
    problems.push({
      kind: "duplicate-key",
      severity: "error",
      location: name.location,
      fact: `\`${name.text}\` and \`${first.text}\` are one package, since \`-\` and \`.\` are alike in names.`,
      wayOut: "Remove one.",
      related: [{ location: first.location, message: "It is first given here." }],
    });
  }
  return [...byKey.values()];
}

export function readPackagePolicy(json: JsonDocument): PackagePolicy {
  const lists = (["allowed", "denied"] as const).flatMap((kind) => {
    const property = propertyOf(json.root, `${kind}_capabilities`);
    if (!property || property.value?.type === "null") return [];
    return { kind, key: anchorOf(json, property.key), entries: capabilityEntries(json, property.value) };
  });
  const [list, second] = lists;
  const problems = [...json.problems];
  if (list && second) {
    problems.push({
      kind: "bad-value",
      severity: "error",
      location: second.key,
      fact: "A package policy has either `allowed_capabilities` or `denied_capabilities`, not both.",
      wayOut: "Remove one.",
      related: [{ location: list.key, message: "The other list is here." }],
    });
  }
  const named = setOfEntries(list?.entries ?? []);
  const isAllowList = list?.kind === "allowed";
  // An unknown name among the allowed may stand for the very capability that would be refused.
  const isClear = problems.length === 0 && !(isAllowList && list.entries.some(({ capability }) => !capability));
  const allowed = isAllowList ? named : ALL_CAPABILITIES & ~named;
  return { file: json.file, json, allowed: isClear ? allowed : undefined, list, problems };
}
