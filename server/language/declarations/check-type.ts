import { compact, type EnumItem, type Name, type RecordItem } from "../../../grammar/ast";
import type { FileId } from "../location";
import type { CheckedType, Referent } from "../module";
import type { NodeTable } from "../node-table";
import type { Problem } from "../problems";
import type { DeclaredType, EnumType, RecordType, TypedSlot, Variant } from "../types";
import { ItemContext, type Lookup } from "./item-context";
import type { TypeNamespace } from "./namespace";
import { type IdentityStore, identify } from "./type-identity";

export type TypeItem = RecordItem | EnumItem;

/** Resolves the members of a type's declaration. A draft takes them; a type that is kept already has them. */
export function checkType(item: TypeItem, type: DeclaredType, names: TypeNamespace, isDraft: boolean): TypeResult {
  const context = new ItemContext(names);
  const members = item.kind === "record" ? item.fields : item.variants;
  const positions = context.positionsOf(members, item.kind === "record" ? "field" : "variant");
  const isWhole = item.problems.length === 0 && positions.size === members.length;
  if (item.kind === "record") {
    const fields = item.fields.map((field) => ({ name: field.name.text, type: context.resolveType(field.type) }));
    if (isDraft) Object.assign(type, { positions, isWhole, fields });
  } else {
    const variants = item.variants.map(({ name, payload }) => ({
      name: name.text,
      payload: payload && context.resolveType(payload),
    }));
    if (isDraft) Object.assign(type, { positions, isWhole, variants });
  }
  const problems = compact(item.problems.length > 0 ? [] : context.problems);
  return new TypeResult(
    item,
    type,
    problems,
    compact(context.additions),
    compact(context.lookups),
    context.referents.trim(),
  );
}

/** A type without members yet, so that declarations can refer to each other in any order. */
export function draftType(item: TypeItem, file: FileId): DeclaredType {
  const name = item.name?.text ?? "";
  return item.kind === "record" ? new DraftRecord(name, file) : new DraftEnum(name, file);
}

export class TypeResult implements CheckedType {
  private hasOwnNames = false;

  constructor(
    readonly item: TypeItem,
    readonly type: DeclaredType,
    readonly problems: readonly Problem[],
    readonly additions: readonly Name[],
    readonly lookups: readonly Lookup[],
    private readonly referents: NodeTable<Referent>,
  ) {}

  referentOf(name: Name): Referent | undefined {
    if (!this.hasOwnNames) this.addOwnNames();
    return this.referents.get(name);
  }

  private addOwnNames(): void {
    const { item, type, referents } = this;
    this.hasOwnNames = true;
    if (item.name) referents.add(item.name, { kind: "type", type });
    for (const [index, { name }] of (item.kind === "record" ? item.fields : item.variants).entries()) {
      referents.add(
        name,
        type.kind === "record" ? { kind: "field", record: type, index } : { kind: "variant", enum: type, index },
      );
    }
  }
}

const NO_POSITIONS: ReadonlyMap<string, number> = new Map();

abstract class Draft {
  readonly positions: ReadonlyMap<string, number> = NO_POSITIONS;
  readonly isWhole: boolean = false;
  #identity: string | undefined;

  static readonly #store: IdentityStore = {
    get: (type) => (type as DraftRecord | DraftEnum).#identity,
    set: (type, identity) => {
      (type as DraftRecord | DraftEnum).#identity = identity;
    },
  };

  constructor(
    readonly name: string,
    readonly file: FileId,
  ) {}

  /** Few types ever meet a namesake, so it is worked out when first asked for. */
  get identity(): string {
    if (this.#identity === undefined) identify(this as Draft as DraftRecord | DraftEnum, Draft.#store);
    return this.#identity as string;
  }
}

class DraftRecord extends Draft implements RecordType {
  readonly kind = "record";
  readonly fields: readonly TypedSlot[] = [];
}

class DraftEnum extends Draft implements EnumType {
  readonly kind = "enum";
  readonly variants: readonly Variant[] = [];
}
