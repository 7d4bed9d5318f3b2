import type { FunctionItem, Item, Parenthesized, Span } from "../ast";
import { PRECEDENCE } from "../notation";
import { type Node, walk } from "../walk";

interface Edit extends Span {
  readonly text: string;
}

/**
 * An item's text with the reference's spellings: plain numbers, no needless parentheses, `requires` before `ensures`.
 * The item must be laid out already, so that no line break depends on a parenthesis. One call may leave work for another.
 */
export function respell(item: Item, text: string): string {
  const swaps = item.kind === "function" ? clauseSwaps(item, text) : [];
  const edits = swaps.length > 0 ? swaps : tokenEdits(item, text);
  let result = "";
  let copied = 0;
  for (const edit of edits.sort((one, other) => one.start - other.start)) {
    result += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return result + text.slice(copied);
}

/** A comment in the header may speak of the clause beside it, and then the clauses stay where they are. */
function clauseSwaps({ clauses, comments, signatureEnd, body }: FunctionItem, text: string): Edit[] {
  if (comments.some(({ start }) => signatureEnd <= start && start < (body?.start ?? 0))) return [];
  const slots = clauses.filter(({ kind }) => kind !== "intent");
  const ordered = ["requires", "ensures"].flatMap((wanted) => slots.filter(({ kind }) => kind === wanted));
  return slots.flatMap((slot, index) => {
    const clause = ordered[index] ?? slot;
    return clause === slot ? [] : { start: slot.start, end: slot.end, text: text.slice(clause.start, clause.end) };
  });
}

function tokenEdits(item: Item, text: string): Edit[] {
  const edits: Edit[] = [];
  walk(item, (node, parent) => {
    const { start, end } = node;
    if (node.kind === "int" || node.kind === "float") {
      const plain = plainNumber(text.slice(start, end));
      if (plain.length < end - start) edits.push({ start, end, text: plain });
    } else if (node.kind === "parenthesized" && parent && isNeedless(node, parent, text)) {
      edits.push({ start, end: start + 1, text: "" }, { start: end - 1, end, text: "" });
    }
  });
  return edits;
}

/** Only zeros go, so the value stays exactly what was written. */
function plainNumber(spelling: string): string {
  let end = spelling.length;
  if (spelling.includes(".")) while (spelling[end - 1] === "0" && spelling[end - 2] !== ".") end--;
  return spelling.slice(0, end).replace(/^(-?)0+(?=\d)/, "$1");
}

function isNeedless(node: Parenthesized, parent: Node, text: string): boolean {
  const { inner } = node;
  const hasComment = inner.start !== node.start + 1 || inner.end !== node.end - 1;
  if (hasComment) return false;
  // Of several pairs the outermost is judged last, since only it knows what stands around them.
  if (parent.kind === "parenthesized") return true;
  if (inner.kind === "parenthesized" || joinsNeighbor(inner, text)) return false;
  const hasSign = inner.kind === "unary" || text[inner.start] === "-";
  switch (parent.kind) {
    case "chain":
      return inner.kind !== "chain" || levelOf(inner) + Number(node === parent.first) > levelOf(parent);
    case "unary":
      return inner.kind !== "chain";
    case "call":
    case "field":
      return node.start > parent.start || (inner.kind !== "chain" && !hasSign && !isEffect(inner));
    case "emit":
    case "spawn":
    case "send":
      return !["chain", "call", "field"].includes(inner.kind) && !hasSign && !isEffect(inner);
    default:
      return true;
  }
}

/**
 * Whether the text could merge with what stands beside it: `Name` with a `{` into a record, `Enum::Variant` with a `(`
 * into a payload. And the reference takes a line that starts with the letters `import` for an import.
 */
function joinsNeighbor({ start, end }: Span, text: string): boolean {
  let lastWord = end;
  while (/[\w:]/.test(text.charAt(lastWord - 1))) lastWord--;
  const endsInType = /^(?!None$)[A-Z]|::/.test(text.slice(lastWord, end));
  return endsInType || text[start] === "{" || text.startsWith("import", start);
}

function isEffect({ kind }: Node): boolean {
  return kind === "emit" || kind === "spawn" || kind === "send";
}

function levelOf({ links: [link] }: Extract<Node, { kind: "chain" }>): number {
  return link ? PRECEDENCE[link.operator] : 0;
}
