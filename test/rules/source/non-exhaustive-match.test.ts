import { expect, test } from "vitest";
import { afterFix, checkSource, onlyFinding } from "./support";

test("a match must cover every value, at any depth", () => {
  checkSource(`
    enum Tier { Free, Paid(Bool) }
    enum Nothing {}
    fn a(t: Tier) { match t { Free => 1, Paid(true) => 2 } }
    //              ^^^^^ error non-exhaustive-match
    fn b(t: Tier) { match t { Free => 1, Paid(true) => 2, Paid(false) => 3 } }
    fn c(r: Result<Unit, Option<Int>>) { match r { Ok(()) => 1, Err(None) => 2, Err(other) => 3 } }
    fn d(n: Nothing) -> Int { match n {} }
  `);
});

test.each([
  ["Option<Result<Bool, String>>", "Some(Ok(true)) => 1", "error", "`Some(Ok(false))`, `Some(Err(_))` and `None`"],
  ["Option<Int>", "Some(1) => 1, None => 0", "error", "`Some(_)`"],
  ["Bool", "", "error", "`true` and `false`"],
  ["Int", "1 => 1", "warning", "every `Int`"],
  ["String", '"a" => 1', "warning", "every `String`"],
  ["Float", "1.5 => 1", "warning", "every `Float`"],
])("the gaps in %s with `%s` are named", (type, arms, severity, gaps) => {
  const finding = onlyFinding(`fn main(value: ${type}) { match value { ${arms} } }`);
  expect(finding).toMatchObject({ severity, code: "E005", message: expect.stringContaining(gaps) });
});

test.each([
  [
    "fn main(b: Bool) -> Int { match b { true => 1 } }",
    "fn main(b: Bool) -> Int { match b { true => 1, false => 0 } }",
  ],
  [
    "fn main(b: Bool) -> Int { match b { true => { return 1 } } }",
    "fn main(b: Bool) -> Int { match b { true => { return 1 }, false => { return 0 } } }",
  ],
  [
    "fn main(o: Option<Int>) {\r\n\tmatch o {\r\n\t}\r\n}",
    "fn main(o: Option<Int>) {\r\n\tmatch o {\r\n\t\tSome(_) => {},\r\n\t\tNone => {},\r\n\t}\r\n}",
  ],
  [
    'fn main(n: Int) -> String {\n  match n {\n    1 => "one" // first\n  }\n}',
    'fn main(n: Int) -> String {\n  match n {\n    1 => "one", // first\n    _ => "",\n  }\n}',
  ],
  [
    "enum E { A, b } fn main(e: E) { match e { A => 1, } }",
    "enum E { A, b } fn main(e: E) { match e { A => 1, E::b => {}, } }",
  ],
])("the fix adds the arms: %j", (text, fixed) => {
  expect(afterFix(text)).toBe(fixed);
});
