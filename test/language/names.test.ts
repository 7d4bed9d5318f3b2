import { describe, expect, test } from "vitest";
import { namesIn } from "../../server/capabilities/capability-set";
import { closestName } from "../../server/language/suggest";
import { sameType } from "../../server/language/types";
import { check, problemsOf } from "./support";

describe("a call reaches", () => {
  const INT_TO_INT = "fn other(n: Int) -> Int { n }";
  test.each([
    ["a local annotated Fn before a pure builtin", 'fn main(parse_int: Fn(String) -> Int) { parse_int("1") }', "local"],
    [
      "a pure builtin before a function",
      'fn parse_int(s: String) -> Int { 0 } fn main() { parse_int("1") }',
      "builtin",
    ],
    ["a function whose arity the builtin lacks", "fn parse_int() -> Int { 0 } fn main() { parse_int() }", "function"],
    ["step_input before a function", 'fn step_input(s: String) {} fn main() { step_input("a") }', "builtin"],
    ["a function before a capability builtin", "fn time_now() {} fn main() { time_now() }", "function"],
    ["a function before a plain local", `${INT_TO_INT} fn main() { let other = 1 other(2) }`, "function"],
    [
      "a plain local before a capability builtin",
      `${INT_TO_INT} fn main() { let fs_read = other fs_read(2) }`,
      "local",
    ],
  ])("%s", (_, text, kind) => {
    const module = check(text);
    const checked = module.functionNamed("main");
    expect(problemsOf(module)).toEqual([]);
    expect(checked.referentOf(checked.item.body.statements.at(-1).callee).kind).toBe(kind);
    expect(checked.callsValues).toBe(kind === "local");
  });
});

test("uses come in source order, with what each needs", () => {
  const { uses } = check(`
    fn stamp() -> Int !{time} { time_now() }
    fn apply(f: Fn() -> Int) -> Int { f() }
    fn main() -> Int ensures random_int(1, 2) > 0 requires stamp() > 0 {
      let child = spawn stamp
      send child (emit 1)
      let all = [stamp]
      apply((stamp))
    }`).functionNamed("main");
  expect(uses.map((use) => [use.kind, ...namesIn(use.needs)].filter(Boolean).join(" "))).toEqual([
    "builtin random",
    "call time.now",
    "keyword actor.spawn",
    "spawned time.now",
    "keyword actor.send",
    "keyword ui.render",
    "value time.now",
    "call",
    "value time.now",
  ]);
});

test.each([
  ["fn f() -> Int !{db.query} { /* */ }", false],
  ["fn f() -> Int !{db.query} { }", true],
  ["fn f() !{db, db.query} { }", true],
  ["fn f() !{db.query, random} { }", false],
  ["fn f() -> Int !{db.query} { 1 }", false],
  ["fn f() { }", false],
])("whether `%s` is a host function", (text, isHost) => {
  expect(check(text).functions[0].signature.isHost).toBe(isHost);
});

describe("declarations in two files are one type", () => {
  const areOne = (left, right, name = "A") =>
    sameType(check(left).typeNamed(name).type, check(right, { file: "/other.ax" }).typeNamed(name).type);

  test("if they and all that they refer to are identical", () => {
    const [a, b] = ["type A { b: List<B> }", "enum B { End, More(A) }"];
    expect(areOne(`${a} ${b}`, `${b} ${a}`)).toBe(true);
    expect(areOne(`${a} ${b}`, `${a} enum B { More(A), End }`)).toBe(false);
    expect(areOne("type A { x: Int }", "type A { y: Int }")).toBe(false);
    expect(areOne("type A { x: Option<Int> }", "type A { x: List<Int> }")).toBe(false);
  });

  test("however long the chain of records", () => {
    const chain = (last) =>
      `${Array.from({ length: 10_000 }, (_, n) => `type T${n} { a: T${n + 1}, b: T${n + 1} }`).join("\n")} type T10000 { end: ${last} }`;
    expect(areOne(chain("T5000"), chain("T5000"), "T0")).toBe(true);
    expect(areOne(chain("Int"), chain("Bool"), "T0")).toBe(false);
  });
});

test.each([
  ["lenght", "length"],
  ["LENGTH", "length"],
  ["Rde", "Red"],
  ["string_len", "__builtin_string_len"],
  ["__builtin_list_get", "list_get"],
  ["y", undefined],
  ["colour_of", undefined],
])("the name closest to %s is %s", (name, closest) => {
  expect(closestName(name, ["x", "Red", "length", "list_get", "__builtin_string_len"])).toBe(closest);
});
