import type { FileSpan } from "../../../grammar/ast";
import { type Node, walk } from "../../../grammar/walk";
import { type FileId, inFile } from "../../language/location";
import type { Project } from "../../project/project";
import type { SourceText } from "../../project/source-text";
import type { Fold } from "../results";

const FOLDED: ReadonlySet<Node["kind"]> = new Set([
  "function",
  "record",
  "enum",
  "block",
  "match",
  "list",
  "map",
  "record-literal",
  "call",
  "string",
]);

/** In source order, at most one from each line. */
export function folds(project: Project, file: FileId): Fold[] {
  const tree = project.module(file)?.tree;
  if (!tree) return [];
  const source = project.text(file);
  const found: Fold[] = [];
  const comments: FileSpan[] = [];
  const imports: FileSpan[] = [];
  for (const item of tree.items) {
    const base = tree.offsetOf(item);
    if (item.kind === "import") imports.push(inFile(item, base));
    for (const comment of item.comments) {
      if (startsItsLine(source, base + comment.start)) comments.push(inFile(comment, base));
    }
    walk(item, (node) => {
      if (FOLDED.has(node.kind)) found.push(inFile(node, base));
    });
  }
  const candidates = [...runsOf(source, comments, "comment"), ...runsOf(source, imports, "imports"), ...found];
  const byLine = new Map<number, Fold>();
  for (const fold of candidates) {
    const first = source.positionAt(fold.start).line;
    // The last line of a bracket stays in view, since it may open the next one, as `} else {` does.
    const last = source.positionAt(fold.end).line - (fold.kind ? 0 : 1);
    if (last <= first || byLine.has(first)) continue;
    byLine.set(first, { ...fold, end: source.offsetAt({ line: last, character: Number.MAX_SAFE_INTEGER }) });
  }
  return [...byLine.values()].sort((left, right) => left.start - right.start);
}

function startsItsLine(source: SourceText, offset: number): boolean {
  return source.text.slice(offset - source.positionAt(offset).character, offset).trim() === "";
}

/** Joins the spans that stand on neighbouring lines. */
function runsOf(source: SourceText, spans: readonly FileSpan[], kind: Fold["kind"]): Fold[] {
  const runs: Fold[] = [];
  for (const span of spans) {
    const last = runs.at(-1);
    if (last && source.positionAt(span.start).line <= source.positionAt(last.end).line + 1) {
      runs[runs.length - 1] = { ...last, end: span.end };
    } else runs.push({ ...span, kind });
  }
  return runs;
}
