import { keywordOf, type Match, type Pattern, spanOf } from "../../../grammar/ast";
import { type EnumType, type Type, variantsOf } from "../types";
import type { BodyContext } from "./body-context";
import { unwrap } from "./collections";

const MOST_MISSING_CASES = 500;

/** A pattern has at most one inner pattern, so the values that the arms take form a tree of constructors. */
interface Cover {
  readonly type: Type;
  readonly parent: Cover | undefined;
  children: Map<Key, Cover> | undefined;
  fullChildren: number;
  isFull: boolean;
  /** The pattern that filled it alone. */
  filledBy: Pattern | undefined;
}

/** A constructor's name, or a literal's value. */
type Key = string | number | bigint;

/** Reports arms that no value reaches, and values that no arm takes. A match with an ill-typed pattern gets neither. */
export function checkCoverage(context: BodyContext, match: Match, subject: Type): void {
  if (subject.kind === "unknown" || (subject.kind === "enum" && !subject.isWhole)) return;
  const root = newCover(subject, undefined);
  const unreachable: { index: number; coveredBy: Pattern | undefined }[] = [];
  for (const [index, { pattern }] of match.arms.entries()) {
    const target = descend(root, pattern);
    if (!target) return;
    const full = coveringNode(target);
    if (full) unreachable.push({ index, coveredBy: full.filledBy });
    else fill(target, pattern);
  }
  for (const { index, coveredBy } of unreachable) {
    context.report({
      kind: "unreachable-arm",
      ...spanOf(match.arms[index]?.pattern ?? match),
      match,
      index,
      coveredBy,
    });
  }
  if (root.isFull || variantsOf(subject)?.length === 0) return;
  const cases: string[] = [];
  collectMissing(root, "", "", cases);
  context.report({ kind: "missing-cases", ...keywordOf(match, "match"), match, subject, cases });
}

function newCover(type: Type, parent: Cover | undefined): Cover {
  return { type, parent, children: undefined, fullChildren: 0, isFull: false, filledBy: undefined };
}

/** The node for exactly the values that the pattern takes. Undefined if the pattern does not fit the type. */
function descend(cover: Cover, pattern: Pattern | undefined): Cover | undefined {
  if (!pattern || pattern.kind === "wildcard" || pattern.kind === "binding") return cover;
  const { type } = cover;
  switch (pattern.kind) {
    case "int":
    case "float":
    case "string":
      return type.kind === pattern.kind ? childOf(cover, pattern.value, type) : undefined;
    case "bool":
      return type.kind === "bool" ? childOf(cover, String(pattern.value), type) : undefined;
    case "unit":
      return type.kind === "unit" ? cover : undefined;
    case "none":
      return type.kind === "option" ? childOf(cover, "None", type) : undefined;
    case "wrap-pattern": {
      const inner = unwrap(type, pattern.wrapper);
      return inner && descend(childOf(cover, pattern.wrapper, inner), pattern.inner);
    }
    case "variant-pattern": {
      if (type.kind !== "enum" || !type.isWhole || (pattern.enumName && pattern.enumName.text !== type.name))
        return undefined;
      const variant = type.variants[type.positions.get(pattern.name?.text ?? "") ?? -1];
      if (!variant || !variant.payload !== !pattern.payload) return undefined;
      return descend(childOf(cover, variant.name, variant.payload ?? type), pattern.payload);
    }
    default:
      return undefined;
  }
}

function childOf(cover: Cover, key: Key, type: Type): Cover {
  cover.children ??= new Map();
  const child = cover.children.get(key) ?? newCover(type, cover);
  cover.children.set(key, child);
  return child;
}

function coveringNode(cover: Cover): Cover | undefined {
  const outer = cover.parent && coveringNode(cover.parent);
  // A single pattern that takes the values explains more than a sum of several.
  return outer?.filledBy || !cover.isFull ? outer : cover;
}

function fill(cover: Cover, pattern: Pattern | undefined): void {
  cover.isFull = true;
  cover.filledBy = pattern;
  const { parent } = cover;
  if (parent && ++parent.fullChildren === variantsOf(parent.type)?.length) fill(parent, undefined);
}

function collectMissing(cover: Cover, before: string, after: string, cases: string[]): void {
  const variants = variantsOf(cover.type);
  if (!variants) cases.push(`${before}_${after}`);
  for (const { name, payload } of variants ?? []) {
    if (cases.length >= MOST_MISSING_CASES) return;
    const child = cover.children?.get(name);
    const spelling = before + (cover.type.kind === "enum" ? variantPattern(cover.type, name) : name);
    if (!child) cases.push(spelling + (payload ? "(_)" : "") + after);
    else if (!child.isFull) collectMissing(child, `${spelling}(`, `)${after}`, cases);
  }
}

/** A bare name that starts in lower case would be a binding. */
function variantPattern(owner: EnumType, name: string): string {
  return /^[A-Z]/.test(name) ? name : `${owner.name}::${name}`;
}
