import { describe, expect, it } from "vitest";
import { format } from "../../grammar/format/format";
import { parse } from "../../grammar/parse";
import { toPlainText } from "../../server/ide/markup";
import { bestMatches } from "../../server/ide/matching";
import { complete } from "../../server/ide/source/completion/complete";
import { LIBRARY, WORKFLOW, withCursor } from "./cursor";

const TYPES = `type Point { x: Int, label: String, y: Int }
enum Shape { Dot, Circle(Float), Named(Point) }
`;

const itemsAt = (texts, trigger?) => complete(...withCursor(texts).at, trigger).items;
const labelsAt = (texts, trigger?) => itemsAt(texts, trigger).map(({ label }) => label);
const itemAt = (texts, wanted) => itemsAt(texts).find(({ label }) => label === wanted);

/** The file after the item was picked, in an editor that takes snippets. */
function picked(texts, wanted) {
  const { at, read, path } = withCursor(texts);
  const { replaces, snippet, text, label } = complete(...at).items.find((item) => item.label === wanted);
  return read(path).slice(0, replaces.start) + (snippet ?? text ?? label) + read(path).slice(replaces.end);
}

describe("variables", () => {
  it("are those in scope, the nearest first, each name once", () => {
    const items = itemsAt(`fn f(a: Int, b: Int) {
      if true { let gone = 1 }
      let b = "shadow"
      for item in [1.5] { let own = $0 }
      let later = 2
    }`);
    const variables = items.filter(({ kind }) => kind === "variable").map(({ label, detail }) => `${label}: ${detail}`);
    expect(variables).toEqual(["item: Float", "b: String", "a: Int"]);
  });

  it("are found in a function that is not closed yet", () => {
    expect(labelsAt("fn f(a: Int) {\n    let b = 1\n    match Some(a) {\n        Some(c) => $0\nfn g() {}")).toEqual(
      expect.arrayContaining(["c", "b", "a", "g"]),
    );
  });

  it("include `result` in an `ensures` only", () => {
    expect(labelsAt("fn f(a: Int) -> Int ensures $0 { a }")).toContain("result");
    expect(labelsAt("fn f(a: Int) -> Int ensures true requires $0 { a }")).not.toContain("result");
  });

  it("are the mutable ones before `=`", () => {
    expect(labelsAt("fn f(a: Int) {\n let mut b = 1\n $0 = 2 }")).toEqual(["b"]);
  });

  it("are offered for a word that is still a keyword, and replace all of the word", () => {
    expect(picked("fn f(input: Int) -> Int { 1 + in$0 }", "input")).toBe("fn f(input: Int) -> Int { 1 + input }");
    expect(picked("fn f(input: Int) -> Int { i$0np }", "input")).toBe("fn f(input: Int) -> Int { input }");
  });
});

describe("functions", () => {
  it("come from the file and its imports, with their capabilities and docs", () => {
    const item = itemAt({ ...LIBRARY, "main.ax": 'import "acme-http"\nfn main() { lo$0 }' }, "load");
    expect(item).toMatchObject({ detail: "fn load(url: String) -> Page !{net.fetch}", note: "!{net.fetch}" });
    expect(toPlainText(item.documentation())).toContain("Loads one page.");
  });

  it("get brackets unless they are there, or a function is what is wanted", () => {
    const add = "fn add(a: Int, b: Int) -> Int { a + b }\n";
    expect(itemAt(`${add}fn f() { ad$0 }`, "add").snippet).toMatch(/^add\(\$\{1:a\}, \$\{2:b\}\)$/);
    expect(itemAt(`${add}fn f() { ad$0(1, 2) }`, "add").snippet).toBeUndefined();
    const [first] = itemsAt(`${add}fn f(n: Int) { let g: Fn(Int, Int) -> Int = $0 }`);
    expect([first.label, first.snippet]).toEqual(["add", undefined]);
  });

  it("are those without parameters after `spawn`", () => {
    expect(labelsAt("fn worker() {}\nfn f(a: Int) { spawn $0 }")).toEqual(["worker"]);
  });

  it("include builtins, which are found with or without their prefix", () => {
    const found = (typed) =>
      bestMatches(itemsAt(`fn f() { ${typed}$0 }`), (item) => item.filterText ?? item.label, typed)[0].label;
    expect(found("string_le")).toBe("string_len");
    expect(found("__builtin_string_le")).toBe("__builtin_string_len");
    expect(found("list_len")).toBe("list_len");
    const fetch = itemAt("fn f() { $0 }", "net_fetch");
    expect(fetch.note).toBe("!{net.fetch}");
    expect(toPlainText(fetch.documentation())).toMatch(/^fn net_fetch\(url: String\) -> String !\{net.fetch\}\n\n\w/);
  });

  it("hide the builtin whose name they have", () => {
    const items = itemsAt("fn llm_call(a: Int) {}\nfn f() { $0 }").filter(({ label }) => label === "llm_call");
    expect(items.map(({ detail }) => detail)).toEqual(["fn llm_call(a: Int)"]);
  });

  it("are narrowed by the typed word when there are very many", () => {
    const many = Array.from({ length: 1000 }, (_, index) => `fn task_${index}() {}\n`).join("");
    const list = complete(...withCursor(`${many}fn f() { task_999$0 }`).at);
    expect([list.isIncomplete, list.items.map(({ label }) => label)]).toEqual([true, ["task_999"]]);
  });
});

describe("the expected type", () => {
  const first = (body) =>
    labelsAt(`${TYPES}fn take(a: Int, b: String) {}
      fn f(point: Point, text: String, flag: Bool, ratio: Float, texts: List<String>, ints: List<Int>, count: Int, unit: Unit) -> String {
        ${body}
      }`)[0];

  it.each([
    ["$0", "text"],
    ["return $0", "text"],
    ["if flag { $0 } else { text }", "text"],
    ["match count { _ => $0 }", "text"],
    ["let a: List<String> = $0", "texts"],
    ["let a: Option<Float> = Some($0)", "ratio"],
    ["let a: Result<Int, Bool> = Err($0)", "flag"],
    ["let a: List<Point> = [$0]", "point"],
    ['let a: Map<String, Float> = {"k": $0}', "ratio"],
    ["let mut a = 1.5\n let b = 1\n a = 1.5 * $0", "a"],
    ["take(1, $0", "text"],
    ["take($0)", "count"],
    ["parse_int($0)", "text"],
    ["if $0", "flag"],
    ["while !$0 {}", "flag"],
    ["for each in $0 {}", "ints"],
    ["let a = ratio < $0", "ratio"],
    ['let a = "a" ++ $0', "text"],
    ["let a = Point { x: 1, label: $0 }", "text"],
    ["let a = Point { ..$0 }", "point"],
    ["let a = Shape::Circle($0)", "ratio"],
    ["let a: Shape = $0", "Shape::Dot"],
    ["let a: Option<Int> = $0", "Some"],
    ["point.$0", "label"],
  ])("ranks first in %j", (body, label) => {
    expect(first(body)).toBe(label);
  });

  it("does not put builtins before the user's own names", () => {
    const labels = labelsAt(`${TYPES}fn f(point: Point) -> String { $0 }`);
    expect(labels.slice(0, 5)).toEqual(["f", "point", "Point", "Shape", "int_to_string"]);
  });
});

describe("members", () => {
  it.each([
    "fn f(p: Point) { p.$0 }",
    "fn f(p: Point) {\n    p.$0\n    f(p)\n}",
    "fn f(p: Point) {\n    let a = p.$0\n    let b = 2\n}",
    "fn f(p: Point) { f(p.la$0",
    "fn f(all: List<Point>) { list_get(all, 0).$0 }",
    "fn f(s: Shape) { match s { Named(p) => p.$0 } }",
    "fn f(p: Point) requires p.$0 {}",
  ])("are the fields in %j", (source) => {
    expect(labelsAt(TYPES + source).toSorted()).toEqual(["label", "x", "y"]);
  });

  it("are the missing fields in a literal", () => {
    expect(labelsAt(`${TYPES}fn f() { Point { y: 1, $0 } }`)).toEqual(["x", "label"]);
    expect(labelsAt(`${TYPES}fn f() {\n    let p = Point {\n        $0\n        x: 1,\n    }\n}`)).toEqual([
      "label",
      "y",
    ]);
    expect(labelsAt(`${TYPES}fn f(p: Point) { Point { ..p, x: 1, $0`)).toEqual(["label", "y"]);
    expect(picked(`${TYPES}fn f() { Point { l$0 } }`, "label")).toContain("Point { label:  }");
    expect(picked(`${TYPES}fn f() { Point { x$0: 1 } }`, "y")).toContain("Point { y: 1 }");
    expect(picked(`${TYPES}fn f() { Po$0 }`, "Point")).toContain("Point { x: $1, label: $2, y: $3 }");
  });

  it("are the variants after `::`", () => {
    expect(labelsAt(`${TYPES}fn f() {\n    Shape::$0\n    f()\n}`, ":")).toEqual(["Dot", "Circle", "Named"]);
    expect(picked(`${TYPES}fn f() { Shape::C$0 }`, "Circle")).toContain("Shape::Circle($1)");
  });

  it.each([
    ["match s { $0 }", ["Dot", "Circle", "Named", "_"]],
    ["match s {\n Dot => 1\n Ci$0\n Named(p) => 2 }", ["Circle", "Dot", "Named", "_"]],
    ["match s { Dot => 1, Shape::$0", ["Circle", "Named", "Dot"]],
    ["match Some(s) { Some($0) }", ["Dot", "Circle", "Named", "_"]],
    ["match Some(s) { Some(a) => 1, $0 }", ["None", "Some", "_"]],
    ["match true { true => 1, $0 }", ["false", "true", "_"]],
    ["match 1 { $0 }", ["_"]],
  ])("are the cases of the subject in %j", (body, labels) => {
    expect(labelsAt(`${TYPES}fn f(s: Shape) { ${body}`)).toEqual(labels);
  });
});

describe("types", () => {
  it.each([
    "fn f(a: $0) {}",
    "fn f(a: Int, b: $0",
    "fn f() -> $0 {}",
    "fn f() -> Result<Int, $0",
    "fn f() { let a: List<P$0> = [] }",
    "fn f(g: Fn($0) -> Int) {}",
    "type Line { from: $0 }",
    "enum Path { Through($0",
  ])("are offered in %j", (source) => {
    const names = /^Int Float Bool String Unit ActorId List Option Result Map Fn NetReply Point Shape(?: Line| Path)?$/;
    expect(labelsAt(TYPES + source).join(" ")).toMatch(names);
  });
});

describe("keywords", () => {
  const keywordsAt = (source) => itemsAt(source).flatMap(({ kind, label }) => (kind === "keyword" ? label : []));

  it.each(["$0", "f$0", "fn f() {}\n$0", "fn f() {}\nty$0\nfn g() {}", "// note\n$0\ntype A {}", 'import "a"\n$0'])(
    "start a declaration in %j",
    (source) => {
      expect(labelsAt(source).slice(0, 6)).toEqual(["fn", "type", "enum", "import", "export", "module"]);
    },
  );

  it("follow `export`, `let`, a loop variable and a signature", () => {
    expect(labelsAt("export $0")).toEqual(["fn", "type", "enum"]);
    expect(labelsAt("fn f() { let $0 }")).toEqual(["mut"]);
    expect(labelsAt("fn f() { for a $0 }")).toEqual(["in"]);
    expect(labelsAt("fn f() -> Int $0 { 1 }")).toEqual(["requires", "ensures", "intent"]);
    expect(labelsAt('fn f() intent "a"\n    re$0\n{ }')).toEqual(["requires", "ensures"]);
  });

  it("start statements only where one can stand", () => {
    expect(keywordsAt("fn f() { $0 }")).toEqual(expect.arrayContaining(["let", "for", "if"]));
    expect(keywordsAt("fn f() { 1 + $0 }")).toContain("if");
    expect(keywordsAt("fn f() { 1 + $0 }")).not.toContain("let");
    expect(keywordsAt("fn f() { let a = if true { 1 } $0 }")).toContain("else");
    expect(keywordsAt("fn f() { if true { } else { } $0 }")).not.toContain("else");
  });

  it.each([
    ["while true { $0 }", true],
    ["for a in [1] { if true { if true { } else { $0 } } }", true],
    ["if true { $0 }", false],
    ["while true { match 1 { _ => { $0 } } }", false],
    ["while true { let a = if true { $0 } }", false],
  ])("offer `break` as the checker allows it in %j", (body, isOffered) => {
    expect(keywordsAt(`fn f() { ${body} }`).includes("break")).toBe(isOffered);
  });

  it("show the capability that they need", () => {
    expect(itemAt("fn f() { $0 }", "emit").note).toBe("!{ui.render}");
  });
});

describe("capabilities", () => {
  it("are those not yet listed, the needed ones first", () => {
    const items = itemsAt('fn f() !{net, $0} { net_fetch("a") random_int(1, 2) }', ",");
    expect(items[0]).toMatchObject({ label: "random", note: "needed by random_int" });
    expect(items.map(({ label }) => label)).not.toContain("net.fetch");
    expect(items).toHaveLength(10);
  });

  it.each([
    ["fn f() !{$0} {}", "fn f() !{actor.send} {}"],
    ["fn f() !{actor.$0} {}", "fn f() !{actor.send} {}"],
    ["fn f() !{random, act$0or.spawn} {}", "fn f() !{random, actor.send} {}"],
    ["fn f() !{act$0", "fn f() !{actor.send"],
  ])("replace the whole dotted name in %j", (source, result) => {
    expect(picked(source, "actor.send")).toBe(result);
  });
});

describe("names in strings", () => {
  it.each(['import "$0"', 'import "acme-h$0ttp"', 'import "ac$0', "import $0", "import acme-$0"])(
    "are packages in %j",
    (line) => {
      expect(picked({ ...LIBRARY, "main.ax": `${line}\nfn main() {}` }, "acme-http")).toBe(
        'import "acme-http"\nfn main() {}',
      );
    },
  );

  it("show what a package requires, and leave out those that are imported", () => {
    expect(itemAt({ ...LIBRARY, "main.ax": 'import "$0"' }, "acme-http").note).toBe("!{net.fetch}");
    expect(labelsAt({ ...LIBRARY, "main.ax": 'import "acme.http"\nimport "$0"' })).toEqual([]);
  });

  it.each(['step_input("$0") }', 'step_input("pa$0', 'let a = step_input( "pa$0ge" ) }'])(
    "are what the step can read in %j",
    (body) => {
      expect(labelsAt({ ...WORKFLOW, "main.ax": `fn main() { ${body}` })).toEqual(["page", "fetch"]);
    },
  );
});

it.each([
  "// a$0\nfn f() {}",
  "fn f(a: Int) { a // see a.$0\n}",
  'fn f(a: Int) { "a $0" }',
  'fn f(a: Int) { "a $0\n}',
  'fn f(a: Int) { "one\n$0two" }',
  'fn f(a: Int) { "a"$0 }',
  'fn f() intent "$0" {}',
  "fn f() { 1$0 }",
  "fn f() { 1.$0 }",
  "fn $0",
  "fn na$0me() {}",
  "fn f($0) {}",
  "fn f(a: Int, b$0",
  "fn f() { let mut a$0 = 1 }",
  "fn f() { for $0 }",
  "type Po$0",
  "type Point { $0 }",
  "enum Shape { A, $0 }",
])("offers nothing in %j", (source) => {
  expect(labelsAt(source)).toEqual([]);
});

it.each([
  ["fn f() {$0}", "{"],
  ["fn f(a:$0) {}", ":"],
  ["fn f(a: Int) { f(a,$0) }", ","],
  [`${TYPES}fn f(p: Point) { Point { ..$0 } }`, "."],
])("stays closed when %j was just typed", (source, trigger) => {
  expect(labelsAt(source, trigger)).toEqual([]);
  expect(labelsAt(source)).not.toEqual([]);
});

describe("snippets", () => {
  const snippetsAt = (text) => itemsAt(text).filter(({ kind }) => kind === "snippet");

  /** With each placeholder at its default. */
  function expand(snippet) {
    const text = snippet.replaceAll("\t", "    ");
    const defaultOf = (number) => text.match(new RegExp(`\\$\\{${number}:(\\w+)\\}`))?.[1] ?? "";
    const filled = text
      .replace(/\$(\d)/g, (_, number) => defaultOf(number))
      .replace(/\$\{\d[:|]([^},]*)[^}]*\}/g, "$1");
    return filled.split("\n").filter((line) => line.trim() !== "");
  }

  it.each(snippetsAt("$0"))("$label is a declaration in the standard layout", ({ snippet }) => {
    const text = `${expand(snippet).join("\n")}\n`;
    expect(format(parse(text))).toBe(text);
  });

  it.each(snippetsAt("fn f() {\n$0\n}"))("$label is a statement in the standard layout", ({ snippet }) => {
    const text = `${["fn f() {", ...expand(snippet).map((line) => `    ${line}`), "}"].join("\n")}\n`;
    expect(format(parse(text))).toBe(text);
  });

  it("are those that fit the place, and none stands before the rest of a construct", () => {
    const labels = (text) =>
      snippetsAt(text)
        .map(({ label }) => label)
        .join(" ");
    expect(labels("ma$0")).toBe("fn fncap main step fncontract type enum import");
    expect(labels("fn f() { $0 }")).toBe("let for while if match matchoption matchresult");
    expect(labels("fn f() { let a = $0 }")).toBe("if match matchoption matchresult");
    expect(labels("fn f() { i$0 true { } }")).toBe("");
  });
});

describe("nothing is offered", () => {
  it("anywhere in a string or a comment", () => {
    const marked = `// «type it»\nfn f() -> String\nintent "«do it»" {\n  // «let io»\n  let a = llm_call("«Fix it, if \\" type\nfor io»", "«m»") // «match»\n  a ++ "«unclosed if»\n}`;
    const text = marked.replace(/[«»]/g, "");
    let isInside = false;
    let offset = 0;
    for (const character of marked) {
      if (character === "«" || character === "»") isInside = character === "«";
      else offset++;
      if (isInside)
        expect(labelsAt(`${text.slice(0, offset)}$0${text.slice(offset)}`), text.slice(0, offset)).toEqual([]);
    }
  });

  it.each([
    "fn m$0",
    "export fn m$0",
    "fn m$0() {}",
    "fn f(m$0",
    "fn f(a: Int, m$0) {}",
    "type M$0",
    "type T { m$0 }",
    "type T {\n  a: Int,\n  m$0\n}",
    "enum M$0",
    "enum E { A, M$0 }",
    "module m$0",
    "fn f() { let mut m$0 }",
    "fn f() { let m$0 = 1 }",
    "fn f() { let m$0: Int = 1 }",
    "fn f() { for m$0 }",
    "fn f() { for m$0 in [1] {} }",
    `${TYPES}fn f(a: Option<Shape>) { match a { Some(c$0) => 1 } }`,
  ])("where a new name is being written: %s", (text) => {
    expect(labelsAt(text)).toEqual([]);
  });

  it("but `mut` after `let`", () => {
    expect(labelsAt("fn f() {\n  let m$0\n}")).toEqual(["mut"]);
  });

  it("that the next word could still match", () => {
    const items = itemsAt(`${TYPES}fn f() -> Shape { l$0 }`);
    expect(items.map((item) => item.filterText ?? item.label).filter((text) => /\s/.test(text))).toEqual([]);
  });
});

it("a completed call opens the help for what is still to be filled in", () => {
  const opens = (label) => itemAt(`${TYPES}fn two(a: Int) {}\nfn none() {}\nfn f() -> Shape { $0 }`, label).opens;
  expect(["two", "Shape::Circle", "step_input", "none"].map(opens)).toEqual([
    "signature",
    "signature",
    "completions",
    undefined,
  ]);
});
