import type { Node } from "jsonc-parser";
import type { Explanation } from "../../../grammar/explanation";
import type { FileId, Location } from "../../language/location";
import type { JsonName } from "../../project/json/document";
import {
  appendItems,
  insertMembers,
  propertyText,
  removeMember,
  replaceName,
  replaceNode,
} from "../../project/json/edits";
import { anchorOf, optionalName, propertyOf, stringsOf, valueAt } from "../../project/json/nodes";
import { SCHEMA_KEY } from "../../project/json/validate";
import { type Manifest, moduleFile, packageKey } from "../../project/packages/manifest";
import type { FileRole, Project } from "../../project/project";
import type { TextEdit } from "../../project/text-edit";
import { isError } from "../../protocol/diagnostics";
import { quotedList } from "../../protocol/text";
import type { Report } from "../rule";

const REFERENCE_NAME = /^[a-z][a-z0-9]*(\.[a-z][a-z0-9]*)*$/;

const READ_BY_THE_REFERENCE: readonly (FileRole | undefined)[] = [
  "workflow",
  "policy",
  "manifest",
  "package-policy",
  "calibration",
];

const OWN_POLICY_KEYS = ["llm_policy", "db_policy", "deny_flows"];

/** What only we read in any JSON file. */
export function* jsonFileDifferences(file: FileId, project: Project): Iterable<Report> {
  const role = project.roleOf(file);
  const content = project.content(file);
  if (content.kind !== "text" || !READ_BY_THE_REFERENCE.includes(role)) return;
  if (content.hasBom) {
    const fact = "The reference rejects JSON that starts with a byte order mark.";
    yield {
      severity: "hint",
      location: { file, start: 0, end: 0 },
      fact,
      wayOut: "Save the file as UTF-8 without one.",
    };
  }
  // In its other files the reference ignores the keys that it does not know.
  const json = role === "policy" ? project.json(file) : undefined;
  if (!json) return;
  const schema = propertyOf(json.root, SCHEMA_KEY);
  const fact = (key: string): string => `The reference rejects a policy with a \`${key}\` key.`;
  if (schema) {
    yield hint(anchorOf(json, schema.key), { fact: fact(SCHEMA_KEY) }, `Remove \`${SCHEMA_KEY}\``, [
      removeMember(json, schema.node),
    ]);
  }
  // No fix removes these, since that would widen the policy.
  for (const { key } of OWN_POLICY_KEYS.flatMap((each) => propertyOf(json.root, each) ?? [])) {
    yield { severity: "hint", location: anchorOf(json, key), fact: fact(key.value) };
  }
}

/** What only we read in a manifest. */
export function manifestDifferences(manifest: Manifest, project: Project): Report[] {
  if (manifest.problems.some(isError)) return [];
  const { json, dependencies } = manifest;
  const names = [optionalName(json, valueAt(json.root, "name")) ?? [], dependencies.map(({ name }) => name)].flat();
  return [
    ...names.flatMap(checkName),
    ...checkCapabilityKey(manifest),
    ...checkOmissions(manifest, project),
    ...checkEmpty(manifest),
  ];
}

function checkName(name: JsonName): Report[] {
  if (REFERENCE_NAME.test(name.text)) return [];
  const explanation = {
    fact: `The reference rejects the name \`${name.text}\`: it takes lower-case words and digits joined by dots.`,
  };
  const dotted = packageKey(name.text);
  return [
    hint(
      name.location,
      explanation,
      `Change to \`${dotted}\``,
      REFERENCE_NAME.test(dotted) ? [replaceName(name, dotted)] : [],
    ),
  ];
}

function checkCapabilityKey({ json }: Manifest): Report[] {
  const ignored = propertyOf(json.root, "capabilities_required");
  if (!ignored) return [];
  const location = anchorOf(json, ignored.key);
  const explanation = {
    fact: "The reference ignores `capabilities_required`, and so misses these capabilities.",
    cause: "It reads `required_capabilities`.",
  };
  const read = valueAt(json.root, "required_capabilities");
  if (!read)
    return [
      hint(location, explanation, "Rename to `required_capabilities`", [
        replaceNode(json, ignored.key, "required_capabilities"),
      ]),
    ];
  const further = stringsOf(ignored.value).filter((name) => !stringsOf(read).includes(name));
  const edits = [removeMember(json, ignored.node), ...(further.length > 0 ? [appendItems(json, read, further)] : [])];
  return [hint(location, explanation, "Merge into `required_capabilities`", edits)];
}

function checkOmissions({ json, name, nameLocation, folder }: Manifest, project: Project): Report[] {
  const keys = json.omissions.map(({ key }) => key);
  if (keys.length === 0) return [];
  const defaults: Readonly<Record<string, unknown>> = {
    version: "1.0.0",
    description: `The ${name} package`,
    exposed_modules: project.files.kindOf(moduleFile(folder, "core")) === "file" ? ["core"] : undefined,
  };
  const added = keys.filter((key) => defaults[key] !== undefined);
  const members = added.map((key) => propertyText(key, defaults[key]));
  const edits = added.length > 0 ? [insertMembers(json, json.root as Node, members)] : [];
  return [
    hint(
      nameLocation,
      { fact: `The reference rejects a manifest without ${quotedList(keys, "and")}.` },
      `Add ${quotedList(added, "and")}`,
      edits,
    ),
  ];
}

function checkEmpty({ json }: Manifest): Report[] {
  return ["description", "exposed_modules"].flatMap((key) => {
    const node = valueAt(json.root, key);
    if (!node || (node.value !== "" && node.children?.length !== 0)) return [];
    return { severity: "hint", location: anchorOf(json, node), fact: `The reference rejects an empty \`${key}\`.` };
  });
}

function hint(location: Location, explanation: Explanation, title: string, edits: readonly TextEdit[]): Report {
  return {
    severity: "hint",
    location,
    ...explanation,
    fixes: () => (edits.length > 0 ? [{ title, kind: "choice", edits }] : []),
  };
}
