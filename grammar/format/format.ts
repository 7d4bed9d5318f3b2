import { builders } from "prettier/doc";
import type { Clause, FunctionItem, Item, SourceTree, Span, VariantNode } from "../ast";
import { isTooLarge, MAX_FILE_BYTES } from "../notation";
import { isBroken, parse } from "../parse";
import { tokenize } from "../tokens";
import { lines, list, listContents, render, spaced, tightList } from "./layouts";
import { printBody, printType, printTypedName, printValue } from "./print-body";
import { joinSilencedLines } from "./silenced-lines";
import { respell } from "./spellings";
import { type Doc, TokenStream } from "./token-stream";

const { group, hardline } = builders;

/** Past this, indentation takes a file far over its limit, and laying it out to make sure could exhaust the memory. */
const MAX_TOTAL_DEPTH = 4 * MAX_FILE_BYTES;

/**
 * The text in the standard layout, with its own kind of line end. Undefined if it has a syntax problem, or if that layout
 * would take it past the limit on a file's size.
 */
export function format(tree: SourceTree): string | undefined {
  if (tree.items.some(isBroken)) return undefined;
  const settled = settle(tree);
  if (settled === undefined) return undefined;
  const text = keepSilence(tree.text, settled);
  const result = tree.text[tree.text.indexOf("\n") - 1] === "\r" ? withCarriageReturns(text) : text;
  return isTooLarge(result) ? undefined : result;
}

/** Lays the tree out and respells the text, until nothing changes. */
function settle(previous: SourceTree): string | undefined {
  const text = layOut(previous);
  if (text === undefined || isTooLarge(text)) return undefined;
  const tree = parse(text, previous);
  const ends = tree.items.map((item) => tree.offsetOf(item)).slice(1);
  const parts = tree.items.map((item, index) => respell(item, text.slice(tree.offsetOf(item), ends[index])));
  const respelled = parse(parts.join(""), tree);
  // Without its parentheses, a chain may have too many terms.
  return respelled === tree || respelled.items.some(isBroken) ? text : settle(respelled);
}

/** Joining lines can change which statement a later `-` or `(` belongs to. Then the layout stays as it is. */
function keepSilence(source: string, laidOut: string): string {
  const joined = joinSilencedLines(source, laidOut);
  if (joined === laidOut) return laidOut;
  const tree = parse(joined);
  return !tree.items.some(isBroken) && layOut(tree) === laidOut ? joined : laidOut;
}

function layOut(tree: SourceTree): string | undefined {
  const tokens = new TokenStream(tree.text);
  if (tokens.totalDepth() > MAX_TOTAL_DEPTH) return undefined;
  let text = "";
  let previous: Item | undefined;
  for (const item of tree.items) {
    if (item.kind === "stray") continue;
    const staysClose = item.kind === "import" && previous?.kind === "import" && !tokens.atBlankLine;
    if (previous && !staysClose) text += "\n";
    text += render([
      printCommentLines(tokens),
      printItem(tokens, item, tree.offsetOf(item)),
      tokens.trailingComment(),
      hardline,
    ]);
    if (text.length > MAX_FILE_BYTES) return undefined;
    previous = item;
  }
  if (previous && tokens.atComment && tokens.atBlankLine) text += "\n";
  return text + render(printCommentLines(tokens));
}

function printCommentLines(tokens: TokenStream): Doc {
  const docs: Doc[] = [];
  while (tokens.atComment) docs.push(tokens.takeComment(), hardline, tokens.next && tokens.atBlankLine ? hardline : "");
  return docs;
}

function printItem(tokens: TokenStream, item: Item, offset: number): Doc {
  const keyword = item.exported ? [tokens.take(), tokens.take(" ")] : tokens.take();
  // The name of a capability or of a package may be several tokens.
  const printName = ({ end }: Span): Doc => {
    const parts = [tokens.take()];
    while (tokens.next && tokens.next.start < offset + end) parts.push(tokens.take());
    return parts;
  };
  const head = [keyword, spaced(tokens, () => (item.kind === "import" ? printName(item) : tokens.take()))];
  switch (item.kind) {
    case "function":
      return [head, printFunction(tokens, item, printName)];
    case "record":
      return [head, tokens.gap(" "), lines(tokens, item.fields, (field) => [printTypedName(tokens, field), ","])];
    case "enum":
      return [head, tokens.gap(" "), lines(tokens, item.variants, (variant) => [printVariant(tokens, variant), ","])];
    default:
      return head;
  }
}

function printFunction(tokens: TokenStream, item: FunctionItem, printName: (name: Span) => Doc): Doc {
  const { parameters, result, annotation, clauses, body } = item;
  // In one group, so that a long header wraps its parameters before its capabilities.
  const signature = [
    tokens.take(),
    listContents(tokens, parameters, (parameter) => printTypedName(tokens, parameter), {}).wrapped,
    result ? [tokens.take(" "), spaced(tokens, () => printType(tokens, result))] : "",
    annotation ? [tokens.take(" "), list(tokens, annotation.names, printName)] : "",
  ];
  return [group(signature), clauses.map((clause) => printClause(tokens, clause)), body ? printBody(tokens, body) : ""];
}

function printClause(tokens: TokenStream, clause: Clause): Doc {
  return [
    tokens.gap(hardline),
    tokens.take(),
    printValue(tokens, clause.kind === "intent" ? clause.text : clause.condition),
  ];
}

function printVariant(tokens: TokenStream, { payload }: VariantNode): Doc {
  return [tokens.take(), payload ? tightList(tokens, [payload], (type) => printType(tokens, type)) : ""];
}

/** Line ends inside strings are the string's own, and stay as they are. */
function withCarriageReturns(text: string): string {
  let result = "";
  let copied = 0;
  for (const { start, end } of tokenize(text).filter(({ kind }) => kind === "string")) {
    result += text.slice(copied, start).replaceAll("\n", "\r\n") + text.slice(start, end);
    copied = end;
  }
  return result + text.slice(copied).replaceAll("\n", "\r\n");
}
