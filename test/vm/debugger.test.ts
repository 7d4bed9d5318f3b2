import { expect, test } from "vitest";
import { namesIn } from "../../server/capabilities/capability-set";
import { DENY_ALL } from "../../server/capabilities/policy";
import { showValue } from "../../server/vm/convert/show";
import { statementSites } from "../../server/vm/debug/debugger";
import { prepareExpression } from "../../server/vm/debug/evaluate";
import { firstError, moduleOf, programOf, run } from "./harness";

const ignore = () => undefined;
const hooks = (given) => ({ debugger: { statement: ignore, capabilityCall: ignore, failure: ignore, ...given } });
const lineOf = (source, { start }) => source.slice(0, start).split("\n").length;
const localsOf = (frame) => frame.locals().map(({ name, value }) => `${name}=${showValue(value)}`);

const LOOPS = `fn double(n: Int) -> Int {
    n * 2
}
fn main() -> Int {
    let mut sum = 0
    for x in [1, 2] {
        let sum_before = sum
        sum = sum + double(x)
    }
    let sum = sum + 1
    while false {
    }
    match sum {
        7 => 70,
        other => other,
    }
}`;

test("the statement hook sees each statement with its depth and the locals in scope", async () => {
  const seen = [];
  const statement = (_site, view) => {
    const frame = view.topFrame();
    seen.push([lineOf(LOOPS, frame.location), view.depth, ...localsOf(frame)].join(" "));
  };
  expect((await run(LOOPS, hooks({ statement }))).text).toBe("70");
  expect(seen).toEqual([
    "5 1",
    "6 1 sum=0",
    "7 1 sum=0 x=1",
    "8 1 sum=0 x=1 sum_before=0",
    "2 2 n=1",
    "6 1 sum=2",
    "7 1 sum=2 x=2",
    "8 1 sum=2 x=2 sum_before=2",
    "2 2 n=2",
    "6 1 sum=6",
    "10 1 sum=6",
    "11 1 sum=7",
    "13 1 sum=7",
    "14 1 sum=7",
  ]);
});

test("only a program compiled for debugging has statement sites", () => {
  const lines = statementSites(programOf(LOOPS, { debug: true })).map(({ location }) => lineOf(LOOPS, location));
  expect([...new Set(lines)].sort((a, b) => a - b)).toEqual([2, 5, 6, 7, 8, 10, 11, 13, 14, 15]);
  expect(statementSites(programOf(LOOPS))).toEqual([]);
});

test("a hook holds the run before a call, which the gateway has not yet counted", async () => {
  const source = `fn roll() -> Int !{random, time.now} { random_int(1, 6) }
    fn main() -> Int !{random} { roll() }`;
  const policy = { defaultAllow: false, rules: new Map([["random", { allow: true, budget: 3 }]]) };
  let seen = null;
  const capabilityCall = async (call, view) => {
    await new Promise((resolve) => setTimeout(resolve, 1));
    seen = {
      arguments: call.arguments,
      frames: view.threads()[0].frames.map((frame) => [frame.function, namesIn(frame.held)]),
      left: view.budgets().find(({ capability }) => capability === "random").policy,
    };
  };
  await run(source, { policy, ...hooks({ capabilityCall }) });
  const frames = [
    ["roll", ["random"]],
    ["main", ["random"]],
  ];
  expect(seen).toEqual({ arguments: [1, 6], frames, left: 3 });
});

test.each([
  ["fn f(n: Int) -> Int { 1 / n }", "DivisionByZero"],
  ["fn f(n: Int) -> Int requires n > 0 { n }", "ContractViolation"],
  ["fn f(n: Int) -> Int { time_now() }", "CapabilityDenied"],
])("a failure in %s is reported once, with the frames intact", async (declaration, kind) => {
  const seen = [];
  const failure = async (error, view) => {
    seen.push([error.kind, error.stack.length, ...view.threads()[0].frames.flatMap(localsOf)]);
  };
  const source = `${declaration} fn main() -> Int { let word = "é" f(0) }`;
  const outcome = await run(source, { policy: DENY_ALL, ...hooks({ failure }) });
  expect(seen).toEqual([[kind, 2, "n=0", 'word="é"']]);
  expect(outcome.error.kind).toBe(kind);
});

test("a return is reported in the caller's frame, at the call", async () => {
  const seen = [];
  const returned = (value, view) => {
    seen.push([showValue(value), view.depth, lineOf(LOOPS, view.topFrame().location)]);
  };
  await run(LOOPS, hooks({ returned }));
  expect(seen).toEqual([
    ["2", 1, 8],
    ["4", 1, 8],
  ]);
});

test("actors are threads", async () => {
  const source = `fn child() -> Int { 1 / 0 }
    fn main() -> Bool !{actor.spawn} { let c = spawn child let r: Result<Int, String> = receive true }`;
  let seen = null;
  const failure = (_error, view) => {
    seen = [view.actor, ...view.threads().map((thread) => [thread.function, thread.isBlocked, thread.frames.length])];
  };
  expect((await run(source, hooks({ failure }))).text).toBe("true");
  expect(seen).toEqual([1, ["main", true, 1], ["child", false, 1]]);
});

test("a run that is held, or busy, can be stopped", async () => {
  for (const statement of [() => new Promise(ignore), ignore]) {
    const limits = { signal: AbortSignal.timeout(5), maxSteps: Number.MAX_SAFE_INTEGER };
    const outcome = await run("fn main() { while true { } }", { limits, ...hooks({ statement }) });
    expect(outcome.error.kind).toBe("Interrupted");
  }
});

test.each([
  ["p.x + n * 2", "11"],
  ["apply(n)", "25"],
  ["Point { ..p, x: unused(2) }", "Point { x: -2 }"],
  ["n / 0", "division by zero"],
  ["time_now()", "only pure expressions are evaluated, and this one needs time.now"],
  ["clock()", "capability denied: time.now (the function `evaluated` does not declare it)"],
  ["{ while true { } 1 }", "max execution steps exceeded (1000000)"],
  ["{ return }", "this is not a single expression"],
  ["1) } fn more() { (1", "this is not a single expression"],
  ["hidden", "Secret { n: 1 }"],
  ["hidden.n", "a local in it has a type that this file has no name for"],
  ["nowhere", expect.stringContaining("nowhere")],
])("evaluating %s in a frame", async (expression, expected) => {
  const libraries = {
    inner: "type Secret { n: Int }",
    outer: 'import "inner" fn make() -> Secret { Secret { n: 1 } }',
  };
  const source = `import "outer"
    type Point { x: Int }
    fn square(n: Int) -> Int { n * n }
    fn unused(n: Int) -> Int { -n }
    fn now() -> Int !{time.now} { time_now() }
    fn main() -> Int !{time.now} {
      let n = 5 let p = Point { x: 1 } let apply = square let clock = now let hidden = make()
      time_now()
    }`;
  let answer = null;
  const capabilityCall = async (_call, view) => {
    const evaluator = prepareExpression(moduleOf(source, libraries), view.topFrame(), expression, firstError);
    const result = typeof evaluator === "string" ? { error: evaluator } : await evaluator(view.topFrame());
    answer = result.error ?? showValue(result.value);
  };
  await run(source, { libraries, ...hooks({ capabilityCall }) });
  expect(answer).toEqual(expected);
});

test("a message that nothing looks into is not shown as Unit", async () => {
  const source = `fn child() { let kept = [receive] let done = () }
    fn main() !{actor.spawn, actor.send} { send (spawn child) 5 }`;
  let seen = [];
  const statement = (_site, view) => {
    seen = localsOf(view.topFrame());
  };
  await run(source, hooks({ statement }));
  expect(seen).toEqual(["kept=[<a value of undecided type>]"]);
});

test("a Float that a loop changes is shown only once it is set", async () => {
  const seen = [];
  const statement = (_site, view) => void seen.push(localsOf(view.topFrame()).join());
  const source = "fn main() -> Float { let mut sum = { 1.5 } for _turn in [1] { sum = sum * 2.0 } sum }";
  await run(source, hooks({ statement }));
  expect(seen).toEqual(["", "", "sum=1.5", "sum=1.5,_turn=1", "sum=3.0", "sum=3.0"]);
});
