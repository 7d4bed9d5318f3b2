import type { Span } from "../../../grammar/ast";
import { sameType, type Type } from "../../language/types";
import type { Fix } from "../finding";
import { choice, type ProblemOf, type Site } from "./site";

type Mismatch = ProblemOf<"mismatch">;

const CONVERSIONS: ReadonlyMap<string, string> = new Map([
  ["int to string", "__builtin_int_to_string"],
  ["float to string", "__builtin_float_to_string"],
  ["bool to string", "__builtin_bool_to_string"],
  ["string to int", "parse_int"],
]);

/** How to get from the value that was found to one of the expected type. */
export function adviceFor(problem: Mismatch, site: Site): [(string | undefined)?, (() => Fix[])?] {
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
    const title = `Wrap it in \`${wrapper}(…)\``;
    return [
      `${title}.`,
      () => [choice(title, site.insert(problem.start, `${wrapper}(`), site.insert(problem.end, ")"))],
    ];
  }
  if (cause.kind === "operand" && cause.operator === "++" && actual.kind === "list") {
    return ["Join lists with `__builtin_list_concat`."];
  }
  if (actual.kind === "function" && sameType(actual.result, expected)) return ["Call the function to get its result."];
  const inner = actual.kind === "option" ? actual.value : actual.kind === "result" ? actual.ok : undefined;
  return inner && sameType(inner, expected) ? ["Take the value out with `match`."] : [];
}

function adviceForLack(problem: Mismatch, site: Site): string | undefined {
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
function whyUnit({ node }: Mismatch, { checked }: Site): string | undefined {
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
  if (kind === "string") return "__builtin_string_chars";
  return kind === "map" ? "__builtin_map_keys" : undefined;
}

/** No fix unless the span is an Int literal. `-0` is left alone, since `-0.0` is another number. */
export function floatLiteralFix(site: Site, span: Span): Fix[] {
  const text = site.textOf(span);
  return /^(\d+|-0*[1-9]\d*)$/.test(text) ? [choice(`Change to \`${text}.0\``, site.insert(span.end, ".0"))] : [];
}
