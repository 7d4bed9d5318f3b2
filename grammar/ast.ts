import type { Explanation } from "./explanation";
import type { Test } from "./filtered-list";
/**
 * The syntax tree. A file is a row of items that together cover its whole text. Every span inside an item counts UTF-16
 * units from that item's own offset, so an item that an edit did not touch is reused as it is, wherever it has moved.
 */
export interface SourceTree {
  readonly text: string;
  readonly items: readonly Item[];
  /** The items that pass the test. After an edit, only those that it touched are tested again. */
  itemsWhere(test: Test<Item>): readonly Item[];
  /** The same for those whose text the pattern matches. It must be the same object each time, with no flag or anchor. */
  itemsMatching(pattern: RegExp): readonly Item[];
  /** The item's share of the file, with the comments above it. It is empty in a file that is past a limit. */
  textOf(item: Item): string;
  /** Where the item's text begins in the file. Add it to any span inside the item. */
  offsetOf(item: Item): number;
  /** The item whose text holds the offset. Undefined only for an empty file. */
  itemAt(offset: number): Item | undefined;
}

/** A range that counts from the start of its item's text. */
export interface Span {
  readonly start: number;
  readonly end: number;
  /** No value has this property. It lets the compiler tell a `Span` from a `FileSpan`. */
  readonly countsFrom?: "item";
}

/** A range that counts from the start of the file's text. */
export interface FileSpan {
  readonly start: number;
  readonly end: number;
  readonly countsFrom?: "file";
}

export interface Name extends Span {
  readonly text: string;
}

export interface SyntaxProblem extends Span, Explanation {
  readonly stage: "lexer" | "parser" | "limit";
  /** Set for a `;` after a statement or a declaration, which can simply go. */
  readonly isSemicolon?: boolean;
}

/** A place where we read the text differently from the reference's parser, or accept what it rejects. */
export interface SyntaxExtension extends Span {
  readonly kind:
    | "map-literal"
    | "unit"
    | "else-if"
    | "trailing-comma"
    | "float-pattern"
    | "qualified-pattern"
    | "let-wildcard"
    | "least-int"
    | "keyword-in-capability"
    | "string-escape"
    | "escaped-line-break"
    | "crlf-in-string"
    | "line-starts-statement";
}

/** `start` and `end` span the declaration itself; the item's text also has the comments above it and the blanks after it. */
interface ItemBase extends Span {
  readonly comments: readonly Span[];
  /** An item with a problem may lack parts; one without is complete. */
  readonly problems: readonly SyntaxProblem[];
  readonly extensions: readonly SyntaxExtension[];
  readonly exported: boolean;
}

export type Item = FunctionItem | RecordItem | EnumItem | ImportItem | ModuleItem | StrayItem;

export interface FunctionItem extends ItemBase {
  readonly kind: "function";
  readonly name: Name | undefined;
  readonly parameters: readonly TypedName[];
  readonly result: TypeNode | undefined;
  /** The end of the result type, else of the `)`: where an annotation goes. */
  readonly signatureEnd: number;
  readonly annotation: Annotation | undefined;
  readonly clauses: readonly Clause[];
  /** False when a problem lies before the body, so that callers cannot rely on the signature. */
  readonly isHeaderWhole: boolean;
  readonly body: Block | undefined;
}

export interface RecordItem extends ItemBase {
  readonly kind: "record";
  readonly name: Name | undefined;
  readonly fields: readonly TypedName[];
}

export interface EnumItem extends ItemBase {
  readonly kind: "enum";
  readonly name: Name | undefined;
  readonly variants: readonly VariantNode[];
}

export interface ImportItem extends ItemBase {
  readonly kind: "import";
  /** Text and span leave out the quotes. */
  readonly name: Name | undefined;
  readonly isQuoted: boolean;
}

interface ModuleItem extends ItemBase {
  readonly kind: "module";
  readonly name: Name | undefined;
}

/** Text that is no declaration: tokens that start none, or a file of comments alone. */
interface StrayItem extends ItemBase {
  readonly kind: "stray";
}

export interface TypedName extends Span {
  readonly name: Name;
  readonly type: TypeNode;
}

export interface VariantNode extends Span {
  readonly name: Name;
  readonly payload: TypeNode | undefined;
}

/** From `!` to `}`. A name's text is its parts joined with dots. */
export interface Annotation extends Span {
  readonly names: readonly Name[];
}

export type Clause = Span &
  (
    | { readonly kind: "intent"; readonly text: StringLiteral }
    | { readonly kind: "requires" | "ensures"; readonly condition: Expression }
  );

/** Stands, with an empty span, where broken text lacks a type, an expression or a pattern. */
export interface Missing extends Span {
  readonly kind: "missing";
}

export type TypeNode = NamedTypeNode | FunctionTypeNode | Missing;

export interface NamedTypeNode extends Span {
  readonly kind: "named-type";
  readonly name: Name;
  readonly arguments: readonly TypeNode[];
}

export interface FunctionTypeNode extends Span {
  readonly kind: "function-type";
  readonly parameters: readonly TypeNode[];
  readonly result: TypeNode;
}

export type Statement = Let | Assignment | Return | While | For | Jump | Expression;

export interface Let extends Span {
  readonly kind: "let";
  readonly isMutable: boolean;
  /** `_` for a discarded value. */
  readonly name: Name | undefined;
  readonly type: TypeNode | undefined;
  readonly value: Expression;
}

export interface Assignment extends Span {
  readonly kind: "assignment";
  readonly target: Name;
  readonly value: Expression;
}

export interface Return extends Span {
  readonly kind: "return";
  readonly value: Expression | undefined;
}

export interface While extends Span {
  readonly kind: "while";
  readonly condition: Expression;
  readonly body: Block;
}

export interface For extends Span {
  readonly kind: "for";
  readonly name: Name | undefined;
  readonly list: Expression;
  readonly body: Block;
}

export interface Jump extends Span {
  readonly kind: "break" | "continue";
}

export type Expression =
  | Literal
  | Reference
  | Wrap
  | ListLiteral
  | MapLiteral
  | RecordLiteral
  | VariantLiteral
  | Unary
  | Chain
  | Call
  | FieldRead
  | If
  | Match
  | Block
  | Parenthesized
  | Spawn
  | Send
  | Receive
  | Emit
  | Missing;

export type Literal = IntLiteral | FloatLiteral | StringLiteral | BoolLiteral | EmptyLiteral;

/** Negative only in a pattern and as the least Int; any other `-1` is a `Unary`. */
export interface IntLiteral extends Span {
  readonly kind: "int";
  /** A number while it is a safe integer, else a bigint. */
  readonly value: number | bigint;
}

export interface FloatLiteral extends Span {
  readonly kind: "float";
  readonly value: number;
}

export interface StringLiteral extends Span {
  readonly kind: "string";
  /** Escapes are decoded, and a CRLF inside the literal is an LF. The span includes the quotes. */
  readonly value: string;
}

interface BoolLiteral extends Span {
  readonly kind: "bool";
  readonly value: boolean;
}

interface EmptyLiteral extends Span {
  readonly kind: "unit" | "none";
}

export interface Reference extends Name {
  readonly kind: "reference";
}

export type Wrapper = "Some" | "Ok" | "Err";

export interface Wrap extends Span {
  readonly kind: "wrap";
  readonly wrapper: Wrapper;
  readonly value: Expression;
}

export interface ListLiteral extends Span {
  readonly kind: "list";
  readonly items: readonly Expression[];
}

/** Never empty: `{}` parses as a `Block`, which the checker types as a Map where one is expected. */
export interface MapLiteral extends Span {
  readonly kind: "map";
  readonly entries: readonly { readonly key: Expression; readonly value: Expression }[];
}

export interface RecordLiteral extends Span {
  readonly kind: "record-literal";
  readonly name: Name;
  readonly base: Expression | undefined;
  readonly fields: readonly FieldValue[];
}

export interface FieldValue extends Span {
  readonly name: Name;
  readonly value: Expression;
}

export interface VariantLiteral extends Span {
  readonly kind: "variant-literal";
  readonly enumName: Name;
  readonly name: Name | undefined;
  readonly payload: Expression | undefined;
}

export interface Unary extends Span {
  readonly kind: "unary";
  readonly operator: "-" | "!";
  readonly operand: Expression;
}

export type BinaryOperator = "||" | "&&" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "++" | "+" | "-" | "*" | "/" | "%";

/** Operators of one precedence, applied from the left. Flat, so that a long sum needs no deep recursion. */
export interface Chain extends Span {
  readonly kind: "chain";
  readonly first: Expression;
  readonly links: readonly ChainLink[];
}

/** The span is the operator's. */
export interface ChainLink extends Span {
  readonly operator: BinaryOperator;
  readonly operand: Expression;
}

export interface Call extends Span {
  readonly kind: "call";
  readonly callee: Expression;
  readonly arguments: readonly Expression[];
}

export interface FieldRead extends Span {
  readonly kind: "field";
  readonly record: Expression;
  readonly name: Name | undefined;
}

/** `else if` adds a branch, so a long chain is flat too. */
export interface If extends Span {
  readonly kind: "if";
  readonly branches: readonly { readonly condition: Expression; readonly body: Block }[];
  readonly otherwise: Block | undefined;
}

export interface Match extends Span {
  readonly kind: "match";
  readonly subject: Expression;
  readonly arms: readonly Arm[];
}

export interface Arm extends Span {
  readonly pattern: Pattern;
  readonly body: Expression;
}

/** Its value is that of the last statement, if that is an expression. */
export interface Block extends Span {
  readonly kind: "block";
  readonly statements: readonly Statement[];
}

export interface Parenthesized extends Span {
  readonly kind: "parenthesized";
  readonly inner: Expression;
}

export interface Spawn extends Span {
  readonly kind: "spawn";
  readonly target: Expression;
}

export interface Send extends Span {
  readonly kind: "send";
  readonly target: Expression;
  readonly message: Expression;
}

export interface Receive extends Span {
  readonly kind: "receive";
}

export interface Emit extends Span {
  readonly kind: "emit";
  readonly value: Expression;
}

export type Pattern = Literal | Wildcard | Binding | WrapPattern | VariantPattern | Missing;

interface Wildcard extends Span {
  readonly kind: "wildcard";
}

interface Binding extends Name {
  readonly kind: "binding";
}

interface WrapPattern extends Span {
  readonly kind: "wrap-pattern";
  readonly wrapper: Wrapper;
  readonly inner: Pattern;
}

export interface VariantPattern extends Span {
  readonly kind: "variant-pattern";
  readonly enumName: Name | undefined;
  readonly name: Name | undefined;
  readonly payload: Pattern | undefined;
}

const EMPTY: readonly never[] = [];

/** An array that was pushed to has room for seventeen elements, and trees and modules hold very many short ones. */
export function compact<T>(elements: readonly T[]): readonly T[] {
  return elements.length === 0 ? EMPTY : elements.slice();
}

export function withoutParentheses(expression: Expression): Expression {
  let inner = expression;
  while (inner.kind === "parenthesized") inner = inner.inner;
  return inner;
}

/** A node's span alone, to spread into a problem. */
export function spanOf({ start, end }: Span): Span {
  return { start, end };
}

/** The word that a node starts with. */
export function keywordOf(node: Span, keyword: string): Span {
  return { start: node.start, end: node.start + keyword.length };
}
