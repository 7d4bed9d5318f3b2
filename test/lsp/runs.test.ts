import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { CancellationTokenSource } from "vscode-languageserver/node";
import { CLIENT_COMMANDS } from "../../server/protocol/commands";
import { startEditor } from "../support/lsp-client";
import { allowing, CLEAN, UNDECLARED, workflowOf } from "./samples";

const OURS = { options: { showsRuns: true, commands: Object.values(CLIENT_COMMANDS) } };
const { "policy.json": _, ...WITHOUT_POLICY } = CLEAN;
const ALLOW_ALL = "Run again with allow-all (demo)";

/** Computes for far longer than any test waits, within the limit on steps. */
const SLOW = `fn main() -> Int {
    let mut items: List<Int> = []
    while list_len(items) < 200000 { items = list_push(items, list_len(items)) }
    let mut found = 0
    while true { if __builtin_list_reverse(items) == items { found = found + 1 } }
    found
}`;

const runStep = (editor, more) =>
  editor.execute("boruna.runStep", { workflow: editor.uri("workflow.json"), step: "stamp", ...more });
const runFile = (editor, path, ...rest) => editor.execute("boruna.runFile", { file: editor.uri(path) }, ...rest);
const lastRun = (editor) => editor.received("boruna/runFinished").at(-1);
const offered = (editor) => lastRun(editor).offers.map(({ title }) => title);
const eventually = (read) => expect.poll(read, { timeout: 30_000 });

function childrenOf({ pid }) {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" }).trim().split("\n");
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter(([, parent, state]) => +parent === pid && state[0] !== "Z")
    .map(([own]) => +own);
}

function isAlive(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" })
      .trim()
      .startsWith("Z");
  } catch {
    return false;
  }
}

test("a step runs from the buffers, and our client hears of its value and calls", async () => {
  const editor = await startEditor(CLEAN, OURS);
  await editor.open("steps/stamp.ax");
  await editor.replace("steps/stamp.ax", "+ 1", "+ 2");
  const report = await runStep(editor, { workflow: editor.uri(".") });
  expect(report.step_results.stamp).toMatchObject({
    value: "1700000000002",
    calls: [{ capability: "time.now", allowed: true }],
  });
  const target = { workflow: editor.uri("workflow.json"), step: "stamp" };
  expect(editor.received("boruna/runStarted")).toEqual([{ run: 1, title: "step stamp", target }]);
  const { status, steps, marks, offerPlaces } = lastRun(editor);
  expect([status, steps]).toEqual(["completed", [{ id: "stamp", status: "completed", detail: "1700000000002" }]]);
  expect(marks.map(({ uri, kind }) => `${editor.pathOf(uri)} ${kind}`)).toEqual([
    "libs/clock/src/core.ax call",
    "steps/stamp.ax value",
    "workflow.json value",
  ]);
  expect(offerPlaces.map(editor.textAt)).toEqual(["main", "stamp"]);
  expect(editor.received("window/showMessage")).toEqual([]);
});

test("a first click without a policy has ways out, and each of them works", async () => {
  const editor = await startEditor(WITHOUT_POLICY, OURS);
  for (const run of [
    () => editor.execute("boruna.runWorkflow", { workflow: editor.uri("workflow.json") }),
    () => runStep(editor),
  ]) {
    expect((await run()).status).toBe("failed");
    expect(offered(editor)).toEqual([ALLOW_ALL, "Create least-privilege policy", "Choose a policy…"]);
  }
  const { failedAt, log, offers } = lastRun(editor);
  expect(editor.textAt(failedAt)).toContain("time_now");
  expect(log.slice(-3, -1).map(({ text }) => text)).toEqual(["  in now", "  in main"]);
  expect((await editor.perform(offers[0])).status).toBe("completed");
  await editor.perform(offers[1]);
  expect((await runStep(editor)).status).toBe("completed");
});

test.each([
  ["the function", { "steps/stamp.ax": UNDECLARED }, 0],
  ["the step", { "workflow.json": workflowOf({ stamp: { source: "steps/stamp.ax" } }) }, 0],
  ["the policy", { "policy.json": allowing() }, 1],
])("a denial by %s offers the fix that lets the run through", async (_, change, place) => {
  const editor = await startEditor({ ...CLEAN, ...change }, OURS);
  expect((await runStep(editor)).error.kind).toBe("CapabilityDenied");
  expect(offered(editor).includes(ALLOW_ALL)).toBe(place === 1);
  await editor.perform(lastRun(editor).offers[place]);
  expect((await runStep(editor)).status).toBe("completed");
});

test.each([
  ["the editor's choice", {}, "gone.json"],
  ["boruna.json", { "boruna.json": '{ "policy": "gone.json" }' }, undefined],
])("a policy file that %s names and that is gone offers to choose another", async (_, files, policy) => {
  const editor = await startEditor({ ...CLEAN, ...files }, { options: { ...OURS.options, policy } });
  await runStep(editor).catch(() => undefined);
  expect(offered(editor).at(-1)).toBe("Choose a policy…");
  expect(lastRun(editor).offerPlaces).not.toEqual([]);
});

test("a spent max_calls offers to raise it, or else leads to it", async () => {
  const step = { source: "a.ax", capabilities: ["time.now"], budget: { max_calls: 1 } };
  const source = "fn main() -> Int !{time.now} { time_now() + time_now() }";
  const editor = await startEditor({ ...CLEAN, "workflow.json": workflowOf({ stamp: step }), "a.ax": source }, OURS);
  await runStep(editor);
  await editor.perform(lastRun(editor).offers[0]);
  expect((await runStep(editor)).status).toBe("completed");

  await editor.open("a.ax");
  await editor.replace("a.ax", "time_now() + time_now()", "while time_now() > 0 {} 1");
  await runStep(editor);
  expect(offered(editor)).toEqual(["Go to the max_calls of step stamp"]);
  await editor.perform(lastRun(editor).offers[0]);
  await eventually(() => editor.received("window/showDocument")).toHaveLength(1);
  const [{ uri, selection }] = editor.received("window/showDocument");
  expect(editor.textAt({ uri, range: selection })).toBe("stamp");
});

test("another client gets a message, a log, and the ways out as a question", async () => {
  const answers = { "window/showMessageRequest": ({ actions }) => actions[0] };
  const editor = await startEditor(WITHOUT_POLICY, { answers });
  await runStep(editor);
  await eventually(() => editor.received("window/showMessage")).toMatchObject([
    { type: 1, message: expect.stringContaining("capability denied: time.now") },
    {
      type: 3,
      message: "The demo run of step stamp gave 1700000000001\n  time_now() [time.now] -> 1700000000000 (stock answer)",
    },
  ]);
  expect(editor.received("window/logMessage")[0].message).toContain("time_now() [time.now] denied");
});

test("a demo.json started from a run answers the next, and is never overwritten", async () => {
  const editor = await startEditor(CLEAN, OURS);
  await runStep(editor);
  const [offer] = lastRun(editor).offers;
  expect(await editor.perform(offer)).toBe(editor.uri("demo.json"));
  await expect(editor.perform(offer)).rejects.toThrow("exists already");
  await editor.open("demo.json");
  await editor.replace("demo.json", "1700000000000", "41");
  expect((await runStep(editor)).step_results.stamp.value).toBe("42");
  expect(lastRun(editor)).toMatchObject({
    offers: [],
    marks: [{ text: expect.stringContaining("from demo.json") }, {}, {}],
  });
});

test("later calls are added to demo.json, unless it was edited since, and an unused answer is marked", async () => {
  const demo = '{\n  "random": [{ "result": 0.5 }]\n}\n';
  const editor = await startEditor({ ...CLEAN, "demo.json": demo }, OURS);
  await editor.open("demo.json");
  await runStep(editor);
  const [stale] = lastRun(editor).offers;
  await editor.replace("demo.json", "0.5", "0.25");
  await expect(editor.perform(stale)).rejects.toThrow("has changed");
  await runStep(editor);
  expect(offered(editor)).toEqual(["Add these calls to demo.json"]);
  await editor.perform(lastRun(editor).offers[0]);
  expect((await runStep(editor)).step_results.stamp.calls[0].answered_by).toBe("demo.json");
  expect(offered(editor)).toEqual([]);

  await editor.replace("demo.json", "0.25", "0.75");
  await runWorkflow(editor);
  expect(lastRun(editor).marks.at(-1)).toMatchObject({
    uri: editor.uri("demo.json"),
    text: "demo: no call got this answer",
  });
});

const WAITING = {
  "workflow.json": workflowOf({
    draft: { source: "a.ax" },
    "[ok](command:x)": { kind: "approval_gate", required_role: "editor", depends_on: ["draft"] },
    hook: { kind: "external_trigger", depends_on: ["[ok](command:x)"] },
    last: { source: "b.ax", capabilities: ["step.input"], depends_on: ["hook"] },
  }),
  "a.ax": "fn main() -> Int { 100 }",
  "b.ax": 'fn main() -> String !{step.input} { step_input("hook") }',
  "policy.json": allowing("step.input"),
};
const runWorkflow = (editor) => editor.execute("boruna.runWorkflow", { workflow: editor.uri("workflow.json") });

test("our client is asked at a gate and a trigger, and no offer carries an answer into another run", async () => {
  const picks = ["reject", null, "approve", null, "approve", "{oops", '{"n": 7}'];
  const editor = await startEditor(WAITING, { ...OURS, answers: { "boruna/runQuestion": () => picks.shift() } });
  for (const status of ["failed", "paused", "paused"]) {
    expect((await runWorkflow(editor)).status).toBe(status);
    expect(offered(editor)).toEqual([]);
  }
  expect((await runWorkflow(editor)).step_results.last.value).toContain("7");
  expect(editor.received("boruna/runQuestion").slice(-3)).toMatchObject([
    {
      run: 4,
      kind: "approval",
      text: expect.stringContaining("by editor"),
      results: [{ step: "draft", value: "100" }],
    },
    { kind: "payload", step: "hook", text: "Step hook waits for a payload." },
    { kind: "payload", text: expect.stringContaining("JSON") },
  ]);
});

test("another client is asked at a gate in a message, which shows what is being approved", async () => {
  const editor = await startEditor(WAITING, { answers: { "window/showMessageRequest": ({ actions }) => actions[0] } });
  expect((await runWorkflow(editor)).step_order.at(-1)).toBe("hook");
  const [{ message }] = editor.received("window/showMessageRequest");
  expect(message).toContain("draft gave 100");
  expect(message).not.toContain("](");
});

test("endless loops, recursion and output end with a named limit at a place", async () => {
  const editor = await startEditor(
    {
      "loop.ax":
        "fn main() -> Int !{time.now} { let mut i = 0 while true { if i < 50000 { let _ = time_now() } i = i + 1 } 1 }",
      "deep.ax": "fn main() -> Int { 1 + main() }",
      "policy.json": allowing("time.now"),
    },
    OURS,
  );
  for (const path of ["loop.ax", "deep.ax"]) {
    const report = await runFile(editor, path);
    expect(report.error.message).toMatch(/steps exceeded|overflow/);
    expect(editor.pathOf(lastRun(editor).failedAt.uri)).toBe(path);
    expect(JSON.stringify(report).length).toBeLessThan(1_000_000);
  }
});

test.each(["the command", "the request", "the progress"])(
  "hover answers during a run, which is cancelled through %s",
  async (way) => {
    const editor = await startEditor({ "slow.ax": SLOW, "quick.ax": "fn main() -> Int { 1 }" });
    const source = new CancellationTokenSource();
    const running = runFile(editor, "slow.ax", source.token);
    const begun = () => editor.received("$/progress").find(({ value }) => value.cancellable);
    await eventually(begun).toBeDefined();
    expect((await editor.ask("hover", "slow.ax", "ma|in")).contents.value).toContain("fn main");
    if (way === "the command") await editor.execute("boruna.cancelRun", { run: 1 });
    if (way === "the request") source.cancel();
    if (way === "the progress") await editor.notify("window/workDoneProgress/cancel", { token: begun().token });
    expect((await running).error.kind).toBe("Interrupted");
    expect(editor.received("window/showMessage")[0].message).toContain("was cancelled");
    expect(editor.received("window/logMessage")[0].message).not.toMatch(/error|in main/);
    expect((await runFile(editor, "quick.ax")).value).toBe("1");
    expect(editor.received("$/progress").findLast(({ token }) => token === begun().token).value.kind).toBe("end");
  },
);

test.each(["shutdown", "a closed pipe", "a kill"])("opening starts no process, and none survives %s", async (way) => {
  const editor = await startEditor({ "slow.ax": SLOW });
  await editor.open("slow.ax");
  await editor.askOf("codeLens", "slow.ax");
  expect(childrenOf(editor.child)).toEqual([]);
  runFile(editor, "slow.ax").catch(() => {});
  await eventually(() => childrenOf(editor.child)).toHaveLength(1);
  const [runner] = childrenOf(editor.child);
  if (way === "shutdown") await editor.request("shutdown");
  else if (way === "a kill") editor.child.kill("SIGKILL");
  else editor.child.stdin.end();
  await eventually(() => isAlive(runner)).toBe(false);
});

test("when the run process is killed, the run fails with a message and the next one works", async () => {
  const editor = await startEditor({ "slow.ax": SLOW, "quick.ax": "fn main() -> Int { 1 }" });
  const running = runFile(editor, "slow.ax");
  await eventually(() => childrenOf(editor.child)).toHaveLength(1);
  process.kill(childrenOf(editor.child)[0], "SIGKILL");
  expect((await running).error.kind).toBe("RunProcessEnded");
  expect((await runFile(editor, "quick.ax")).value).toBe("1");
});

test("an untrusted workspace gets findings and hovers, and runs only once it is trusted", async () => {
  const editor = await startEditor({ ...CLEAN, "a.ax": UNDECLARED }, { options: { isTrusted: false } });
  expect(await editor.findings()).toHaveLength(1);
  expect(await editor.ask("hover", "a.ax", "time_|now")).not.toBeNull();
  await expect(runStep(editor)).rejects.toThrow("not trusted");
  await expect(runFile(editor, "a.ax")).rejects.toThrow("not trusted");
  await editor.notify("boruna/trustGranted");
  expect((await runStep(editor)).status).toBe("completed");
});

test("wrong arguments get a message that names the cause", async () => {
  const editor = await startEditor(CLEAN, OURS);
  await expect(editor.execute("boruna.runStep", undefined)).rejects.toThrow("`workflow` is a string");
  await expect(runStep(editor, { approve: "all" })).rejects.toThrow("`approve` is a list");
  await expect(runStep(editor, { step: "stomp" })).rejects.toThrow("Did you mean `stamp`?");
  await expect(runStep(editor, { policy: "gone.json" })).rejects.toThrow("does not exist");
  await expect(runFile(editor, "gone.ax")).rejects.toThrow("does not exist");
  await expect(editor.execute("boruna.nothing", {})).rejects.toThrow("no command");
  expect(editor.received("boruna/runFinished")).toHaveLength(editor.received("boruna/runStarted").length);
  expect(editor.received("window/logMessage")).toEqual([]);
});
