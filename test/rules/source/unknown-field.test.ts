import { expect, test } from "vitest";
import { afterFix, checkSource } from "./support";

test("a field must be declared, in a read and in a literal", () => {
  checkSource(`
    type Point { x: Int, y: Int }
    type Rule { check: Fn(Int) -> Bool }
    fn a(p: Point) -> Int { p.__proto__.more + p.x }
    //                        ^^^^^^^^^ error unknown-field
    fn b() -> Point { Point { x: 1, why: 2 } }
    //                              ^^^ error unknown-field
    fn c(p: Option<Point>) -> Int { p.x }
    //                                ^ error unknown-field
    fn d(xs: List<Int>, rule: Rule) -> Bool { rule.check(xs.len()) }
    //                                                      ^^^ error unknown-field
  `);
});

test.each([
  [
    "type P { count: Int } fn main() -> P { P { countt: 1 } }",
    "type P { count: Int } fn main() -> P { P { count: 1 } }",
  ],
  ["fn main(xs: List<Int>) { xs.length() }", "fn main(xs: List<Int>) { list_len(xs) }"],
  ["fn main(xs: List<Int>) { xs.push(1) }", "fn main(xs: List<Int>) { list_push(xs, 1) }"],
  ["fn main(s: String) { s.trim() }", "fn main(s: String) { string_trim(s) }"],
  ["fn half(n: Int) {} fn main(n: Int) { n.half() }", "fn half(n: Int) {} fn main(n: Int) { half(n) }"],
])("the fix: %j", (text, fixed) => {
  expect(afterFix(text)).toBe(fixed);
});
