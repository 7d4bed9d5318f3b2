import type { FileSpan } from "../../grammar/ast";
import type { FileId, Location } from "../language/location";
import type { TextEdit } from "../project/text-edit";
import type { Markup } from "./markup";

export interface Hover {
  readonly span: FileSpan;
  readonly contents: Markup;
}

export type CompletionKind =
  | "variable"
  | "function"
  | "field"
  | "variant"
  | "record"
  | "enum"
  | "type"
  | "keyword"
  | "snippet"
  | "capability"
  | "package"
  | "property"
  | "value"
  | "file"
  | "folder";

/** Lists of these come best first, and are not narrowed to what has been typed: the editor does that. */
export interface Completion {
  readonly label: string;
  readonly kind: CompletionKind;
  /** On one line, and holds the cursor. */
  readonly replaces: FileSpan;
  /** What to insert, if not the label. */
  readonly text?: string | undefined;
  /** Inserted instead of `text` by editors that take snippets. */
  readonly snippet?: string | undefined;
  /** Made along with it, elsewhere in the file. */
  readonly edits?: readonly TextEdit[] | undefined;
  /** What typing is matched against, if not the label. A space in it would keep the list open into the next word. */
  readonly filterText?: string | undefined;
  /** What helps with the first thing to fill in. The editor opens it once the snippet is inserted. */
  readonly opens?: "signature" | "completions" | undefined;
  /** A type or a signature, with the capabilities that it needs. */
  readonly detail?: string | undefined;
  /** A few words that stay in view beside the label, such as `!{net.fetch}`. */
  readonly note?: string | undefined;
  /** Worked out on demand, since few items are ever looked at. */
  readonly documentation?: (() => Markup) | undefined;
}

export interface CompletionList {
  readonly items: readonly Completion[];
  /** The list was cut, so it must be asked for again as the word grows. */
  readonly isIncomplete: boolean;
}

export const NO_COMPLETIONS: CompletionList = { items: [], isIncomplete: false };

export interface SignatureHelp {
  readonly label: string;
  /** Spans of the label. */
  readonly parameters: readonly FileSpan[];
  /** Past the last parameter when there are too many arguments. */
  readonly activeParameter: number;
  readonly documentation: Markup;
}

export interface Definition {
  /** What was asked about. */
  readonly origin: FileSpan;
  /** The whole declaration. It holds `name`. */
  readonly location: Location;
  readonly name: FileSpan;
}

export interface Occurrence extends Location {
  readonly role: "declaration" | "read" | "write";
}

export interface Refusal {
  readonly kind: "refused";
  /** A sentence for the user. */
  readonly reason: string;
}

export function refuse(reason: string): Refusal {
  return { kind: "refused", reason };
}

export type RenameTarget = { readonly kind: "name"; readonly span: FileSpan; readonly text: string } | Refusal;

/** The moves come after the edits. */
export type Renaming =
  { readonly kind: "edits"; readonly edits: readonly TextEdit[]; readonly moves?: readonly Move[] } | Refusal;

/** A change that is offered at a place, and answers no finding. */
export interface Refactoring {
  readonly title: string;
  readonly edits: readonly TextEdit[];
}

/** A file or a folder that is about to get another path. */
export interface Move {
  readonly from: FileId;
  readonly to: FileId;
}

export type SymbolKind = "function" | "record" | "enum" | "field" | "variant" | "step";

/** For outlines, searches and the call hierarchy. */
export interface DeclaredSymbol {
  readonly name: string;
  readonly kind: SymbolKind;
  readonly detail?: string | undefined;
  /** The name of the type that has this field or variant. */
  readonly container?: string | undefined;
  /** The whole declaration. It holds `nameSpan`. */
  readonly location: Location;
  readonly nameSpan: FileSpan;
  readonly children?: readonly DeclaredSymbol[] | undefined;
}

export interface HierarchyCall {
  /** The caller of an incoming call, the callee of an outgoing one. */
  readonly symbol: DeclaredSymbol;
  /** In the caller's file. */
  readonly sites: readonly Location[];
}

/** The lines after that of `start`, up to and with that of `end`, fold away. `end` is always on a later line. */
export interface Fold extends FileSpan {
  readonly kind?: "comment" | "imports" | undefined;
}

export interface InlayHint {
  readonly offset: number;
  /** A `type` hint follows its name directly; a `capabilities` hint wants a space before it. */
  readonly kind: "type" | "capabilities";
  readonly label: string;
  readonly tooltip?: Markup | undefined;
  /** The label, inserted at the offset, is valid source. */
  readonly isInsertable?: boolean | undefined;
}

export interface InlayHintKinds {
  readonly types: boolean;
  readonly capabilities: boolean;
  readonly dependencies: boolean;
}

export const TOKEN_TYPES = [
  "function",
  "parameter",
  "variable",
  "property",
  "struct",
  "enum",
  "enumMember",
  "type",
  "keyword",
  "capability",
] as const;

export const TOKEN_MODIFIERS = ["declaration", "defaultLibrary", "mutable", "effect"] as const;

/** Each lies on one line. Lists of them are in source order and never overlap. */
export interface SemanticToken extends FileSpan {
  /** An index into `TOKEN_TYPES`. */
  readonly type: number;
  /** One bit per index into `TOKEN_MODIFIERS`. */
  readonly modifiers: number;
}
