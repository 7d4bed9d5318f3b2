import { describe, expect, test } from "vitest";
import { createLexer } from "../../grammar/lexer";
import { KEYWORDS, MAX_BROKEN_ITEMS, MAX_CHAIN_TERMS, MAX_FILE_BYTES, MAX_NESTING } from "../../grammar/notation";
import { parse } from "../../grammar/parse";
import { ItemParser } from "../../grammar/parser/item-parser";
import { RESERVED_WORDS } from "../../grammar/vocabulary";
import { childrenOf } from "../../grammar/walk";
import { checkedFixture } from "../support/findings";
import { problemsOf, SAMPLE } from "./programs";

function functionOf(body) {
  const tree = parse(`fn f() {\n${body}\n}`);
  expect(problemsOf(tree)).toEqual([]);
  return tree.items[0];
}

/** A node with brackets that show its structure. */
function show(node) {
  if (node.kind === "chain") {
    return `(${show(node.first)} ${node.links.map((link) => `${link.operator} ${show(link.operand)}`).join(" ")})`;
  }
  const children = childrenOf(node);
  return children.length > 0
    ? `${node.kind}(${children.map(show).join(", ")})`
    : `${node.text ?? node.value ?? node.kind}`;
}

const shown = (body) => functionOf(body).body.statements.map(show).join("; ");

test("Chevrotain finds no fault in the lexer or the grammar", () => {
  expect(() => createLexer(false)).not.toThrow();
  expect(() => new ItemParser(false)).not.toThrow();
});

test("every kind of item parses, with the comments above and beside it", () => {
  const tree = parse(SAMPLE);
  expect(problemsOf(tree)).toEqual([]);
  expect(tree.items.map((item) => `${item.kind} ${item.name.text} ${item.comments.length}`)).toEqual([
    ...["module shop 1", "import std-money 1", "import std-http 0", "record Order 0", "enum Status 0"],
    ...["function total 1", "function main 0"],
  ]);
});

describe("expressions", () => {
  test.each([
    ["1 + 2 * 3 - 4", "(1 + (2 * 3) - 4)"],
    ["a || b && c == d < e ++ f + g % h", "(a || (b && (c == (d < (e ++ (f + (g % h)))))))"],
    ["a * b + c == d || e", "((((a * b) + c) == d) || e)"],
    ["-a.b(c) * !d", "(unary(call(field(a), c)) * unary(d))"],
    ["emit f(x)", "call(emit(f), x)"],
    ["send a {k: 1}", "send(a, map(k, 1))"],
    ["if a { 1 } else if b { 2 } else { 3 } + 4", "(if(a, block(1), b, block(2), block(3)) + 4)"],
    ['{"a": 1, b: {}} {c}', "map(a, 1, b, block); block(c)"],
    ["P { ..a b: 1 }", "record-literal(a, 1)"],
    ["1 2 3", "1; 2; 3"],
    ["let a = 5 [a]", "let(5); list(a)"],
  ])("%s", (text, expected) => expect(shown(text)).toBe(expected));

  test.each([
    ["007", 7],
    ["9007199254740991", 9007199254740991],
    ["9007199254740993", 9007199254740993n],
    ["-9223372036854775808", -(2n ** 63n)],
    ["0".repeat(30), 0],
    [String.raw`"\\n\"\n\t\r\q"`, '\\n"\n\t\r\\q'],
    ['"a\r\nb"', "a\nb"],
    ['"a\nfn g() {\n// b"', "a\nfn g() {\n// b"],
  ])("the value of %s", (text, value) => expect(functionOf(text).body.statements[0].value).toBe(value));

  test("strings that span lines may follow each other", () => {
    expect(functionOf(`[${Array(20).fill('"a\nb"')}]`).body.statements[0].items).toHaveLength(20);
  });
});

describe("a line that starts with - or (", () => {
  test.each([
    ["a\n-b", "a; unary(b)"],
    ["a\n(b)", "a; parenthesized(b)"],
    ["E::V\n(b)", "variant-literal; parenthesized(b)"],
    ["  a\n  + b\n-c", "(a + b); unary(c)"],
    ["a\n  - b\n  (c)", "(a - call(b, c))"],
    ["\ta\n    -b", "a; unary(b)"],
    ["(a\n- b) [a\n(b)]", "parenthesized((a - b)); list(call(a, b))"],
    ["({ a\n-b })", "parenthesized(block(a, unary(b)))"],
    ["P { x: a\n- b }", "record-literal((a - b))"],
    ["if a\n- b { c }", "if((a - b), block(c))"],
    ["a\n.b\n* c\n[d]", "(field(a) * c); list(d)"],
    ["match a {\n1 => b\n-1 => c\n  -2 => d\n() => e }", "match(a, 1, b, -1, c, -2, d, unit, e)"],
  ])("%j", (text, expected) => expect(shown(text)).toBe(expected));

  test("is measured against the whole line, even where another item began it", () => {
    const { items } = parse("    fn a() {} fn b() { x\n    -y }");
    expect(items[1].body.statements).toHaveLength(2);
  });
});

describe("extensions", () => {
  test.each([
    ['{"a": 1}', 'map-literal {"a": 1}'],
    ["match () { _ => 1 }", "unit ()"],
    ["if a {} else if b {}", "else-if else if"],
    ["g(1,)", "trailing-comma ,"],
    ["match a { -1.5 => 1 }", "float-pattern -1.5"],
    ["match a { E::V => 1 }", "qualified-pattern E::"],
    ["let _ = 1", "let-wildcard _"],
    ["-9223372036854775808", "least-int -9223372036854775808"],
    [String.raw`"\n" "\d"`, String.raw`string-escape "\n"`],
    ["1 + a\n(b)", "line-starts-statement ("],
    ["1 + -a\n-b", "line-starts-statement -"],
    ["[1,] P { a: 1, } match a { 1 => 2\n-1 => 3, } while a {}\n-b", ""],
  ])("%j", (body, expected) => {
    const text = `fn f() {\n${body}\n}`;
    const found = functionOf(body).extensions.map(({ kind, start, end }) => `${kind} ${text.slice(start, end)}`);
    expect(found.join()).toBe(expected);
  });
});

describe("limits", () => {
  const stages = (text) => problemsOf(parse(text)).map(({ stage }) => stage);
  const around = (before, inner, after) => (levels) => before.repeat(levels) + inner + after.repeat(levels);
  const inBody = (text) => `fn f() { ${text} }`;

  test.each([
    ["parentheses", around("(", "1", ")"), inBody],
    ["sums of products", around("a + a * (", "1", ")"), inBody],
    ["lists", around("[", "1", "]"), inBody],
    ["blocks", around("{", "1", "}"), inBody],
    ["branches", around("if a {", "1", "}"), inBody],
    ["what takes the most stack", around("1 + if a {} else if b { let c = ", "1", "}"), inBody],
    ["loops", around("while a {", "1", "}"), inBody],
    ["arms", around("match a { _ => ", "1", "}"), inBody],
    ["records", around("P { a: ", "1", "}"), inBody],
    ["arguments", around("g(", "1", ")"), inBody],
    ["prefixes", around("!", "a", ""), inBody],
    ["fields", around("", "a", ".b"), inBody],
    ["calls", around("", "a", "()"), inBody],
    ["emit", around("emit ", "a", ""), inBody],
    ["types", around("List<", "Int", ">"), (text) => `type T { a: ${text} }`],
    ["result types", around("Fn() -> ", "Int", ""), (text) => `type T { a: ${text} }`],
  ])("nesting of %s", (_, nest, place) => {
    expect(stages(place(nest(MAX_NESTING)))).toEqual([]);
    expect(stages(place(nest(MAX_NESTING + 1)))).toEqual(["limit"]);
    expect(stages(place(nest(10_000)))).toEqual(["limit"]);
  });

  test.each([32, 49, 98])("the deepest function is checked below a chain of %i imports", (length) => {
    const deepest = around("1 + if false { 0 } else if true { let a = 1 + 1 * ", "1", " a } else { 0 }")(MAX_NESTING);
    const libraries = Array.from({ length: length + 1 }, (_, index) => [
      `libs/l${index}/src/core.ax`,
      index < length ? `import "l${index + 1}"` : `fn f() -> Int { ${deepest} }`,
    ]);
    const { checker, id } = checkedFixture({ "main.ax": 'import "l0"', ...Object.fromEntries(libraries) });
    expect(checker.findingsIn(id("main.ax")).filter(({ severity }) => severity === "error")).toEqual([]);
  });

  test("an expression that mixes many precedences counts as a level, but not towards its neighbours", () => {
    const mixed = "a || a == a + a * ";
    expect(stages(inBody(around(`${mixed}(`, "1", ")")(MAX_NESTING / 2)))).toEqual([]);
    expect(stages(inBody(around(`${mixed}(`, "1", ")")(MAX_NESTING / 2 + 1)))).toEqual(["limit"]);
    expect(stages(inBody(`{ ${`${mixed}1\n`.repeat(500)} }`))).toEqual([]);
  });

  test("patterns nest, and suffixes add to the depth of what they follow", () => {
    expect(stages(inBody(`match a { ${around("Some(", "_", ")")(10_000)} => 1 }`))).toEqual(["limit"]);
    expect(stages(inBody(around("(", "a", `)${".b".repeat(20)}`)(20)))).toEqual(["limit"]);
  });

  test.each([
    ["a * 2", " + "],
    ["if a {}", " else "],
  ])("a chain of %s", (term, separator) => {
    expect(stages(inBody(Array(MAX_CHAIN_TERMS).fill(term).join(separator)))).toEqual([]);
    const tooLong = Array(MAX_CHAIN_TERMS + 1).fill(term);
    expect(stages(inBody(tooLong.join(separator)))).toEqual(["limit"]);
  });

  test("the size of a file counts bytes", () => {
    const comment = `//${"é".repeat(MAX_FILE_BYTES / 2 - 1)}`;
    expect(stages(comment)).toEqual([]);
    expect(stages(`${comment} `)).toEqual(["limit"]);
    expect(problemsOf(parse("//é", parse(`${comment} `)))).toEqual([]);
  });
});

test("a file with too many broken declarations gets one problem, also when an edit makes it so", () => {
  const most = parse("fn\n".repeat(MAX_BROKEN_ITEMS));
  expect(problemsOf(most)).toHaveLength(MAX_BROKEN_ITEMS);
  for (const previous of [undefined, most]) {
    expect(problemsOf(parse(`${most.text}fn\n`, previous))).toMatchObject([{ stage: "limit" }]);
  }
});

test("the keywords of the notation are the words that the lexer reserves", () => {
  expect(new Set(RESERVED_WORDS.keys())).toEqual(new Set([...KEYWORDS, "_"]));
});
