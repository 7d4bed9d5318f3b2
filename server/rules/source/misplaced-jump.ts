import type { Rule } from "../rule";
import { type ProblemOf, reportProblems, type Wording } from "./site";

export const misplacedJump: Rule = {
  name: "misplaced-jump",
  summary: "A `break` or `continue` that is no statement of a loop's body, or a `return` in a contract.",
  isFatal: true,
  source: (module, project) => reportProblems(module, project, { "misplaced-jump": explain }),
};

function explain({ keyword, place }: ProblemOf<"misplaced-jump">): Wording {
  switch (place) {
    case "outside-loop":
      return { fact: `\`${keyword}\` is outside of a loop.`, wayOut: "To leave the function, use `return`." };
    case "inside-value":
      return {
        fact: `\`${keyword}\` must be a statement in a loop body, or in an \`if\` statement there.`,
        cause: "It cannot stand in a match arm, a bare block or an `if` whose value is used.",
        wayOut: "Work out a Bool there, and test it with `if` afterwards.",
      };
    case "contract":
      return { fact: "`return` cannot stand in a contract.", wayOut: "Write the condition as an expression." };
  }
}
