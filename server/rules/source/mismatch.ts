import type { Span } from "../../../grammar/ast";
import { showSlot, showType } from "../../language/show";
import { isDeclared, sameType, type Type } from "../../language/types";
import { choice, type Fix, type Related } from "../finding";
import { type ProblemOf, type ProblemSite, quoted, type Wording } from "./site";

type Mismatch = ProblemOf<"mismatch">;

/** Says what was expected, why, and how to get there from what was found. */
export function explainMismatch(problem: Mismatch, site: ProblemSite): Wording {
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

function factOf({ expected, actual, lack, cause }: Mismatch, site: ProblemSite): string {
  if (cause.kind === "loop") return `Expected a List, but this is ${quoted(actual)}.`;
  if (lack) return `Expected ${quoted(expected)}, but ${LACKS[lack]}.`;
  const areNamesakes = showType(expected) === showType(actual);
  if (areNamesakes && isDeclared(expected) && isDeclared(actual)) {
    const [wanted, found] = [expected, actual].map(({ file }) =>
      file ? `\`${site.showPath(file)}\`` : "the builtins",
    );
    return `Expected the ${quoted(expected)} of ${wanted}, but this is that of ${found}, which is declared differently.`;
  }
  const found = cause.kind === "subject" ? "this pattern is for" : "this is";
  const remark = areNamesakes ? " with another type of that name, declared differently" : "";
  return `Expected ${quoted(expected)}, but ${found} ${quoted(actual)}${remark}.`;
}

function reasonFor({ cause }: Mismatch, site: ProblemSite): [string, Related[]?] {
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

const CONVERSIONS: ReadonlyMap<string, string> = new Map([
  ["int to string", "int_to_string"],
  ["float to string", "float_to_string"],
  ["bool to string", "bool_to_string"],
  ["int to float", "int_to_float"],
  ["float to int", "float_round"],
  ["string to int", "parse_int"],
]);

/** How to get from the value that was found to one of the expected type. */
function adviceFor(problem: Mismatch, site: ProblemSite): [(string | undefined)?, (() => Fix[])?] {
  const { expected, actual, cause, lack } = problem;
  if (lack) return [adviceForLack(problem, site)];
  if (actual.kind === "unit") return [whyUnit(problem, site)];
  if (expected.kind === "float" && actual.kind === "int" && floatLiteralFix(site, problem).length > 0) {
    return [`Write \`${site.textOf(problem)}.0\`.`, () => floatLiteralFix(site, problem)];
  }
  if (cause.kind === "other-side" && expected.kind === "int" && actual.kind === "float") {
    const fixes = floatLiteralFix(site, cause.span);
    if (fixes.length > 0) return [`Write \`${site.textOf(cause.span)}.0\`.`, () => fixes];
  }
  // Parsing a literal is never what was meant.
  if (cause.kind === "subject" || (expected.kind === "int" && site.textOf(problem).startsWith('"'))) return [];
  const wrapper = cause.kind === "loop" ? listConversion(actual) : conversion(actual, expected);
  if (wrapper) {
    const fix = wrapIn(site, problem, wrapper);
    return [`${fix.title}.`, () => [fix]];
  }
  if (cause.kind === "operand" && cause.operator === "++" && actual.kind === "list") {
    return [`Join lists with \`${site.spell("list_concat")}\`.`];
  }
  if (actual.kind === "function" && sameType(actual.result, expected)) return ["Call the function to get its result."];
  const inner = actual.kind === "option" ? actual.value : actual.kind === "result" ? actual.ok : undefined;
  return inner && sameType(inner, expected) ? ["Take the value out with `match`."] : [];
}

export function wrapIn(site: ProblemSite, { start, end }: Span, wrapper: string): Fix {
  const name = site.spell(wrapper);
  return choice(`Wrap it in \`${name}(…)\``, site.insert(start, `${name}(`), site.insert(end, ")"));
}

function adviceForLack(problem: Mismatch, site: ProblemSite): string | undefined {
  const { checked } = site;
  const text = site.textOf(problem);
  if (problem.lack === "else") return "Add an `else` branch.";
  if (text === "while" || text === "for")
    return "A loop has no value, even with a `return` in it. Put one after the loop.";
  if (checked?.item.body?.start === problem.start && checked.signature.declared !== 0)
    return "A host function declares exactly one capability.";
  if (problem.expected.kind === "map" && text.startsWith("{"))
    return "These braces are the block's own. Write `{ {} }` for an empty Map.";
  return undefined;
}

/** Unit mostly comes from a forgotten `->` or `else`, some way from where it is noticed. */
function whyUnit({ node }: Mismatch, { checked }: ProblemSite): string | undefined {
  if (!("kind" in node)) return undefined;
  if (node.kind === "reference") return "An `if` without `else`, and a function without `->`, give `Unit`.";
  const callee =
    node.kind === "call" && node.callee.kind === "reference" ? checked?.referentOf(node.callee) : undefined;
  if (callee?.kind !== "function") return undefined;
  return `\`${callee.signature.name}\` returns no value: to give one, it needs \`->\` and its type.`;
}

function conversion(actual: Type, expected: Type): string | undefined {
  if (expected.kind === "option" && sameType(expected.value, actual)) return "Some";
  if (expected.kind === "result" && sameType(expected.ok, actual)) return "Ok";
  if (expected.kind === "result" && sameType(expected.error, actual)) return "Err";
  return CONVERSIONS.get(`${actual.kind} to ${expected.kind}`);
}

function listConversion({ kind }: Type): string | undefined {
  if (kind === "string") return "string_chars";
  return kind === "map" ? "map_keys" : undefined;
}

/** No fix unless the span is an Int literal. `-0` is left alone, since `-0.0` is another number. */
export function floatLiteralFix(site: ProblemSite, span: Span): Fix[] {
  const text = site.textOf(span);
  return /^(\d+|-0*[1-9]\d*)$/.test(text) ? [choice(`Change to \`${text}.0\``, site.insert(span.end, ".0"))] : [];
}
