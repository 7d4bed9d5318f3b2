import { expect, test } from "vitest";
import { afterFix, checkSource, onlyFinding } from "./support";

test.each([
  ["Int", "1 => 1, 2 => 2, 1 => 3, _ => 4", "1 => 1, 2 => 2, _ => 4"],
  ["Int", "other => 1, 2 => 2", "other => 1, "],
  ["Option<Int>", "Some(n) => 1, Some(2) => 2, None => 3", "Some(n) => 1, None => 3"],
  [
    "Option<Bool>",
    "Some(true) => 1, Some(false) => 2, Some(_) => 3, None => 4",
    "Some(true) => 1, Some(false) => 2, None => 4",
  ],
  ["Bool", "\r\n\ttrue => 1,\r\n\tfalse => 2,\r\n\t_ => 3,\r\n", "\r\n\ttrue => 1,\r\n\tfalse => 2,\r\n"],
])("an arm of %s that earlier ones cover is a warning, and can be removed: %j", (type, arms, left) => {
  const program = (body) => `fn main(value: ${type}) { match value {${body}} }`;
  expect(onlyFinding(program(arms))).toMatchObject({ rule: "unreachable-arm", severity: "warning" });
  expect(afterFix(program(arms))).toBe(program(left));
});

test("an arm that takes any new value is reached", () => {
  checkSource(`
    fn main(o: Option<Int>) { match o { Some(1) => 1, Some(_) => 2, _ => 3 } }
  `);
});

test.each([
  ["enum Light { Red, Green } fn f(light: Light) { match light { red => 1, Green => 2 } }", "`Light::Red`"],
  ["fn f(n: Int, limit: Int) { match n { limit => 1, _ => 2 } }", "compares with nothing"],
])("a name that takes every value is explained: %s", (text, words) => {
  expect(onlyFinding(text).message).toContain(words);
});
