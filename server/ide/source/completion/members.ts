import type { FieldRead, Name, Pattern, RecordLiteral } from "../../../../grammar/ast";
import { touches } from "../../../language/location";
import { showType } from "../../../language/show";
import type { EnumType, RecordType, Type } from "../../../language/types";
import { showVariant } from "../describe";
import { type Candidate, type CompletionRequest, documentationOf, type FunctionCursor } from "./candidate";
import { expectedFirst, expectedType } from "./expected-type";
import { plainKeywords } from "./keywords";

export function fieldsAfterDot(request: CompletionRequest, at: FunctionCursor, { record }: FieldRead): Candidate[] {
  const owner = at.checked.typeOf(record);
  if (owner.kind !== "record") return [];
  const typed = fieldsOf(request, at, owner).map((candidate, index) => ({
    candidate,
    type: owner.fields[index]?.type,
  }));
  return expectedFirst(typed, expectedType(at));
}

export function missingFields(request: CompletionRequest, at: FunctionCursor, literal: RecordLiteral): Candidate[] {
  const referent = at.checked.referentOf(literal.name);
  if (referent?.kind !== "type" || referent.type.kind !== "record") return [];
  const given = new Set(literal.fields.map(({ name }) => !touches(name, at.cursor) && name.text));
  return fieldsOf(request, at, referent.type)
    .filter(({ label }) => !given.has(label))
    .map((candidate) => (request.following === ":" ? candidate : { ...candidate, text: `${candidate.label}: ` }));
}

export function variantsAfterColons(request: CompletionRequest, at: FunctionCursor, enumName: Name): Candidate[] {
  const referent = at.checked.referentOf(enumName);
  if (referent?.kind !== "type" || referent.type.kind !== "enum") return [];
  return unmatchedFirst(at, variantsOf(request, at, referent.type));
}

/** What can match the subject, or that part of it which the pattern stands for. */
export function patterns(request: CompletionRequest, at: FunctionCursor, pattern: Pattern): Candidate[] {
  const type = at.checked.typeOf(pattern);
  const cases = type.kind === "enum" ? variantsOf(request, at, type) : constructorsOf(request, type);
  // Inside another pattern, a word in lower case is a new name.
  const isNewName = at.path.at(-2)?.kind !== "match" && /^[a-z]/.test(request.typed);
  if (isNewName) return cases.filter(({ label }) => label.startsWith(request.typed));
  return [...unmatchedFirst(at, cases), { label: "_", kind: "keyword", detail: "anything else" }];
}

/** With `qualifier`, as in an expression, a variant is still found by its own name. */
export function variantsOf(
  request: CompletionRequest,
  at: FunctionCursor,
  owner: EnumType,
  qualifier = "",
): Candidate[] {
  return owner.variants.map((variant, index) => ({
    label: qualifier + variant.name,
    kind: "variant",
    snippet: variant.payload && request.following !== "(" ? `${qualifier}${variant.name}($1)` : undefined,
    opens: variant.payload && qualifier && request.following !== "(" ? "signature" : undefined,
    filterText: qualifier ? `${variant.name}_${owner.name}` : undefined,
    detail: `${owner.name}::${showVariant(variant)}`,
    documentation: documentationOf(request, at, { kind: "variant", enum: owner, index }),
  }));
}

const CONSTRUCTORS: ReadonlyMap<Type["kind"], readonly string[]> = new Map([
  ["option", ["Some", "None"]],
  ["result", ["Ok", "Err"]],
  ["bool", ["true", "false"]],
]);

/** The keywords that build a value of the type; all of them for an unknown type. */
export function constructorsOf({ following }: CompletionRequest, { kind }: Pick<Type, "kind">): Candidate[] {
  const words = kind === "unknown" ? [...CONSTRUCTORS.values()].flat() : (CONSTRUCTORS.get(kind) ?? []);
  return plainKeywords(words).map((candidate) =>
    /^(?:Some|Ok|Err)$/.test(candidate.label) && following !== "("
      ? { ...candidate, snippet: `${candidate.label}($1)` }
      : candidate,
  );
}

function fieldsOf(request: CompletionRequest, at: FunctionCursor, record: RecordType): Candidate[] {
  return record.fields.map(({ name, type }, index) => ({
    label: name,
    kind: "field",
    detail: showType(type),
    documentation: documentationOf(request, at, { kind: "field", record, index }),
  }));
}

/** In the pattern of an arm, the cases that no other arm starts with come first. */
function unmatchedFirst({ path }: FunctionCursor, candidates: readonly Candidate[]): Candidate[] {
  const [match, own] = path.slice(-2);
  const arms = match?.kind === "match" && match.arms.some(({ pattern }) => pattern === own) ? match.arms : [];
  const matched = new Set(arms.map(({ pattern }) => pattern !== own && caseOf(pattern)));
  return [
    ...candidates.filter(({ label }) => !matched.has(label)),
    ...candidates.filter(({ label }) => matched.has(label)),
  ];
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
