import { showSlot, showType } from "../../language/show";
import { isDeclared } from "../../language/types";
import type { Related } from "../finding";
import { adviceFor } from "./mismatch-advice";
import { quoted } from "./phrases";
import type { ProblemOf, Site, Wording } from "./site";

type Mismatch = ProblemOf<"mismatch">;

/** Says what was expected, why, and how to get there from what was found. */
export function explainMismatch(problem: Mismatch, site: Site): Wording {
  const [cause, related = []] = reasonFor(problem, site);
  const [wayOut, fixes] = adviceFor(problem, site);
  return {
    fact: factOf(problem, site),
    cause,
    wayOut,
    related,
    ...(fixes && { fixes }),
  };
}

const LACKS = {
  else: "an `if` without `else` has no value",
  "final-value": "this block ends without a value",
  "return-value": "this `return` gives no value",
};

function factOf({ expected, actual, lack, cause }: Mismatch, site: Site): string {
  if (cause.kind === "loop") return `Expected a List, but this is ${quoted(actual)}.`;
  if (lack) return `Expected ${quoted(expected)}, but ${LACKS[lack]}.`;
  const areNamesakes = showType(expected) === showType(actual);
  if (areNamesakes && isDeclared(expected) && isDeclared(actual)) {
    const [wanted, found] = [site.showPath(expected.file), site.showPath(actual.file)];
    return `Expected the ${quoted(expected)} of \`${wanted}\`, but this is that of \`${found}\`, which is declared differently.`;
  }
  const found = cause.kind === "subject" ? "this pattern is for" : "this is";
  const remark = areNamesakes ? " with another type of that name, declared differently" : "";
  return `Expected ${quoted(expected)}, but ${found} ${quoted(actual)}${remark}.`;
}

function reasonFor({ cause }: Mismatch, site: Site): [string, Related[]?] {
  switch (cause.kind) {
    case "result": {
      const { item, signature } = site.checked ?? {};
      if (!item?.result || !signature) return [`\`${signature?.name}\` has no \`->\`, so it returns no value.`];
      return [
        `\`${signature.name}\` returns ${quoted(signature.result)}.`,
        [site.related(item.result, "The result type is declared here.")],
      ];
    }
    case "annotation":
      return [
        `The \`let\` is annotated \`${site.textOf(cause.span)}\`.`,
        [site.related(cause.span, "The type is declared here.")],
      ];
    case "assignment": {
      const { name, type } = cause.local;
      return [
        `\`${name.text}\` is ${quoted(type)}, and a variable keeps its type.`,
        [site.related(name, `\`${name.text}\` is declared here.`)],
      ];
    }
    case "argument": {
      const { callee, index } = cause;
      const parameter = callee?.parameters[index];
      if (!callee || !parameter) return [`It is the function's argument ${index + 1}.`];
      return [
        `\`${callee.name}\` takes \`${showSlot(parameter)}\`.`,
        "file" in callee ? site.functionDeclaration(callee, index) : [],
      ];
    }
    case "member": {
      const { owner, index } = cause;
      const field = owner.kind === "record" ? owner.fields[index] : undefined;
      const variant = owner.kind === "enum" ? owner.variants[index] : undefined;
      const member = field ? showSlot(field) : `${variant?.name}(${variant?.payload && showType(variant.payload)})`;
      return [`\`${owner.name}\` declares \`${member}\`.`, site.typeDeclaration(owner, index)];
    }
    case "branch":
      return [
        "Where their value is used, all branches must have one type.",
        [site.related(cause.span, "The first branch is here.")],
      ];
    case "item":
      return [
        "All items of a List or a Map must have one type.",
        [site.related(cause.span, "The first item is here.")],
      ];
    case "subject":
      return ["A pattern must fit the value that is matched.", [site.related(cause.span, "This value is matched.")]];
    case "other-side":
      return [
        `Both sides of \`${cause.operator}\` must have one type.`,
        [site.related(cause.span, "The other side is here.")],
      ];
    case "operand":
      return [`\`${cause.operator}\` takes no other type.`];
    default:
      return [PLAIN_REASONS[cause.kind]];
  }
}

const PLAIN_REASONS = {
  condition: "A condition must be a Bool: no other value counts as true or false.",
  loop: "`for` goes through the items of a List.",
  key: "The keys of a Map are Strings.",
  receiver: "`send` takes the actor first, then the message.",
  spread: "`..` copies fields from a record of the same type.",
  inferred: "The expected type comes from how the value is used.",
};
