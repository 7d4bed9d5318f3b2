// Help for a JSON file that is only being started, before anything in it shows whether it is ours or another product's.

import type { FileId } from "../../language/location";
import { MANIFEST_FILE, PACKAGE_POLICY_FILE, POLICY_FILE, WORKFLOW_FILE } from "../../project/file-names";
import type { JsonDocument } from "../../project/json/document";
import { type Property, propertiesOf } from "../../project/json/nodes";
import { plainShape } from "../../project/json/shape";
import { SCHEMA_KEY } from "../../project/json/validate";
import { folderOf, nameOf } from "../../project/paths";
import type { Project } from "../../project/project";
import type { Completion } from "../results";
import { inQuotes } from "./names";

/** The lines between the outer braces, by file name. `slot` marks what the user will want to change. */
type Skeleton = (slot: (index: number, text: string) => string, folder: string) => readonly string[];

const SKELETONS: ReadonlyMap<string, Skeleton> = new Map<string, Skeleton>([
  [
    WORKFLOW_FILE,
    (slot, folder) => [
      '"schema_version": 1,',
      `"name": "${slot(1, folder)}",`,
      '"version": "0.1.0",',
      '"steps": {',
      `\t"${slot(2, "first")}": {`,
      '\t\t"kind": "source",',
      `\t\t"source": "steps/${slot(2, "first")}.ax",`,
      `\t\t"capabilities": [${slot(3, "")}]`,
      "\t}",
      "},",
      '"edges": []',
    ],
  ],
  // It allows nothing until the user says so.
  [POLICY_FILE, (slot) => ['"schema_version": 1,', '"default_allow": false,', `"rules": {${slot(1, "")}}`]],
  [
    MANIFEST_FILE,
    (slot, folder) => [
      `"name": "${slot(1, folder.toLowerCase().replace(/[\s_-]+/g, "."))}",`,
      '"version": "0.1.0",',
      `"description": "${slot(2, "What it is for")}",`,
      `"required_capabilities": [${slot(3, "")}],`,
      '"exposed_modules": ["core"]',
    ],
  ],
  [PACKAGE_POLICY_FILE, (slot) => [`"allowed_capabilities": [${slot(1, "")}]`]],
]);

/** The file under the format of its name, if each key in it but the one being typed belongs to that format. */
export function unclaimedJson(project: Project, file: FileId, offset: number): JsonDocument | undefined {
  const name = nameOf(file);
  const json = (
    name === WORKFLOW_FILE ? project.workflow(file) : name === POLICY_FILE ? project.policyFile(file) : undefined
  )?.json;
  const shape = json && plainShape(json.format.shape, json.tree);
  if (!json || shape?.type !== "record" || json.tree?.type === "array") return undefined;
  const isBeingTyped = ({ key, value }: Property): boolean =>
    key.offset <= offset && offset <= key.offset + key.length && !value;
  const isForeign = propertiesOf(json.tree).some(
    (each) => !shape.fields.has(each.key.value) && each.key.value !== SCHEMA_KEY && !isBeingTyped(each),
  );
  return isForeign ? undefined : json;
}

/** The whole file, where it holds no more than a pair of braces and the word being typed. */
export function skeletonOf({ file, text }: JsonDocument, offset: number): Completion[] {
  const before = /^\s*(\{\s*)?(\w*)$/.exec(text.slice(0, offset));
  const hasBraces = before?.[1] !== undefined;
  if (!before || text.slice(offset).trim() !== (hasBraces ? "}" : "")) return [];
  const skeleton = SKELETONS.get(nameOf(file));
  if (!skeleton) return [];
  const write = (slot: Parameters<Skeleton>[0]): string => {
    const lines = skeleton(slot, inQuotes(nameOf(folderOf(file))));
    // On a line of its own between the braces, the editor indents the text.
    if (before[1]?.includes("\n")) return lines.join("\n");
    const indented = `\n${lines.map((line) => `\t${line}\n`).join("")}`;
    return hasBraces ? indented : `{${indented}}\n`;
  };
  return [
    {
      label: nameOf(file),
      kind: "file",
      note: "the whole file",
      replaces: { start: offset - (before[2]?.length ?? 0), end: offset },
      text: write((_, value) => value).replaceAll("\t", "  "),
      snippet: write((index, value) => `\${${index}:${value.replace(/[\\$}]/g, "\\$&")}}`),
    },
  ];
}
