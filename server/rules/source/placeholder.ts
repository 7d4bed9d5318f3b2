import type { Scope } from "../../language/module";
import { type DeclaredType, sameType, type Type } from "../../language/types";

/** A type that contains itself, or holds hundreds of values, has no placeholder worth writing. */
const MOST_VALUES = 200;

/** The plainest value of a type, in source syntax, for a fix to write. Undefined if the file cannot spell one. */
export function placeholderFor(type: Type, scope: Scope): string | undefined {
  let values = 0;
  const wrapped = (head: string, inner: Type): string | undefined => {
    const value = spell(inner);
    return value && `${head}(${value})`;
  };
  const spellDeclared = (declared: DeclaredType): string | undefined => {
    const inScope = scope.types.get(declared.name);
    if (!inScope || !sameType(inScope, declared)) return undefined;
    if (declared.kind === "enum") {
      const variant = declared.variants.find(({ payload }) => !payload) ?? declared.variants[0];
      const name = variant && `${declared.name}::${variant.name}`;
      return name && variant.payload ? wrapped(name, variant.payload) : name;
    }
    const fields: string[] = [];
    for (const field of declared.fields) {
      const value = spell(field.type);
      if (!value) return undefined;
      fields.push(`${field.name}: ${value}`);
    }
    return fields.length > 0 ? `${declared.name} { ${fields.join(", ")} }` : `${declared.name} {}`;
  };
  const spell = (part: Type): string | undefined => {
    if (++values > MOST_VALUES) return undefined;
    if (part.kind === "record" || part.kind === "enum") return spellDeclared(part);
    return part.kind === "result" ? wrapped("Ok", part.ok) : PLAIN_VALUES[part.kind];
  };
  return spell(type);
}

const PLAIN_VALUES: Partial<Record<Type["kind"], string>> = {
  int: "0",
  float: "0.0",
  bool: "false",
  string: '""',
  unit: "{}",
  list: "[]",
  map: "{}",
  option: "None",
};
