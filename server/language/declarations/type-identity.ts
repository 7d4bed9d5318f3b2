import { createHash } from "node:crypto";
import { type DeclaredType, isDeclared, partsOf, type Type } from "../types";

/** Where identities are kept once they are known. */
export interface IdentityStore {
  get(type: DeclaredType): string | undefined;
  set(type: DeclaredType, identity: string): void;
}

/**
 * Gives an identity to the type and to all that it refers to: a hash of the declaration and of the identities in it.
 * Types that refer to each other are hashed as one group. The groups come from Tarjan's algorithm, run on a stack of
 * its own, since a chain of records may be thousands long.
 */
export function identify(root: DeclaredType, store: IdentityStore): void {
  const order = new Map<DeclaredType, number>();
  const open: DeclaredType[] = [];
  const path: { readonly position: number; lowest: number; readonly unvisited: DeclaredType[] }[] = [];
  const enter = (type: DeclaredType): void => {
    order.set(type, open.length);
    path.push({ position: open.length, lowest: open.length, unvisited: memberTypes(type).flatMap(declaredTypesIn) });
    open.push(type);
  };
  enter(root);
  for (let visit = path.at(-1); visit; visit = path.at(-1)) {
    const next = visit.unvisited.pop();
    if (next === undefined) {
      path.pop();
      const parent = path.at(-1);
      if (visit.lowest === visit.position) identifyGroup(open.splice(visit.position), store);
      else if (parent) parent.lowest = Math.min(parent.lowest, visit.lowest);
    } else if (store.get(next) === undefined) {
      const position = order.get(next);
      if (position === undefined) enter(next);
      else visit.lowest = Math.min(visit.lowest, position);
    }
  }
}

function identifyGroup(group: readonly DeclaredType[], store: IdentityStore): void {
  const spell = (type: Type): string =>
    isDeclared(type) ? `#${store.get(type) ?? type.name}` : `${type.kind}(${partsOf(type).map(spell).join()})`;
  const declarations = group.map((type) => {
    const members = membersOf(type).map((member) => `${member.name}:${member.type ? spell(member.type) : ""}`);
    return `${type.kind} ${type.name}{${members.join()}}`;
  });
  const hash = createHash("sha256").update(declarations.sort().join()).digest("base64url");
  for (const type of group) store.set(type, `${type.name}@${hash}`);
}

/** Fields and variants alike. */
export function membersOf(type: DeclaredType): readonly { readonly name: string; readonly type: Type | undefined }[] {
  return type.kind === "record" ? type.fields : type.variants.map(({ name, payload }) => ({ name, type: payload }));
}

function memberTypes(type: DeclaredType): Type[] {
  return membersOf(type).flatMap((member) => member.type ?? []);
}

function declaredTypesIn(type: Type): DeclaredType[] {
  return isDeclared(type) ? [type] : partsOf(type).flatMap(declaredTypesIn);
}
