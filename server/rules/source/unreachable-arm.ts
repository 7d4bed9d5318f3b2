import type { Match } from "../../../grammar/ast";
import type { Fix } from "../finding";
import type { Rule } from "../rule";
import { removeMember } from "./member-edits";
import { choice, type ProblemOf, reportProblems, type Site, type Wording } from "./site";

export const unreachableArm: Rule = {
  name: "unreachable-arm",
  summary: "A match arm whose values are all taken by earlier arms.",
  source: (module, project) => reportProblems(module, project, { "unreachable-arm": explain }),
};

function explain({ match, index, coveredBy }: ProblemOf<"unreachable-arm">, site: Site): Wording {
  const cause = coveredBy ? "an earlier arm takes" : "the earlier arms together take";
  return {
    severity: "warning",
    message: `This arm is never reached: ${cause} every value that it would. Remove it, or move it up.`,
    related: coveredBy ? [site.related(coveredBy, "This pattern takes them first.")] : [],
    isUnnecessary: true,
    fixes: () => removeArm(site, match, index),
  };
}

function removeArm(site: Site, match: Match, index: number): Fix[] {
  const arm = match.arms[index];
  return arm ? [choice("Remove the arm", removeMember(site, { start: arm.start, end: arm.body.end }))] : [];
}
