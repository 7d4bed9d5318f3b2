import { type BinaryOperator, type Chain, type ChainLink, type Span, spanOf, type Unary } from "../../../grammar/ast";
import { BOOL, FLOAT, INT, STRING, type Type, UNKNOWN } from "../types";
import type { BodyContext, Expectation } from "./body-context";
import { isUndecided, resolve } from "./inference";

/** One side of an operator. */
interface Operand extends Span {
  readonly type: Type;
}

/** After a wrong operand the chain's type is unknown, since the operator may be what is wrong. */
export function checkChain(context: BodyContext, chain: Chain): Type {
  let type = context.infer(chain.first);
  let end = chain.first.end;
  let uniform: Expectation | undefined;
  for (const link of chain.links) {
    const { operator, operand } = link;
    const left = { start: chain.start, end, type };
    const fixed = FIXED_OPERANDS[operator];
    if (fixed) {
      uniform ??= { type: fixed, cause: { kind: "operand", operator } };
      const leftFits = context.fit(left, type, uniform);
      const rightFits = context.fit(operand, context.infer(operand), uniform);
      type = leftFits && rightFits && type !== UNKNOWN ? fixed : UNKNOWN;
    } else if (operator === "+" || operator === "-" || operator === "*" || operator === "/") {
      type = arithmetic(context, left, link, { start: operand.start, end: operand.end, type: context.infer(operand) });
    } else {
      type = comparison(context, left, link);
    }
    context.types.add(link, type);
    end = operand.end;
  }
  return type;
}

const FIXED_OPERANDS: Partial<Record<BinaryOperator, Type>> = { "&&": BOOL, "||": BOOL, "++": STRING, "%": INT };

export function checkUnary(context: BodyContext, { operator, operand }: Unary): Type {
  const type = context.infer(operand);
  if (operator === "!") {
    return context.fit(operand, type, { type: BOOL, cause: { kind: "operand", operator } }) ? BOOL : UNKNOWN;
  }
  return requireOperand(context, { ...spanOf(operand), type }, "negation") ? type : UNKNOWN;
}

function comparison(context: BodyContext, left: Operand, { operator, operand }: ChainLink): Type {
  const isComparable = operator === "==" || operator === "!=" || requireOperand(context, left, operator);
  context.check(operand, isComparable ? context.inspect(left.type) : UNKNOWN, {
    kind: "other-side",
    operator,
    span: left,
  });
  return BOOL;
}

function arithmetic(context: BodyContext, left: Operand, link: ChainLink, right: Operand): Type {
  const { operator } = link;
  const leftType = resolve(left.type);
  const rightType = resolve(right.type);
  if (leftType === rightType && isNumber(leftType)) return leftType;
  if (isUndecided(leftType) || isUndecided(rightType)) return postpone(context, left, link, right);
  if (leftType.kind === "unknown" || rightType.kind === "unknown") return UNKNOWN;
  if (!requireOperand(context, left, operator) || !requireOperand(context, right, operator)) return UNKNOWN;
  if (isNumber(leftType) && isNumber(rightType)) {
    const last = context.problems.at(-1);
    if (last?.kind !== "mixed-numbers" || last.start !== left.start) {
      const int = leftType.kind === "int" ? left : right;
      context.report({ kind: "mixed-numbers", start: left.start, end: right.end, operator, int: spanOf(int) });
    }
    return FLOAT;
  }
  const fits = context.fit(right, rightType, { type: leftType, cause: { kind: "other-side", operator, span: left } });
  return fits ? leftType : UNKNOWN;
}

/** An Int may meet a Float, so one operand's type is no more than a guess at the other's. */
function postpone(context: BodyContext, left: Operand, link: ChainLink, right: Operand): Type {
  const result = context.inference.fresh();
  const waiting = isUndecided(resolve(left.type)) ? left : right;
  const whole = { start: left.start, end: right.end };
  context.inference.whenDecided({
    type: waiting.type,
    resume: () =>
      context.fit(whole, arithmetic(context, left, link, right), { type: result, cause: { kind: "inferred" } }),
    guess: () => [left.type, right.type, result].map(resolve).find((type) => !isUndecided(type)),
    giveUp: () => context.report({ kind: "undecided", ...spanOf(waiting), what: "operand" }),
  });
  return result;
}

/** Arithmetic takes numbers; `+` and ordering take Strings too. False if the operand is known to be neither. */
function requireOperand(context: BodyContext, operand: Operand, operator: BinaryOperator | "negation"): boolean {
  if (isNumber(operand.type)) return true;
  const takesStrings = operator !== "-" && operator !== "*" && operator !== "/" && operator !== "negation";
  let isValid = true;
  context.inference.whenDecided({
    type: operand.type,
    resume: (actual) => {
      isValid = isNumber(actual) || actual.kind === "unknown" || (takesStrings && actual.kind === "string");
      if (!isValid) context.report({ kind: "operand", ...spanOf(operand), operator, actual });
    },
    giveUp: () => context.report({ kind: "undecided", ...spanOf(operand), what: "operand" }),
  });
  return isValid;
}

function isNumber({ kind }: Type): boolean {
  return kind === "int" || kind === "float";
}
