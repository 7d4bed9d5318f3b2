import type { FileId } from "./location";

export type Type =
  | { readonly kind: "int" | "float" | "bool" | "string" | "unit" | "actor" }
  /** The type of a block that never ends normally. It fits any type. */
  | { readonly kind: "never" }
  /**
   * After an error, or where nothing decides the type (the items of an unused `[]`). It causes no finding. With a name, it
   * is the type parameter of a builtin.
   */
  | { readonly kind: "unknown"; readonly name?: string }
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
  /** Undefined for a builtin type. */
  readonly file: FileId | undefined;
  /** Equal for identical declarations, also in two files: those are one type. */
  readonly identity: string;
  /** The index of each field or variant. */
  readonly positions: ReadonlyMap<string, number>;
  /** False when the declaration is broken, so that its fields or variants may not be the ones that were meant. */
  readonly isWhole: boolean;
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

export const INT: Type = { kind: "int" };
export const FLOAT: Type = { kind: "float" };
export const BOOL: Type = { kind: "bool" };
export const STRING: Type = { kind: "string" };
export const UNIT: Type = { kind: "unit" };
export const ACTOR: Type = { kind: "actor" };
export const NEVER: Type = { kind: "never" };
export const UNKNOWN: Type = { kind: "unknown" };

export const PLAIN_TYPES: ReadonlyMap<string, Type> = new Map([
  ["Int", INT],
  ["Float", FLOAT],
  ["Bool", BOOL],
  ["String", STRING],
  ["Unit", UNIT],
  ["ActorId", ACTOR],
]);

export { GENERIC_TYPES } from "../../grammar/notation";

export const listOf = (item: Type): Type => ({ kind: "list", item });
export const optionOf = (value: Type): Type => ({ kind: "option", value });
export const resultOf = (ok: Type, error: Type): Type => ({ kind: "result", ok, error });
export const mapOf = (value: Type): Type => ({ kind: "map", value });

/** What `net_send` gives. */
export const NET_REPLY = builtinRecord("NetReply", { status: INT, headers: mapOf(STRING), body: STRING });

/** They are in every file's scope, unless it declares or imports a type of that name. */
export const BUILTIN_RECORDS: ReadonlyMap<string, RecordType> = new Map([[NET_REPLY.name, NET_REPLY]]);

function builtinRecord(name: string, types: Readonly<Record<string, Type>>): RecordType {
  const fields = Object.entries(types).map(([field, type]) => ({ name: field, type }));
  const positions = new Map(fields.map((field, index) => [field.name, index]));
  return { kind: "record", name, file: undefined, identity: name, positions, isWhole: true, fields };
}

export function isDeclared(type: Type): type is DeclaredType {
  return type.kind === "record" || type.kind === "enum";
}

/** Fields and variants alike. */
export function membersOf(type: DeclaredType): readonly { readonly name: string; readonly type: Type | undefined }[] {
  return type.kind === "record" ? type.fields : type.variants.map(({ name, payload }) => ({ name, type: payload }));
}

/** The cases of a type that a `match` takes apart as it does an enum. */
export function variantsOf(type: Type): readonly Variant[] | undefined {
  const variant = (name: string, payload?: Type): Variant => ({ name, payload });
  if (type.kind === "bool") return [variant("true"), variant("false")];
  if (type.kind === "option") return [variant("Some", type.value), variant("None")];
  if (type.kind === "result") return [variant("Ok", type.ok), variant("Err", type.error)];
  return type.kind === "enum" ? type.variants : undefined;
}

const NO_PARTS: readonly Type[] = [];

/** The types that a type is built from. A declared type has none: it stands for itself. */
export function partsOf(type: Type): readonly Type[] {
  switch (type.kind) {
    case "list":
      return [type.item];
    case "option":
    case "map":
      return [type.value];
    case "result":
      return [type.ok, type.error];
    case "function":
      return [...type.parameters, type.result];
    default:
      return NO_PARTS;
  }
}

/** The records and enums that a type is built from, each once. */
export function declaredTypesIn(type: Type): DeclaredType[] {
  const parts = new Set([type]);
  for (const part of parts) for (const inner of partsOf(part)) parts.add(inner);
  return [...parts].filter(isDeclared);
}

/** The type with each of its parts replaced. */
export function mapParts(type: Type, replace: (part: Type) => Type): Type {
  switch (type.kind) {
    case "list":
      return listOf(replace(type.item));
    case "option":
      return optionOf(replace(type.value));
    case "map":
      return mapOf(replace(type.value));
    case "result":
      return resultOf(replace(type.ok), replace(type.error));
    case "function":
      return { kind: "function", parameters: type.parameters.map(replace), result: replace(type.result) };
    default:
      return type;
  }
}

export function sameType(left: Type, right: Type): boolean {
  return compareTypes(left, right, sameDeclaration);
}

/** Asks for the identities last, since working them out costs the most. */
export function sameDeclaration(left: DeclaredType, right: DeclaredType): boolean {
  return left === right || (left.name === right.name && left.identity === right.identity);
}

/** Inferred types may be very deep and share their parts, so this neither recurses nor compares a pair twice. */
export function compareTypes(
  left: Type,
  right: Type,
  areSame: (left: DeclaredType, right: DeclaredType) => boolean,
): boolean {
  if (left === right) return true;
  const compared = new Map<Type, Type>();
  const pairs: [Type, Type][] = [[left, right]];
  for (const [one, other] of pairs) {
    if (one === other || compared.get(one) === other) continue;
    compared.set(one, other);
    const parts = partsOf(one);
    const otherParts = partsOf(other);
    if (one.kind !== other.kind || parts.length !== otherParts.length) return false;
    if (isDeclared(one) && !areSame(one, other as DeclaredType)) return false;
    for (const [index, part] of parts.entries()) pairs.push([part, otherParts[index] as Type]);
  }
  return true;
}
