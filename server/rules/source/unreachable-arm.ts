import type { Match, Pattern } from "../../../grammar/ast";
import type { Explanation } from "../../../grammar/explanation";
import { choice, type Fix } from "../finding";
import type { Rule } from "../rule";
import { removeMember } from "./member-edits";
import { type ProblemOf, type ProblemSite, reportProblems, type Wording } from "./site";

export const unreachableArm: Rule = {
  name: "unreachable-arm",
  summary: "A match arm whose values are all taken by earlier arms.",
  source: (module, project) => reportProblems(module, project, { "unreachable-arm": explain }),
};

function explain({ match, index, coveredBy }: ProblemOf<"unreachable-arm">, site: ProblemSite): Wording {
  const cause = coveredBy ? "an earlier arm takes" : "the earlier arms together take";
  const wayOut = coveredBy ? "Remove it, or move it up." : "Remove it.";
  return {
    severity: "warning",
    fact: `This arm is never reached: ${cause} every value that it would.`,
    ...((coveredBy && misreadName(coveredBy, match, site)) ?? { wayOut }),
    related: coveredBy ? [site.related(coveredBy, "This pattern takes them first.")] : [],
    isUnnecessary: true,
    fixes: () => removeArm(site, match, index),
  };
}

/** A name in a pattern binds the value, though it may look like a variant or a variable to compare with. */
function misreadName(pattern: Pattern, match: Match, { checked }: ProblemSite): Omit<Explanation, "fact"> | undefined {
  if (pattern.kind !== "binding" || !checked) return undefined;
  const subject = checked.typeOf(match.subject);
  const binding = `\`${pattern.text}\` there is a new name for any value`;
  const variant =
    subject.kind === "enum" && subject.variants.find(({ name }) => name.toLowerCase() === pattern.text.toLowerCase());
  if (variant) return { cause: `${binding}.`, wayOut: `For the variant, write \`${subject.name}::${variant.name}\`.` };
  return { cause: `${binding}, and compares with nothing.`, wayOut: "Remove this arm, or move it up." };
}

function removeArm(site: ProblemSite, match: Match, index: number): Fix[] {
  const arm = match.arms[index];
  return arm ? [choice("Remove the arm", removeMember(site, { start: arm.start, end: arm.body.end }))] : [];
}
