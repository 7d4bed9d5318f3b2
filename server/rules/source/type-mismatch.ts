import type { Expression, Span } from "../../../grammar/ast";
import { showSignature, showSlot } from "../../language/show";
import type { Type } from "../../language/types";
import { counted } from "../../protocol/text";
import { choice, type Fix } from "../finding";
import type { Rule } from "../rule";
import { appendMembers, insertBefore, placeholderFor } from "./member-edits";
import { explainMismatch, floatLiteralFix, wrapIn } from "./mismatch";
import { listed, type ProblemOf, type ProblemSite, quoted, reportProblems, type Wording, type Wordings } from "./site";

export const typeMismatch: Rule = {
  name: "type-mismatch",
  summary: "A value of the wrong type, a wrong number of arguments, or a record with missing fields.",
  isFatal: true,
  source: (module, project) => reportProblems(module, project, WORDINGS, "E009"),
};

const UNDECIDED = {
  message: {
    fact: "Nothing says what type of message this `receive` takes.",
    wayOut: "Annotate it, as in `let message: String = receive`.",
  },
  json: {
    fact: "Nothing says which type this JSON is decoded to.",
    wayOut: "Annotate it in full, as in `let order: Result<Order, String> = json_decode(text)`.",
  },
  record: { fact: "Nothing says which record this is.", wayOut: "Annotate the `let` that the value comes from." },
  enum: {
    fact: "Nothing says which enum this variant belongs to.",
    wayOut: "Write the enum's name before it, or annotate the subject's `let`.",
  },
  operand: { fact: "Nothing says the type of this operand.", wayOut: "Annotate the `let` that the value comes from." },
};

/** These keywords bind tighter than a call, which then applies to their result. */
const KEYWORD_HINTS: Partial<Record<Expression["kind"], string>> = {
  spawn: "`spawn` takes a function's name alone, as in `spawn worker`.",
  send: "To send the result of a call, put the call in parentheses: `send actor (f(x))`.",
};

const WORDINGS: Wordings = {
  mismatch: explainMismatch,
  "argument-count": ({ callee, expected, actual }, site) => {
    const fact = `takes ${expected ? counted(expected, "argument") : "no arguments"}, but this call gives ${actual || "none"}.`;
    if (!callee) return { fact: `This function ${fact}` };
    const related = "file" in callee ? site.functionDeclaration(callee) : [];
    return {
      fact: `\`${"file" in callee ? callee.name : callee.shortName}\` ${fact}`,
      cause: `It is declared as \`${showSignature(callee)}\`.`,
      related,
    };
  },
  "not-callable": ({ actual, callee }) => ({
    fact: `This is ${quoted(actual)}, not a function, so it cannot be called.`,
    wayOut: KEYWORD_HINTS[callee.kind],
  }),
  operand: ({ operator, actual }) => {
    const takesStrings = operator === "+" || operator.startsWith("<") || operator.startsWith(">");
    const symbol = operator === "negation" ? "-" : operator;
    return {
      fact: `\`${symbol}\` takes ${takesStrings ? "numbers or Strings" : "numbers"}, but this is ${quoted(actual)}.`,
      wayOut: operandHint(operator, actual),
    };
  },
  "mixed-numbers": mixedNumbers,
  "missing-fields": missingFields,
  payload: wrongPayload,
  "wrong-kind-of-type": ({ type }, site) => ({
    ...(type.kind === "enum"
      ? {
          fact: `\`${type.name}\` is an enum, not a record.`,
          wayOut: `Write \`${type.name}::${type.variants[0]?.name ?? "Variant"}\` to build one.`,
        }
      : {
          fact: `\`${type.name}\` is a record, so it has no variants.`,
          wayOut: `Write \`${type.name} { … }\` to build one.`,
        }),
    related: site.typeDeclaration(type),
  }),
  "map-key": (problem, site) => ({
    fact: `The keys of a Map are always \`String\`, but this says ${quoted(problem.actual)}.`,
    fixes: () => [choice("Change to `String`", site.replace(problem, "String"))],
  }),
  "spawn-target": ({ signature }, site) =>
    signature
      ? {
          fact: `An actor starts with no arguments, but \`${signature.name}\` takes ${listed(signature.parameters.map(showSlot))}.`,
          wayOut: "Let it `receive` what it needs.",
          related: site.functionDeclaration(signature),
        }
      : { fact: "`spawn` takes the name of a function, not a value.", wayOut: "Write it as in `spawn worker`." },
  undecided: ({ what }) => UNDECIDED[what],
  "not-json": ({ actual, part }) => ({
    fact: `${quoted(actual)} has no JSON form${part === actual ? "" : `, since it holds ${quoted(part)}`}.`,
    ...(part.kind === "option"
      ? {
          cause: "`None` and `Some(None)` would both be `null`.",
          wayOut: "Use one Option, or an enum with a variant for each case.",
        }
      : {
          cause: "A function or an actor is not data.",
          wayOut: "Use a type without it, with a String or an enum in its place.",
        }),
  }),
  "not-ordered": ({ builtin, actual }) => ({
    fact: `\`${builtin.name}\` orders Ints, Floats or Strings, but this gives it ${quoted(actual)}.`,
    wayOut: "Write a function that gives one of those for an item, and call `list_sort_by(list, function)`.",
  }),
  "endless-type": () => ({
    fact: "This value's type would have to contain itself.",
    wayOut: "To nest without end, declare an enum that refers to itself.",
  }),
};

function operandHint(operator: string, { kind }: Type): string | undefined {
  if (kind === "option" || kind === "result") return "Take the value out with `match`.";
  if (kind === "bool" && /^[<>]/.test(operator)) return "Comparisons do not chain: join two with `&&`.";
  return operator === "+" && kind === "list" ? "Join lists with `list_concat`." : undefined;
}

function mixedNumbers({ operator, int }: ProblemOf<"mixed-numbers">, site: ProblemSite): Wording {
  const [literalFix] = floatLiteralFix(site, int);
  const fix = literalFix ?? wrapIn(site, int, "int_to_float");
  const wayOut = literalFix
    ? `Write \`${site.textOf(int)}.0\`.`
    : "If that is meant, wrap the `Int` in `int_to_float(…)`.";
  return {
    severity: "warning",
    fact: `\`${operator}\` mixes an \`Int\` with a \`Float\`, so the result is a \`Float\`.`,
    wayOut,
    related: [site.related(int, "This is the `Int`.")],
    // The run converts the literal anyway, so writing it out changes nothing.
    fixes: () => [literalFix ? { ...fix, kind: "safe" } : fix],
  };
}

function missingFields(problem: ProblemOf<"missing-fields">, site: ProblemSite): Wording {
  const { record } = problem;
  return {
    fact: `This \`${record.name}\` lacks ${listed(missingNames(problem))}.`,
    wayOut: "Give every field, or take the rest from another with `..other`.",
    related: site.typeDeclaration(record),
    fixes: () => addFields(problem, site),
  };
}

function* missingNames({ record, literal }: ProblemOf<"missing-fields">): Iterable<string> {
  const given = new Set(literal.fields.map(({ name }) => name.text));
  for (const { name } of record.fields) if (!given.has(name)) yield name;
}

/** Each goes to its place in the declaration's order, which the reference relies on. */
function addFields({ record, literal }: ProblemOf<"missing-fields">, site: ProblemSite): Fix[] {
  const given = new Map<string, Span>(literal.fields.map((field) => [field.name.text, field]));
  const edits = [];
  let waiting: string[] = [];
  for (const { name, type } of record.fields) {
    const next = given.get(name);
    if (next) {
      if (waiting.length > 0) edits.push(insertBefore(site, next, waiting, ","));
      waiting = [];
      continue;
    }
    const value = placeholderFor(type, site.module.scope);
    if (!value) return [];
    waiting.push(`${name}: ${value}`);
  }
  if (waiting.length > 0) edits.push(...appendMembers(site, literal, literal.fields.at(-1), waiting));
  return [choice("Add the missing fields", ...edits)];
}

function wrongPayload(problem: ProblemOf<"payload">, site: ProblemSite): Wording {
  const { enum: owner, index, isPattern } = problem;
  const variant = owner.variants[index];
  const name = `\`${owner.name}::${variant?.name}\``;
  const related = site.typeDeclaration(owner, index);
  if (!variant?.payload) return { fact: `${name} holds no value.`, wayOut: "Remove the parentheses.", related };
  const fact = `${name} holds a value of type ${quoted(variant.payload)}.`;
  if (!isPattern) return { fact, wayOut: "Give it in parentheses.", related };
  return {
    fact,
    wayOut: "Add a pattern for it, or `(_)` to ignore it.",
    related,
    fixes: () => [{ title: "Ignore the value with `(_)`", kind: "safe", edits: [site.insert(problem.end, "(_)")] }],
  };
}
