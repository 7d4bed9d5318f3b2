import { describe, expect, it } from "vitest";
import { allowing } from "../support/workflows";
import { debuggerFor } from "./client";

const VALUES = `type Point { x: Int, __proto__: String }
enum Shape { Dot, At(Point) }
fn stamp() -> Int !{time.now} { time_now() }
fn twice(n: Int) -> Int { n * 2 }
fn spin() -> Int { while true {} 0 }
fn look(shape: Shape) -> Int !{time.now} {
    let point = Point { x: 9223372036854775807, __proto__: "a\\n{b}" }
    let scores = {"b": [2.0], "a": []}
    let mut many = []
    while list_len(many) < 2500 { many = list_push(many, list_len(many)) }
    let f = twice
    1 // break
}
fn main() -> Int !{time.now} {
    let outer = Some(1)
    let result = look(Shape::At(Point { x: 1, __proto__: "" }))
    result
}`;

async function stopped(source = VALUES) {
  const session = await debuggerFor(source);
  await session.launch();
  return session;
}

const show = (rows) => rows.map(({ name, value }) => `${name} = ${value}`);

describe("variables", () => {
  it("come by scope, locals first, for each frame", async () => {
    const session = await stopped();
    const { scopes } = await session.send("scopes", { frameId: (await session.frames())[0].id });
    expect(scopes.map(({ name }) => name)).toEqual(["Locals", "Capabilities"]);
    expect((await session.scope("Locals")).map(({ name, type }) => `${name}: ${type}`)).toEqual([
      "shape: Shape",
      "point: Point",
      "scores: Map<String, List<Float>>",
      "many: List<Int>",
      "f: Fn(Int) -> Int",
    ]);
    expect(await session.values("Locals", 1)).toEqual(["outer = Some(1)"]);
  });

  it("open into fields, payloads and entries", async () => {
    const { scope, children, evaluate } = await stopped();
    const [shape, point, scores] = await scope("Locals");
    expect(show(await children(shape))).toEqual(['At = Point { x: 1, __proto__: "" }']);
    const fields = await children(point);
    expect(show(fields)).toEqual(["x = 9223372036854775807", '__proto__ = "a\\n{b}"']);
    expect((await evaluate(fields[0].evaluateName)).result).toBe(fields[0].value);
    const entries = await children(scores);
    expect(show(entries)).toEqual(['"a" = []', '"b" = [2.0]']);
    expect(entries[0].variablesReference).toBe(0);
  });

  it("come in pages when there are many, asked for or not", async () => {
    const { scope, children, evaluate } = await stopped();
    const many = (await scope("Locals"))[3];
    expect([many.indexedVariables, many.value.length < 600]).toEqual([2500, true]);
    expect(await children(many, { filter: "named" })).toEqual([]);
    const last = await children(many, { filter: "indexed", start: 2498, count: 100 });
    expect(show(last)).toEqual(["2498 = 2498", "2499 = 2499"]);
    expect((await evaluate(last[0].evaluateName)).result).toBe("2498");
    const first = await children(many);
    expect(show(first.slice(-2))).toEqual(["999 = 999", "… = 1500 more"]);
    expect(show(await children(first.at(-1)))[0]).toBe("1000 = 1000");
    expect((await evaluate("many", 0, "clipboard")).result).toMatch(/2499\]$/);
  });

  it("include the capabilities that a frame holds, and the budgets left", async () => {
    const session = await debuggerFor({
      "policy.json": {
        rules: {
          "time.now": { allow: true, budget: 3 },
          random: { allow: true, budget: 0 },
          "fs.read": { allow: true, budget: 0 },
        },
      },
      "workflow.json": {
        steps: [
          { id: "a", source: "main.ax", capabilities: ["time.now", "random", "db.query"], budget: { max_calls: 5 } },
        ],
      },
      "main.ax": `fn stamp() -> Int !{time.now} {
    let now = time_now()
    now // break
}
fn main() -> Int !{time.now, random, db.query, fs.read} { stamp() }`,
    });
    await session.launch({ workflow: ".", step: "a" });
    const time = "time.now = allowed, 2 left in the policy's budget, 4 left in the step's budget";
    expect(await session.values("Capabilities")).toEqual([time]);
    expect(await session.values("Capabilities", 1)).toEqual([
      "fs.read = denied: the step `a` does not list it",
      "db.query = denied: the policy does not allow it",
      time,
      "random = allowed, 5 left in the step's budget",
    ]);
  });
});

describe("an expression", () => {
  it("is evaluated in the chosen frame, for a watch, a hover and the console", async () => {
    const { evaluate, children } = await stopped();
    expect(await evaluate("f(list_len(many)) + twice(1)")).toMatchObject({ result: "5002", type: "Int" });
    expect((await evaluate("outer", 1, "hover")).result).toBe("Some(1)");
    const made = await evaluate("match shape { At(p) => [p.x, 2], Dot => [] }", 0, "repl");
    expect(show(await children(made))).toEqual(["0 = 1", "1 = 2"]);
  });

  it("is refused with the reason, and the run is none the worse", async () => {
    const session = await stopped();
    for (const [expression, reason] of [
      ["time_now()", "needs time.now"],
      ["stamp() + 1", "needs time.now"],
      ["emit 1", "needs ui.render"],
      ["receive", "waits for a message"],
      [" ", "not a single expression"],
      ["outer", "outer"],
      ["point.x + 1", "integer overflow"],
      ["spin()", /steps exceeded|limit exceeded/],
      ["1 +", "Expected"],
      ['"{_reason}" + 1', "String"],
    ]) {
      await expect(session.evaluate(expression), expression).rejects.toThrow(reason);
    }
    expect(await session.go("continue")).toBe("exit 0");
    expect(session.console()).not.toContain("time.now");
  });
});

describe("break on capability", () => {
  const CALLS = `fn ask(prompt: String) -> String !{llm.call} {}
fn main() -> String !{net.fetch, llm.call, fs.read, ui.render} {
    let page = net_fetch("https://example.com/a")
    let names = fs_list("docs")
    emit 1
    ask("why")
}`;

  it("has a filter for each capability, and one for failures that is on", async () => {
    const { client } = await debuggerFor("");
    const { exceptionBreakpointFilters } = (await client.initializeRequest()).body;
    expect(exceptionBreakpointFilters.map(({ filter }) => filter).join(" ")).toBe(
      "failures net.fetch fs.read fs.write db.query ui.render time.now random llm.call actor.spawn actor.send step.input",
    );
    expect(exceptionBreakpointFilters.filter((each) => each.default).map(({ filter }) => filter)).toEqual(["failures"]);
  });

  it("stops before the chosen calls, with their arguments in view", async () => {
    const session = await debuggerFor(CALLS);
    expect(await session.launch({}, ["fs.read", "ui.render", "llm.call"])).toBe(
      'exception main: let names = fs_list("docs")',
    );
    expect(await session.values("Call arguments")).toEqual([expect.stringMatching(/^\w+ = "docs"$/)]);
    expect(await session.send("exceptionInfo", { threadId: 1 })).toMatchObject({
      exceptionId: "fs.read",
      description: 'About to call fs_list("docs")',
    });
    expect(session.console()).toContain("net_fetch");
    expect(session.console()).not.toContain("fs_list");
    await session.go("continue");
    expect(await session.values("Call arguments")).toEqual(["value = 1"]);
    expect(await session.go("continue")).toMatch(/^exception ask: /);
    expect(await session.values("Call arguments")).toEqual(['prompt = "why"']);
    expect(await session.go("continue")).toBe("exit 0");
  });

  it.each([
    ["a denial", "fn inner(n: Int) -> Int !{time.now} { time_now() }", "CapabilityDenied"],
    ["a denied host function", "fn inner(n: Int) -> Int !{time.now} {}", "CapabilityDenied"],
    ["a broken contract", "fn inner(n: Int) -> Int requires n > 0 { n }", "ContractViolation"],
    ["a run-time error", "fn inner(n: Int) -> Int { 1 / n }", "DivisionByZero"],
  ])("stops on %s by default, with the frames intact", async (_, inner, kind) => {
    const session = await debuggerFor({
      "main.ax": `${inner}\nfn main() -> Int !{time.now} {\n    let zero = 0\n    inner(zero)\n}`,
      "policy.json": allowing(["random"]),
    });
    expect(await session.launch({ policy: undefined })).toBe(`exception inner: ${inner}`);
    expect((await session.send("exceptionInfo", { threadId: 1 })).exceptionId).toBe(kind);
    expect([await session.values("Locals"), await session.values("Locals", 1)]).toEqual([["n = 0"], ["zero = 0"]]);
    expect(await session.go("continue")).toBe("exit 1");
    expect(session.output.at(-1).output).toMatch(new RegExp(`^${kind}: .*\n(.*\n)?  in main  main.ax:4:5\n$`));
  });

  it("shows the arguments of a denied call, and lets a failure pass when its filter is off", async () => {
    const [stopping, passing] = [await debuggerFor(CALLS), await debuggerFor(CALLS)];
    await stopping.launch({ policy: "deny-all" });
    expect(await stopping.values("Call arguments")).toEqual(['url = "https://example.com/a"']);
    expect(await passing.launch({ policy: "deny-all" }, [])).toBe("exit 1");
    expect(passing.console()).toContain('net_fetch("https://example.com/a") [net.fetch] denied\n');
  });

  it("stops in an actor that fails, and then lets the run go on", async () => {
    const session = await debuggerFor(
      "fn child() -> Int { 1 / 0 }\nfn main() -> Int !{actor.spawn} { spawn child\n receive\n 7 }",
    );
    expect(await session.launch()).toMatch(/^exception child: /);
    expect(await session.go("continue")).toBe("exit 0");
    expect(session.console()).toMatch(/actor 1 failed: division by zero\nResult: 7\n$/);
  });

  it("pages the 10,000 frames of an endless recursion", async () => {
    const session = await debuggerFor("fn down(n: Int) -> Int { down(n + 1) }\nfn main() -> Int { down(0) }");
    await session.launch();
    const { stackFrames, totalFrames } = await session.send("stackTrace", {
      threadId: 1,
      startFrame: 9998,
      levels: 20,
    });
    expect([totalFrames, stackFrames.map(({ name }) => name)]).toEqual([10_000, ["down", "main"]]);
  });
});
