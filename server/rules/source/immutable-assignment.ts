import type { Span } from "../../../grammar/ast";
import { walk } from "../../../grammar/walk";
import type { Local } from "../../language/module";
import { LIBS_FOLDER } from "../../project/file-names";
import { folderOf, nameOf } from "../../project/paths";
import { choice, type Fix } from "../finding";
import type { Rule } from "../rule";
import { insertBefore } from "./member-edits";
import { type ProblemOf, type ProblemSite, reportProblems, type Wording } from "./site";

export const immutableAssignment: Rule = {
  name: "immutable-assignment",
  summary: "An assignment to a name that was not declared with `let mut`.",
  isFatal: true,
  source: (module, project) => reportProblems(module, project, { immutable: explain }, "E010"),
};

const NOUNS = { parameter: "a parameter", loop: "a loop variable", pattern: "bound by a pattern", result: "a result" };

function explain({ name, local, others }: ProblemOf<"immutable">, site: ProblemSite): Wording {
  if (!local)
    return {
      fact: `\`${name}\` is a function, so it cannot be assigned.`,
      wayOut: "Declare a variable with `let mut`.",
    };
  const related = [
    site.related(local.name, `\`${name}\` is declared here.`),
    ...others.map((span) => site.related(span, "It is assigned here too.")),
  ];
  if (local.origin === "let") {
    // Whoever imports a library did not write it, and would rather not mend it line by line.
    const isInLibrary = nameOf(folderOf(folderOf(folderOf(site.module.file)))) === LIBS_FOLDER;
    return {
      fact: `\`${name}\` cannot be assigned, because it is not mutable.`,
      wayOut: isInLibrary
        ? "Declare it with `let mut`. To mend the whole library, run `boruna check --fix` in its folder."
        : "Declare it with `let mut`.",
      related,
      fixes: () => [
        { title: `Make \`${name}\` mutable`, kind: "safe", edits: [site.insert(local.name.start, "mut ")] },
      ],
    };
  }
  return {
    fact: `\`${name}\` cannot be assigned, because it is ${NOUNS[local.origin]}.`,
    wayOut: `Copy it first: \`${copyOf(local)}\`.`,
    related,
    fixes: () => copyFirst(local, site),
  };
}

function copyOf({ name }: Local): string {
  return `let mut ${name.text} = ${name.text}`;
}

/** Only a choice: the user may expect the caller, or the list, to see the change. */
function copyFirst(local: Local, site: ProblemSite): Fix[] {
  let first: Span | undefined;
  walk(site.item, (node) => {
    const isItsBlock = "statements" in node && node.end === local.visible.end && node.start >= local.visible.start;
    if (isItsBlock) first ??= node.statements[0];
    return !first;
  });
  return first ? [choice(`Add \`${copyOf(local)}\``, insertBefore(site, first, [copyOf(local)], ""))] : [];
}
