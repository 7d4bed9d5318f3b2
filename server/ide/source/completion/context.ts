import type {
  FieldRead,
  FileSpan,
  FunctionItem,
  ImportItem,
  Item,
  Name,
  Pattern,
  RecordLiteral,
  SourceTree,
} from "../../../../grammar/ast";
import { KEYWORDS } from "../../../../grammar/notation";
import { parse } from "../../../../grammar/parse";
import type { Token } from "../../../../grammar/tokens";
import { pathAt } from "../../../../grammar/walk";
import { ANSWERING_BUILTINS } from "../../../language/builtins";
import { checkModule } from "../../../language/check-module";
import { inFile, touches } from "../../../language/location";
import type { CheckedFunction, Module } from "../../../language/module";
import { itemAtCursor, type PlacedItem, placedFunctionAt } from "../names";
import { tokensAround } from "../tokens";
import type { FunctionCursor } from "./candidate";

/** Which of a string's quotes are still to be inserted. */
export type Quotes = "both" | "closing" | "none";

export type Context =
  | { readonly kind: "declaration"; readonly isExported: boolean }
  | { readonly kind: "header"; readonly item: FunctionItem }
  | { readonly kind: "keyword"; readonly word: "mut" | "in" }
  /** `parameter` is the name of the parameter of `main` whose whole type starts here. */
  | { readonly kind: "type"; readonly parameter?: string | undefined }
  | { readonly kind: "parameter" }
  | { readonly kind: "capability"; readonly placed: PlacedItem<CheckedFunction>; readonly written: readonly Name[] }
  | { readonly kind: "package"; readonly item: ImportItem; readonly quotes: Quotes }
  | { readonly kind: "input" | "answered-capability"; readonly quotes: Quotes }
  | { readonly kind: "field"; readonly at: FunctionCursor; readonly node: FieldRead }
  | { readonly kind: "field-name"; readonly at: FunctionCursor; readonly node: RecordLiteral }
  | { readonly kind: "variant"; readonly at: FunctionCursor; readonly enumName: Name }
  | { readonly kind: "pattern"; readonly at: FunctionCursor; readonly node: Pattern }
  | { readonly kind: "expression"; readonly at: FunctionCursor };

interface FoundContext {
  readonly context: Context;
  readonly replaces: FileSpan;
}

/** What may be written at the cursor. Undefined in comments, numbers, ordinary strings and names being declared. */
export function contextAt(module: Module, offset: number): FoundContext | undefined {
  const { tree } = module;
  const tokens = tokensAround(tree, offset);
  const current = tokens.find(({ start, end }) => start < offset && offset <= end);
  if (current?.kind === "comment" || current?.kind === "number") return undefined;

  const word = runAround(tree, offset, /\w/);
  const earlier = tokens.filter(({ kind, end }) => kind !== "comment" && end <= word.start);
  if (current?.kind === "string")
    return inString(
      tree,
      current,
      offset,
      earlier.filter(({ end }) => end <= current.start),
    );

  const listed = inAnnotation(module, offset) ?? inImport(tree, offset);
  if (listed) return listed;
  const context = atWord(module, word, offset, earlier);
  return context && { context, replaces: word };
}

function inString(tree: SourceTree, token: Token, offset: number, earlier: readonly Token[]): FoundContext | undefined {
  const isClosed = /^"(?:[^"\\]|\\.)*"$/s.test(token.text);
  const replaces = { start: token.start + 1, end: isClosed ? token.end - 1 : offset };
  if (offset > replaces.end || /[\r\n]/.test(tree.text.slice(replaces.start, replaces.end))) return undefined;
  const quotes = isClosed ? "none" : "closing";
  const item = itemAtCursor(tree, offset);
  if (item?.kind === "import" && earlier.at(-1)?.text === "import") {
    return { context: { kind: "package", item, quotes }, replaces };
  }
  const callee = (earlier.at(-1)?.text === "(" && earlier.at(-2)?.text) || "";
  if (ANSWERING_BUILTINS.includes(callee)) return { context: { kind: "answered-capability", quotes }, replaces };
  return callee === "step_input" ? { context: { kind: "input", quotes }, replaces } : undefined;
}

function inAnnotation(module: Module, offset: number): FoundContext | undefined {
  const placed = placedFunctionAt(module, offset);
  const annotation = placed?.checked.item.annotation;
  if (!placed || !annotation) return undefined;
  const { start, end } = inFile(annotation, placed.base);
  const written = module.tree.text.slice(start, end);
  if (!written.includes("{") || offset <= start + written.indexOf("{")) return undefined;
  if (offset > (written.endsWith("}") ? end - 1 : end)) return undefined;
  const others = annotation.names.filter((name) => !touches(name, offset - placed.base));
  return {
    context: { kind: "capability", placed, written: others },
    replaces: runAround(module.tree, offset, /[\w.]/),
  };
}

function inImport(tree: SourceTree, offset: number): FoundContext | undefined {
  const item = itemAtCursor(tree, offset);
  if (item?.kind !== "import" || item.isQuoted) return undefined;
  const replaces = runAround(tree, offset, /[\w.-]/);
  const lead = tree.text.slice(tree.offsetOf(item) + item.start, replaces.start);
  return /import[ \t]+$/.test(lead) ? { context: { kind: "package", item, quotes: "both" }, replaces } : undefined;
}

/**
 * If no name is at the cursor yet, this parses a copy of the text with a letter there. The tree then has a node for the
 * missing name, and the parser takes neither the next line for that name nor a name's first letters for a keyword.
 */
function atWord(module: Module, word: FileSpan, offset: number, earlier: readonly Token[]): Context | undefined {
  const { file, imports, tree } = module;
  const written = tree.text.slice(word.start, word.end);
  const isName = /^_?[A-Za-z]/.test(written) && !KEYWORDS.has(written);
  const draft = isName ? tree : parse(`${tree.text.slice(0, offset)}x${tree.text.slice(offset)}`, tree);
  const item = draft.itemAt(word.start) as Item;
  const cursor = offset - draft.offsetOf(item);
  const previous = earlier.at(-1);
  if (item.kind === "stray" || !touches(item, cursor)) {
    const isExported = previous?.text === "export";
    const startsLine = !previous || tree.text.slice(previous.end, word.start).includes("\n");
    return isExported || startsLine || previous.text === "}" ? { kind: "declaration", isExported } : undefined;
  }

  const inMain = item.kind === "function" && item.name?.text === "main" && isInParameters(earlier);
  if (inMain && (previous?.text === "(" || previous?.text === ",")) return { kind: "parameter" };
  if (inMain && previous?.text === ":") return { kind: "type", parameter: earlier.at(-2)?.text };

  if (previous?.text === "let") return { kind: "keyword", word: "mut" };
  if (earlier.at(-2)?.text === "for") return { kind: "keyword", word: "in" };
  const path = pathAt(item, cursor);
  const innermost = path.at(-1);
  if (innermost?.kind === "named-type" && touches(innermost.name, cursor)) return { kind: "type" };
  if (item.kind !== "function") return undefined;
  if (innermost === item || (innermost?.kind === "block" && innermost === item.body && cursor <= innermost.start)) {
    const isAfterSignature = cursor > item.signatureEnd && earlier.some(({ text }) => text === ")");
    return isAfterSignature ? { kind: "header", item } : undefined;
  }

  const placed = placedFunctionAt(
    isName ? module : checkModule(file, draft, imports, module, module.subject),
    word.start,
  );
  return placed && inFunction({ ...placed, path, cursor });
}

/** Whether the tokens end directly in the parameter list of a function, and not in a type's brackets there. */
function isInParameters(earlier: readonly Token[]): boolean {
  const start = earlier.findLastIndex(({ text }) => text === "fn");
  if (start < 0 || earlier[start + 2]?.text !== "(") return false;
  let depth = 0;
  for (const { text } of earlier.slice(start + 3)) {
    depth += text === "(" || text === "<" ? 1 : text === ")" || text === ">" ? -1 : 0;
    if (depth < 0 || text === "{") return false;
  }
  return depth === 0;
}

function inFunction(at: FunctionCursor): Context | undefined {
  const node = at.path.at(-1);
  const isOn = (name: Name | undefined): boolean => name !== undefined && touches(name, at.cursor);
  switch (node?.kind) {
    case "reference":
      return { kind: "expression", at };
    case "assignment":
      return isOn(node.target) ? { kind: "expression", at } : undefined;
    case "field":
      return isOn(node.name) ? { kind: "field", at, node } : undefined;
    case "record-literal":
      if (isOn(node.name)) return { kind: "expression", at };
      return node.fields.some(({ name }) => isOn(name)) ? { kind: "field-name", at, node } : undefined;
    case "variant-literal":
      return isOn(node.name) ? { kind: "variant", at, enumName: node.enumName } : { kind: "expression", at };
    case "variant-pattern":
      return node.enumName && isOn(node.name)
        ? { kind: "variant", at, enumName: node.enumName }
        : { kind: "pattern", at, node };
    case "binding":
      return { kind: "pattern", at, node };
    default:
      return undefined;
  }
}

function runAround({ text }: SourceTree, offset: number, character: RegExp): FileSpan {
  let start = offset;
  let end = offset;
  while (character.test(text.charAt(start - 1))) start--;
  while (character.test(text.charAt(end))) end++;
  return { start, end };
}
