import { ALL_CAPABILITIES, type CapabilitySet } from "../../capabilities/capability-set";
import type { FileId, Location } from "../../language/location";
import { SOURCE_EXTENSION } from "../file-names";
import type { CapabilityEntry, FileProblem, JsonDocument, JsonName } from "../json/document";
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
import { arrayOf, CAPABILITY, type Format, recordOf, type StringShape, TEXT } from "../json/shape";
import { childOf, folderOf, nameOf, resolvePath } from "../paths";

/** A `package.ax.json`, read from that one file. `Project` answers what takes other files, such as `dependenciesOf`. */
export interface Manifest {
  readonly file: FileId;
  readonly folder: FileId;
  readonly json: JsonDocument;
  /** As written, else the folder's name. */
  readonly name: string;
  /** The `name` key's value, else the start of the file. */
  readonly nameLocation: Location;
  readonly version: string | undefined;
  readonly description: string | undefined;
  /** `required_capabilities`, else `capabilities_required`. */
  readonly capabilitiesKey: JsonName | undefined;
  /** The entries under both keys. */
  readonly capabilities: readonly CapabilityEntry[];
  readonly listed: CapabilitySet;
  /** False if the file or its list is malformed or has an unknown name, so that the user may have meant more. */
  readonly isListClear: boolean;
  readonly dependencies: readonly Dependency[];
  /** Undefined without the key: `core` is then exposed, if there is one. */
  readonly exposedModules: readonly (JsonName & { readonly file: FileId })[] | undefined;
  readonly problems: readonly FileProblem[];
}

export interface Dependency {
  readonly name: JsonName;
  readonly version: JsonName;
}

export type ResolvedDependency = Dependency &
  (
    | { readonly manifest: Manifest; readonly reason?: undefined }
    /** `reason` completes "`NAME` VERSION ...", as in "was not found". */
    | { readonly manifest: undefined; readonly reason: string; readonly others: readonly Manifest[] }
  );

/** A `policy.ax.json`: what the package beside it, with all its dependencies, may need. */
export interface PackagePolicy {
  readonly file: FileId;
  readonly json: JsonDocument;
  /** Undefined if the file has errors, which is no verdict. */
  readonly allowed: CapabilitySet | undefined;
  /** Undefined if it has neither list, and so allows everything. */
  readonly list:
    | { readonly kind: "allowed" | "denied"; readonly key: Location; readonly entries: readonly CapabilityEntry[] }
    | undefined;
  readonly problems: readonly FileProblem[];
}

/** `-` and `.` are alike in package names. */
export function packageKey(name: string): string {
  return name.replaceAll("-", ".");
}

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

const NAME: StringShape = {
  type: "string",
  pattern: { test: /^(?!\.+$)[^\s/\\]+$/, expected: "a package's name, such as `std-http`, without spaces or slashes" },
};

const EXACT_VERSION = /^\+?\d+\.\+?\d+\.\+?\d+$/;
const MODULE_NAME = /^(?![\\/])(?!(.*[\\/])?\.\.([\\/]|$)).+$/;

const VERSION: StringShape = {
  type: "string",
  pattern: { test: EXACT_VERSION, expected: "an exact version of three numbers, such as `1.0.0`" },
};

export const MANIFEST_FORMAT: Format = {
  title: "manifest",
  isStrict: false,
  shape: recordOf({
    name: {
      shape: { ...NAME, meaning: "package-name" },
      required: "always",
      doc: "The package's name. `-` and `.` are alike in it.",
    },
    version: { shape: VERSION, required: "reference", doc: "The package's version, such as `1.0.0`." },
    description: { shape: TEXT, required: "reference", doc: "What the package is for." },
    dependencies: {
      mistakenNames: ["depends", "depends_on", "deps", "requires"],
      shape: {
        type: "map",
        keys: { ...NAME, meaning: "dependency-name" },
        values: { ...VERSION, meaning: "dependency-version" },
      },
      doc: "The packages that this one builds on, each with its exact version. It inherits their capabilities.",
    },
    required_capabilities: {
      mistakenNames: ["capabilities"],
      shape: arrayOf(CAPABILITY),
      doc: "The capabilities that the package's source and its dependencies need.",
    },
    capabilities_required: {
      shape: arrayOf(CAPABILITY),
      doc: "The same as `required_capabilities`, which is the spelling that Boruna's reference implementation reads.",
    },
    exposed_modules: {
      shape: arrayOf({
        type: "string",
        meaning: "module-name",
        pattern: { test: MODULE_NAME, expected: "the name of a file in `src/`, without its `.ax`" },
      }),
      required: "reference",
      doc: "The files in `src/`, without `.ax`, that an import brings. By default `core`.",
    },
    integrity: { shape: TEXT, isNullable: true, doc: "The hash that publishing wrote. It is not checked here." },
  }),
};

export const PACKAGE_POLICY_FORMAT: Format = {
  title: "package policy",
  // A misspelt key, or a run policy saved under this name, would allow everything.
  isStrict: true,
  shape: recordOf({
    allowed_capabilities: {
      shape: arrayOf(CAPABILITY),
      isNullable: true,
      doc: "All that the package and its dependencies may need.",
    },
    denied_capabilities: {
      shape: arrayOf(CAPABILITY),
      isNullable: true,
      doc: "What neither the package nor any of its dependencies may need.",
    },
  }),
};
