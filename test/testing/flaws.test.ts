import { expect, it } from "vitest";
import { messagesOf } from "./harness";

const SUBJECT = `fn is_odd(n: Int) -> Bool { n % 2 == 1 }
fn save() -> Result<Int, String> !{fs.write} { if fs_write("a", "") { Err("no") } else { Ok(1) } }`;
const messagesFor = (tests) => messagesOf({ "a.ax": SUBJECT, "a_test.ax": tests });

it.each([
  ["() { 1 == 2 }", "`-> Bool`"],
  ["(n: Int) { (is_odd(n)) }", "`-> Bool`"],
  ["() !{fs.write} { save() }", "`-> Result<Int, String>`"],
  ["() { match 1 { 1 => is_odd(2), _ => true } }", "`-> Bool`"],
  ["() -> Bool { is_odd(2)\n true }", "`assert`"],
  ["() { for n in [1] { if n > 0 { n == 2 } } }", "`assert`"],
])("fails the test %s, which drops its verdict", async (rest, wayOut) => {
  const { test_it, test_other } = await messagesFor(`fn test_it${rest}\nfn test_other() { assert_eq(1, 1) }`);
  expect(test_it).toContain("The test drops this");
  expect(test_it).toContain(wayOut);
  expect(test_other).toBeNull();
});

it.each([
  "() { let _ = is_odd(2) }",
  '() !{fs.write} { fs_write("a", "") }',
  "() !{fs.write} { save()\n assert_eq(1, 1) }",
  "() -> Bool { if is_odd(1) { true } else { 1 == 2 } }",
])("passes the test %s", async (rest) => {
  expect(await messagesFor(`fn test_it${rest}`)).toEqual({ test_it: null });
});

it("fails a misnamed test, and leaves helpers alone", async () => {
  const messages = await messagesFor(`fn testOdd() { assert_eq(1, 2) }
fn Test_even() -> Bool { true }
fn odd_test() -> Bool { true }
fn testData() -> Int { 1 }
fn testable() -> Bool { true }
fn testBoth() -> Bool { true }
fn test_it() -> Bool { testBoth() }`);
  const misnamed = expect.stringContaining("Start its name with `test_`");
  expect(messages).toEqual({ testOdd: misnamed, Test_even: misnamed, odd_test: misnamed, test_it: null });
});

it("does not skip the values on which a function fails that `requires` calls", async () => {
  const messages = await messagesFor(`fn is_small(n: Int) -> Bool { 100 / n > 1 }
fn twice(n: Int) -> Int requires n > 0 { n * 2 }
fn test_crash(n: Int) -> Bool requires is_small(n) { true }
fn test_unmet(n: Int) -> Bool requires twice(n) > 0 { n > 0 }`);
  expect(messages).toEqual({ test_crash: expect.stringMatching(/DivisionByZero.*n = 0/s), test_unmet: null });
});
