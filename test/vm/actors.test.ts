import { expect, test } from "vitest";
import { ALL_CAPABILITIES } from "../../server/capabilities/capability-set";
import { run } from "./harness";

const ACTS = "!{actor.spawn, actor.send}";

test("actors run oldest first, and messages arrive sorted by sender", async () => {
  const { printed, text } = await run(`
    fn sink() { for turn in [1, 2, 3] { let n: Int = receive __builtin_debug(n) } }
    fn relay() !{actor.send} { let to: ActorId = receive let n: Int = receive send to n }
    fn main() -> ActorId ${ACTS} {
      let s = spawn sink let first = spawn relay let second = spawn relay
      send second s  send second 20  send first s  send first 10  send s 1
      __builtin_debug_msg("root", second)
    }`);
  expect([printed, text]).toEqual([["root Actor#3", "1", "10", "20"], "Actor#3"]);
});

test("a failed child stops its descendants and tells its parent", async () => {
  const { text, printed, actorFailures } = await run(`
    fn grandchild() { __builtin_debug("ran") }
    fn child() -> Int ${ACTS} { spawn grandchild 1 / 0 }
    fn main() -> Result<Int, String> ${ACTS} { spawn child receive }`);
  expect([text, printed]).toEqual(['Err("division by zero")', []]);
  expect(actorFailures).toMatchObject([{ actor: 1, error: { kind: "DivisionByZero" } }]);
});

const NEVER_RECEIVED = "its parent never received the failure";

test.each([
  ["its parent has ended", "spawn child", `(in actor 1, and ${NEVER_RECEIVED})`],
  ["its parent receives only another's", "spawn child spawn child receive", `(in actor 2, and ${NEVER_RECEIVED})`],
  ["another actor waits for ever", "spawn child spawn waiter", `(in actor 1, and ${NEVER_RECEIVED})`],
  ["its parent is an actor too", "spawn parent", `(in actor 2, and ${NEVER_RECEIVED})`],
  [
    "its parent expects a value",
    "spawn child let n: Int = receive",
    "(in actor 1, and its parent was waiting for Int)",
  ],
])("an actor's failure fails the run when %s", async (_, statements, why) => {
  const { error, at } = await run(`fn child() -> Int { 1 / 0 }
    fn waiter() { receive }
    fn parent() ${ACTS} { spawn child }
    fn main() ${ACTS} { ${statements} }`);
  expect(error).toMatchObject({ kind: "DivisionByZero", message: `division by zero ${why}` });
  expect(at).toBe(why.includes("waiting") ? "receive" : "/");
});

test.each([
  ["Int", "1.0", "type error: expected Int, got Float"],
  ["List<Option<Int>>", '[Some("a")]', "type error: expected List<Option<Int>>, got List<Option<String>>"],
  ["A", "B { n: 1 }", "type error: expected A, got B"],
  ["List<Option<Int>>", "[None]", undefined],
  ["Fn() -> Int", "one", undefined],
])("a receive of %s checks the message %s", async (type, message, failure) => {
  const { error } = await run(`type A { n: Int } type B { n: Int } fn one() -> Int { 1 }
    fn child() { let message: ${type} = receive }
    fn main() ${ACTS} { send (spawn child) (${message}) }`);
  expect(error?.message.split(" (in actor")[0]).toBe(failure);
});

test.each([
  ["receive", "deadlock: all actors blocked with no pending messages", "receive"],
  ["while true { }", "max execution steps exceeded (50000)", "while true"],
  ["time_now()", "capability denied: time.now (the function `main` does not declare it)", "time_now()"],
])("`%s` in a child ends the whole run", async (statement, text, at) => {
  const source = `fn child() !{time.now} { ${statement} } fn main() ${ACTS} { spawn child }`;
  expect(await run(source, { limits: { maxSteps: 50_000 } })).toMatchObject({ text, at });
});

test("actors that never stop talking end at the limit on rounds", async () => {
  const { text } = await run(`fn echo() !{actor.send} { while true { let me: ActorId = receive send me me } }
    fn main() ${ACTS} { let a = spawn echo send a a }`);
  expect(text).toBe("max scheduler rounds exceeded (10000)");
});

test("a wait for a handler holds the other actors too", async () => {
  const handle = (call) => new Promise((resolve) => setTimeout(resolve, ...call.arguments));
  const source = `fn slow() !{random} { __builtin_debug(random_int(20, 1)) }
    fn quick() !{random} { __builtin_debug(random_int(0, 2)) }
    fn main() !{actor.spawn, random} { spawn slow spawn quick }`;
  expect((await run(source, { handle, waiting: ALL_CAPABILITIES })).printed).toEqual(["1", "2"]);
});
