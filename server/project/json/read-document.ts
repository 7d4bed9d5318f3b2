import type { Node } from "jsonc-parser";
import type { FileProblem, JsonDocument, JsonText } from "./document";
import { locationOf, valueAt, writtenText } from "./nodes";
import { parseJson } from "./parse-json";
import type { Format } from "./shape";
import { validate } from "./validate";

/** Bad JSON or an unknown version is the document's only problem, since nothing else in it can then be judged. */
export function readDocument(json: JsonText, format: Format): JsonDocument {
  const { tree, problem } = parseJson(json);
  const { names, problems, omissions } = validate(json, tree, format);
  const fatal = problem ?? versionProblem(json, tree, format);
  const { file, text } = json;
  if (fatal) return { file, text, format, tree, root: undefined, names, problems: [fatal], omissions: [] };
  return { file, text, format, tree, root: tree, names, problems, omissions };
}

function versionProblem(json: JsonText, tree: Node | undefined, { version, title }: Format): FileProblem | undefined {
  const node = version && valueAt(tree, version.key);
  if (!version || !node || !/^\d+$/.test(writtenText(json, node)) || version.known.includes(node.value))
    return undefined;
  const newest = Math.max(...version.known);
  const wayOut = node.value > newest ? "Update boruna-ax, or write the file in that version" : `Write ${newest}`;
  return {
    kind: "version",
    severity: "error",
    location: locationOf(json, node),
    fact: `This ${title} has \`${version.key}\` ${writtenText(json, node)}, but ${newest} is the newest that boruna-ax reads.`,
    wayOut: `${wayOut}.`,
  };
}
