import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { expect, test, vi } from "vitest";
import { openProject, UsageProblem } from "../../server/library/index";
import { folderWith } from "../support/command";
import { allowing } from "../support/workflows";

const COUNT = 'fn count(table: String) -> Int !{db.query} {}\nfn main() -> Int !{db.query} { count("orders") }';
const GATED = {
  "flow/workflow.json": {
    steps: {
      count: { source: "count.ax", capabilities: ["db.query"] },
      review: { kind: "approval_gate", depends_on: ["count"] },
      send: {
        source: "send.ax",
        capabilities: ["net.fetch"],
        inputs: { total: "count.result" },
        depends_on: ["review"],
      },
    },
  },
  "flow/count.ax": COUNT,
  "flow/send.ax":
    'fn main() -> String !{net.fetch, step.input} { net_fetch("https://example.com/" ++ step_input("total")) }',
};
const LIVE = { policy: "allow-all", live: true };

async function projectWith(files) {
  const folder = folderWith(files);
  // Whatever a run stores must not end up in the checkout.
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(folder.path);
  const project = await openProject(".").finally(() => cwd.mockRestore());
  return { ...folder, project };
}

test("check gives what the command gives, for the files as they are now", async () => {
  const { project, boruna, write } = await projectWith({ "a.ax": "fn main() -> Int { 1 }" });
  expect((await project.check()).diagnostics).toEqual([]);
  write("a.ax", "fn main() -> Int { time_now() }");
  const report = await project.check({ policy: "deny-all" });
  expect(report.diagnostics[0].rule).toBe("undeclared-capability");
  expect(report).toEqual(boruna("check --json --policy deny-all").json());
});

test("a run is a demo under the project's policy, and live only under one that is given", async () => {
  const { project } = await projectWith({ "a.ax": COUNT, "policy.json": allowing(["db.query"]) });
  const handlers = { "db.query": vi.fn(async () => 7) };
  expect(await project.runFile("a.ax")).toMatchObject({ mode: "demo", value: "0" });
  await expect(project.runFile("a.ax", { live: true, handlers })).rejects.toThrow("needs an explicit");
  await expect(project.runFile("a.ax", { handlers })).rejects.toThrow("is for live runs");
  expect(await project.runFile("a.ax", { live: true, policy: allowing([]), handlers })).toMatchObject({
    status: "failed",
  });
  expect(handlers["db.query"]).not.toHaveBeenCalled();
  for (const policy of ["allow-all", "policy.json", allowing(["db.query"])]) {
    expect(await project.runFile("a.ax", { live: true, policy, handlers })).toMatchObject({ plain_result: 7 });
  }
  expect(handlers["db.query"]).toHaveBeenLastCalledWith(["orders"], expect.objectContaining({ name: "count" }));
});

test("handlers may be a class's methods, and no run closes them", async () => {
  const { project } = await projectWith({ "a.ax": "fn main() -> Int !{time.now} { time_now() }" });
  class Clock {
    #ticks = 0;
    close = vi.fn();
    "time.now"() {
      return ++this.#ticks;
    }
  }
  const handlers = new Clock();
  const run = async () => (await project.runFile("a.ax", { ...LIVE, handlers })).value;
  expect([await run(), await run(), handlers.close.mock.calls]).toEqual(["1", "2", []]);
});

test.each([
  ["a.ax", { ...LIVE, handler: {} }, "`handler` is no option"],
  ["a.ax", { ...LIVE, live: "false" }, "`live` must be true or false"],
  ["a.ax", { ...LIVE, handlers: new Map() }, "`handlers` must be an object"],
  ["a.ax", { ...LIVE, handlers: { "db.qeury": () => 1 } }, "Did you mean `db.query`?"],
  ["a.ax", { policy: { rules: 1 } }, "The policy is invalid"],
  ["a.ax", { policy: "absent.json" }, "does not exist"],
  ["a.ax", { inputs: { n: 1 } }, "must be a string"],
  ["a.ax", null, "must be an object"],
  ["absent.ax", {}, "does not exist"],
  ["../a.ax", {}, "is not in the project"],
])("running %s with %j is a usage problem", async (file, options, message) => {
  const { project } = await projectWith({ "a.ax": COUNT });
  const error = await project.runFile(file, options).catch((thrown) => thrown);
  expect([error instanceof UsageProblem, error.message]).toEqual([true, expect.stringContaining(message)]);
});

test("a value that JSON cannot hold is a usage problem", async () => {
  const { project } = await projectWith({ "a.ax": COUNT });
  const loop = {};
  loop.self = loop;
  for (const ask of [
    () => project.runFile("a.ax", { policy: loop }),
    () => project.storedRuns().resume("0", { assumeResult: loop }),
  ])
    await expect(ask()).rejects.toMatchObject({
      name: "UsageProblem",
      message: expect.stringContaining("no JSON form"),
    });
});

test("only a folder can be opened", async () => {
  await expect(openProject(join(folderWith().path, "absent"))).rejects.toThrow("is not a folder");
});

test("large Ints stay exact, on their way in and out", async () => {
  const { project } = await projectWith({
    "a.ax":
      'type P { n: Int, text: String }\nfn main() -> P { P { n: 9007199254740993, text: "{\\"Int\\":9007199254740993}" } }',
    "workflow.json": { steps: { hook: { kind: "external_trigger" } } },
  });
  const { result, plain_result } = await project.runFile("a.ax");
  expect(plain_result).toEqual({ n: 9007199254740993n, text: '{"Int":9007199254740993}' });
  expect(result.Record.fields).toEqual([{ Int: plain_result.n }, { String: plain_result.text }]);
  const { step_results } = await project.runWorkflow(".", { triggers: { hook: { n: plain_result.n } } });
  expect(step_results.hook.result).toEqual({ String: '{"n":9007199254740993}' });
});

test("a live workflow waits at its gate, and goes on when the host approves what it is shown", async () => {
  const { project } = await projectWith(GATED);
  const handlers = { "db.query": () => 7, "net.fetch": vi.fn(() => "sent") };
  expect(await project.runWorkflow("flow", { ...LIVE, handlers })).toMatchObject({ status: "paused" });
  await expect(project.runWorkflow("flow", { ...LIVE, handlers, approved: ["review"] })).rejects.toThrow(UsageProblem);
  expect(handlers["net.fetch"]).not.toHaveBeenCalled();
  const askGate = vi.fn(async () => "approve");
  expect(await project.runWorkflow("flow", { ...LIVE, handlers, askGate })).toMatchObject({ status: "completed" });
  expect(askGate.mock.calls[0][0]).toMatchObject({ step: "review", results: [{ step: "count", value: "7" }] });
});

test("a step on given inputs runs alone, and live behind a gate only if the host names it", async () => {
  const { project } = await projectWith(GATED);
  const options = { ...LIVE, handlers: { "net.fetch": ([url]) => url }, inputs: { total: 7 } };
  await expect(project.runStep("flow", "send", options)).rejects.toThrow("behind the gate `review`");
  expect(await project.runStep("flow", "send", { ...options, approved: ["review"] })).toMatchObject({
    step_order: ["send"],
    step_results: { send: { plain_result: 'https://example.com/{"Int":7}' } },
  });
});

test("runs that overlap have their own files, handlers and budgets", async () => {
  const twice = (sign) => COUNT.replace('{ count("orders") }', `{ count("a") ${sign} count("b") }`);
  const [adding, multiplying] = [await projectWith({ "a.ax": twice("+") }), await projectWith({ "a.ax": twice("*") })];
  const policy = { default_allow: false, rules: { "db.query": { allow: true, budget: 2 } } };
  const run = ({ project }, answer) => {
    const handlers = { "db.query": () => new Promise((settle) => setTimeout(settle, 10 - answer, answer)) };
    return project.runFile("a.ax", { live: true, policy, handlers });
  };
  const reports = await Promise.all([run(adding, 3), run(multiplying, 3), run(adding, 5), run(multiplying, 5)]);
  expect(reports.map(({ value }) => value)).toEqual(["6", "9", "10", "25"]);
});

test("a signal ends a busy loop, a waiting call and a run that has not begun, and no other run", async () => {
  const { project } = await projectWith({ "loop.ax": "fn main() { while true {} }", "a.ax": COUNT });
  const handlers = { "db.query": vi.fn(() => new Promise(() => undefined)) };
  const reports = await Promise.all([
    project.runFile("loop.ax", { maxSteps: Number.MAX_SAFE_INTEGER, signal: AbortSignal.timeout(50) }),
    project.runFile("a.ax", { ...LIVE, handlers, signal: AbortSignal.timeout(500) }),
    project.runFile("a.ax", {
      ...LIVE,
      handlers: { "db.query": () => expect.unreachable() },
      signal: AbortSignal.abort(),
    }),
    project.runFile("a.ax", { ...LIVE, handlers: { "db.query": () => 1 } }),
  ]);
  expect(reports.map(({ error }) => error?.kind)).toEqual(["Interrupted", "Interrupted", "Interrupted", undefined]);
  expect(handlers["db.query"].mock.calls[0][1].signal.aborted).toBe(true);
});

test("the bundle prints nothing, listens to no signal, sets no exit status and keeps nothing running", () => {
  const { path } = folderWith({
    "broken.ax": "fn main( {",
    "loud.ax":
      'fn main() -> Int !{fs.write, ui.render} {\n emit 1\n __builtin_debug(2)\n fs_write("out/a.txt", "a")\n 1 / 0 }',
    "out/.keep": "",
    "main.cjs": `
      const listeners = () => JSON.stringify(process.eventNames().map((name) => [String(name), process.listenerCount(name)]));
      const before = listeners();
      require(${JSON.stringify(resolve("dist/library.cjs"))}).openProject(".").then(async (project) => {
        const policy = { default_allow: true, fs_policy: { allowed_roots: ["out"] } };
        await project.check();
        const reports = [await project.runFile("broken.ax"), await project.runFile("loud.ax", { live: true, policy })];
        const isAsBefore = listeners() === before;
        console.log(isAsBefore, reports.map(({ error, calls }) => error.kind + " " + calls.length).join());
      });`,
  });
  const { status, stdout, stderr } = spawnSync(process.execPath, ["main.cjs"], { cwd: path, encoding: "utf8" });
  expect([status, stdout, stderr]).toEqual([0, "true CheckFailed 0,DivisionByZero 2\n", ""]);
});

test("a run takes the policy that a check of its project does, wherever the working folder is", async () => {
  const { path } = folderWith({ "deep/a.ax": COUNT, "policy.json": allowing(["db.query"]) });
  expect(await (await openProject(path)).runFile(join(path, "deep/a.ax"))).toMatchObject({ status: "completed" });
});

test("a signal ends the wait for a gate's answer, and leaves the gate undecided", async () => {
  const { project } = await projectWith(GATED);
  const stopping = new AbortController();
  const askGate = () => new Promise(() => stopping.abort());
  const report = await project.runWorkflow("flow", { policy: "allow-all", askGate, signal: stopping.signal });
  expect([report.error.kind, report.step_results.review.status]).toEqual(["Interrupted", "awaiting_approval"]);
});

test("a live run is stored, approved later and resumed, and makes each call once", async () => {
  const { project } = await projectWith(GATED);
  const handlers = { "db.query": vi.fn(() => 3), "net.fetch": vi.fn(() => "sent") };
  const { run_id: id, step_results } = await project.runWorkflow("flow", { ...LIVE, handlers, record: true });
  const runs = project.storedRuns();
  expect(await runs.list()).toMatchObject([{ run_id: id, status: "paused", mode: "live" }]);
  expect((await runs.show(id)).step_results.count.plain_result).toBe(3);
  await expect(runs.resume(id, { handlers, live: true })).rejects.toThrow(UsageProblem);
  await runs.approve(id, "review", { approver: "ann", expect: step_results.review.question.hash });
  await expect(runs.reject(id, "review")).rejects.toThrow("approved already, by ann");
  const report = await runs.resume(id, { ...LIVE, handlers });
  expect(report).toMatchObject({
    step_results: { send: { plain_result: "sent" } },
    evidence: { folder: `flow/evidence/${id}` },
  });
  expect((await runs.replay(id)).status).toBe("completed");
  expect(Object.values(handlers).map(({ mock }) => mock.calls.length)).toEqual([1, 1]);
  expect(await runs.prune(0)).toEqual([id]);
});
