import { expect, test } from "vitest";
import { afterFix, checkSource, onlyFinding } from "./support";

test("only a let mut can be assigned, and one missing mut is one finding", () => {
  checkSource(`
    fn a() { let n = 1 n = 2 n = 3 }
    //                 ^ error immutable-assignment
    fn b(n: Int) { n = 2 }
    //             ^ error immutable-assignment
    fn c() { for n in [1] { n = 2 } }
    //                      ^ error immutable-assignment
    fn d(o: Option<Int>) { match o { Some(n) => { n = 2 } None => {} } }
    //                                            ^ error immutable-assignment
    fn e() { a = 1 }
    //       ^ error immutable-assignment
    fn f(n: Int) { let mut n = n { let n = 1 } n = 2 }
  `);
});

test.each([
  ["fn main() { let n = 1 n = 2 n = 3 }", "fn main() { let mut n = 1 n = 2 n = 3 }"],
  ["fn main(n: Int) {\r\n\tif true { n = 2 }\r\n}", "fn main(n: Int) {\r\n\tlet mut n = n\r\n\tif true { n = 2 }\r\n}"],
  ["fn main() { for n in [1] { n = 2 } }", "fn main() { for n in [1] { let mut n = n n = 2 } }"],
  ["fn main() { match 1 { n => { n = 2 } } }", "fn main() { match 1 { n => { let mut n = n n = 2 } } }"],
])("the fix: %j", (text, fixed) => {
  expect(afterFix(text)).toBe(fixed);
});

test("only adding mut is safe", () => {
  expect(onlyFinding("fn main() { let n = 1 n = 2 }").fixes()[0].kind).toBe("safe");
  expect(onlyFinding("fn main(n: Int) { n = 2 }").fixes()[0].kind).toBe("choice");
});

test("in a library, it says which command mends them all", () => {
  const text = "fn count() { let n = 1 n = 2 }";
  expect(onlyFinding({ "libs/std-json/src/core.ax": text }).message).toContain("`boruna check --fix`");
  expect(onlyFinding(text).message).not.toContain("--fix");
});
