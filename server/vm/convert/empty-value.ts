import { showType } from "../../language/show";
import { type ValueType, variantsOf } from "../value-type";
import { listFrom } from "../values/list";
import { EMPTY_MAP } from "../values/map";
import { recordFrom } from "../values/record";
import { encode } from "../values/text";
import { TypedValue, type Value, ValueError, Variant } from "../values/value";

/** Zero, `""`, `false`, `[]`, `{}`, a record of such values, or the first variant that does not need the type itself. */
export function emptyValue(type: ValueType): TypedValue {
  const simple = withoutParts(type);
  const value = simple === undefined ? search(type) : simple;
  if (value === undefined) throw new ValueError(`the type ${showType(type)} has no empty value`);
  return new TypedValue(value, type);
}

function search(type: ValueType): Value | undefined {
  const found = new Map<ValueType, Value>();
  const open = new Set<ValueType>();
  // Each search asks for the empty values of its parts in turn, so that a long chain of types needs no recursion.
  const searches: { type: ValueType; search: Search }[] = [];
  const lacking = new Set<ValueType>();
  let answer: Value | undefined;
  let wanted: ValueType | undefined = type;
  do {
    if (wanted) {
      answer = found.get(wanted);
      if (answer === undefined && !open.has(wanted) && !lacking.has(wanted)) {
        open.add(wanted);
        searches.push({ type: wanted, search: searchFor(wanted) });
      }
    }
    const top = searches.at(-1) as (typeof searches)[number];
    const step = top.search.next(answer);
    wanted = step.done ? undefined : step.value;
    if (!step.done) continue;
    answer = step.value;
    searches.pop();
    open.delete(top.type);
    if (answer === undefined) {
      lacking.add(top.type);
    } else {
      found.set(top.type, answer);
      lacking.clear();
    }
  } while (searches.length > 0);
  return answer;
}

type Search = Generator<ValueType, Value | undefined, Value | undefined>;

function withoutParts({ kind }: ValueType): Value | undefined {
  if (kind === "string") return encode("");
  if (kind === "int" || kind === "float" || kind === "actor") return 0;
  if (kind === "bool") return false;
  if (kind === "list") return listFrom([]);
  if (kind === "map") return EMPTY_MAP;
  return kind === "unit" ? null : undefined;
}

function* searchFor(type: ValueType): Search {
  if (type.kind === "record") {
    const fields: Value[] = [];
    for (const field of type.fields) {
      const value = yield field.type;
      if (value === undefined) return undefined;
      fields.push(value);
    }
    return recordFrom(fields);
  }
  for (const [tag, variant] of variantsOf(type).entries()) {
    const payload = variant.payload ? yield variant.payload : null;
    if (payload !== undefined) return new Variant(tag, payload);
  }
  return withoutParts(type);
}
