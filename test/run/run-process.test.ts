import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openTexts } from "../../server/engine/index";
import { nodeHost } from "../../server/host/index";
import { createRunProcess } from "../../server/run/process/run-process";
import { BUNDLES, ENDLESS, folderWith, NO_STEP_LIMIT, runFlow, runMain } from "./support";

vi.mock("node:child_process", { spy: true });

const ONE = "fn main() -> Int { 1 }";
const STUCK = {
  "workflow.json": {
    steps: [
      { id: "a", source: "a.ax" },
      { id: "b", source: "b.ax" },
    ],
  },
  "a.ax": ONE,
  "b.ax": ENDLESS,
};
const children = () => fork.mock.results.map(({ value }) => value);

function start(limits = {}, bundles = BUNDLES) {
  fork.mockClear();
  const processes = createRunProcess(bundles, { timeMs: 30_000, memoryMiB: 1024, ...limits });
  onTestFinished(processes.dispose);
  return processes;
}

/** Runs up to an endless second step, then acts. */
function whenStuck({ execute }, act, signal) {
  const onStepStart = ({ step }) => step === "b" && act();
  return runFlow(STUCK, { execute, maxSteps: NO_STEP_LIMIT, hooks: { signal, onStepStart } });
}

test("it reports as a run in this process does, and one process serves run after run", async () => {
  const { execute } = start();
  const source = "enum E { A(Int) }\nfn main() -> List<E> !{random} { [E::A(random_int(1, 2))] }";
  const { duration_ms: _, ...expected } = await runMain(source);
  expect(await runMain(source, { execute })).toMatchObject(expected);
  expect(await runMain(source, { execute })).toMatchObject(expected);
  expect(children()).toHaveLength(1);
});

test("each test of a file fails at its own line, though the process gets the text only once", async () => {
  const failing = (name) => `fn test_${name}() { assert(false, "no") }\n`;
  const texts = new Map([
    ["a_test.ax", failing("a") + failing("b")],
    ["b_test.ax", `\n\n${failing("c")}`],
  ]);
  const { report } = await (await openTexts(nodeHost(start()), texts, ["."]).tests()).run();
  expect(report.tests.map(({ location }) => `${location.file}:${location.line}`)).toEqual([
    "a_test.ax:1",
    "a_test.ax:2",
    "b_test.ax:3",
  ]);
});

test("the longest chains that the parser accepts reach the process", async () => {
  const arms = Array.from({ length: 9999 }, (_, index) => `if n == ${index} { ${index} }`).join(" else ");
  const source = `fn main() -> Int {\n let n = ${Array(9998).fill("1").join(" + ")}\n ${arms} else { 0 }\n}`;
  expect(await runMain(source, { execute: start().execute })).toMatchObject({ value: "9998", error: null });
});

test("cancelling keeps the finished steps, and the next run works", async () => {
  const processes = start();
  const controller = new AbortController();
  const report = await whenStuck(processes, () => controller.abort(), controller.signal);
  expect(report).toMatchObject({ step_order: ["a"], error: { kind: "Interrupted", step: "b" } });
  expect(children()[0].killed).toBe(true);
  expect((await runMain(ONE, processes)).value).toBe("1");
});

test("a process that is killed gives a clear error", async () => {
  const processes = start();
  const { error } = await whenStuck(processes, () => children()[0].kill("SIGKILL"));
  expect(error).toMatchObject({
    kind: "RunProcessEnded",
    message: expect.stringContaining("before the run had finished"),
  });
  expect((await runMain(ONE, processes)).value).toBe("1");
});

test("so does one that cannot start", async () => {
  expect((await runMain(ONE, start({}, folderWith()))).error.kind).toBe("RunProcessEnded");
});

test("disposing ends a run and its process", async () => {
  const processes = start();
  expect((await whenStuck(processes, processes.dispose)).error.kind).toBe("Interrupted");
  expect(children().map(({ killed }) => killed)).toEqual([true]);
});

test("an idle process ends when its parent lets go", async () => {
  const child = fork(join(BUNDLES, "runner.cjs"), { execArgv: [] });
  child.disconnect();
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("the time limit ends a run", async () => {
  const { error } = await runMain(ENDLESS, { execute: start({ timeMs: 100 }).execute, maxSteps: NO_STEP_LIMIT });
  expect(error.message).toContain("limit of 0.1 s");
});

test("the memory limit ends a run", async () => {
  const source =
    "fn main() -> Int {\n let mut all: List<List<Int>> = []\n while true { all = list_push(all, [1, 2, 3, 4, 5, 6, 7, 8]) }\n 0\n}";
  const { error } = await runMain(source, { execute: start({ memoryMiB: 128 }).execute, maxSteps: NO_STEP_LIMIT });
  expect(error.message).toContain("limit of 128 MiB");
});

test("endless output and calls are capped", async () => {
  const source = "fn main() -> Int !{time.now, ui.render} {\n while true { emit (__builtin_debug(time_now())) }\n 0\n}";
  const report = await runMain(source, { execute: start().execute, maxSteps: 50_000 });
  expect([report.calls, report.debug_output, report.ui_output].map(({ length }) => length)).toEqual([1000, 1000, 1000]);
  expect(report.calls_omitted).toBeGreaterThan(10_000);
  expect(report.notes).toEqual([expect.stringContaining("too much output")]);
});

test("a gate is put to the caller, and stays closed if asking fails", async () => {
  const { execute } = start();
  const files = {
    "workflow.json": {
      steps: [
        { id: "a", source: "a.ax" },
        { id: "g", kind: "approval_gate", required_role: "editor" },
      ],
    },
    "a.ax": ONE,
  };
  const approving = async ({ role }) => (role === "editor" ? "approve" : "reject");
  expect((await runFlow(files, { execute, hooks: { askGate: approving } })).status).toBe("completed");
  expect((await runFlow(files, { execute, hooks: { askGate: () => Promise.reject(new Error()) } })).status).toBe(
    "paused",
  );
});

test("many runs at once all get their own answers", async () => {
  const { execute } = start();
  const numbers = ["1", "2", "3", "4", "5", "6"];
  const reports = await Promise.all(numbers.map((number) => runMain(`fn main() -> Int { ${number} }`, { execute })));
  expect(reports.map(({ value }) => value)).toEqual(numbers);
});
