import { expect, test } from "vitest";
import { afterFix, checkSource, onlyFinding, sourceFindings } from "./support";

test("a name ends with its block, loop or arm", () => {
  checkSource(`
    fn a() -> Int { if true { let inner = 1 } inner }
    //                                        ^^^^^ error unknown-name
    fn b() -> Int { for item in [1] { } item }
    //                                  ^^^^ error unknown-name
    fn c(o: Option<Int>) -> Int { match o { Some(v) => v, None => v } }
    //                                                            ^ error unknown-name
    fn d() -> Int { let own = own + 1 own }
    //                        ^^^ error unknown-name
    fn e(n: Int) -> Int { let n = [n] { let n = "inner" } list_len(n) }
  `);
});

test("types and variants must exist, and JavaScript's names do not", () => {
  checkSource(`
    enum Color { Red, Blue }
    type Pen { ink: List<Colour> }
    //                   ^^^^^^ error unknown-name
    fn a(p: valueOf) -> Int { constructor }
    //      ^^^^^^^ error unknown-name
    //                        ^^^^^^^^^^^ error unknown-name
    fn b() -> Color { Color::Green }
    //                       ^^^^^ error unknown-name
    fn c(k: Color) -> Int { match k { Rde => 1, Blue => 2 } }
    //                                ^^^ error unknown-name
    fn d(o: Option<Int>) -> Int { match o { Nothing => 1, Some(n) => n } }
    //                                      ^^^^^^^ error unknown-name
    fn e() -> Int { Brush { width: 1 }.width }
    //              ^^^^^ error unknown-name
  `);
});

test("an unknown name causes nothing where its value goes", () => {
  checkSource(`
    fn main() -> Int {
        let base = price_of("tea", receive)
    //             ^^^^^^^^ error unknown-name
        for item in base.items { match item { Some(Big(n)) => n.size, _ => base(1) } }
        if base * 2 > 3 && !base { base } else { -base }
    }
  `);
});

test("ensures sees the lets that every return has passed", () => {
  checkSource(`
    fn a(n: Int) -> Int ensures result >= low { let low = n low }
    fn b(n: Int) -> Int ensures result >= low { if n > 0 { return n } let low = 0 low }
    //                                    ^^^ error unknown-name
    fn c(n: Int) -> Int requires result > 0 { n }
    //                           ^^^^^^ error unknown-name
  `);
});

test("an import does not bring its main", () => {
  checkSource({
    "libs/left/src/core.ax":
      "type Note { a: Int } type Tag { a: Int } fn edition() -> Note { Note { a: 1 } } fn main() {}",
    "libs/right/src/core.ax": "type Note { a: Int } type Tag { b: Int } fn edition() {} fn read(note: Note) {}",
    "main.ax": `
    import "left"
    fn run() { main() }
    //         ^^^^ error unknown-name
  `,
  });
});

test.each([
  ["fn main() { let f = list_len }", "can only be called"],
  ["type Point { x: Int } fn main() { Point }", "Write `Point { … }`"],
  ["fn main() { let a = b let b = 1 }", "only after its declaration"],
  ["fn main(n: Int) { match n { Other => 1 } }", "starts in lower case"],
  ["fn main(o: Option<Int>) { match o { Som => 1 } }", "It has `Some` and `None`"],
  ["fn main() { Option::Nothing }", "Write `Some`, `None`"],
])("the message names the way out: %s", (text, words) => {
  expect(onlyFinding(text).message).toContain(words);
});

test.each([
  ["fn main(total: Int) -> Int { totl }", "fn main(total: Int) -> Int { total }"],
  ['fn main() -> Int { strnig_len("a") }', 'fn main() -> Int { string_len("a") }'],
  ["fn main() -> Bool { True }", "fn main() -> Bool { true }"],
  ["fn main() -> Option<Int> { null }", "fn main() -> Option<Int> { None }"],
  ["fn main(n: int) {}", "fn main(n: Int) {}"],
  ["fn main(n: i64) {}", "fn main(n: Int) {}"],
  ["enum Color { Red } fn main() -> Color { Red }", "enum Color { Red } fn main() -> Color { Color::Red }"],
  ["enum Color { Red } fn main() -> Color { Color::Rde }", "enum Color { Red } fn main() -> Color { Color::Red }"],
  ["fn main() { count = 1 }", "fn main() { let mut count = 1 }"],
])("the fix takes the suggestion: %j", (text, fixed) => {
  expect(afterFix(text)).toBe(fixed);
});

test("thousands of unknown names are all reported, and only the first get a search", () => {
  const text = Array.from({ length: 5000 }, (_, n) => `fn known_${n}() { knwon_${n}() }`).join("\n");
  const findings = sourceFindings(text);
  expect(findings).toHaveLength(5000);
  expect(findings[0].message).toContain("`known_0`");
  expect(findings.at(-1).message).not.toContain("Did you mean");
});

test.each([
  ["var n = 1\nn = n + 1\nn", "let mut n = 1\nn = n + 1\nn"],
  ["const n = 1\nn", "let n = 1\nn"],
  ["n = 1\nn = n + 1\nn", "let mut n = 1\nn = n + 1\nn"],
  ["let a = true and false\n1", "let a = true && false\n1"],
  ["let m = { a: 1 }\n1", 'let m = { "a": 1 }\n1'],
  ['len("abc")', 'string_len("abc")'],
  ["len([1])", "list_len([1])"],
  ["parse_int(str(1))", "parse_int(int_to_string(1))"],
])("a habit from another language is one finding, with its fix: %s", (before, after) => {
  const main = (body) => `fn main() -> Int { ${body} }`;
  onlyFinding(main(before));
  expect(afterFix(main(before)).trim()).toBe(main(after));
});

test.each(["1e3", "1_000", "0x10"])("%s is explained as a number", (number) => {
  expect(onlyFinding(`fn main() -> Int { ${number} }`).message).toContain("decimal digits");
});

test.each([
  ["if true { } elif false { }", "Write `else if`"],
  ['throw "bad"', "Return a `Result`"],
  ["let n = await main()", "gives its result directly"],
  ["let n = new + 1", "no variable named `new`"],
])("a keyword of another language is told from a variable: %s", (body, advice) => {
  expect(onlyFinding(`fn main() { ${body} }`).message).toContain(advice);
});

test.each([
  ['http_get("https://example.com")', "`net_fetch`"],
  ['fetch("https://example.com")', "`net_fetch`"],
  ['http_post("https://example.com", "{}")', "`net_request`"],
  ['db_query("select 1")', "`fn db_query(sql: String) -> List<Row> !{db.query} {}`"],
  ['print("hello")', "`debug`"],
  ["len([1])", "`list_len`"],
  ['len("a")', "`string_len`"],
  ['len({"a": 1})', "`map_len`"],
  ['read_file("a.txt")', "`fs_read`"],
  ['json_parse("1")', "`json_decode`"],
  ["range(0, 3)", "`list_range`"],
  ["now()", "`time_now`"],
])("the guessed call %s points to %s", (call, advice) => {
  expect(onlyFinding(`fn main() { ${call} }`).message).toContain(advice);
});
