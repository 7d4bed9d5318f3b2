import { type Call, type Chain, type Name, withoutParentheses } from "../../../../grammar/ast";
import type { Node } from "../../../../grammar/walk";
import type { CheckedFunction } from "../../../language/module";
import {
  ACTOR,
  BOOL,
  isDeclared,
  listOf,
  partsOf,
  STRING,
  sameDeclaration,
  type Type,
  UNKNOWN,
} from "../../../language/types";
import type { Candidate, FunctionCursor } from "./candidate";

export interface TypedCandidate {
  readonly candidate: Candidate;
  readonly type: Type | undefined;
}

/** Only ranks offers, so it may be undefined where the checker would work a type out. */
export function expectedType({ checked, path }: FunctionCursor): Type | undefined {
  let expected: Type | undefined;
  for (const [index, parent] of path.entries()) {
    const child = path[index + 1];
    if (child) expected = expectedOf(checked, parent, child, expected);
  }
  return expected?.kind === "unknown" ? undefined : expected;
}

export function expectedFirst(candidates: readonly TypedCandidate[], expected: Type | undefined): Candidate[] {
  const fitting: Candidate[] = [];
  const others: Candidate[] = [];
  for (const { candidate, type } of candidates) {
    (expected && type && type.kind !== "unknown" && fits(type, expected, 0) ? fitting : others).push(candidate);
  }
  return fitting.concat(others);
}

/** Inferred types can be thousands of levels deep, and a ranking need not look that far. */
const DEEPEST_COMPARED = 4;

function fits(type: Type, expected: Type, depth: number): boolean {
  if (type.kind === "unknown" || expected.kind === "unknown" || depth > DEEPEST_COMPARED) return true;
  if (isDeclared(type) && isDeclared(expected)) return sameDeclaration(type, expected);
  const parts = partsOf(type);
  const wanted = partsOf(expected);
  if (type.kind !== expected.kind || parts.length !== wanted.length) return false;
  return parts.every((part, index) => fits(part, wanted[index] ?? UNKNOWN, depth + 1));
}

/** `outer` is what is expected of the parent. */
function expectedOf(checked: CheckedFunction, parent: Node, child: Node, outer: Type | undefined): Type | undefined {
  switch (parent.kind) {
    case "function":
      return parent.result && checked.signature.result;
    case "return":
      return checked.signature.result;
    case "requires":
    case "ensures":
      return BOOL;
    case "let":
      return parent.type && parent.name && slotType(checked, parent.name);
    case "assignment":
      return slotType(checked, parent.target);
    case "while":
      return child === parent.condition ? BOOL : undefined;
    case "for":
      return child === parent.list ? listOf(UNKNOWN) : undefined;
    case "if":
      return parent.branches.some(({ condition }) => condition === child) ? BOOL : outer;
    case "match":
      return child === parent.subject ? undefined : outer;
    case "block":
      return child === parent.statements.at(-1) ? outer : undefined;
    case "parenthesized":
    case "emit":
      return outer;
    case "unary":
      return parent.operator === "!" ? BOOL : outer;
    case "chain":
      return operandType(checked, parent, child, outer);
    case "call":
      return child === parent.callee ? outer : parameterTypes(checked, parent)[parent.arguments.indexOf(child as Call)];
    case "send":
      return child === parent.target ? ACTOR : undefined;
    case "list":
      return outer?.kind === "list" ? outer.item : undefined;
    case "map":
      if (parent.entries.some(({ key }) => key === child)) return STRING;
      return outer?.kind === "map" ? outer.value : undefined;
    case "wrap":
      if (outer?.kind === "result") return parent.wrapper === "Err" ? outer.error : outer.ok;
      return outer?.kind === "option" ? outer.value : undefined;
    case "record-literal":
      return slotType(checked, parent.fields.find(({ value }) => value === child)?.name ?? parent.name);
    case "variant-literal":
      return parent.name && slotType(checked, parent.name);
    default:
      return undefined;
  }
}

/** The type of what is stored under a name. */
function slotType(checked: CheckedFunction, name: Name): Type | undefined {
  const referent = checked.referentOf(name);
  if (referent?.kind === "field") return referent.record.fields[referent.index]?.type;
  if (referent?.kind === "variant") return referent.enum.variants[referent.index]?.payload;
  return referent?.kind === "local" || referent?.kind === "type" ? referent.type : undefined;
}

function parameterTypes(checked: CheckedFunction, call: Call): readonly Type[] {
  const callee = withoutParentheses(call.callee);
  const referent = callee.kind === "reference" ? checked.referentOf(callee) : undefined;
  if (referent?.kind === "builtin") return referent.builtin.parameters.map(({ type }) => type);
  const type = checked.typeOf(callee);
  return type.kind === "function" ? type.parameters : [];
}

function operandType(checked: CheckedFunction, chain: Chain, child: Node, outer: Type | undefined): Type | undefined {
  const [link] = chain.links;
  if (!link || link.operator === "&&" || link.operator === "||") return BOOL;
  if (link.operator === "++") return STRING;
  const other = checked.typeOf(child === chain.first ? link.operand : chain.first);
  return other.kind === "unknown" && /^[-+*/%]$/.test(link.operator) ? outer : other;
}
