import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { beforeAll, describe, expect, test } from "vitest";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { GENERIC_TYPES, KEYWORDS } from "../../grammar/notation";
import { tokenize } from "../../grammar/tokens";
import { PLAIN_TYPES } from "../../server/language/types";
import { SAMPLE } from "./programs";

const readJson = (path) => JSON.parse(readFileSync(new URL(`../../${path}`, import.meta.url), "utf8"));
const source = readJson("syntaxes/ax.tmLanguage.json");
const injection = readJson("syntaxes/markdown-ax.tmLanguage.json");
const markdown = { scopeName: "text.html.markdown", patterns: [] };
const grammars = new Map();

beforeAll(async () => {
  await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async (scope) =>
      structuredClone([source, injection, markdown].find((each) => each.scopeName === scope)),
    getInjections: (scope) => (scope === markdown.scopeName ? [injection.scopeName] : []),
  });
  for (const each of [source, markdown]) grammars.set(each, await registry.loadGrammar(each.scopeName));
});

/** The innermost scope of each character. */
function scopesOf(text, grammar = source) {
  let state = textmate.INITIAL;
  return text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammars.get(grammar).tokenizeLine(line, state);
    state = ruleStack;
    const scopeAt = (_, column) => tokens.findLast(({ startIndex }) => startIndex <= column).scopes.at(-1);
    return Array.from({ length: line.length + 1 }, scopeAt);
  });
}

const scopeAtMark = (marked, grammar) => scopesOf(marked.replace("»", ""), grammar)[marked.indexOf("»")];

describe("scopes", () => {
  test.each([
    ["fn »total()", "entity.name.function"],
    ["type »point {", "entity.name.type"],
    ["let a: »Order", "entity.name.type"],
    ["import »std-http", "entity.name.namespace"],
    ["fn f() !{net.»fetch, random} {", "support.constant.capability"],
    ["fn f() !{actor.»send} {", "support.constant.capability"],
    ["fn f() !{\n  random, // why\n  »time.now\n} {", "support.constant.capability"],
    ["fn f() !{net. {\n  »let a = 1", "storage.type"],
    ["!{ »a == b }", "variable.other"],
    ["Shape::»Circle(1.5)", "variable.other.enummember"],
    ["»total(1)", "entity.name.function"],
    ["»__builtin_debug(1)", "support.function"],
    ["order.»id", "variable.other.property"],
    ["P { ..»base }", "variable.other"],
    ["»important", "variable.other"],
    ["a»1", "variable.other"],
    ["1.»5", "constant.numeric.float"],
    ['"a»\\n"', "constant.character.escape"],
    ['"a»\\d"', "string.quoted.double"],
    ['"a\\\\" »b', "variable.other"],
    ['"http:»//x"', "string.quoted.double"],
    ['// a " »fn', "comment.line.double-slash"],
  ])("%j", (marked, scope) => expect(scopeAtMark(marked)).toBe(`${scope}.ax`));

  test("the keywords are the lexer's", () => {
    const { keyword, literal } = source.repository;
    const listed = [...keyword.patterns, ...literal.patterns].flatMap(
      ({ match }) => match.match(/\(\?:(.*)\)/)?.[1].split("|") ?? [],
    );
    expect(listed.toSorted()).toEqual([...KEYWORDS].toSorted());
  });

  test("the built-in types are the checker's", () => {
    for (const name of [...PLAIN_TYPES.keys(), ...GENERIC_TYPES.keys()])
      expect(scopesOf(name)[0]).toBe("support.type.ax");
  });

  test("a whole file is coloured as the lexer reads it", () => {
    const scopes = scopesOf(SAMPLE);
    const expected = {
      keyword: /^(keyword|storage|constant|support\.constant)/,
      number: /numeric/,
      string: /string/,
      comment: /comment/,
    };
    const wrong = tokenize(SAMPLE).filter(({ kind, start }) => expected[kind]?.test(scopes[start]) === false);
    expect(wrong).toEqual([]);
  });
});

describe("in Markdown", () => {
  test.each([
    ["```ax\n»fn f() {}\n```", "storage.type.function.ax"],
    ["  ~~~~ AX title=a\n\n  »let a = 1\n  ~~~~", "storage.type.ax"],
    ['```ax\n"never closed\n```\n»fn', markdown.scopeName],
    ["```axum\n»fn f() {}\n```", markdown.scopeName],
  ])("%j", (marked, scope) => expect(scopeAtMark(marked, markdown)).toBe(scope));
});

test("a line that ends in an open bracket indents the next", () => {
  const increases = new RegExp(readJson("language-configuration.json").indentationRules.increaseIndentPattern);
  const lines = ["fn f() {", 'g("//", [ // why', "a / b(", "// {", '"{', "if a { 1 }"];
  expect(lines.map((line) => increases.test(line))).toEqual([true, true, true, false, false, false]);
});
