import type { EnumType, RecordType } from "../language/types";

/** The checker's types, where a declared one also has `id`: its place among the program's declarations, imports first. */
export type ValueType =
  | { readonly kind: "int" | "float" | "bool" | "string" | "unit" | "actor" }
  /** Nothing decided the type. No value of it is ever looked at. */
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

export interface RecordValueType extends RecordType {
  readonly id: number;
  readonly fields: readonly { readonly name: string; readonly type: ValueType }[];
}

interface EnumValueType extends EnumType {
  readonly id: number;
  readonly variants: readonly VariantType[];
}

export interface VariantType {
  readonly name: string;
  readonly payload: ValueType | undefined;
}

export const STRING: ValueType = { kind: "string" };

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

export function payloadType(type: ValueType, tag: number): ValueType | undefined {
  return variantsOf(type)[tag]?.payload;
}
