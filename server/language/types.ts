import type { FileId } from "./location";

export type Type =
  | { readonly kind: "int" | "float" | "bool" | "string" | "unit" | "actor" }
  /** Of a block that never ends normally. It fits any type. */
  | { readonly kind: "never" }
  /** After an error, or where nothing decides the type (the items of an unused `[]`). It causes no finding. */
  | { readonly kind: "unknown" }
  | { readonly kind: "list"; readonly item: Type }
  | { readonly kind: "option"; readonly value: Type }
  | { readonly kind: "result"; readonly ok: Type; readonly error: Type }
  | { readonly kind: "map"; readonly value: Type }
  | FunctionType
  | DeclaredType;

export interface FunctionType {
  readonly kind: "function";
  readonly parameters: readonly Type[];
  readonly result: Type;
}

export type DeclaredType = RecordType | EnumType;

/** Declared types may refer to themselves, so a walk over one must remember where it has been. */
interface DeclaredTypeBase {
  readonly name: string;
  readonly file: FileId;
  /** Equal for identical declarations, also in two files: those are one type. */
  readonly identity: string;
}

export interface RecordType extends DeclaredTypeBase {
  readonly kind: "record";
  readonly fields: readonly TypedSlot[];
}

export interface EnumType extends DeclaredTypeBase {
  readonly kind: "enum";
  readonly variants: readonly Variant[];
}

/** A field or a parameter. */
export interface TypedSlot {
  readonly name: string;
  readonly type: Type;
}

export interface Variant {
  readonly name: string;
  readonly payload: Type | undefined;
}
