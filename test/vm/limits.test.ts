import { expect, test, vi } from "vitest";
import { ALL_CAPABILITIES } from "../../server/capabilities/capability-set";
import { toPlain } from "../../server/vm/convert/plain";
import { showValue } from "../../server/vm/convert/show";
import { toTaggedJson } from "../../server/vm/convert/tagged";
import { EventLog } from "../../server/vm/event-log";
import { QuickCalls } from "../../server/vm/runtime/quick-calls";
import { itemsOf } from "../../server/vm/values/list";
import { run } from "./harness";

const repeated = (count, text, separator = "\n") => Array.from({ length: count }, (_, n) => text(n)).join(separator);
const ENDLESS = "fn main() { while true { } }";

test("a step is a call or a loop turn", async () => {
  const source = "fn f() { } fn main() { let mut n = 0 while n < 3000 { n = n + 1 } for x in [1, 2] { f() } }";
  expect(await run(source, { limits: { maxSteps: 3005 } })).toMatchObject({ status: "completed", steps: 3005 });
  expect(await run(source, { limits: { maxSteps: 3004 } })).toMatchObject({
    text: "max execution steps exceeded (3004)",
    at: "f()",
    steps: 3004,
  });
});

test.each([
  ["small frames", "", {}],
  ["large frames", repeated(600, (n) => `let a${n} = n`), {}],
  ["frames that may wait", "if n < 0 { time_now() }", { waiting: ALL_CAPABILITIES }],
  ["turns for the event loop", "", { limits: { isResponsive: true } }],
])("10,000 frames fit and no more, with %s", async (_name, statements, options) => {
  const source = (depth) => `fn leaf() -> Int { 0 }
    fn down(n: Int) -> Int !{time.now} { ${statements}\n if n == 0 { leaf() } else { let f = down 1 + f(n - 1) } }
    fn main() -> Int !{time.now} { down(${depth}) }`;
  expect(await run(source(9997), options)).toMatchObject({ text: "9997", passedReferenceDepth: true });
  const { error } = await run(source(9998), options);
  expect([error.message, error.stack.length]).toEqual(["stack overflow (max 10000)", 10_000]);
});

test.each([
  [254, false],
  [255, true],
])("main and %i more levels of recursion pass the reference's depth: %s", async (depth, expected) => {
  const source = `fn down(n: Int) { if n > 0 { down(n - 1) } } fn main() { down(${depth}) }`;
  expect((await run(source)).passedReferenceDepth).toBe(expected);
});

test("a run that computes ends at its deadline, when asked to, or at a signal", async () => {
  const maxSteps = Number.MAX_SAFE_INTEGER;
  expect(await run(ENDLESS, { limits: { maxSteps, timeoutMs: 5 } })).toMatchObject({
    text: "wall-clock execution limit exceeded (5 ms)",
    at: "while true",
  });
  expect((await run(ENDLESS, { limits: { maxSteps, interruption: () => "out of memory" } })).text).toBe(
    "out of memory",
  );
  const limits = { maxSteps, signal: AbortSignal.timeout(5), isResponsive: true };
  expect((await run(ENDLESS, { limits })).error.kind).toBe("Interrupted");
});

test.each([
  ["one endless call", "fn spin() { while true { } } fn main() { spin() }"],
  ["endless recursion", "fn spin(n: Int) { if n > 0 { spin(n - 1) spin(n - 1) } } fn main() { spin(99) }"],
  [
    "calls that each use up all the fuel",
    "fn work() { for _turn in list_range(0, 1022) { } } fn main() { while true { work() } }",
  ],
  ["a function value", "fn spin() { while true { } } fn main() { let f = spin f() }"],
])("a signal ends %s", async (_name, source) => {
  const limits = { maxSteps: Number.MAX_SAFE_INTEGER, signal: AbortSignal.timeout(20), isResponsive: true };
  expect((await run(source, { limits })).error.kind).toBe("Interrupted");
});

test.each([1_000_000, 30_000])(
  "calls that are given up as too long change nothing, within %i steps",
  async (maxSteps) => {
    const source = `fn fib(n: Int) -> Int { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }
    fn grown(list: List<Int>) -> List<Int> { let mut all = list for n in list_range(0, 5000) { all = list_push(all, n) } all }
    fn loud(n: Int) -> Int { debug(n) + fib(n) }
    fn checked(n: Int) -> Int requires n > 0 { fib(n) }
    fn timed(n: Int) -> Int !{time.now} { time_now() + fib(n) }
    fn main() -> List<Int> !{time.now} {
      let list = [1]
      let by = fib
      let all = [loud(17), list_len(grown(list)), list_len(list), checked(17), timed(17), by(20), fib(21)]
      all
    }`;
    const outcome = async (isResponsive) => {
      const log = new EventLog({ everyEvent: true });
      const { text, steps, printed, handled, error } = await run(source, { log, limits: { maxSteps, isResponsive } });
      return { text, steps, printed, handled, stack: error?.stack, events: log.takeEvents() };
    };
    const expected = await outcome(false);
    expect(expected.text).toMatch(/^\[1614, 5001, 1, 1597, 1597, 6765, 10946\]$|max execution steps/);
    // By this clock every call that is tried for more than 2,000 steps is too long.
    let now = 0;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 200));
    expect(await outcome(true).finally(() => clock.mockRestore())).toEqual(expected);
  },
);

test("a long call is given up once, and not again at each function on the way to it", async () => {
  const source = `${repeated(30, (n) => `fn f${n}() -> Int { f${n + 1}() + 1 }`)}
    fn f30() -> Int { let mut n = 0 while n < 5000 { n = n + 1 } n }
    fn main() -> Int { f0() }`;
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 200));
  const givingUp = vi.spyOn(QuickCalls.prototype, "giveUp");
  const { text } = await run(source, { limits: { isResponsive: true } }).finally(() => clock.mockRestore());
  expect([text, givingUp.mock.calls.length]).toEqual(["5030", 1]);
  givingUp.mockRestore();
});

test("a run that waits ends at its deadline, at the call, and tells the handler", async () => {
  const signals = [];
  const handle = ({ signal }) => new Promise(() => signals.push(signal));
  const options = { handle, waiting: ALL_CAPABILITIES, limits: { timeoutMs: 200 } };
  const outcome = await run('fn main() -> String !{net.fetch} { net_fetch("u") }', options);
  expect([outcome.error.kind, outcome.at]).toEqual(["WallTimeExceeded", 'net_fetch("u")']);
  expect(signals.filter(({ aborted }) => !aborted)).toEqual([]);
});

const DOUBLING = `fn text(s: String, n: Int) -> String { if n == 0 { s } else { text(s ++ s, n - 1) } }
  fn items(xs: List<Int>, n: Int) -> List<Int> { if n == 0 { xs } else { items(__builtin_list_concat(xs, xs), n - 1) } }`;
const FULL_LIST = `items([${repeated(78_125, () => "0", ",")}], 7)`;

test.each([
  ["a full String", '__builtin_string_len(text("é", 25))', "67108864"],
  ["one byte more", '__builtin_string_len(text("é", 25) ++ "x")', "String too large (max 64 MiB)"],
  [
    "a join",
    '__builtin_string_len(__builtin_string_join(["", "", "x"], text("x", 25)))',
    "String too large (max 64 MiB)",
  ],
  [
    "a replacement",
    '__builtin_string_len(__builtin_string_replace(text("x", 14), "", text("x", 14)))',
    "String too large (max 64 MiB)",
  ],
  ["a full List", `list_len(${FULL_LIST})`, "10000000"],
  ["one item more", `list_len(list_push(${FULL_LIST}, 0))`, "List too large (max 10000000 items)"],
])("the limits on size, for %s", async (_name, expression, expected) => {
  expect((await run(`${DOUBLING} fn main() -> Int { ${expression} }`)).text).toBe(expected);
});

test.each([
  ["a sum", `fn main() -> Int { let x = 1 ${repeated(10_000, () => "x", " + ")} }`, "10000"],
  ["a conjunction", `fn main() -> Bool { let x = true ${repeated(10_000, () => "x", " && ")} }`, "true"],
  ["an else if chain", `fn main() -> Int { ${repeated(9999, (n) => `if ${n} == 9998 { ${n} } else`)} { 0 } }`, "9998"],
  [
    "nesting",
    `fn f(b: Bool) -> Int { 1 } fn main() -> Int { ${"f(false || true && 1 < 1 + 1 * ".repeat(63)}1${")".repeat(63)} }`,
    "1",
  ],
  [
    "nested branches",
    `fn main() -> Bool { ${"false || true && match 1 { _ => ".repeat(126)}true${" }".repeat(126)} }`,
    "true",
  ],
  [
    "parameters",
    `fn f(${repeated(700, (n) => `a${n}: Int`, ",")}) -> Int { a699 } fn main() -> Int { f(${repeated(700, (n) => `${n} + list_get([0], 0)`, ",")}) }`,
    "699",
  ],
  [
    "fields with a setter each",
    `type R { ${repeated(5000, (n) => `f${n}: Int`, ",")} }
     ${repeated(5000, (n) => `fn set${n}(r: R) -> R { R { ..r, f${n}: ${n} } }`)}
     fn main() -> Int { let mut r = R { ${repeated(5000, (n) => `f${n}: 0`, ",")} } ${repeated(5000, (n) => `r = set${n}(r)`)} r.f4999 + r.f3 }`,
    "5002",
  ],
  ["strings", `fn main() -> String { list_get([${repeated(700, (n) => `"${n}"`, ",")}], 699) }`, '"699"'],
  [
    "an inferred type",
    `fn main() -> Bool { let a0 = 1 ${repeated(5000, (n) => `let a${n + 1} = [a${n}]`)} a5000 == a5000 }`,
    "true",
  ],
])("the longest source of its kind runs: %s", async (_name, source, expected) => {
  expect((await run(source)).text).toBe(expected);
});

test("a value that shares its parts compares at once, and is shown cut", async () => {
  const tower = `type Pair { left: Tree, right: Tree } enum Tree { Leaf(Int), Fork(Pair) }
    fn tower(n: Int, leaf: Int) -> Tree {
      if n == 0 { Tree::Leaf(leaf) } else { let t = tower(n - 1, leaf) Tree::Fork(Pair { left: t, right: t }) }
    }
    fn fork(left: Tree, right: Tree) -> Tree { Tree::Fork(Pair { left: left, right: right }) }`;
  const compared = await run(`${tower} fn main() -> List<Bool> {
    let a = tower(200, 0) let b = tower(200, 0)
    [a == b, fork(a, a) == fork(tower(200, 1), b), fork(a, a) == fork(b, tower(200, 1))] }`);
  expect(compared.text).toBe("[true, false, false]");
  expect(showValue((await run(`${tower} fn main() -> Tree { tower(200, 0) }`)).value, 15)).toBe("Tree::Fork(Pair…");
});

// A quadratic implementation would take many minutes over each of these.
test.each([
  [
    "appends beside other appends",
    "let mut v = [0]",
    "let other = list_push(v, 0) v = list_push(v, i)",
    "list_len(v)",
    200_001,
  ],
  [
    "prepends and tails",
    "let mut v = [0]",
    "v = __builtin_list_tail(__builtin_list_concat([i, i], v))",
    "list_len(v)",
    200_001,
  ],
  [
    "map updates",
    'let mut v = {"": 0}',
    "v = __builtin_map_set(v, __builtin_int_to_string(i / 2), i)",
    "__builtin_map_len(v)",
    100_001,
  ],
  [
    "joins and orderings of a growing String",
    'let mut v = text("é", 20)',
    'if v > "é" && "ê" > v { v = __builtin_string_join([v, "ab"], ",") }',
    "__builtin_string_len(v)",
    2_697_152,
  ],
  [
    "comparisons of Maps that differ early",
    'let mut v = {"": 0}',
    'if v != __builtin_map_set(v, "", 1) { v = __builtin_map_set(v, __builtin_int_to_string(i), i) }',
    "__builtin_map_len(v)",
    200_001,
  ],
  [
    "the first keys and values of a changing Map",
    'let mut v = {"": 0} let mut sum = 0',
    `v = map_set(map_set(v, int_to_string(i * 2), 1), int_to_string(i * 2 + 1), 1)
     sum = sum + list_get(map_values(v), 0) v = map_remove(v, list_get(map_keys(v), 0))`,
    "sum + map_len(v)",
    400_000,
  ],
  [
    "pushes and pops by reversing",
    "let mut v = list_range(0, 100000)",
    "v = list_reverse(list_tail(list_reverse(list_push(list_push(v, i), 0))))",
    "list_get(list_reverse(v), 0) + list_len(v)",
    499_999,
  ],
  [
    "slices of a growing String",
    'let mut v = text("é", 20)',
    "v = v ++ __builtin_string_slice(v, i * 2, i * 2 + 2)",
    "__builtin_string_len(v)",
    2_497_152,
  ],
])("%s take near-linear time", async (_name, start, turn, result, expected) => {
  const source = `${DOUBLING} fn main() -> Int { ${start} let mut i = 0 while i < 200000 { ${turn} i = i + 1 } ${result} }`;
  expect((await run(source)).text).toBe(String(expected));
});

test("a guard's long label is cut in the message", async () => {
  const { text } = await run(`${DOUBLING} fn main() { __builtin_guard((), false, text("x", 20)) }`);
  expect(text).toBe(`output guard \`${"x".repeat(2000)}…\` failed [counterexample: ()]`);
});

test("JSON that escapes make longer than any JavaScript string is refused like other large JSON", async () => {
  const { value } = await run(`${DOUBLING} fn main() -> List<String> { [text("\u0001", 25), text("\u0001", 26)] }`);
  expect(() => toTaggedJson(value)).toThrow("too large to write as JSON");
}, 120_000);

test("long Strings join and order as short ones do", async () => {
  const { text } = await run(`${DOUBLING} fn main() -> List<Bool> {
    let long = text("é", 16)
    let commas = text(",", 20)
    let joined = __builtin_string_join(["", long, "a"], "-")
    [joined == "-" ++ long ++ "-a", __builtin_string_join([], long) == "", __builtin_string_join(["a"], long) == "a",
      __builtin_string_join(list_push(__builtin_string_split(commas, ","), long), ",") == commas ++ "," ++ long,
      "éé" < long, !(long <= "éé"), long < "éê", long > "", long < long ++ "a", long >= long] }`);
  expect(text).toBe(`[${repeated(10, () => "true", ", ")}]`);
});

test("versions of a List that are searched, compared and written still share their items", async () => {
  const { value } = await run(`fn main() -> List<List<Int>> {
    let mut list = list_range(0, 1000)
    let mut versions = [list]
    for n in [-1, -2, -3] {
      list = list_concat([n], list)
      if !list_contains(list, -9) && list == list && json_encode(list) != "" { versions = list_push(versions, list) }
    }
    versions
  }`);
  expect(toPlain(value).map(({ length }) => length)).toEqual([1000, 1001, 1002, 1003]);
  expect(itemsOf(value.value).filter(({ flat }) => flat).length).toBe(0);
});
