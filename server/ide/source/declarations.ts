import type { Name, Span } from "../../../grammar/ast";
import type { Referent, Signature } from "../../language/module";
import { type DeclaredType, sameDeclaration } from "../../language/types";
import type { Project } from "../../project/project";
import { type PlacedItem, place } from "./names";

/** The spans are those of the item. */
export interface Declaration extends PlacedItem {
  readonly whole: Span;
  readonly name: Name;
}

/** Undefined for a builtin. `user` is the item in which the referent was met, which a local never leaves. */
export function declarationOf(project: Project, referent: Referent, user: PlacedItem): Declaration | undefined {
  if (referent.kind === "local") return { ...user, whole: referent.name, name: referent.name };
  return topLevelDeclarationOf(project, referent);
}

export function topLevelDeclarationOf(project: Project, referent: Referent): Declaration | undefined {
  if (referent.kind === "builtin" || referent.kind === "local") return undefined;
  const owner = ownerOf(referent);
  const module = owner.file && project.module(owner.file);
  const checked = referent.kind === "function" ? module?.functionNamed(owner.name) : module?.typeNamed(owner.name);
  if (!module || !checked) return undefined;
  const { item } = checked;
  const members: readonly (Span & { readonly name: Name })[] =
    item.kind === "record" ? item.fields : item.kind === "enum" ? item.variants : [];
  const whole = "index" in referent ? members.find(({ name }) => name.text === nameOfReferent(referent)) : item;
  return whole?.name && { ...place(module, checked), whole, name: whole.name };
}

export function nameOfReferent(referent: Referent): string {
  switch (referent.kind) {
    case "local":
      return referent.name.text;
    case "builtin":
      return referent.builtin.name;
    case "field":
      return referent.record.fields[referent.index]?.name ?? "";
    case "variant":
      return referent.enum.variants[referent.index]?.name ?? "";
    default:
      return ownerOf(referent).name;
  }
}

/** Identical type declarations in two files are one type, and so their fields and variants are the same too. */
export function sameReferent(one: Referent, other: Referent | undefined): boolean {
  switch (one.kind) {
    case "local":
      return one === other;
    case "builtin":
      return other?.kind === "builtin" && one.builtin === other.builtin;
    case "function":
      return other?.kind === "function" && sameFunction(one.signature, other.signature);
    case "type":
      return other?.kind === "type" && sameDeclaration(one.type, other.type);
    case "field":
      return other?.kind === "field" && one.index === other.index && sameDeclaration(one.record, other.record);
    case "variant":
      return other?.kind === "variant" && one.index === other.index && sameDeclaration(one.enum, other.enum);
  }
}

export function sameFunction(one: Signature, other: Signature): boolean {
  return one.name === other.name && one.file === other.file;
}

function ownerOf(referent: Referent & { kind: "function" | "type" | "field" | "variant" }): Signature | DeclaredType {
  switch (referent.kind) {
    case "function":
      return referent.signature;
    case "type":
      return referent.type;
    case "field":
      return referent.record;
    case "variant":
      return referent.enum;
  }
}
