import type { FileSpan, Span } from "../../../grammar/ast";
import { findCapability } from "../../capabilities/capabilities";
import { type FileId, inFile, inItem } from "../../language/location";
import type { CheckedFunction, Referent } from "../../language/module";
import { GENERIC_TYPES, PLAIN_TYPES } from "../../language/types";
import type { Project } from "../../project/project";
import { type SemanticToken, TOKEN_MODIFIERS, TOKEN_TYPES } from "../results";
import { isFunction, namesWrittenIn, type PlacedItem, placedItems } from "./names";

type TokenType = (typeof TOKEN_TYPES)[number];

const bitOf = (modifier: (typeof TOKEN_MODIFIERS)[number]): number => 1 << TOKEN_MODIFIERS.indexOf(modifier);
const DECLARATION = bitOf("declaration");
const BUILT_IN = bitOf("defaultLibrary");
const MUTABLE = bitOf("mutable");
const EFFECT = bitOf("effect");

/** Only for what takes analysis to know. An unknown name gets none, and keeps the colour that the grammar gave it. */
export function semanticTokens(project: Project, file: FileId, range?: FileSpan): SemanticToken[] {
  const module = project.module(file);
  if (!module) return [];
  const wanted = range ?? { start: 0, end: module.tree.text.length };
  const isWanted = ({ start, end }: FileSpan): boolean => start < wanted.end && wanted.start < end;
  const tokens: SemanticToken[] = [];
  for (const placed of placedItems(module)) {
    if (!isWanted(inFile(placed.checked.item, placed.base))) continue;
    for (const token of tokensOf(placed, inItem(wanted, placed.base))) if (isWanted(token)) tokens.push(token);
  }
  return tokens;
}

function tokensOf({ checked, base }: PlacedItem, part: Span): SemanticToken[] {
  const tokens: SemanticToken[] = [];
  const add = ({ start, end }: Span, type: TokenType, modifiers: number): void => {
    tokens.push({ start: base + start, end: base + end, type: TOKEN_TYPES.indexOf(type), modifiers });
  };
  for (const { name, role, node } of namesWrittenIn(checked.item, part)) {
    const referent = checked.referentOf(name);
    if (referent) {
      add(name, typeOf(referent), role === "declaration" ? declaring(referent) : using(referent));
    } else if (node.kind === "named-type" && (PLAIN_TYPES.has(name.text) || GENERIC_TYPES.has(name.text))) {
      add(name, "type", BUILT_IN);
    }
  }
  if (isFunction(checked)) addEffectWords(checked, add);
  return tokens.sort((left, right) => left.start - right.start);
}

function addEffectWords(checked: CheckedFunction, add: (span: Span, type: TokenType, modifiers: number) => void): void {
  for (const use of checked.uses) if (use.kind === "keyword") add(use, "keyword", EFFECT);
  for (const name of checked.item.annotation?.names ?? []) {
    // The parts of a name may stand on several lines, which a token may not.
    if (findCapability(name.text) && name.end - name.start === name.text.length) add(name, "capability", 0);
  }
}

function typeOf(referent: Referent): TokenType {
  switch (referent.kind) {
    case "local":
      return referent.origin === "parameter" ? "parameter" : "variable";
    case "function":
    case "builtin":
      return "function";
    case "type":
      return referent.type.kind === "record" ? "struct" : "enum";
    case "field":
      return "property";
    case "variant":
      return "enumMember";
  }
}

function declaring(referent: Referent): number {
  return DECLARATION | (using(referent) & ~EFFECT);
}

function using(referent: Referent): number {
  if (referent.kind === "local") return referent.isMutable ? MUTABLE : 0;
  if (referent.kind === "builtin") return BUILT_IN | (referent.builtin.declared ? EFFECT : 0);
  return referent.kind === "function" && referent.signature.declared ? EFFECT : 0;
}
