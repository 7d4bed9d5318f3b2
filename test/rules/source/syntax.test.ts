import { expect, test } from "vitest";
import { createChecker } from "../../../server/rules/checker";
import { fixture } from "../../support/fixture";
import { afterFix, checkSource, onlyFinding, sourceFindings } from "./support";

test("a broken function has its syntax error alone, and leaves the others checked", () => {
  checkSource(`
    fn broken(n: Int) -> Int { let = missing }
    //                             ^ error syntax
    fn wrong() -> Int { "seven" }
    //                  ^^^^^^^ error type-mismatch
    fn main() -> Int { broken(1) + broken("a") }
    //                                    ^^^ error type-mismatch
  `);
});

test.each([
  "fn total(a: Int, b: ) -> Int { a } fn main() -> String { total(1, 2, 3) }",
  "fun total() { 1 }\nfn main() -> Int { total() }",
  "type Point { x: Int, 5 }\nfn main() -> Int { Point { x: 1, y: 2 }.y }",
  "enum Side { Left, 5 }\nfn main(side: Side) -> Int { match side { Right => 1 } }",
])("a broken declaration causes nothing where it is used: %j", (text) => {
  expect(onlyFinding(text).rule).toBe("syntax");
});

test("the lexer's errors and the parser's have their own codes", () => {
  expect(sourceFindings("fn a() { 1 # 2 }\nfn b() { let }").map(({ code }) => code)).toEqual(["E001", "E002"]);
});

test("a source file that cannot be read is an error, not a clean file", () => {
  const { files, fresh, id } = fixture({ "main.ax": "" });
  const { read } = files;
  files.read = (file) => (file === id("main.ax") ? { kind: "unreadable", reason: "it is not UTF-8" } : read(file));
  expect(createChecker(fresh()).findingsIn(id("main.ax"))).toMatchObject([
    { rule: "syntax", severity: "error", message: "`main.ax` cannot be read: it is not UTF-8." },
  ]);
});

test.each([
  ["fn f() -> Int {\n  let n = 1; // one\n  n\n}", "fn f() -> Int {\n  let n = 1 // one\n  n\n}", "safe"],
  ["fn f() { f(); }", "fn f() { f() }", "safe"],
  ["type A { n: Int };\nfn f() {}", "type A { n: Int }\nfn f() {}", "safe"],
  ["fn f() -> Int {\r\n\tlet n = 1; -n\r\n}", "fn f() -> Int {\r\n\tlet n = 1\r\n\t-n\r\n}", "choice"],
  ["fn f() {\n  let n = 1;\n    -2\n}", "fn f() {\n  let n = 1\n    -2\n}", "choice"],
])("a `;` has a fix, which is safe unless two statements could become one: %j", (text, fixed, kind) => {
  expect(onlyFinding(text).fixes()[0].kind).toBe(kind);
  expect(afterFix(text)).toBe(fixed);
});
