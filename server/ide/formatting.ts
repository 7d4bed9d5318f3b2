import type { FileSpan, SourceTree } from "../../grammar/ast";
import { isBroken, parse } from "../../grammar/parse";
import { type FileId, inFile } from "../language/location";
import type { Project } from "../project/project";
import { narrowEdit, type TextEdit } from "../project/text-edit";
import { type Refusal, refuse } from "./results";

/**
 * Formats the file, or the whole declarations that a selection touches: where a line breaks depends on all of its
 * declaration. Undefined for a file that is not source.
 */
export async function formattingEdits(
  project: Project,
  file: FileId,
  selection?: FileSpan,
): Promise<TextEdit[] | Refusal | undefined> {
  // Loaded here, so that the layout library does not slow the start.
  const { format } = await import("../../grammar/format/format");
  const tree = project.roleOf(file) === "source" ? project.module(file)?.tree : undefined;
  if (!tree) return undefined;
  const source = project.text(file);
  const { start, end } = selection ? declarationsAround(tree, selection) : { start: 0, end: tree.text.length };
  if (start === end) return [];
  const part = selection ? parse(tree.text.slice(start, end) + source.lineEnd) : tree;
  const formatted = format(part);
  if (formatted !== undefined) {
    const text = tree.text.slice(0, start) + (selection ? formatted.trimEnd() : formatted) + tree.text.slice(end);
    return narrowEdit(file, tree.text, text);
  }
  const broken = part.items.find(isBroken);
  const problem = broken?.problems[0];
  if (!broken || !problem)
    return refuse("The file was not formatted, since that would take it past the limit on its size.");
  const { line } = source.positionAt(start + inFile(problem, part.offsetOf(broken)).start);
  return refuse(`Nothing was formatted, since line ${line + 1} has a syntax error.`);
}

/** With the comments above them, and without the blank lines around them. Empty if only blank text is selected. */
function declarationsAround(tree: SourceTree, selection: FileSpan): FileSpan {
  const { text, items } = tree;
  // A cursor with no selection stands for its line.
  const isCursor = selection.start === selection.end;
  const from = isCursor ? text.lastIndexOf("\n", selection.start - 1) + 1 : selection.start;
  const selected = isCursor ? (text.slice(from).split("\n", 1)[0] ?? "") : text.slice(from, selection.end);
  const first = tree.itemAt(from + selected.length - selected.trimStart().length);
  const last = tree.itemAt(from + selected.trimEnd().length - 1);
  if (!first || !last || selected.trim() === "") return { start: from, end: from };
  const next = items[items.indexOf(last) + 1];
  const whole = text.slice(tree.offsetOf(first), next && tree.offsetOf(next));
  const start = tree.offsetOf(first) + whole.length - whole.trimStart().length;
  const lineStart = text.lastIndexOf("\n", start) + 1;
  return {
    start: text.slice(lineStart, start).trim() === "" ? lineStart : start,
    end: tree.offsetOf(first) + whole.trimEnd().length,
  };
}
