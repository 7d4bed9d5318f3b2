import { type Arm, type Match, type Name, type Pattern, spanOf, type VariantPattern } from "../../../grammar/ast";
import type { Cause } from "../problems";
import { type EnumType, optionOf, type Type, UNKNOWN } from "../types";
import { type BodyContext, literalType, type Purpose } from "./body-context";
import { unwrap, wrap } from "./collections";
import { isUndecided, resolve } from "./inference";
import { payloadType, variantIndex } from "./members";
import { joinedType, sharedPurpose } from "./statements";

export function checkMatch(context: BodyContext, match: Match, purpose: Purpose): Type {
  const subject = context.infer(match.subject);
  const cause: Cause = { kind: "subject", span: match.subject };
  const shared = sharedPurpose(context, purpose, match.arms[0]?.body ?? match);
  let endsNormally = false;
  let patternsFit = true;
  for (const arm of match.arms) {
    const mark = context.openScope();
    const known = context.problems.length;
    checkPattern(context, arm.pattern, resolve(subject), { arm, cause });
    if (context.problems.length > known) patternsFit = false;
    if (context.visit(arm.body, shared).kind !== "never") endsNormally = true;
    context.closeScope(mark);
  }
  if (patternsFit) context.matches.push({ match, subject });
  return joinedType(context, shared, endsNormally);
}

interface ArmContext {
  readonly arm: Arm;
  readonly cause: Cause;
}

function checkPattern(context: BodyContext, pattern: Pattern, type: Type, within: ArmContext): void {
  const expectation = { type, cause: within.cause };
  const literal = literalType(pattern);
  if (literal) {
    context.fit(pattern, literal, expectation);
    return;
  }
  context.types.add(pattern, type);
  if (pattern.kind === "binding") {
    context.declare(pattern, "pattern", type, { start: within.arm.pattern.end, end: within.arm.end });
  } else if (pattern.kind === "none") {
    if (type.kind !== "option") context.fit(pattern, optionOf(context.inference.fresh()), expectation);
  } else if (pattern.kind === "wrap-pattern") {
    let inner = type === UNKNOWN ? UNKNOWN : unwrap(type, pattern.wrapper);
    if (!inner) {
      const fresh = context.inference.fresh();
      inner = context.fit(pattern, wrap(context, pattern.wrapper, fresh), expectation) ? fresh : UNKNOWN;
    }
    checkPattern(context, pattern.inner, resolve(inner), within);
  } else if (pattern.kind === "variant-pattern") {
    const payload = checkVariantPattern(context, pattern, type, within.cause);
    if (pattern.payload) checkPattern(context, pattern.payload, resolve(payload), within);
  }
}

/** Gives the payload's type. A bare variant belongs to the subject's enum, whatever other enums have its name. */
function checkVariantPattern(context: BodyContext, pattern: VariantPattern, subject: Type, cause: Cause): Type {
  const { enumName, name } = pattern;
  if (enumName) {
    const owner = context.declaredType(enumName, "enum") as EnumType | undefined;
    if (owner) context.fit(pattern, owner, { type: subject, cause });
    return owner && name ? payloadOf(context, pattern, name, owner, cause) : UNKNOWN;
  }
  if (!name) return UNKNOWN;
  if (!isUndecided(subject)) return payloadOf(context, pattern, name, subject, cause);
  const payload = context.inference.fresh();
  context.inference.whenDecided({
    type: subject,
    resume: (decided) =>
      context.fit(pattern, payloadOf(context, pattern, name, decided, cause), {
        type: payload,
        cause: { kind: "inferred" },
      }),
    guess: () => {
      const enums = context.enumsWith(name.text);
      return enums.length === 1 ? enums[0] : undefined;
    },
    giveUp: () => context.report({ kind: "undecided", ...spanOf(name), what: "enum" }),
  });
  return payload;
}

function payloadOf(context: BodyContext, pattern: VariantPattern, name: Name, subject: Type, cause: Cause): Type {
  if (subject.kind === "enum") {
    const index = variantIndex(context, subject, name, !!pattern.payload);
    return index === undefined ? UNKNOWN : payloadType(context, subject, index, pattern, true);
  }
  if (subject.kind === "unknown") return UNKNOWN;
  const [owner] = context.enumsWith(name.text);
  if (owner) context.fit(pattern, owner, { type: subject, cause });
  else
    context.report({
      kind: "unknown-variant",
      ...spanOf(name),
      name: name.text,
      owner: subject,
      hasPayload: !!pattern.payload,
    });
  return UNKNOWN;
}
