import {
  type Block,
  type Expression,
  keywordOf,
  type Receive,
  type Span,
  type Spawn,
  spanOf,
  withoutParentheses,
} from "../../../grammar/ast";
import { needsOfKeyword } from "../builtins";
import { isFound } from "../declarations/namespace";
import type { KeywordUse } from "../module";
import { ACTOR, optionOf, type Type, UNIT, UNKNOWN } from "../types";
import { type BodyContext, expectedAs, literalType, type Purpose } from "./body-context";
import { checkCall, checkReference, useFunction } from "./calls";
import { checkList, checkMap, checkWrap } from "./collections";
import { checkFieldRead, checkRecordLiteral, checkVariantLiteral } from "./members";
import { checkChain, checkUnary } from "./operators";
import { checkMatch } from "./patterns";
import { checkBlock, checkIf } from "./statements";

export function visitExpression(context: BodyContext, node: Expression, purpose: Purpose): Type {
  const literal = literalType(node);
  if (literal) {
    context.fit(node, literal, purpose);
    return literal;
  }
  const type = passPurposeOn(context, node, purpose) ?? inferAndFit(context, node, purpose);
  // A reference has the type of what it refers to.
  if (node.kind !== "reference") context.types.add(node, type);
  return type;
}

/** Hands the expected type down to the parts that give the value, so that a mismatch is shown at the narrowest place. */
function passPurposeOn(context: BodyContext, node: Expression, purpose: Purpose): Type | undefined {
  switch (node.kind) {
    case "if":
      return checkIf(context, node, purpose);
    case "match":
      return checkMatch(context, node, purpose);
    case "block":
      if (node.statements.length > 0 || purpose === "dropped") return checkBlock(context, node, purpose);
      return checkEmptyBraces(context, node, purpose);
    case "parenthesized":
      return context.visit(node.inner, purpose);
    case "list":
      return checkList(context, node, purpose);
    case "map":
      return checkMap(context, node, purpose);
    case "wrap":
      return checkWrap(context, node, purpose);
    case "none":
      return expectedAs(purpose, "option");
    case "receive":
      return purpose === "dropped" ? UNKNOWN : undefined;
    default:
      return undefined;
  }
}

function inferAndFit(context: BodyContext, node: Expression, purpose: Purpose): Type {
  const type = inferType(context, node);
  context.fit(node, type, purpose);
  return type;
}

function inferType(context: BodyContext, node: Expression): Type {
  switch (node.kind) {
    case "reference":
      return checkReference(context, node);
    case "call":
      return checkCall(context, node);
    case "chain":
      return checkChain(context, node);
    case "unary":
      return checkUnary(context, node);
    case "field":
      return checkFieldRead(context, node, undefined);
    case "record-literal":
      return checkRecordLiteral(context, node);
    case "variant-literal":
      return checkVariantLiteral(context, node);
    case "none":
      return optionOf(context.inference.fresh());
    case "receive":
      return checkReceive(context, node);
    case "spawn":
      return checkSpawn(context, node);
    case "send":
      useKeyword(context, node, "send");
      context.check(node.target, ACTOR, { kind: "receiver" });
      context.inspect(context.infer(node.message));
      return UNIT;
    case "emit":
      useKeyword(context, node, "emit");
      return context.inspect(context.infer(node.value));
    default:
      return UNKNOWN;
  }
}

/** `{}` is an empty Map if it turns out to be used as one, and else an empty block. */
function checkEmptyBraces(context: BodyContext, node: Block, purpose: Exclude<Purpose, "dropped">): Type {
  const { type, cause } =
    purpose === "inferred" ? { type: context.inference.fresh(), cause: { kind: "inferred" } as const } : purpose;
  context.inference.whenDecided({
    type,
    guess: () => UNIT,
    resume: (decided) => {
      if (decided.kind !== "map") context.fit(node, UNIT, { type: decided, cause });
    },
  });
  return type;
}

function checkReceive(context: BodyContext, receive: Receive): Type {
  const type = context.inference.fresh();
  context.messages.push({ receive, type });
  return type;
}

function checkSpawn(context: BodyContext, node: Spawn): Type {
  useKeyword(context, node, "spawn");
  const target = withoutParentheses(node.target);
  const meaning = target.kind === "reference" ? context.functionNamed(target.text) : undefined;
  if (target.kind !== "reference" || (meaning === undefined && context.localNamed(target.text))) {
    if (context.infer(node.target) !== UNKNOWN)
      context.report({ kind: "spawn-target", ...spanOf(target), signature: undefined });
  } else if (!isFound(meaning)) {
    context.reportUnresolved(target, meaning, "called");
  } else {
    useFunction(context, target, meaning, "spawned", undefined);
    if (meaning.isWhole && meaning.parameters.length > 0) {
      context.report({ kind: "spawn-target", ...spanOf(target), signature: meaning });
    }
  }
  return ACTOR;
}

function useKeyword(context: BodyContext, node: Span, keyword: KeywordUse["keyword"]): void {
  context.uses.push({ kind: "keyword", ...keywordOf(node, keyword), needs: needsOfKeyword(keyword), keyword });
}
