// Turns a sample of JSON into the record types that `json_decode` reads it with.

import { type Node, type ParseError, parseTree } from "jsonc-parser";
import type { FileSpan } from "../../grammar/ast";
import { isName, KEYWORDS } from "../../grammar/notation";
import { pathAt } from "../../grammar/walk";
import { hasCapability } from "../capabilities/capability-set";
import { jsonKeyOf } from "../language/data-types";
import { addTo } from "../language/lists";
import { type FileId, touches } from "../language/location";
import type { Module } from "../language/module";
import { BUILTIN_RECORDS, GENERIC_TYPES, PLAIN_TYPES } from "../language/types";
import { sourcesBeside } from "../project/analysis/demo-takers";
import { needsOfFile } from "../project/analysis/needs";
import { itemsOf, locationOf, propertiesOf, valueAt } from "../project/json/nodes";
import { offsetPastMaxDepth } from "../project/json/read-document";
import { folderOf, relativePath } from "../project/paths";
import type { Project } from "../project/project";
import type { TextEdit } from "../project/text-edit";
import { answersIn, capabilityOf } from "./json/demo-answers";
import type { Refactoring } from "./results";

/** Editors ask for actions at each move of the cursor, and a part of a longer sample shows its shape as well. */
const MAX_SAMPLE_LENGTH = 256 * 1024;
const MAX_FILES_OFFERED = 8;

/** For JSON that is selected in a source file or stands in a string there, and for the answer at the cursor in `demo.json`. */
export function sampleActions(project: Project, file: FileId, span: FileSpan): Refactoring[] {
  const role = project.roleOf(file);
  const module = role === "source" ? project.module(file) : undefined;
  if (module) return fromSource(project, module, span);
  return role === "demo" ? fromAnswer(project, file, span) : [];
}

function fromSource(project: Project, module: Module, { start, end }: FileSpan): Refactoring[] {
  const { tree, file } = module;
  const item = tree.itemAt(start);
  const node = item && pathAt(item, start - tree.offsetOf(item)).at(-1);
  const isInString = item?.kind === "function" && node?.kind === "string";
  const types = typesFor(project, module, isInString ? node.value : tree.text.slice(start, end));
  if (!types) return [];
  const edit = isInString ? declaring(project, module, types) : { file, start, end, text: types };
  return [{ title: isInString ? "Declare types for this JSON" : "Turn this JSON into types", edits: [edit] }];
}

/** One action for each file that makes such calls. */
function fromAnswer(project: Project, file: FileId, { start }: FileSpan): Refactoring[] {
  const json = project.json(file);
  const answer = json && answersIn(json).find((each) => touches(locationOf(json, each), start));
  const [result, capability] = [valueAt(answer, "result"), capabilityOf(answer)];
  if (!json || !result || !capability) return [];
  const sample =
    result.type === "string" ? result.value : json.text.slice(result.offset, result.offset + result.length);
  return sourcesBeside(project, file)
    .filter((module) => hasCapability(needsOfFile(project, module.file), capability))
    .slice(0, MAX_FILES_OFFERED)
    .flatMap((module) => {
      const types = typesFor(project, module, sample);
      const title = `Declare types for this answer in ${relativePath(folderOf(file), module.file)}`;
      return types ? { title, edits: [declaring(project, module, types)] } : [];
    });
}

/** They go before the first function, and before its comment. */
function declaring(project: Project, { file, tree }: Module, types: string): TextEdit {
  const { lineEnd } = project.text(file);
  const first = tree.items.find(({ kind }) => kind === "function");
  const from = first ? tree.offsetOf(first) : tree.text.length;
  const start = from + Math.max(0, tree.text.slice(from).search(/\S/));
  return { file, start, end: start, text: types + lineEnd + lineEnd };
}

/** Undefined unless the text is JSON with an object in it. The outermost type comes first. */
function typesFor(project: Project, module: Module, sample: string): string | undefined {
  if (sample.length > MAX_SAMPLE_LENGTH || !/^\s*[[{]/.test(sample)) return undefined;
  if (offsetPastMaxDepth(sample) !== undefined) return undefined;
  const errors: ParseError[] = [];
  const root = parseTree(sample, errors);
  if (!root || errors.length > 0) return undefined;

  const builtIn = [PLAIN_TYPES, GENERIC_TYPES, BUILTIN_RECORDS].flatMap((types) => [...types.keys()]);
  const taken = new Set([
    ...builtIn,
    "Fn",
    "Some",
    "None",
    "Ok",
    "Err",
    ...Array.from(module.scope.types.values(), ({ name }) => name),
  ]);
  const declarations: string[] = [];

  /** The type of all those values, which stand at one place of the sample. Undefined if they are of different kinds. */
  function typeOf(nodes: readonly Node[], name: string, isOptional = false): string | undefined {
    const values = nodes.filter(({ type }) => type !== "null");
    const type = values.every((each) => each.type === values[0]?.type) ? typeOfAlike(values, name) : undefined;
    return type && (isOptional || values.length < nodes.length) ? `Option<${type}>` : type;
  }

  function typeOfAlike(values: readonly Node[], name: string): string | undefined {
    switch (values[0]?.type) {
      case "boolean":
        return "Bool";
      case "number":
        return values.every(({ offset, length }) => isInt(sample.slice(offset, offset + length))) ? "Int" : "Float";
      case "array": {
        const item = typeOf(values.flatMap(itemsOf), singular(name));
        return item && `List<${item}>`;
      }
      case "object":
        return typeOfObjects(values, name);
      default:
        // Where the sample has only null or an empty list, text is the best guess.
        return "String";
    }
  }

  function typeOfObjects(objects: readonly Node[], wanted: string): string | undefined {
    const byKey = new Map<string, Node[]>();
    for (const { key, value } of objects.flatMap(propertiesOf)) addTo(byKey, key.value, value as Node);
    if (![...byKey.keys()].some(fieldFor)) {
      const value = typeOf([...byKey.values()].flat(), singular(wanted));
      return value && `Map<String, ${value}>`;
    }
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted}${count}`;
    taken.add(name);
    const index = declarations.push("") - 1;
    const lines = [...byKey].map(([key, values]) => {
      const field = fieldFor(key);
      const type = field && typeOf(values, typeNameFor(key), values.length < objects.length);
      const reason = field
        ? "its values are of different kinds"
        : "no field can have that name, so read it with `json_get`";
      return type ? `${field}: ${type},` : `// ${asComment(key)} is left out: ${reason}.`;
    });
    declarations[index] = `type ${name} {\n${lines.map((line) => `    ${line}\n`).join("")}}`;
    return name;
  }

  typeOf([root], root.type === "array" ? "Items" : "Sample");
  return declarations.join("\n\n").replaceAll("\n", project.text(module.file).lineEnd) || undefined;
}

function isInt(written: string): boolean {
  return /^-?\d{1,19}$/.test(written) && BigInt.asIntN(64, BigInt(written)) === BigInt(written);
}

function fieldFor(key: string): string | undefined {
  const field = KEYWORDS.has(key) ? `${key}_` : key;
  return isName(field) && jsonKeyOf(field) === key ? field : undefined;
}

function typeNameFor(key: string): string {
  const name = key.replace(/(?:^|_+)(.?)/g, (_, first) => first.toUpperCase());
  return /^[A-Z]/.test(name) ? name : `Item${name}`;
}

function singular(name: string): string {
  const one = name.replace(/ies$/, "y").replace(/(?<=ss|x|ch|sh)es$|(?<=.[^isu])s$/, "");
  return one === name ? `${name}Item` : one;
}

/** A key may hold line breaks and characters that cannot be seen. */
function asComment(key: string): string {
  return JSON.stringify(key).replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (each) => `\\u{${each.codePointAt(0)?.toString(16)}}`);
}
