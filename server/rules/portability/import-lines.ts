import { blankLineStart } from "../../../grammar/lines";
import type { Module } from "../../language/module";
import type { Project } from "../../project/project";
import { type Found, rejects } from "./difference";

const WORD = "import";

/** What the reference does to the bare text, before it parses: it finds imports line by line, and strips no mark. */
export function importLines(project: Project, { file, tree, imports }: Module): Found[] {
  const found: Found[] = [];
  const content = project.content(file);
  if (content.kind === "text" && content.hasBom) {
    found.push([
      undefined,
      rejects(
        { start: 0, end: 0 },
        { fact: "The reference rejects a byte order mark.", wayOut: "Save the file as UTF-8 without one." },
      ),
    ]);
  }
  const { text } = tree;
  const keywords = new Set<number>();
  for (const { item } of imports) {
    const start = tree.offsetOf(item) + item.start;
    const end = tree.offsetOf(item) + item.end;
    keywords.add(start);
    const isAlone =
      blankLineStart(text, start) !== undefined &&
      !item.exported &&
      !text.slice(start, end).includes("\n") &&
      matchesAt(item.isQuoted ? /[ \t\r]*(?:\n|$)/y : /[ \t\r]*(?:\n|$)|[ \t]+\/\//y, text, end);
    if (isAlone || item.problems.length > 0) continue;
    found.push([
      item,
      rejects(item, {
        fact: "The reference reads an import only when it has a line to itself, without even a comment.",
      }),
    ]);
  }
  for (let start = text.indexOf(WORD); start >= 0; start = text.indexOf(WORD, start + 1)) {
    const end = start + WORD.length;
    if (keywords.has(start) || blankLineStart(text, start) === undefined || !matchesAt(/[ \t]*\S/y, text, end))
      continue;
    if (tree.itemAt(start)?.problems.length !== 0) continue;
    found.push([
      undefined,
      rejects(
        { start, end },
        {
          fact: "Beside a `libs` folder, the reference takes any line that starts with the letters `import` for an import, and fails to find it.",
          wayOut: "Start the line with something else.",
        },
      ),
    ]);
  }
  return found;
}

function matchesAt(pattern: RegExp, text: string, offset: number): boolean {
  pattern.lastIndex = offset;
  return pattern.test(text);
}
