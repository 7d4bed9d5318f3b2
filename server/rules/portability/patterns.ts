import type { Arm, Match, Pattern } from "../../../grammar/ast";
import type { Explanation } from "../../../grammar/explanation";
import { walk } from "../../../grammar/walk";
import type { CheckedFunction } from "../../language/module";
import { type Difference, differs } from "./difference";

/** The reference tests literals one after another, and anything else by its outermost tag alone. */
export function patternDifferences(checked: CheckedFunction, match: Match): Difference[] {
  const catchAllIndex = match.arms.findIndex(({ pattern }) => isCatchAll(pattern));
  const catchAll = match.arms[catchAllIndex];
  if (match.arms.some(({ pattern }) => pattern.kind === "int" || pattern.kind === "string")) {
    return catchAll && catchAll !== match.arms.at(-1) ? [differs(catchAll.pattern, FALLS_THROUGH)] : [];
  }
  const differences: Difference[] = [];
  const tags = new Set<string | undefined>();
  for (const { pattern } of catchAll ? match.arms.slice(0, catchAllIndex) : match.arms) {
    const tag = tagOf(pattern);
    const inner = innerOf(pattern);
    if (inner && !isCatchAll(inner) && !tags.has(tag)) {
      if (canFail(checked, inner)) differences.push(differs(inner, untested(tag)));
      else if (innermostOf(inner).kind === "binding") differences.push(differs(inner, UNWRAPPED_ONCE));
    }
    tags.add(tag);
  }
  if (catchAll && bindsPayload(checked, match, catchAll, tags)) differences.push(differs(catchAll.pattern, PAYLOAD));
  return differences;
}

const FALLS_THROUGH = {
  fact: "The reference runs this arm and then goes on to the arms below it, so one of those may give the result.",
  wayOut: "Make it the last arm.",
};
const UNWRAPPED_ONCE = {
  fact: "The reference unwraps a value only once, so the name in this inner pattern gets the wrapped value.",
  wayOut: "Bind a name here, and use a second `match`.",
};
const PAYLOAD = {
  fact: "The reference gives this name the payload of the value, not the whole value.",
  wayOut: "Write `_`, and name the value with `let` before the `match`.",
};

function untested(tag: string | undefined): Explanation {
  return {
    fact: `The reference does not test an inner pattern, so this arm takes every \`${tag}\` there.`,
    wayOut: "Bind a name here, and use a second `match`.",
  };
}

function isCatchAll({ kind }: Pattern): boolean {
  return kind === "wildcard" || kind === "binding";
}

function tagOf(pattern: Pattern): string | undefined {
  if (pattern.kind === "wrap-pattern") return pattern.wrapper;
  return pattern.kind === "variant-pattern" ? pattern.name?.text : undefined;
}

function innerOf(pattern: Pattern): Pattern | undefined {
  if (pattern.kind === "wrap-pattern") return pattern.inner;
  return pattern.kind === "variant-pattern" ? pattern.payload : undefined;
}

function innermostOf(pattern: Pattern): Pattern {
  const inner = innerOf(pattern);
  return inner ? innermostOf(inner) : pattern;
}

function canFail(checked: CheckedFunction, pattern: Pattern): boolean {
  if (pattern.kind !== "variant-pattern") return !isCatchAll(pattern) && pattern.kind !== "unit";
  const referent = pattern.name && checked.referentOf(pattern.name);
  if (referent?.kind !== "variant" || referent.enum.variants.length > 1) return true;
  return pattern.payload !== undefined && canFail(checked, pattern.payload);
}

/** Only `None` reaches the name whole. */
function bindsPayload(
  checked: CheckedFunction,
  match: Match,
  arm: Arm,
  taken: ReadonlySet<string | undefined>,
): boolean {
  const { pattern, body } = arm;
  if (pattern.kind !== "binding") return false;
  const subject = checked.typeOf(match.subject);
  const isReached =
    (subject.kind === "option" && !taken.has("Some")) ||
    (subject.kind === "result" && !(taken.has("Ok") && taken.has("Err"))) ||
    (subject.kind === "enum" && subject.variants.some(({ name }) => !taken.has(name)));
  if (!isReached) return false;
  const local = checked.referentOf(pattern);
  let isRead = false;
  walk(body, (node) => {
    isRead ||= node.kind === "reference" && node.text === pattern.text && checked.referentOf(node) === local;
    return !isRead;
  });
  return isRead;
}
