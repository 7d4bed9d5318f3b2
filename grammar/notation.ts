// The facts about the notation that need no parser: its limits, operators, generic types and keywords.
import type { BinaryOperator } from "./ast";

/** Past these, a file gets one `limit` problem. They bound the depth of every recursive pass over a tree. */
export const MAX_FILE_BYTES = 8 * 1024 * 1024;
export const MAX_NESTING = 128;
export const MAX_CHAIN_TERMS = 10_000;

/** A file of the largest size could hold millions, and their findings would exhaust the memory. */
export const MAX_BROKEN_ITEMS = 10_000;

export function isTooLarge(text: string): boolean {
  // A character takes three bytes at most, and V8 knows at once if there is none past Latin-1, which take two at most.
  if (3 * text.length <= MAX_FILE_BYTES) return false;
  if (2 * text.length <= MAX_FILE_BYTES && !/[\u0100-\uffff]/.test(text)) return false;
  // Encoding all of the text would take several times as long.
  const wide = text.replace(/[^\x80-\uffff]+/g, "");
  return text.length - wide.length + new TextEncoder().encode(wide).length > MAX_FILE_BYTES;
}

/** A higher level binds tighter. */
export const PRECEDENCE: Readonly<Record<BinaryOperator, number>> = {
  "||": 1,
  "&&": 2,
  "==": 3,
  "!=": 3,
  "<": 4,
  "<=": 4,
  ">": 4,
  ">=": 4,
  "++": 5,
  "+": 6,
  "-": 6,
  "*": 7,
  "/": 7,
  "%": 7,
};

/** The types that take arguments in `<>`, each with an example of them. */
export const GENERIC_TYPES: ReadonlyMap<string, readonly string[]> = new Map([
  ["List", ["Int"]],
  ["Option", ["Int"]],
  ["Result", ["Int", "String"]],
  ["Map", ["String", "Int"]],
]);

export const KEYWORDS: ReadonlySet<string> = new Set([
  ...["fn", "let", "mut", "if", "else", "match", "return", "type", "enum", "module", "import", "export", "intent"],
  ...["spawn", "send", "receive", "emit", "while", "for", "in", "true", "false", "None", "Some", "Ok", "Err"],
  ...["requires", "ensures", "break", "continue"],
]);

/** Whether a function, a type, a member or a variable can be called that. */
export function isName(text: string): boolean {
  return /^[A-Za-z_]\w*$/.test(text) && text !== "_" && !KEYWORDS.has(text);
}
