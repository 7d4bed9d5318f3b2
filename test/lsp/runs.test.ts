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
  const { status, steps } = lastRun(editor);
  expect([status, steps[0].calls[0].result, editor.textAt(steps[0].location)]).toEqual([
    "completed",
    "1700000000000",
    "main",
  ]);
  expect(editor.textAt(steps[0].calls[0].location)).toContain("time_now");
  expect(editor.textAt(steps[0].definition)).toBe("stamp");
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
  const { error, offers } = lastRun(editor);
  expect(editor.textAt(error.location)).toContain("time_now");
  expect(error.stack.map((frame) => frame.function)).toEqual(["now", "main"]);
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

test("another client gets a message, a log, and the ways out as a question", async () => {
  const answers = { "window/showMessageRequest": ({ actions }) => actions[0] };
  const editor = await startEditor(WITHOUT_POLICY, { answers });
  await runStep(editor);
  await eventually(() => editor.received("window/showMessage")).toMatchObject([
    { type: 1, message: expect.stringContaining("capability denied: time.now") },
    { type: 3, message: "The demo run of step stamp gave 1700000000001\n  time.now() allowed (demo) → 1700000000000" },
  ]);
  expect(editor.received("window/logMessage")[0].message).toContain("time.now() denied");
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
  expect(lastRun(editor)).toMatchObject({ offers: [], notes: [expect.stringContaining("demo.json")] });
});

test("a gate asks, and a paused run can go on", async () => {
  const steps = {
    "[ok](command:x)": { kind: "approval_gate", required_role: "editor" },
    hook: { kind: "external_trigger", depends_on: ["[ok](command:x)"] },
    last: { source: "a.ax", depends_on: ["hook"] },
  };
  const picks = [{ title: "Reject" }, { title: "Approve" }, null];
  const editor = await startEditor(
    { "workflow.json": workflowOf(steps), "a.ax": "fn main() -> Int { 1 }" },
    { ...OURS, answers: { "window/showMessageRequest": () => picks.shift() } },
  );
  const run = () => editor.execute("boruna.runWorkflow", { workflow: editor.uri("workflow.json") });
  expect((await run()).status).toBe("failed");
  expect((await run()).step_order.at(-1)).toBe("hook");
  expect((await editor.perform(lastRun(editor).offers[0])).status).toBe("completed");
  expect((await run()).step_order).toHaveLength(1);
  expect(editor.received("window/showMessageRequest")[0].message).not.toContain("](");
  expect((await editor.perform(lastRun(editor).offers[0])).status).toBe("paused");
  expect((await editor.perform(lastRun(editor).offers[0])).status).toBe("completed");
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
    expect(editor.pathOf(lastRun(editor).error.location.uri)).toBe(path);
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
