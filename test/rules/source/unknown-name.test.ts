import { expect, test } from "vitest";
import { afterFix, checkFindings, onlyFinding, sourceFindings } from "./support";

test("a name ends with its block, loop or arm", () => {
  checkFindings(`
    fn a() -> Int { if true { let inner = 1 } inner }
    //                                        ^^^^^ unknown-name
    fn b() -> Int { for item in [1] { } item }
    //                                  ^^^^ unknown-name
    fn c(o: Option<Int>) -> Int { match o { Some(v) => v, None => v } }
    //                                                            ^ unknown-name
    fn d() -> Int { let own = own + 1 own }
    //                        ^^^ unknown-name
    fn e(n: Int) -> Int { let n = [n] { let n = "inner" } list_len(n) }
  `);
});

test("types and variants must exist, and JavaScript's names do not", () => {
  checkFindings(`
    enum Color { Red, Blue }
    type Pen { ink: List<Colour> }
    //                   ^^^^^^ unknown-name
    fn a(p: valueOf) -> Int { constructor }
    //      ^^^^^^^ unknown-name
    //                        ^^^^^^^^^^^ unknown-name
    fn b() -> Color { Color::Green }
    //                       ^^^^^ unknown-name
    fn c(k: Color) -> Int { match k { Rde => 1, Blue => 2 } }
    //                                ^^^ unknown-name
    fn d(o: Option<Int>) -> Int { match o { Nothing => 1, Some(n) => n } }
    //                                      ^^^^^^^ unknown-name
    fn e() -> Int { Brush { width: 1 }.width }
    //              ^^^^^ unknown-name
  `);
});

test("an unknown name causes nothing where its value goes", () => {
  checkFindings(`
    fn main() -> Int {
        let base = price_of("tea", receive)
    //             ^^^^^^^^ unknown-name
        for item in base.items { match item { Some(Big(n)) => n.size, _ => base(1) } }
        if base * 2 > 3 && !base { base } else { -base }
    }
  `);
});

test("ensures sees the lets that every return has passed", () => {
  checkFindings(`
    fn a(n: Int) -> Int ensures result >= low { let low = n low }
    fn b(n: Int) -> Int ensures result >= low { if n > 0 { return n } let low = 0 low }
    //                                    ^^^ unknown-name
    fn c(n: Int) -> Int requires result > 0 { n }
    //                           ^^^^^^ unknown-name
  `);
});

test("an import does not bring its main", () => {
  checkFindings({
    "libs/left/src/core.ax":
      "type Note { a: Int } type Tag { a: Int } fn edition() -> Note { Note { a: 1 } } fn main() {}",
    "libs/right/src/core.ax": "type Note { a: Int } type Tag { b: Int } fn edition() {} fn read(note: Note) {}",
    "main.ax": `
    import "left"
    fn run() { main() }
    //         ^^^^ unknown-name
  `,
  });
});

test.each([
  ["fn main() { let f = list_len }", "can only be called"],
  ["type Point { x: Int } fn main() { Point }", "Write `Point { … }`"],
  ["fn main() { let a = b let b = 1 }", "only after its declaration"],
  ["fn main(n: Int) { match n { Other => 1 } }", "starts in lower case"],
  ["fn main() { Option::Nothing }", "Write `Some`, `None`"],
])("the message names the way out: %s", (text, words) => {
  expect(onlyFinding(text).message).toContain(words);
});

test.each([
  ["fn main(total: Int) -> Int { totl }", "fn main(total: Int) -> Int { total }"],
  ['fn main() -> Int { string_len("a") }', 'fn main() -> Int { __builtin_string_len("a") }'],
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
