import { expect, test } from "vitest";
import { ALL_CAPABILITIES, setOf } from "../../server/capabilities/capability-set";
import { ALLOW_ALL, DEFAULT_NET_POLICY, DENY_ALL } from "../../server/capabilities/policy";
import { EventLog } from "../../server/vm/event-log";
import { CapabilityGateway } from "../../server/vm/gateway";
import { HandlerFailure } from "../../server/vm/handlers";
import { capabilitySitesOf } from "../../server/vm/link";
import { programOf, run } from "./harness";

const CLOCK = "fn main() -> Int !{time.now} { time_now() }";
const step = (listed, maxCalls) => ({ id: "stamp", listed, maxCalls });
const withBudget = (budget) => ({ defaultAllow: false, rules: new Map([["time.now", { allow: true, budget }]]) });

test("a denial names the innermost function that lacks the capability, at the call", async () => {
  const source = `fn load() -> Int !{time.now} { time_now() }
    fn inner() -> Int { load() }
    fn main() -> Int { inner() }`;
  const { error, at, handled, log } = await run(source);
  expect(error.message).toBe("capability denied: time.now (the function `inner` does not declare it)");
  expect(error).toMatchObject({ kind: "CapabilityDenied", retryClass: "capability_denied" });
  expect(source.slice(error.denial.declaration.start, error.denial.declaration.end)).toBe("inner");
  expect([at, handled, log.calls.map(({ allowed }) => allowed)]).toEqual(["time_now()", [], [false]]);
});

test("rights hold at any depth, and come back when a pure function returns", async () => {
  const source = (annotation) => `fn down(n: Int) -> Int !{time.now} { if n == 0 { time_now() } else { down(n - 1) } }
    fn between() -> Int ${annotation} { down(9000) }
    fn pure() -> Int { 1 }
    fn main() -> Int !{time.now} { pure() + between() }`;
  expect((await run(source("!{time.now}"))).handled).toEqual(["time.now"]);
  expect((await run(source(""))).error.denial.function).toBe("between");
});

test.each([
  [
    new CapabilityGateway(ALLOW_ALL).forStep(step(0)),
    "denied: time.now (the step `stamp` does not list it)",
    "not-listed",
  ],
  [
    new CapabilityGateway(DENY_ALL).forStep(step(setOf("time.now"), 5)),
    "denied: time.now (the policy does not allow it)",
    "default",
  ],
  [
    new CapabilityGateway(ALLOW_ALL).forStep(step(ALL_CAPABILITIES, 0)),
    "budget exceeded: time.now (the step `stamp` has `max_calls` 0)",
    "budget",
  ],
])("the step and the policy each refuse in their own words (%#)", async (gateway, message, cause) => {
  const { error, handled } = await run(CLOCK, { gateway });
  expect([error.message, error.denial.cause, handled]).toEqual([`capability ${message}`, cause, []]);
});

test("a step's budget spans its attempts, and the policy's spans the steps", async () => {
  const gateway = new CapabilityGateway(withBudget(3));
  const [first, second] = [0, 1].map(() => gateway.forStep(step(ALL_CAPABILITIES, 2)));
  const refusers = [];
  for (const each of [first, first, first, second, second])
    refusers.push((await run(CLOCK, { gateway: each })).error?.denial.by);
  expect(refusers).toEqual([undefined, undefined, "step", undefined, "policy"]);
});

test.each([
  ['net_fetch("https://api.example.test/a")', undefined],
  ['net_request("https://example.test", "get", "")', undefined],
  ['get("https://example.test@other.test/")', "the host `other.test`"],
  ['net_fetch("example.test")', "has no host"],
  ['net_request("https://example.test", "POST", "")', "the method `POST`"],
  ['post("https://example.test", "body")', "has no method"],
  ["by_number(1)", "has no host"],
])("net_policy judges %s", async (call, reason) => {
  const net = { ...DEFAULT_NET_POLICY, allowedDomains: ["*.example.test"], allowedMethods: ["GET"] };
  const source = `fn get(url: String) -> String !{net.fetch} {}
    fn post(url: String, body: String) -> String !{net.fetch} {}
    fn by_number(n: Int) -> String !{net.fetch} {}
    fn main() -> String !{net.fetch} { ${call} }`;
  const outcome = await run(source, { policy: { ...ALLOW_ALL, net } });
  expect(outcome.handled).toHaveLength(reason ? 0 : 1);
  if (reason) expect([outcome.text, outcome.at]).toEqual([expect.stringContaining(reason), call]);
});

const QUERY = `type Row { id: Int, name: String }
  fn query(sql: String) -> List<Row> !{db.query} {}
  fn main() -> List<Row> !{db.query} { query("é") }`;

test("a handler takes and gives plain values, at once or later", async () => {
  const answer = (call) => [{ id: 2n ** 60n, name: `${call.arguments[0]}😀` }];
  const expected = '[Row { id: 1152921504606846976, name: "é😀" }]';
  expect((await run(QUERY, { handle: answer })).text).toBe(expected);
  expect((await run(QUERY, { handle: async (call) => answer(call), waiting: setOf("db.query") })).text).toBe(expected);
});

test.each([
  [[{ id: "1" }], "CapabilityFailed", "the answer does not fit `query`: expected Int at `/0/id`, got a string", true],
  [new Error("no such table"), "CapabilityFailed", "`query` failed: no such table", true],
  [new HandlerFailure("TransientNetwork", "status 500"), "TransientNetwork", "failed: status 500", true],
  [
    new HandlerFailure("CapabilityDenied", "outside the roots"),
    "CapabilityDenied",
    "capability denied: db.query",
    false,
  ],
])("a handler's failure is the call's (%#)", async (answer, kind, message, allowed) => {
  const handle = async () => (answer instanceof Error ? Promise.reject(answer) : answer);
  const { error, at, log } = await run(QUERY, { handle, waiting: ALL_CAPABILITIES });
  expect([error.kind, error.message, at]).toEqual([kind, expect.stringContaining(message), 'query("é")']);
  expect(log.calls).toMatchObject([{ allowed, result: undefined }]);
});

test("a program lists the capability sites that main can reach", () => {
  const program = programOf(`fn unused() -> Int !{random} {}
    fn save(text: String) -> Bool !{fs.write} {}
    fn main() !{fs.read, fs.write, ui.render} { let f = save emit (fs_list(".")) }`);
  expect(capabilitySitesOf(program).map(({ origin, name, parameters }) => [origin, name, parameters.length])).toEqual([
    ["builtin", "fs_list", 2],
    ["keyword", "emit", 1],
    ["host", "save", 1],
  ]);
});

test("the event log has the reference's events, and can be read as it grows", async () => {
  const log = new EventLog({ everyEvent: true });
  const events = [];
  const readOn = () => events.push(...log.takeEvents());
  const source = `fn child() { let n: Int = receive }
    fn main() !{fs.write, ui.render, actor.spawn, actor.send} requires true { fs_delete("é") emit 1.0 send (spawn child) 7 }`;
  await run(source, { log, handle: () => readOn() > 0 });
  readOn();
  expect(events).toEqual([
    '{"ContractCheck":{"function":"main","kind":"requires","index":0,"passed":true}}',
    '{"CapCall":{"capability":"fs.write","args":[{"String":"é"},{"String":""},{"String":"delete"}]}}',
    '{"CapResult":{"capability":"fs.write","result":{"Bool":true}}}',
    '{"UiEmit":{"tree":{"Float":1.0}}}',
    '{"ActorSpawn":{"actor_id":1,"function":"child"}}',
    '{"MessageSend":{"from":0,"to":1,"payload":{"Int":7}}}',
    '{"MessageReceive":{"actor_id":1,"payload":{"Int":7}}}',
    '{"SchedulerTick":{"round":1,"active_actor":1}}',
  ]);
  expect(log.takeEvents()).toEqual([]);
});

test("the record keeps every call of a long run, in order", async () => {
  const source = "fn main() !{random} { let mut i = 0 while i < 40000 { i = random_int(i, 0) } }";
  const { log } = await run(source, { handle: (call) => call.arguments[0] + 1 });
  expect(log.calls.filter(({ result }, index) => result.value === index + 1)).toHaveLength(40_000);
});
