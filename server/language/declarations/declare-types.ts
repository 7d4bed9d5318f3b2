import { addTo, earlierResults, sameElements } from "../lists";
import type { FileId } from "../location";
import type { Named } from "../module";
import { compareTypes, type DeclaredType, membersOf } from "../types";
import { checkType, draftType, type TypeItem, type TypeResult } from "./check-type";
import { type HiddenNames, TypeNamespace } from "./namespace";

export interface TypeDeclarations {
  readonly names: TypeNamespace;
  readonly items: readonly TypeItem[];
  readonly results: readonly TypeResult[];
  readonly byName: ReadonlyMap<string, TypeResult>;
}

/** Checks a file's records and enums. A type stays the same object unless it, or a type that it reaches, changed. */
export function declareTypes(
  file: FileId,
  items: readonly TypeItem[],
  imported: readonly Named<DeclaredType>[],
  hidden: HiddenNames,
  previous: TypeDeclarations | undefined,
): TypeDeclarations {
  const hasSameSurroundings = previous?.names.hasSurroundings(imported, hidden);
  if (previous && hasSameSurroundings && sameElements(previous.items, items)) return previous;

  const own = new Map<string, DeclaredType>();
  const names = new TypeNamespace(own, imported, hidden);
  const drafts = items.map((item) => {
    const type = draftType(item, file);
    if (item.name && !own.has(type.name)) own.set(type.name, type);
    return type;
  });
  const drafted = items.map((item, index) => checkType(item, drafts[index] as DeclaredType, names, true));
  if (!previous) return declarations(names, items, drafted);

  const kept = unchangedTypes(drafted, own, previous.names.own);
  for (const type of kept.values()) own.set(type.name, type);
  const earlier = earlierResults(items, previous.results);
  const results = drafted.map(({ item, type: draft }, index) => {
    const type = kept.get(draft) ?? draft;
    const result = earlier[index];
    const holds = result?.type === type && result.lookups.every(({ name, answer }) => names.meaningOf(name) === answer);
    return holds ? result : checkType(item, type, names, type === draft);
  });
  if (!sameElements([...own.values()], [...previous.names.own.values()])) return declarations(names, items, results);
  const keptNames = hasSameSurroundings ? previous.names : new TypeNamespace(previous.names.own, imported, hidden);
  return declarations(keptNames, items, results);
}

function declarations(
  names: TypeNamespace,
  items: readonly TypeItem[],
  results: readonly TypeResult[],
): TypeDeclarations {
  const byName = new Map<string, TypeResult>();
  for (const result of results)
    if (names.own.get(result.type.name) === result.type) byName.set(result.type.name, result);
  return { names, items, results, byName };
}

/** For each draft that declares what was declared before, the earlier type. */
function unchangedTypes(
  drafted: readonly TypeResult[],
  own: Named<DeclaredType>,
  earlier: Named<DeclaredType>,
): Map<DeclaredType, DeclaredType> {
  const corresponds = (draft: DeclaredType, old: DeclaredType): boolean =>
    own.get(draft.name) === draft ? earlier.get(draft.name) === old : draft === old;
  const kept = new Map<DeclaredType, DeclaredType>();
  const changed: DeclaredType[] = [];
  const users = new Map<unknown, DeclaredType[]>();
  for (const { type, lookups } of drafted) {
    const old = earlier.get(type.name);
    if (old && corresponds(type, old) && sameMembers(type, old, corresponds)) kept.set(type, old);
    else changed.push(type);
    for (const { answer } of lookups) addTo(users, answer, type);
  }
  for (const type of changed) for (const user of users.get(type) ?? []) if (kept.delete(user)) changed.push(user);
  return kept;
}

function sameMembers(
  draft: DeclaredType,
  old: DeclaredType,
  corresponds: (draft: DeclaredType, old: DeclaredType) => boolean,
): boolean {
  const members = membersOf(draft);
  const oldMembers = membersOf(old);
  if (draft.kind !== old.kind || draft.isWhole !== old.isWhole || members.length !== oldMembers.length) return false;
  return members.every(({ name, type }, index) => {
    const other = oldMembers[index];
    if (name !== other?.name) return false;
    return type && other.type ? compareTypes(type, other.type, corresponds) : type === other.type;
  });
}
