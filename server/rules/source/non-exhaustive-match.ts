import type { Match } from "../../../grammar/ast";
import { choice, type Fix } from "../finding";
import type { Rule } from "../rule";
import { appendMembers, placeholderFor } from "./member-edits";
import { listed, type ProblemOf, type ProblemSite, quoted, reportProblems, type Wording } from "./site";

export const nonExhaustiveMatch: Rule = {
  name: "non-exhaustive-match",
  summary: "A `match` with no arm for some values of its subject.",
  isFatal: true,
  source: (module, project) => reportProblems(module, project, { "missing-cases": explain }, "E005"),
};

function explain({ match, subject, cases }: ProblemOf<"missing-cases">, site: ProblemSite): Wording {
  const fixes = (): Fix[] => addArms(site, match, cases);
  if (subject.kind === "int" || subject.kind === "float" || subject.kind === "string") {
    return {
      severity: "warning",
      fact: `This \`match\` does not cover every ${quoted(subject)}, and any other value ends the run.`,
      wayOut: "Add a `_` arm.",
      fixes,
    };
  }
  const wayOut = cases.length === 1 ? "Add an arm for it." : "Add an arm for each, or a `_` arm.";
  return {
    fact: `This \`match\` on ${quoted(subject)} does not cover ${listed(cases)}.`,
    wayOut,
    related: subject.kind === "enum" ? site.typeDeclaration(subject) : [],
    fixes,
  };
}

/** Only a choice, since the arms' values are made up. */
function addArms(site: ProblemSite, match: Match, cases: readonly string[]): Fix[] {
  const body = armBody(site, match);
  if (!body) return [];
  const last = match.arms.at(-1);
  const arms = cases.map((pattern) => `${pattern} => ${body}`);
  const edits = appendMembers(site, match, last && { start: last.start, end: last.body.end }, arms);
  return [choice(cases.length === 1 ? `Add an arm for \`${cases[0]}\`` : "Add the missing arms", ...edits)];
}

function armBody({ checked, module }: ProblemSite, match: Match): string | undefined {
  if (!checked) return undefined;
  const type = checked.typeOf(match);
  if (type.kind !== "never") return placeholderFor(type, module.scope);
  const { result } = checked.signature;
  const value = placeholderFor(result, module.scope);
  return result.kind === "unit" ? "{ return }" : value && `{ return ${value} }`;
}
