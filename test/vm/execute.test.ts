import { expect, test } from "vitest";
import { setOf } from "../../server/capabilities/capability-set";
import { toTaggedJson } from "../../server/vm/convert/tagged";
import { EventLog } from "../../server/vm/event-log";
import { repeatedExecute } from "../../server/vm/execute";
import { programOf, run, shown } from "./harness";

test.each([
  ["operands keep their value when a later one assigns", "{ let mut n = 1 [n, n + { n = 5 n }, n] }", "[1, 6, 5]"],
  ["an Int beside a Float is converted", "[7 / 2 + 0.5, 0.5 + 9007199254740993]", "[3.5, 9007199254740992.0]"],
  ["an Int is never -0", "[0 * -5 * 1.0, -1 / 2 * 1.0, -4 % 2 * 1.0, -0 * 1.0]", "[0.0, 0.0, 0.0, 0.0]"],
  ["a Float divisor of zero fails", "1.0 / -0.0", "division by zero"],
  ["a NaN makes a value differ from itself", '{ let v = [__builtin_float_parse("nan")] v == v }', "false"],
  ["functions are equal to themselves alone", "[Some(one) == Some(one), one == two]", "[true, false]"],
  ["a match that nothing fits fails", "match 3 { 1 => 1 }", "no match found for value"],
  ["a jump may stand where a value is expected", "[early(true), early(false)]", "[1, 12]"],
  ["values of a type that nothing decides cause no trouble", "{ for x in [] { __builtin_debug(x) } [] == [] }", "true"],
])("%s", async (_name, expression, expected) => {
  const declarations = `fn one() -> Int { 1 } fn two() -> Int { 2 }
    fn early(leaves: Bool) -> Int { 10 + if leaves { list_len([2, { return 1 }]) } else { 2 } }`;
  expect(await shown(expression, declarations)).toBe(expected);
});

test.each([
  ["P { n: 1, text: long(), inner: Some(1.5) }", "P { n: 1, text: long(), inner: Some(1.5) }", true],
  ['P { n: 1, text: "a", inner: None }', 'P { n: 1, text: "b", inner: None }', false],
  ['P { n: 1, text: "a", inner: None }', 'P { n: 1, text: "a", inner: Some(0.0) }', false],
  ['P { n: 1, text: "a", inner: float_parse("nan") }', 'P { n: 1, text: "a", inner: float_parse("nan") }', false],
  ["Some(9007199254740993)", "Some(9007199254740992 + 1)", true],
  ["Some(9007199254740993)", "Some(9007199254740992)", false],
  ["Either::Left(1)", "Either::Right(1)", false],
  ["Either::Right(1)", "Either::Right(2)", false],
  ["Either::Neither", "list_get([Either::Neither], 0)", true],
  ["Some(Some(Some(1)))", "Some(Some(Some(2)))", false],
  ['{"a": 1, "b": 2}', 'map_remove({"c": 0, "b": 2, "a": 1}, "c")', true],
  ['{"a": 1, "b": 2}', '{"a": 1, "c": 2}', false],
  ["long()", "long()", true],
  ["9007199254740993", "9007199254740992 + 1", true],
  ["float_round(0.0) * -1.0", "0.0", true],
])("%s == %s is %s, alone, in a list and for list_contains", async (left, right, expected) => {
  const declarations = `type P { n: Int, text: String, inner: Option<Float> } enum Either { Left(Int), Right(Int), Neither }
    fn long() -> String { let mut text = "é" while string_len(text) < 20000 { text = text ++ text } text }`;
  const forms = `{ let a = ${left} let b = ${right} let all = [a == b, [a] == [b], list_contains([a], b)] all }`;
  expect(await shown(forms, declarations)).toBe(`[${expected}, ${expected}, ${expected}]`);
});

test.each([3, 64, 65, 300])(
  "a record of %i fields is copied with changes, compared, written and read",
  async (count) => {
    const fields = (value) => Array.from({ length: count }, (_, index) => `f${index}: ${value(index)}`).join(", ");
    const last = `f${count - 1}`;
    const { printed, text } = await run(`type R { ${fields(() => "Int")} }
    fn main() -> List<Bool> {
      let old = R { ${fields((index) => index)} }
      let new = debug(R { ..old, ${last}: old.f1 - 2, f0: old.${last} })
      let read: Result<R, String> = json_decode(json_encode(new))
      let all = [read == Ok(new), new != old, R { ..new, f0: 0, ${last}: ${count - 1} } == old]
      all
    }`);
    const changed = (index) => (index === 0 ? count - 1 : index === count - 1 ? -1 : index);
    expect([printed, text]).toEqual([[`R { ${fields(changed)} }`], "[true, true, true]"]);
  },
);

test("each call has its own copy of a Float that a loop changes", async () => {
  const declaration = `fn sum(depth: Int) -> Float {
      let mut total = 0.25
      for turn in [1, 2] { total = total + if depth > 0 { sum(depth - 1) } else { total = 9.0 1.0 } }
      total
    }`;
  expect(await shown("sum(1)", declaration)).toBe("4.75");
});

test("fields are evaluated as written, but after a spread in order of declaration", async () => {
  const { printed } = await run(`type P { x: Int, y: Int }
    fn main() -> P {
      let p = P { y: __builtin_debug(1), x: __builtin_debug(2) }
      P { ..__builtin_debug(p), y: __builtin_debug_msg("y", 3), x: __builtin_debug_msg(Some("x"), 4) }
    }`);
  expect(printed).toEqual(["1", "2", "P { x: 2, y: 1 }", 'Some("x") 4', "y 3"]);
});

test.each([
  ['f(0, "é")', '"precondition 2 failed in `f`" [counterexample: (0, "é")]'],
  ['f(1, "")', '"postcondition 1 failed in `f`" [counterexample: (1, "")]'],
  ['f(2, "")', "5"],
])("contracts guard %s, early returns too", async (call, expected) => {
  const declaration = `fn f(n: Int, s: String) -> Int requires true ensures result > twice requires n > 0 {
      let twice = n * 2
      if n == 1 { return 0 }
      let more = twice + 1
      more
    }`;
  expect(await shown(call, declaration)).toBe(expected);
});

test("an error has its position and the call stack, through a library", async () => {
  const libraries = { lib: "// A library.\nfn share(n: Int) -> Int { 10 / n }" };
  const source = 'import "lib"\nfn main() -> Int { 1 + share(0) }';
  const { error } = await run(source, { libraries });
  const inLibrary = { file: "/libs/lib.ax", start: 43, end: 44 };
  expect(error).toMatchObject({ kind: "DivisionByZero", retryClass: "runtime_error", location: inLibrary });
  expect(error.stack).toEqual([
    { function: "share", location: inLibrary },
    { function: "main", location: { file: "/project/main.ax", start: 36, end: 44 } },
  ]);
});

test("types and functions are numbered with imports first, and identical types are one", async () => {
  const libraries = { lib: "enum A { X } type Same { f: Fn() -> Int } fn main() { } fn id(s: Same) -> Same { s }" };
  const source = `import "lib" type Same { f: Fn() -> Int } type Own { s: Same } fn one() -> Int { 1 }
    fn main() -> Own { Own { s: id(Same { f: one }) } }`;
  expect(toTaggedJson((await run(source, { libraries })).value)).toBe(
    '{"Record":{"type_id":3,"fields":[{"Record":{"type_id":1,"fields":[{"FnRef":1}]}}]}}',
  );
});

test("each parameter of main is one `step.input` call, whose answer may have to be waited for", async () => {
  const handle = async ({ arguments: [name] }) => ({ count: 2, names: ["a"] })[name];
  const source = "fn main(count: Int, names: List<String>) -> Int { count + list_len(names) }";
  expect(await run(source, { handle, waiting: setOf("step.input") })).toMatchObject({
    text: "3",
    handled: ["step.input", "step.input"],
  });
});

test("a repeated call has its own events and its own depth", async () => {
  const program = programOf(`fn down(n: Int) { if n > 0 { down(n - 1) } }
    fn child() { let n: Int = receive down(n) }
    fn main(depth: Int) !{actor.spawn, actor.send} { let to = spawn child send to depth }`);
  const outcomes = async (execute) => {
    const all = [];
    for (const depth of [300, 1, 300]) {
      const log = new EventLog({ everyEvent: true });
      const { passedReferenceDepth, steps } = await run(program, { execute, log, handle: () => depth });
      all.push({ passedReferenceDepth, steps, events: log.takeEvents() });
    }
    return all;
  };
  const expected = await outcomes(undefined);
  expect(expected.map(({ passedReferenceDepth }) => passedReferenceDepth)).toEqual([true, false, true]);
  expect(await outcomes(repeatedExecute())).toEqual(expected);
});
