import { type ValueType, type VariantType, variantsOf } from "../value-type";
import { type List, peekItem } from "../values/list";
import { keysOf, type MapValue, valueOfKey } from "../values/map";
import { fieldOf } from "../values/record";
import { type Bytes, decode } from "../values/text";
import { TypedValue, type Value, type Variant } from "../values/value";

/** What a value is made of: items, entries, fields or a payload. Other values have no parts. */
export class Parts {
  readonly whole: TypedValue;
  readonly count: number;
  /** Set for an enum, an Option or a Result. */
  readonly variant: VariantType | undefined;

  constructor(whole: TypedValue) {
    const { value, type } = whole;
    const variants = variantsOf(type);
    this.whole = whole;
    this.variant = variants.length > 0 ? variants[(value as Variant).tag] : undefined;
    if (type.kind === "list") this.count = (value as List).length;
    else if (type.kind === "map") this.count = (value as MapValue).size;
    else if (type.kind === "record") this.count = type.fields.length;
    else this.count = this.variant?.payload ? 1 : 0;
  }

  /** The key, the field's name, the variant's name, or the index in a list. */
  nameAt(index: number): string {
    const { type } = this.whole;
    if (type.kind === "map") return decode(this.keyAt(index));
    return (type.kind === "record" ? type.fields[index] : this.variant)?.name ?? String(index);
  }

  at(index: number): TypedValue {
    const { value, type } = this.whole;
    if (type.kind === "list") return new TypedValue(peekItem(value as List, index), type.item);
    if (type.kind === "map")
      return new TypedValue(valueOfKey(value as MapValue, this.keyAt(index)) as Value, type.value);
    if (type.kind === "record") return new TypedValue(fieldOf(value, index), type.fields[index]?.type as ValueType);
    return new TypedValue((value as Variant).payload, this.variant?.payload as ValueType);
  }

  private keyAt(index: number): Bytes {
    return peekItem(keysOf(this.whole.value as MapValue), index) as Bytes;
  }
}

/** Below what a JavaScript Map can hold. */
const MAX_REMEMBERED = 16_000_000;

/** What each part was converted to. Parts that are shared stay shared, so that a copy is no larger than its original. */
export class SharedParts<From, To> extends Map<From, To> {
  /** Only a value with several parts can multiply the work. */
  remember(from: From, partCount: number, to: To): void {
    if (partCount > 1 && this.size < MAX_REMEMBERED) this.set(from, to);
  }
}
