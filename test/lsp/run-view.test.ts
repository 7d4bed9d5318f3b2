import { expect, test } from "vitest";
import { startEditor } from "../support/lsp-client";
import { allowing } from "./samples";

/** What an editor is given to show after each of these files has run. */
async function viewsOf(sources, more = {}) {
  const files = Object.fromEntries(sources.map((source, index) => [`${index}.ax`, source]));
  const policy = allowing("random", "time.now", "llm.call");
  const editor = await startEditor({ ...files, "policy.json": policy, ...more }, { options: { showsRuns: true } });
  for (const path of Object.keys(files)) await editor.execute("boruna.runFile", { file: editor.uri(path) });
  return editor.received("boruna/runFinished").map(({ marks, log }) => ({
    marks: marks.map(({ line, kind, text }) => `${line} ${kind} ${text}`),
    log: log.map(({ text }) => text),
  }));
}

test("a line's mark has each of its calls, who answered, and then its value or failure", async () => {
  const [oneLine, loop, denied, capped] = await viewsOf(
    [
      "fn main() -> Int !{random, time.now} { random_int(1, 6) + time_now() }",
      "fn main() !{random} {\n    for n in [1, 2, 3] { let _ = random_int(n, 6) }\n}",
      'fn main() -> String !{time.now, fs.read} {\n    if time_now() > 0 { fs_read("a") } else { "" }\n}',
      "fn main() !{random} {\n    let mut n = 0\n    while n < 1500 { n = n + random_int(1, 6) }\n}",
    ],
    { "demo.json": JSON.stringify({ "time.now": [{ result: 40 }] }) },
  );
  expect(oneLine.marks).toEqual([
    "0 value demo: random -> 1 (stock answer) · time.now -> 40 (from demo.json) · returned 41",
  ]);
  expect(oneLine.log).toEqual([
    "main: completed",
    "  random_int(1, 6) [random] -> 1 (stock answer)",
    "  time_now() [time.now] -> 40 (from demo.json)",
    "  value  41",
    "",
    "The demo run of 0.ax under policy.json: completed. No real effect was performed.",
  ]);
  expect(loop.marks).toEqual(["1 call demo: 3 calls, last random -> 3 (stock answer)", "0 value demo: returned ()"]);
  expect(capped.marks[0]).toBe("2 call demo: 1000 calls or more, such as random -> 1 (stock answer)");
  expect(denied.marks).toEqual([
    expect.stringMatching(/^1 failure demo: capability denied: fs.read.* · time.now -> 40 \(from demo.json\)$/),
  ]);
});

test("the parameters of a step's main leave its mark to its value", async () => {
  const steps = [
    { id: "n", source: "n.ax" },
    { id: "twice", source: "twice.ax", inputs: { n: "n.result" } },
  ];
  const files = {
    "workflow.json": JSON.stringify({ steps }),
    "n.ax": "fn main() -> Int { 4 }",
    "twice.ax": "fn main(n: Int) -> Int { n * 2 }",
  };
  const editor = await startEditor(files, { options: { showsRuns: true, policy: "allow-all" } });
  await editor.execute("boruna.runWorkflow", { workflow: editor.uri("workflow.json") });
  const [{ marks }] = editor.received("boruna/runFinished");
  expect(marks.find(({ uri }) => uri === editor.uri("twice.ax"))).toMatchObject({
    text: "demo: returned 8",
    details: [expect.stringContaining("[step.input] -> 4"), "returned 8"],
  });
});

test("a failed call is shown as failed, a deep stack with its true depth, and a huge value cut", async () => {
  const [failed, deep, huge] = await viewsOf(
    [
      'fn main() -> String !{llm.call} {\n    llm_call("hi", "a/b")\n}',
      "fn main() -> Int { 1 + main() }",
      'fn main() -> String {\n    let mut t = "x"\n    while __builtin_string_len(t) < 40000 { t = t ++ t }\n    t\n}',
    ],
    { "demo.json": JSON.stringify({ "llm.call": [{ error: "overloaded" }] }) },
  );
  expect(failed.marks).toEqual(['1 failure demo: llm_call("hi", "a/b") failed: overloaded']);
  expect(failed.log.join("\n")).not.toMatch(/allowed|assertion/);
  const counts = deep.log.filter((text) => /^ {2}(in|and) /.test(text)).map((text) => +(/\d+/.exec(text) ?? 1));
  expect(counts.reduce((sum, count) => sum + count)).toBe(10_000);
  expect(huge.marks[0].length).toBeLessThan(100);
  expect(huge.log.join("\n").length).toBeLessThan(11_000);
});
