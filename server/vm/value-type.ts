import type { FileId } from "../language/location";

/** The checker's types as plain data. Declared types also carry their number, which tagged JSON shows. */
export type ValueType =
  | { readonly kind: "int" | "float" | "bool" | "string" | "unit" | "actor" }
  /** Nothing decided the type. Only `receive` can make such a value, and it then carries its own type. */
  | { readonly kind: "unknown" }
  | { readonly kind: "list"; readonly item: ValueType }
  | { readonly kind: "option"; readonly value: ValueType }
  | { readonly kind: "result"; readonly ok: ValueType; readonly error: ValueType }
  | { readonly kind: "map"; readonly value: ValueType }
  | FunctionValueType
  | RecordValueType
  | EnumValueType;

export interface FunctionValueType {
  readonly kind: "function";
  readonly parameters: readonly ValueType[];
  readonly result: ValueType;
}

interface DeclaredValueType {
  readonly name: string;
  readonly file: FileId;
  readonly identity: string;
  /** Its place among the program's declarations, imports first. */
  readonly id: number;
}

export interface RecordValueType extends DeclaredValueType {
  readonly kind: "record";
  readonly fields: readonly { readonly name: string; readonly type: ValueType }[];
}

export interface EnumValueType extends DeclaredValueType {
  readonly kind: "enum";
  readonly variants: readonly VariantType[];
}

export interface VariantType {
  readonly name: string;
  readonly payload: ValueType | undefined;
}

export const INT: ValueType = { kind: "int" };
export const FLOAT: ValueType = { kind: "float" };
export const BOOL: ValueType = { kind: "bool" };
export const STRING: ValueType = { kind: "string" };
export const UNIT: ValueType = { kind: "unit" };
export const ACTOR: ValueType = { kind: "actor" };
export const UNKNOWN: ValueType = { kind: "unknown" };

/** The variants of an enum, an Option or a Result, in order of tag. Other types have none. */
export function variantsOf(type: ValueType): readonly VariantType[] {
  if (type.kind === "enum") return type.variants;
  if (type.kind === "option") {
    return [
      { name: "None", payload: undefined },
      { name: "Some", payload: type.value },
    ];
  }
  if (type.kind !== "result") return [];
  return [
    { name: "Ok", payload: type.ok },
    { name: "Err", payload: type.error },
  ];
}
