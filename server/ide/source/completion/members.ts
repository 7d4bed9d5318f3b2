import type { FieldRead, Name, Pattern, RecordLiteral } from "../../../../grammar/ast";
import { touches } from "../../../language/location";
import { showType } from "../../../language/show";
import type { EnumType, RecordType, Type } from "../../../language/types";
import { showVariant } from "../describe";
import { plainKeywords } from "./declarations";
import { expectedFirst, expectedType } from "./expected-type";
import { documentationOf, type Offer, type Request, type Site } from "./offer";

export function fieldsAfterDot(request: Request, site: Site, { record }: FieldRead): Offer[] {
  const owner = site.checked.typeOf(record);
  if (owner.kind !== "record") return [];
  const typed = fieldsOf(request, site, owner).map((offer, index) => ({ offer, type: owner.fields[index]?.type }));
  return expectedFirst(typed, expectedType(site));
}

export function missingFields(request: Request, site: Site, literal: RecordLiteral): Offer[] {
  const referent = site.checked.referentOf(literal.name);
  if (referent?.kind !== "type" || referent.type.kind !== "record") return [];
  const given = new Set(literal.fields.map(({ name }) => !touches(name, site.cursor) && name.text));
  return fieldsOf(request, site, referent.type)
    .filter(({ label }) => !given.has(label))
    .map((offer) => (request.following === ":" ? offer : { ...offer, text: `${offer.label}: ` }));
}

export function variantsAfterColons(request: Request, site: Site, enumName: Name): Offer[] {
  const referent = site.checked.referentOf(enumName);
  if (referent?.kind !== "type" || referent.type.kind !== "enum") return [];
  return unmatchedFirst(site, variantsOf(request, site, referent.type));
}

/** What can match the subject, or that part of it which the pattern stands for. */
export function patterns(request: Request, site: Site, pattern: Pattern): Offer[] {
  const type = site.checked.typeOf(pattern);
  const cases = type.kind === "enum" ? variantsOf(request, site, type) : constructorsOf(request, type);
  // Inside another pattern, a word in lower case is a new name.
  const isNewName = site.path.at(-2)?.kind !== "match" && /^[a-z]/.test(request.typed);
  if (isNewName) return cases.filter(({ label }) => label.startsWith(request.typed));
  return [...unmatchedFirst(site, cases), { label: "_", kind: "keyword", detail: "anything else" }];
}

/** With `qualifier`, as in an expression, a variant is still found by its own name. */
export function variantsOf(request: Request, site: Site, owner: EnumType, qualifier = ""): Offer[] {
  return owner.variants.map((variant, index) => ({
    label: qualifier + variant.name,
    kind: "variant",
    snippet: variant.payload && request.following !== "(" ? `${qualifier}${variant.name}($1)` : undefined,
    opens: variant.payload && qualifier && request.following !== "(" ? "signature" : undefined,
    filterText: qualifier ? `${variant.name}_${owner.name}` : undefined,
    detail: `${owner.name}::${showVariant(variant)}`,
    documentation: documentationOf(request, site, { kind: "variant", enum: owner, index }),
  }));
}

const CONSTRUCTORS: ReadonlyMap<Type["kind"], readonly string[]> = new Map([
  ["option", ["Some", "None"]],
  ["result", ["Ok", "Err"]],
  ["bool", ["true", "false"]],
]);

/** The keywords that build a value of the type; all of them for an unknown type. */
export function constructorsOf({ following }: Request, { kind }: Pick<Type, "kind">): Offer[] {
  const words = kind === "unknown" ? [...CONSTRUCTORS.values()].flat() : (CONSTRUCTORS.get(kind) ?? []);
  return plainKeywords(words).map((offer) =>
    /^(?:Some|Ok|Err)$/.test(offer.label) && following !== "(" ? { ...offer, snippet: `${offer.label}($1)` } : offer,
  );
}

function fieldsOf(request: Request, site: Site, record: RecordType): Offer[] {
  return record.fields.map(({ name, type }, index) => ({
    label: name,
    kind: "field",
    detail: showType(type),
    documentation: documentationOf(request, site, { kind: "field", record, index }),
  }));
}

/** In the pattern of an arm, the cases that no other arm starts with come first. */
function unmatchedFirst({ path }: Site, offers: readonly Offer[]): Offer[] {
  const [match, own] = path.slice(-2);
  const arms = match?.kind === "match" && match.arms.some(({ pattern }) => pattern === own) ? match.arms : [];
  const matched = new Set(arms.map(({ pattern }) => pattern !== own && caseOf(pattern)));
  return [...offers.filter(({ label }) => !matched.has(label)), ...offers.filter(({ label }) => matched.has(label))];
}

function caseOf(pattern: Pattern): string | undefined {
  switch (pattern.kind) {
    case "variant-pattern":
      return pattern.name?.text;
    case "wrap-pattern":
      return pattern.wrapper;
    case "bool":
      return String(pattern.value);
    default:
      return pattern.kind === "none" ? "None" : undefined;
  }
}
