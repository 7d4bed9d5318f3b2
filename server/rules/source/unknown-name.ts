import type { Explanation } from "../../../grammar/explanation";
import { builtinsIn, findBuiltin, findTestBuiltin } from "../../language/builtins";
import type { Local } from "../../language/module";
import { closestName } from "../../language/suggest";
import { BUILTIN_RECORDS, GENERIC_TYPES, PLAIN_TYPES, type Variant, variantsOf } from "../../language/types";
import { addParameterFix } from "../capabilities/parameter-edits";
import { choice, type Fix } from "../finding";
import type { Rule } from "../rule";
import { builtinGuessedAs, foreignHabit, functionFor } from "./foreign-habit";
import {
  listed,
  type ProblemOf,
  type ProblemSite,
  quoted,
  reportProblems,
  suggesting,
  type Wording,
  type Wordings,
} from "./site";

export const unknownName: Rule = {
  name: "unknown-name",
  summary: "A variable, function, type or variant that is not declared where it is used.",
  isFatal: true,
  source: (module, project) => reportProblems(module, project, WORDINGS, "E003"),
};

const WORDINGS: Wordings = {
  "unknown-value": unknownValue,
  "unknown-type": unknownType,
  "unknown-variant": unknownVariant,
};

/** What other languages call our things. */
const FOREIGN_VALUES: ReadonlyMap<string, string> = new Map([
  ["null", "None"],
  ["nil", "None"],
]);

const FOREIGN_TYPES: ReadonlyMap<string, string> = new Map([
  ["i32", "Int"],
  ["i64", "Int"],
  ["integer", "Int"],
  ["number", "Int"],
  ["f64", "Float"],
  ["double", "Float"],
  ["boolean", "Bool"],
  ["str", "String"],
  ["text", "String"],
  ["void", "Unit"],
]);

function unknownValue(problem: ProblemOf<"unknown-value">, site: ProblemSite): Wording {
  const { name, role } = problem;
  const habit = foreignHabit(problem, site);
  if (habit) return habit;
  const fact = `There is no ${role === "called" ? "function" : "variable"} named \`${name}\` here.`;
  if (role !== "assigned" && findBuiltin(name, site.module.file)) {
    return {
      fact: `The builtin \`${name}\` can only be called.`,
      wayOut: "To use it as a value, wrap it in a function of your own.",
    };
  }
  if (role === "called" && findTestBuiltin(name)) {
    return {
      fact,
      cause: "Only test files have that builtin.",
      wayOut: "Move the test to a file named `NAME_test.ax`.",
    };
  }
  const fallback = role === "called" ? "Declare it, or import the package that has it." : "Declare it with `let`.";
  if (!site.maySearch()) return { fact, wayOut: fallback };
  const locals = site.checked?.locals ?? [];
  const namesake = locals.findLast((local) => local.name.text === name && local.origin !== "result");
  if (namesake) return outOfScope(problem, site, namesake);
  if (role === "assigned") {
    const declare = choice(`Declare \`${name}\` with \`let mut\``, site.insert(problem.start, "let mut "));
    const wording = suggesting(
      site.locate(problem),
      fact,
      closestName(name, visibleNames(locals, problem.start)),
      fallback,
    );
    return { ...wording, fixes: () => [...(wording.fixes?.() ?? []), declare] };
  }
  const { scope } = site.module;
  const owner = scope.enumsWith(name)[0];
  if (owner) {
    const variantFact = `\`${name}\` is a variant, and outside a pattern a variant needs its enum's name.`;
    return suggesting(site.locate(problem), variantFact, `${owner.name}::${name}`, fallback);
  }
  const type = scope.types.get(name);
  if (type) {
    const example = type.kind === "record" ? `${name} { … }` : `${name}::${type.variants[0]?.name ?? "…"}`;
    return {
      fact: `\`${name}\` is a type, not a value.`,
      wayOut: `Write \`${example}\` to build one.`,
      related: site.typeDeclaration(type),
    };
  }
  const variables = visibleNames(locals, problem.start);
  const functions = [...scope.functions.values()].map((each) => each.name);
  const candidates =
    role === "called"
      ? [
          ...functions,
          ...builtinsIn(site.module.file).flatMap(({ name, names }) => [site.spell(name), ...names]),
          "Some",
          "Ok",
          "Err",
          ...variables,
        ]
      : [...variables, "true", "false", "None", ...functions];
  const wayOut = name === "result" ? "Only an `ensures` clause can read a function's `result`." : fallback;
  const [argument] = problem.call?.arguments ?? [];
  const foreign = FOREIGN_VALUES.get(name);
  const suggestion =
    closestName(name, candidates) ??
    foreign ??
    builtinGuessedAs(name, site) ??
    (argument && site.checked && functionFor(name, site.checked.typeOf(argument), site));
  const wording = suggesting(site.locate(problem), fact, suggestion, wayOut);
  const main = role === "read" && site.checked?.signature.name === "main" ? site.checked.item : undefined;
  if (!main) return wording;
  const asInput = (): Fix | [] => addParameterFix(site.project, site.module, main, name) ?? [];
  return { ...wording, fixes: () => [asInput(), wording.fixes?.() ?? []].flat() };
}

/** The innermost come first. */
function visibleNames(locals: readonly Local[], offset: number): string[] {
  return locals
    .filter(({ visible }) => visible.start <= offset && offset < visible.end)
    .map(({ name }) => name.text)
    .reverse();
}

function outOfScope(problem: ProblemOf<"unknown-value">, site: ProblemSite, local: Local): Wording {
  const isInContract = problem.start < (site.checked?.item.body?.start ?? 0);
  let why: Omit<Explanation, "fact"> = {
    cause: "A name ends with the block, loop or arm that declares it.",
    wayOut: "Declare it further out.",
  };
  if (problem.start < local.visible.start) why = { cause: "A name can be used only after its declaration." };
  if (isInContract)
    why = { cause: "Of the body's names, only `ensures` sees any: the outermost `let`s before the first `return`." };
  return {
    fact: `\`${problem.name}\` is not in scope here.`,
    ...why,
    related: [site.related(local.name, `\`${problem.name}\` is declared here.`)],
  };
}

function unknownType(problem: ProblemOf<"unknown-type">, site: ProblemSite): Wording {
  const { name, wanted } = problem;
  const noun = wanted === "any" ? "type" : wanted;
  const suggestion =
    site.closest(name, typeNames(site, wanted)) ??
    (wanted === "any" ? FOREIGN_TYPES.get(name.toLowerCase()) : undefined);
  const fact = `There is no ${noun} named \`${name}\`.`;
  if (wanted === "enum" && GENERIC_TYPES.has(name)) {
    return {
      fact,
      wayOut: "Write `Some`, `None`, `Ok` and `Err` alone, and `[]` or `{}` for an empty List or Map.",
    };
  }
  return suggesting(site.locate(problem), fact, suggestion, "Declare it, or import the package that has it.");
}

function* typeNames(site: ProblemSite, wanted: ProblemOf<"unknown-type">["wanted"]): Iterable<string> {
  for (const type of site.module.scope.types.values()) if (wanted === "any" || type.kind === wanted) yield type.name;
  if (wanted === "any") yield* [...PLAIN_TYPES.keys(), ...BUILTIN_RECORDS.keys()];
}

function unknownVariant(problem: ProblemOf<"unknown-variant">, site: ProblemSite): Wording {
  const { name, owner, hasPayload } = problem;
  const variants = variantsOf(owner);
  function* names(keep: (variant: Variant) => boolean): Iterable<string> {
    for (const variant of variants ?? []) if (keep(variant)) yield variant.name;
  }
  // `Some` without a value, or `None` with one, would not even parse.
  const suggestion = site.closest(
    name,
    names(({ payload }) => owner.kind === "enum" || !!payload === hasPayload),
  );
  const fallback = variants
    ? `It has ${listed(names(() => true))}.`
    : "A name that binds the value starts in lower case.";
  const wording = suggesting(
    site.locate(problem),
    `${quoted(owner)} has no variant \`${name}\`.`,
    suggestion,
    fallback,
  );
  return { ...wording, related: owner.kind === "enum" ? site.typeDeclaration(owner) : [] };
}
