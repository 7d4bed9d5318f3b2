// Hashes that tell whether code is the same at two revisions.
import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import { reachableFrom } from "../../language/flow/call-graph";
import type { FileId } from "../../language/location";
import { importedModules, type PlacedFunction } from "../../language/module";
import { declaredTypesIn } from "../../language/types";
import { runnersOf } from "../analysis/source-users";
import { relativePath } from "../paths";
import { type Project, perProject } from "../project";

/** Long enough that nobody can write a harmless change and a harmful one with the same digest. */
const DIGEST_LENGTH = 32;

export function digestOf(data: unknown): string {
  return bytesToHex(sha256(JSON.stringify(data))).slice(0, DIGEST_LENGTH);
}

/** A digest of the text of a workflow or a program, and of every source that it runs or imports. */
export const digestOfRun: (project: Project, file: FileId) => string = perProject((project, file) => {
  const files = new Set([file, ...runnersOf(project, file).map(({ source }) => source)]);
  for (const each of files) {
    const module = project.roleOf(each) === "workflow" ? undefined : project.module(each);
    for (const imported of module ? importedModules(module) : []) files.add(imported.file);
  }
  return digestOf([...files].map((each) => [relativePath(file, each), digestOfText(project, each)]));
});

const digestOfText = perProject((project, file: FileId) => digestOf(project.text(file).text.replaceAll("\r\n", "\n")));

const LAYOUT_KEYS: ReadonlySet<string> = new Set([
  "start",
  "end",
  "signatureEnd",
  "comments",
  "extensions",
  "problems",
]);

/** A digest of a function, all that it calls and their types, whatever their layout and comments. Undefined if there is none. */
export function digestOfFunction(
  project: Project,
  start: PlacedFunction | undefined,
  strings: "with strings" | "without strings",
): string | undefined {
  if (!start) return undefined;
  const meaning = (key: string, value: unknown): unknown => {
    if (LAYOUT_KEYS.has(key) || (key === "value" && typeof value === "string" && strings === "without strings")) return;
    return typeof value === "bigint" ? `${value}` : value;
  };
  const functions = reachableFrom([start], (each) => project.module(each));
  return digestOf(
    functions.map(({ checked: { item, locals, signature } }) => [
      JSON.stringify(item, meaning),
      [signature.result, ...locals.map(({ type }) => type)].flatMap(declaredTypesIn).map(({ identity }) => identity),
    ]),
  );
}
