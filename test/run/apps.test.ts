import { describe, expect, onTestFinished, test } from "vitest";
import { splitMessages } from "../../server/cli/running/framework";
import { openTexts } from "../../server/engine/index";
import { createRunProcess, nodeHost } from "../../server/host/index";
import { folderWith } from "../support/command";
import { BUNDLES, NO_STEP_LIMIT } from "./support";

/** A counter. The tag of a message that is not `add` is the kind of the effect that it asks for. */
function app({ payload = "Int", state = "Int", start = "0", add = "state + msg.payload", more = "" } = {}) {
  return `type Msg { tag: String, payload: ${payload} }
type Effect { kind: String, payload: String, callback_tag: String }
type Next { state: ${state}, effects: List<Effect> }
type Limits { names: List<String>, most: Int, steps: Int }
fn init() -> ${state} { ${start} }
fn update(state: ${state}, msg: Msg) -> Next {
    if msg.tag == "add" { return Next { state: ${add}, effects: [] } }
    let effect = Effect { kind: msg.tag, payload: "https://a.example.com/", callback_tag: "add" }
    Next { state: state, effects: if msg.tag == "timer" { [effect, effect] } else { [effect] } }
}
fn view(state: ${state}) -> List<${state}> { [state] }
${more}`;
}
const TEXTS = { payload: "String", state: "String", start: '""', add: "state ++ msg.payload" };
const policies = (names, most = 0) =>
  `fn policies() -> Limits { Limits { names: ${JSON.stringify(names)}, most: ${most}, steps: 1 } }`;
const NOW = 1_700_000_000_000;

async function open(source, files = {}, execute = undefined) {
  const texts = Object.entries(files).map(([name, json]) => [name, JSON.stringify(json)]);
  const engine = openTexts(nodeHost({ execute }), new Map([["app.ax", source], ...texts]), ["app.ax"]);
  return { apps: await engine.apps(), file: engine.paths[0] };
}

async function send(source, messages, { files, execute, signal, ...request } = {}) {
  const { apps, file } = await open(source, files, execute);
  return apps.execute(apps.plan({ file, messages, ...request }), { signal });
}
const WITH_EFFECTS = { effects: true, policy: "allow-all" };

test("what `update` prints is reported, for every message", async () => {
  const report = await send(app({ add: "state + __builtin_debug(msg.payload)" }), ["add:1", "add:2"]);
  expect(report.debug_output).toEqual(["1", "2"]);
});

describe("the protocol", () => {
  test.each([
    ["fn view", "fn show", "`view` is missing"],
    ["fn init()", "fn init(n: Int)", "`init` must take no parameters"],
    ["msg: Msg)", "msg: Msg, n: Int)", "`update` must take the state and a message"],
    ["-> List<Int> {", "-> List<Int> !{random} {", "`view` must be pure"],
    ["-> Limits {", "-> Limits !{random} {", "`policies` must be pure"],
    ["init() -> Int { 0 }", "init() -> Bool { true }", "must be the state that `init` returns, `Bool`"],
    ["tag: String, payload: Int }", "payload: Int, tag: String }", "a record of a String tag and a payload"],
    ["state: Int, effects: List<Effect>", "effects: List<Effect>, state: Int", "`update` must return a record"],
    ["{ 0 }", "{ zero }", "`zero`"],
  ])("with %s changed to %s, an app is invalid and does not run", async (before, after, message) => {
    const source = app({ more: policies([]) }).replace(before, after);
    const { apps, file } = await open(source);
    expect(apps.validate(file)).toMatchObject({ valid: false });
    expect(apps.validate(file).errors[0].message).toContain(message);
    const report = await send(source, ["add:1"]);
    expect(report).toMatchObject({ status: "failed", cycles: [], state: null });
    expect(report.error.message).toContain(message);
  });

  test("a valid app is described", async () => {
    const { apps, file } = await open(app());
    const types = { state_type: "Int", message_type: "Msg" };
    expect(apps.validate(file)).toEqual({ valid: true, has_policies: false, ...types, errors: [] });
  });
});

describe("messages", () => {
  test("each gives a state and its effects, which stay data", async () => {
    const report = await send(app(), ["add:+02", "random", "add", " add: -5 "]);
    expect(report.cycles.map(({ state }) => state)).toEqual([2, 2, 2, -3]);
    expect(report.cycles[1].effects).toEqual([
      { kind: "random", payload: "https://a.example.com/", callback_tag: "add" },
    ]);
    expect(report).toMatchObject({ status: "completed", initial: { state: 0 }, state: -3, view: [-3], calls: [] });
  });

  test("a payload takes the type of the message", async () => {
    expect((await send(app(TEXTS), ["add:007", "add:a:é", 'add:" ,"', 'add:"x'])).state).toBe('007a:é ,"x');
    const lists = app({ payload: "List<Int>", add: "state + list_len(msg.payload)" });
    expect((await send(lists, ["add:[4, 5]"])).state).toBe(2);
  });

  test("one that does not fit fails its cycle, and the state is kept", async () => {
    const report = await send(app(), ["add:1", "add:x", "add:1"]);
    expect(report).toMatchObject({ status: "failed", state: 1, failed_message: { text: "add:x", sent: 1 } });
    expect(report.error.message).toContain("the payload of `Msg` is `Int`");
  });

  test("a state may hold a function", async () => {
    const more = "fn first(n: Int) -> Int { 1 }\nfn second(n: Int) -> Int { 2 }";
    const source = app({
      state: "Fn(Int) -> Int",
      start: "first",
      add: "if state(0) == 1 { second } else { first }",
      more,
    });
    expect((await send(source, ["add", "add"])).cycles.map(({ state }) => state)).toEqual(["second", "first"]);
  });

  test("commas separate them, except inside JSON", () => {
    expect(splitMessages('a:1, b,c:{"x": [1, "},"]},d:"p, q",e:[oops,f:it"s,')).toEqual([
      "a:1",
      "b",
      'c:{"x": [1, "},"]}',
      'd:"p, q"',
      "e:[oops",
      'f:it"s',
    ]);
  });
});

describe("policies()", () => {
  test.each([
    [policies(["time.now"]), undefined],
    [policies(["time"]), "capability denied: time.now"],
    [policies([]), "capability denied: time.now"],
    ['fn policies() -> String { "time.now" }', "capability denied: time.now"],
    [policies(["time.now"], 1), "too many effects"],
  ])("%s", async (more, message) => {
    const { error, cycles } = await send(app({ more }), ["timer"]);
    expect(error?.message).toEqual(message && expect.stringContaining(message));
    expect(cycles.length).toBe(message ? 0 : 1);
  });

  test("an unknown kind is dropped with a note", async () => {
    const report = await send(app({ more: policies([]) }), ["teleport"]);
    expect(report).toMatchObject({ status: "completed", cycles: [{ effects: [] }] });
    expect(report.notes.join()).toContain("`teleport`");
  });

  test("`init` may make any call until a policy is chosen", async () => {
    const source = app().replace("Int { 0 }", "Int !{time.now} { time_now() }");
    expect((await send(source, [])).state).toBe(NOW);
    const files = { "policy.json": { default_allow: false } };
    expect((await send(source, [], { files })).error.kind).toBe("CapabilityDenied");
  });
});

describe("effects", () => {
  test("answers arrive before the next message, and each view is one call", async () => {
    const { cycles, calls } = await send(app(), ["timer", "emit_ui", "add:1"], WITH_EFFECTS);
    expect(cycles.map(({ state }) => state)).toEqual([0, NOW, 2 * NOW, 2 * NOW, 2 * NOW + 1]);
    expect(cycles[2].message).toEqual({ text: `add:${NOW}`, sent: 0, is_answer: true });
    expect(calls.filter(({ name }) => name === "view").length).toBe(1 + cycles.length);
  });

  test.each([
    [{ default_allow: false }, "timer", "capability denied: ui.render"],
    [{ default_allow: true, rules: { "time.now": { allow: false, budget: 0 } } }, "timer", "denied: time.now"],
    [{ default_allow: true, rules: { "time.now": { allow: true, budget: 1 } } }, "timer", "budget exceeded: time.now"],
    [{ default_allow: true, net_policy: { allowed_domains: ["b.example.com"] } }, "http_request", "a.example.com"],
  ])("the gateway holds them to %j", async (policy, message, expected) => {
    const report = await send(app(), [message], { effects: true, files: { "policy.json": policy } });
    expect(report.error.message).toContain(expected);
    expect(report.cycles).toEqual([]);
  });

  test("an answer must fit the message, and demo.json can give one that does", async () => {
    const { error } = await send(app(), ["http_request"], WITH_EFFECTS);
    expect(error.message).toContain("it is `String` and the payload of `Msg` is `Int`");
    const files = { "demo.json": { "net.fetch": [{ result: 41 }] } };
    expect((await send(app(), ["http_request"], { ...WITH_EFFECTS, files })).state).toBe(41);
  });

  test("a policy's rules on flows do not apply, and the run says so", async () => {
    const policy = { default_allow: true, deny_flows: [{ from: "net.fetch", to: "ui.render" }] };
    const { status, notes } = await send(app(TEXTS), ["http_request"], { effects: true, policy });
    expect([status, notes]).toEqual(["completed", [expect.stringContaining("`deny_flows`")]]);
  });

  test("an app that never rests ends after 1,000 cycles", async () => {
    const report = await send(app().replace('callback_tag: "add"', 'callback_tag: "random"'), ["random"], WITH_EFFECTS);
    expect([report.error.kind, report.cycles.length]).toEqual(["ExecutionLimitExceeded", 1000]);
  });
});

test("each call has the whole limit on steps, also after an `init` with actors", async () => {
  const more = "fn idle() -> Int { 1 }\nfn slow() -> Int { let mut n = 0\nwhile n < 60 { n = n + 1 }\nn }";
  const source = app({ add: "state + slow()", more }).replace(
    "Int { 0 }",
    "Int !{actor.spawn} { let _ = spawn idle\n0 }",
  );
  expect(await send(source, ["add", "add", "add"], { maxSteps: 100 })).toMatchObject({ error: null, state: 180 });
});

test("an endless update meets the limit on steps, and can be cancelled in the run process", async () => {
  const source = app({ add: "spin()", more: "fn spin() -> Int { while true { }\n0 }" });
  expect((await send(source, ["add"])).error.kind).toBe("ExecutionLimitExceeded");
  const { execute, dispose } = createRunProcess(BUNDLES);
  onTestFinished(dispose);
  const report = await send(source, ["add"], { execute, maxSteps: NO_STEP_LIMIT, signal: AbortSignal.timeout(300) });
  expect(report).toMatchObject({ error: { kind: "Interrupted" }, cycles: [] });
});

test("the command line keeps Ints exact, and exits with 1 on a failed cycle", () => {
  const { boruna } = folderWith({ "app.ax": app() });
  expect(boruna("framework test app.ax -m add:9007199254740993 --json").stdout).toContain('"state": 9007199254740993');
  const { status, stdout, stderr } = boruna("framework test app.ax -m add:1 -m add:x");
  expect([status, stdout]).toEqual([1, "init state: 0\ncycle 1: state=1\n"]);
  expect(stderr).toContain("error at cycle 2, on `add:x`");
  expect(boruna("framework validate missing.ax").status).toBe(2);
});
