import { describe, expect, it } from "vitest";
import { toMarkdown, toPlainText } from "../../server/ide/markup";
import { hover } from "../../server/ide/source/hover";
import { signatureHelp } from "../../server/ide/source/signature-help";
import { LIBRARY, WORKFLOW, withCursor, withMarks } from "./cursor";

const hoverAt = (texts) => hover(...withCursor(texts).at);
const textAt = (texts) => toPlainText(hoverAt(texts).contents);

describe("hover", () => {
  it.each(["\n", "\r\n"])("shows a function's signature, contracts, intent, comment and capabilities", (lineEnd) => {
    const source = `// Not about it.

// Rolls a die.
// Fairly.
//
// Never twice.
// boruna-ignore unused-capability: kept for later
export fn roll(sides: Int) -> Int !{random, time}
    intent "pick a side"
    requires sides > 0
    ensures result <= sides
{ random_int(1, sides) }
fn main() { ro$0ll(6) }`;
    expect(toMarkdown(hoverAt(source.replaceAll("\n", lineEnd)).contents)).toBe(`\`\`\`ax
fn roll(sides: Int) -> Int !{time.now, random}
\`\`\`

\`\`\`ax
requires sides > 0
ensures result <= sides
\`\`\`

**Intent:** pick a side

Rolls a die. Fairly.

Never twice.

It may use \`time.now\`, \`random\`. Its callers must declare that too.`);
  });

  it("shows what users wrote as text", () => {
    const markdown = toMarkdown(hoverAt('// ![a](b) <img> `c`\nfn f$0() intent "[d](e)" {}').contents);
    expect(markdown).toContain("!\\[a\\](b) \\<img\\> \\`c\\`");
    expect(markdown).toContain("\\[d\\](e)");
  });

  it.each([
    ["fn f() {\n    // The tally.\n    let mut n = [1]\n    $0n\n}", "let mut n: List<Int>\n\nThe tally."],
    ["// About f.\nfn f(a: Int) { a$0 }", "a: Int"],
    ["fn f() { match Some(1.5) { Some(a$0) => 1 } }", "a: Float"],
    ["fn f() -> Int ensures res$0ult > 0 { 1 }", "result: Int\n\nThe value that the function returns."],
    ["// A place.\ntype P { x: Int }\nfn f(p: P$0) {}", "type P {\n    x: Int,\n}\n\nA place."],
    ["type P {\n    x: Int, // Across.\n    y: Int,\n}\nfn f(p: P) { p.y$0 }", "P.y: Int"],
    ["enum S {\n    // By radius.\n    Circle(Float),\n}\nfn f() { S::Cir$0cle(", "S::Circle(Float)\n\nBy radius."],
    ["fn f(a: Opt$0ion<Int>) {}", "Option<T>\n\nSome(value) or None."],
    ["fn constructor$0() {}", "fn constructor()\n\nIt declares no capability, so it can have no effect."],
  ])("describes the name in %j", (source, text) => {
    expect(textAt(source)).toBe(text);
  });

  it("tells a host function from others", () => {
    expect(textAt("fn ask$0(prompt: String) -> String !{llm.call} {}")).toContain("A host function");
  });

  it.each([
    ["fn f() { em$0it 1 }", "UI output"],
    ["fn f() { let a: Int = rec$0eive }", "next message"],
    ["fn f() { So$0me(1) }", "Option<T>"],
    ["fn f(a: Result<Int, Int>) { match a { Er$0r(why) => 1 } }", "A failure."],
  ])("explains the keyword in %j", (source, words) => {
    expect(textAt(source)).toContain(words);
  });

  it("describes a package, and names it on what it brings", () => {
    expect(textAt({ ...LIBRARY, "main.ax": 'import "acme$0-http"' })).toBe(
      'import "acme-http"\n\nFetches [pages](https://pages.example).\n\nVersion 1.2.0. It and its dependencies require net.fetch.',
    );
    expect(textAt({ ...LIBRARY, "main.ax": 'import "acme-http"\nfn f(p: Page$0) {}' })).toMatch(/package acme.http.$/);
  });

  it("says where a step's input comes from", () => {
    expect(textAt({ ...WORKFLOW, "main.ax": 'fn main() { step_input("pa$0ge") }' })).toBe(
      "Step shape of report gets the result of step fetch (List<Int>), as tagged JSON.",
    );
  });

  it("covers exactly the name, also after text in other scripts", () => {
    const { at, read } = withCursor('fn g() {}\nfn f(abc: String) { "😀é中" ++ a$0bc }');
    expect(withMarks(read("main.ax"), [hover(...at).span])).toContain("++ «abc» }");
  });

  it.each(["fn f() !{actor.se$0nd} {}", "fn f() { // em$0it\n}", 'fn f() { "em$0it" }', "fn f() { no$0pe }", "$0"])(
    "has nothing to say in %j",
    (source) => {
      expect(hoverAt(source)).toBeUndefined();
    },
  );
});

describe("signature help", () => {
  const DECLARED = `fn mix(a: Map<String, Int>, b: Fn(Int, Int) -> Int) {}
enum S { Circle(Float) }
type Rule { check: Fn(Int, Bool) -> Bool }
`;
  const helpAt = (body) => signatureHelp(...withCursor(`${DECLARED}fn f(r: Rule) {\n    ${body}`).at);

  it.each([
    ["mix($0)\n}", "fn mix(«a: Map<String, Int>», b: Fn(Int, Int) -> Int)"],
    ['mix({"a": 1, "b,": [1, 2$0', "fn mix(«a: Map<String, Int>», b: Fn(Int, Int) -> Int)"],
    ["mix(list_get([1, 2], 0), // a, b\n $0", "fn mix(a: Map<String, Int>, «b: Fn(Int, Int) -> Int»)"],
    ["mix(1, list_get(Some(1), (1 + $0", "fn list_get(list: List<T>, «index: Int») -> T"],
    ["mix(1, 2, $0)", "fn mix(a: Map<String, Int>, b: Fn(Int, Int) -> Int)"],
    ["S::Circle($0", "S::Circle(«Float»)"],
    ["r.check(1, $0", "check: Fn(Int, «Bool») -> Bool"],
    ["let g = r.check\n    g($0", "g: Fn(«Int», Bool) -> Bool"],
  ])("marks the parameter in %j", (body, marked) => {
    const { label, parameters, activeParameter } = helpAt(body);
    expect(withMarks(label, parameters.slice(activeParameter, activeParameter + 1))).toBe(marked);
  });

  it.each(["mix(1, 2)$0", "mix$0(1, 2)", "mix(1\n    let a = $0", "mix(nope($0", "}\nfn g(a: Int, $0"])(
    "is absent in %j",
    (body) => {
      expect(helpAt(body)).toBeUndefined();
    },
  );

  it("carries the function's docs", () => {
    const help = signatureHelp(...withCursor({ ...LIBRARY, "main.ax": 'import "acme-http"\nfn f() { load($0' }).at);
    expect(toPlainText(help.documentation)).toContain("Loads one page.");
  });
});
