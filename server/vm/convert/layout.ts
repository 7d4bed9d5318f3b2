import { jsonKeyOf } from "../../language/data-types";
import { type ValueType, variantsOf } from "../value-type";
import { Variant } from "../values/value";

/**
 * A type as the converters see it. Unlike types, all layouts have one shape, which keeps a loop over millions of values
 * quick.
 */
export class Layout {
  readonly type: ValueType;
  readonly kind: ValueType["kind"];
  readonly isCompound: boolean;
  /** The layout of the items, the values, each field or each variant's payload. */
  readonly parts: (Layout | undefined)[] = [];
  /** The names of the fields or the variants. */
  readonly names: readonly string[];
  /** Those names as a plain value spells its keys. */
  readonly keys: readonly string[];
  readonly positionOfKey: ReadonlyMap<string, number>;
  /** The one value of each variant that has no payload. */
  readonly bareVariants: readonly (Variant | undefined)[];
  /** For an Option whose value is never null, so that a plain `Some` needs no wrapper. */
  readonly isNullable: boolean;

  constructor(type: ValueType) {
    this.type = type;
    this.kind = type.kind;
    this.isCompound = isCompound(type);
    this.names = (type.kind === "record" ? type.fields : variantsOf(type)).map(({ name }) => name);
    this.keys = type.kind === "record" ? this.names.map(jsonKeyOf) : this.names;
    this.positionOfKey = new Map(this.keys.map((key, index) => [key, index]));
    this.bareVariants = variantsOf(type).map(({ payload }, tag) => (payload ? undefined : new Variant(tag, null)));
    this.isNullable = type.kind === "option" && type.value.kind !== "option" && type.value.kind !== "unit";
  }
}

const layouts = new WeakMap<ValueType, Layout>();

/** Types may refer to themselves and may be thousands of levels deep, so this does not recurse. */
export function layoutOf(root: ValueType): Layout {
  const unfilled: Layout[] = [];
  const find = (type: ValueType): Layout => {
    let layout = layouts.get(type);
    if (!layout) {
      layout = new Layout(type);
      layouts.set(type, layout);
      unfilled.push(layout);
    }
    return layout;
  };
  const layout = find(root);
  for (const { type, parts } of unfilled) for (const part of partTypes(type)) parts.push(part && find(part));
  return layout;
}

/** Whether the two have the same names at the same positions throughout, so that a value of one is a value of the other. */
export function haveSameLayout(left: ValueType, right: ValueType): boolean {
  const partners = new Map([[layoutOf(left), layoutOf(right)]]);
  for (const [one, other] of partners) {
    if (one.kind !== other.kind || one.kind === "function" || one.names.join() !== other.names.join()) return false;
    for (const [index, part] of one.parts.entries()) {
      const partner = other.parts[index];
      if (!part !== !partner || (part && (partners.get(part) ?? partner) !== partner)) return false;
      if (part && partner) partners.set(part, partner);
    }
  }
  return true;
}

export function isCompound({ kind }: ValueType): boolean {
  return (
    kind === "list" || kind === "map" || kind === "record" || kind === "enum" || kind === "option" || kind === "result"
  );
}

function partTypes(type: ValueType): readonly (ValueType | undefined)[] {
  if (type.kind === "list") return [type.item];
  if (type.kind === "map") return [type.value];
  return type.kind === "record"
    ? type.fields.map((field) => field.type)
    : variantsOf(type).map(({ payload }) => payload);
}
