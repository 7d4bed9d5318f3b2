import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { callLine } from "../../server/protocol/run-text";
import { runMain } from "../run/support";
import { programs } from "../support/programs";
import { allowing } from "../support/workflows";
import { debuggerFor } from "./client";

const WORKFLOW = {
  "flow/policy.json": allowing(["net.fetch", "step.input"]),
  "flow/demo.json": { "net.fetch": [{ result: "mine" }] },
  "flow/workflow.json": {
    steps: [
      { id: "fetch", source: "fetch.ax", capabilities: ["net.fetch"] },
      { id: "review", kind: "approval_gate" },
      { id: "shape", source: "shape.ax", inputs: { page: "fetch.result" }, timeout_ms: 100 },
      { id: "later", source: "fetch.ax", capabilities: ["net.fetch"] },
    ],
  },
  "flow/fetch.ax": 'fn main() -> String !{net.fetch} {\n    net_fetch("https://example.com") // break\n}',
  "flow/shape.ax": 'fn main() -> Int !{step.input} {\n    let page = step_input("page")\n    7 // break\n}',
};

describe("a step", () => {
  it("has its typed inputs among its locals, and can be stopped in the key function of a sort", async () => {
    const session = await debuggerFor({
      ...WORKFLOW,
      "flow/fetch.ax": "type Row { n: Int, id: Int }\nfn main() -> List<Row> { [Row { n: 1, id: 2 }] }",
      "flow/shape.ax": `type Row { id: Int }
fn key(row: Row) -> Int {
    row.id // break
}
fn main(page: List<Row>) -> Int {
    list_len(list_sort_by(page, key)) // break
}`,
    });
    expect(await session.launch({ workflow: "flow", step: "shape" })).toMatch(/^breakpoint main: list_len/);
    expect(await session.values("Locals")).toEqual(["page = [Row { id: 2 }]"]);
    expect(await session.go("continue")).toBe("breakpoint key: row.id");
    expect(await session.go("continue")).toBe("exit 0");
    expect(session.console()).toContain('input("page") [step.input] -> [Row { id: 2 }]');
  });

  it("gets the policy, the inputs and the demo answers of a run, and has no timeout while it is held", async () => {
    const session = await debuggerFor(WORKFLOW);
    expect(await session.launch({ workflow: "flow", step: "shape" })).toMatch(/^breakpoint main: net_fetch/);
    expect(await session.go("continue")).toBe("breakpoint main: 7");
    expect(await session.values("Locals")).toEqual(['page = "{\\"String\\":\\"mine\\"}"']);
    await new Promise((resolve) => setTimeout(resolve, 200));
    expect(await session.go("continue")).toBe("exit 0");
    expect(
      session.console().replace(/^Note: .*review.*\n/m, ""),
    ).toBe(`Demo run, policy flow/policy.json. No call has a real effect.
Step fetch (1 of 3)
net_fetch("https://example.com") [net.fetch] -> "mine" (from demo.json)
Step review (2 of 3)
Step shape (3 of 3)
step_input("page") [step.input] -> "{\\"String\\":\\"mine\\"}"
Result: 7
`);
    expect(session.output[2]).toMatchObject({
      category: "stdout",
      line: 2,
      source: { path: join(session.folder.path, "flow/fetch.ax") },
    });
  });

  it("stops at the filters and the failure of an earlier one", async () => {
    const session = await debuggerFor(WORKFLOW);
    await session.launch({ workflow: "flow/workflow.json", step: "shape", policy: "deny-all" }, [
      "failures",
      "net.fetch",
    ]);
    for (const exceptionId of ["net.fetch", "CapabilityDenied"]) {
      expect(await session.go("continue")).toMatch(/^exception main: net_fetch/);
      expect(await session.send("exceptionInfo")).toMatchObject({ exceptionId });
    }
    expect(await session.go("continue")).toBe("exit 1");
    expect(session.console()).toContain("Step `fetch`: CapabilityDenied: capability denied: net.fetch");
  });

  it("can be paused while an earlier one runs, whose code then steps like its own", async () => {
    const session = await debuggerFor({
      "workflow.json": {
        steps: [
          { id: "a", source: "a.ax" },
          { id: "b", source: "b.ax", depends_on: ["a"] },
        ],
      },
      "a.ax": "fn main() -> Int {\n    let mut n = 0\n    while n < 300000 { n = n + 1 }\n    n\n}",
      "b.ax": "fn main() -> Int { 2 }",
    });
    session.client.on("output", ({ body }) => body.output.startsWith("Step a") && session.send("pause"));
    expect(await session.launch({ workflow: ".", step: "b", stopOnEntry: true })).toMatch(/^pause main: /);
    expect((await session.frames())[0].source.name).toBe("a.ax");
    expect(await session.go("next")).toMatch(/^step main: while/);
    expect(await session.go("continue")).toBe("entry main: fn main() -> Int { 2 }");
    expect(await session.go("continue")).toBe("exit 0");
  });

  it("shares a library's breakpoints with earlier ones, and is reached by stepping out of them", async () => {
    const source = (n) => `import "tools"\nfn main() -> Int { sum([${n}]) }`;
    const session = await debuggerFor({
      "workflow.json": { steps: ["a", "b", "c"].map((id) => ({ id, source: `${id}.ax` })) },
      "libs/tools/src/core.ax":
        "fn sum(all: List<Int>) -> Int {\n    for n in all { return n } // break if n < 3\n    0\n}",
      "a.ax": source(1),
      "b.ax": source(2),
      "c.ax": source(3),
    });
    await session.launch({ workflow: ".", step: "c" });
    expect(await session.values("Locals")).toContain("n = 1");
    await session.go("continue");
    expect(await session.values("Locals")).toContain("n = 2");
    await session.go("stepOut");
    expect(await session.go("next")).toBe("entry main: fn main() -> Int { sum([3]) }");
    expect(await session.go("continue")).toBe("exit 0");
  });

  it("is debugged in each of its attempts", async () => {
    const session = await debuggerFor({
      "workflow.json": { steps: [{ id: "a", source: "a.ax", retry: { max_attempts: 2, on_transient: true } }] },
      "a.ax": "fn main() -> Int {\n    let zero = 0\n    1 / zero\n}",
    });
    expect(await session.launch({ workflow: ".", step: "a" })).toBe("exception main: 1 / zero");
    expect(await session.go("next")).toBe("entry main: let zero = 0");
    expect(await session.go("continue")).toBe("exception main: 1 / zero");
    expect(await session.go("continue")).toBe("exit 1");
  });
});

describe("a program", () => {
  it("is the editor's unsaved text, with the inputs that it was given", async () => {
    const session = await debuggerFor("broken on the disk");
    const buffers = { [join(session.folder.path, "main.ax")]: 'fn main() -> String !{step.input} { step_input("a") }' };
    expect(await session.launch({ buffers, inputs: { a: "b" } })).toBe("exit 0");
    expect(session.console()).toContain('Result: "{\\"String\\":\\"b\\"}"');
  });

  it("takes a JSON value or its text for a parameter", async () => {
    const session = await debuggerFor(
      "type Row { id: Int }\nfn main(rows: List<Row>, more: Int) -> Int {\n    more // break\n}",
    );
    const inputs = { rows: [{ id: 7 }], more: "2" };
    expect(await session.launch({ inputs, policy: "allow-all" })).toBe("breakpoint main: more");
    expect(await session.values("Locals")).toEqual(["rows = [Row { id: 7 }]", "more = 2"]);
  });

  it("is denied everything when no policy was chosen", async () => {
    const session = await debuggerFor("fn main() -> Int !{time.now} { time_now() }");
    expect(await session.launch({ policy: undefined })).toMatch(/^exception/);
    expect(session.console()).toContain("policy default, which denies everything");
  });

  it("stops nowhere without debugging", async () => {
    const session = await debuggerFor("fn main() -> Int {\n    1 / 0 // break\n}");
    expect(await session.launch({ noDebug: true, stopOnEntry: true })).toBe("exit 1");
  });

  it("that the user stops says so, with no error and no stack", async () => {
    const session = await debuggerFor("fn main() -> Int {\n    1 // break\n}");
    await session.launch();
    await session.go("terminate");
    expect(session.output.slice(1)).toEqual([{ category: "stdout", output: "The run was stopped.\n" }]);
  });

  it("cannot flood the console, or steer it with escapes", async () => {
    const session = await debuggerFor(`fn main() {
    let mut n = 0
    while n < 12000 { n = __builtin_debug_msg("\u001b[2J", n) + 1 }
}`);
    await session.launch();
    expect(session.output).toHaveLength(10_003);
    expect(session.output.at(-2).output).toContain("not shown");
    expect(session.console()).not.toContain("\u001b");
  });

  it("with errors is refused with its findings", async () => {
    const session = await debuggerFor('fn main() -> Int {\n    nope + "a"\n}\nfn f() -> Int { "{_x}" }');
    await expect(session.launch()).rejects.toThrow(
      /main.ax:2:5: error\[unknown-name\].*\n(.*\n)*main.ax:4:17: error\[type-mismatch\]/,
    );
    expect(session.output[0]).toMatchObject({ category: "stderr", line: 2, column: 5 });
  });
});

describe("an editor", () => {
  it("is asked for its policy and texts at the launch, and for a trigger's payload", async () => {
    const session = await debuggerFor({
      "workflow.json": {
        steps: [
          { id: "hook", kind: "external_trigger" },
          { id: "a", source: "a.ax", inputs: { event: "hook.result" } },
        ],
      },
      "a.ax": "broken on the disk",
    });
    const buffers = { "a.ax": 'fn main() -> String !{step.input} { step_input("event") }' };
    session.client.on("boruna/question", ({ body }) =>
      session.send("boruna/answer", { answer: body.kind === "state" ? { policy: "allow-all", buffers } : "[42]" }),
    );
    expect(await session.launch({ workflow: ".", step: "a", asksEditor: true })).toBe("exit 0");
    expect(session.console()).toMatch(/Result: .*\[42\]/);
  });

  it("whose folders do not hold the file gets the policy of the file's repository, as a run does", async () => {
    const session = await debuggerFor({
      ".git/HEAD": "",
      "policy.json": allowing(["time.now"]),
      "tools/main.ax": "fn main() -> Int !{time.now} { time_now() }",
    });
    expect(await session.launch({ program: "tools/main.ax", policy: undefined, folders: [] })).toBe("exit 0");
  });
});

it("a launch that cannot work says why, and leaves the adapter ready for another", async () => {
  const session = await debuggerFor({ ...WORKFLOW, "main.ax": "fn main() {}", "library.ax": "fn f() {}" });
  for (const [given, reason] of [
    [undefined, "Give either `program`, or `workflow` and `step`, or `run` and `step`."],
    [{ workflow: "flow" }, "Give either"],
    [{ program: "main.ax", step: "shape" }, "Give either"],
    [{ program: 1 }, "`program` must be a JSON string"],
    [{ program: "main.ax", inputs: "a" }, "`inputs` must be a JSON object"],
    [{ program: "gone.ax" }, "gone.ax"],
    [{ program: "library.ax" }, "has no `main`"],
    [{ program: "flow/demo.json" }, "is not an `.ax` file"],
    [{ program: "main.ax", policy: "allow_all" }, "allow_all"],
    [{ workflow: "main.ax", step: "shape" }, "workflow"],
    [{ workflow: "flow", step: "shap" }, "Did you mean `shape`?"],
    [{ workflow: "flow", step: "review" }, "has no code to debug"],
  ]) {
    await expect(session.send("launch", given), JSON.stringify(given)).rejects.toThrow(reason);
  }
  await expect(session.send("attach")).rejects.toThrow("does not support `attach`");
  await expect(session.send("setBreakpoints")).rejects.toThrow("`setBreakpoints` needs `source`.");
  expect(await session.launch()).toBe("exit 0");
});

it("a client that never sends `configurationDone` gets its run all the same", async () => {
  const { after, client, send } = await debuggerFor("fn main() -> Int { 1 / 0 }");
  await client.initializeRequest();
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  await send("launch", { program: "main.ax" });
  const stop = after(() => vi.runOnlyPendingTimers().useRealTimers());
  expect(await stop).toMatch(/^exception main/);
});

it("generated programs give the same value and calls when they are stepped through as when they are run", async () => {
  for (const source of fc.sample(programs, { seed: 7, numRuns: 25 })) {
    const { value, calls, error } = await runMain(source);

    const session = await debuggerFor(source);
    let place = await session.launch({ stopOnEntry: true }, ["failures", "random"]);
    for (let stops = 0; !place.startsWith("exit"); stops++) {
      await session.scope("Locals");
      place = await session.go(stops < 60 ? ["stepIn", "stepIn", "next", "stepIn", "stepOut"][stops % 5] : "continue");
    }
    await session.send("disconnect");

    const lines = session.output.map(({ output }) => output).filter((output) => output.includes(" [random] "));
    expect(lines, source).toEqual(calls.map((call) => `${callLine(call)}\n`));
    expect(session.output.at(-1).output, source).toContain(error ? error.message : `Result: ${value}\n`);
  }
});
