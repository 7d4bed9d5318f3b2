import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import { visitGroups } from "../groups";
import { type DeclaredType, declaredTypesIn, isDeclared, membersOf, partsOf, type Type } from "../types";

/** Where identities are kept once they are known. */
export interface IdentityStore {
  get(type: DeclaredType): string | undefined;
  set(type: DeclaredType, identity: string): void;
}

/**
 * Gives an identity to the type and to all that it refers to: a hash of the declaration and of the identities in it.
 * Types that refer to each other are hashed as one group.
 */
export function identify(root: DeclaredType, store: IdentityStore): void {
  visitGroups(
    root,
    (type) => memberTypes(type).flatMap(declaredTypesIn),
    (type) => store.get(type) !== undefined,
    (group) => identifyGroup(group, store),
  );
}

function identifyGroup(group: readonly DeclaredType[], store: IdentityStore): void {
  const spell = (type: Type): string =>
    isDeclared(type) ? `#${store.get(type) ?? type.name}` : `${type.kind}(${partsOf(type).map(spell).join()})`;
  const declarations = group.map((type) => {
    const members = membersOf(type).map((member) => `${member.name}:${member.type ? spell(member.type) : ""}`);
    return `${type.kind} ${type.name}{${members.join()}}`;
  });
  const hash = bytesToHex(sha256(declarations.sort().join()));
  for (const type of group) store.set(type, `${type.name}@${hash}`);
}

function memberTypes(type: DeclaredType): Type[] {
  return membersOf(type).flatMap((member) => member.type ?? []);
}
