import { expect, test } from "vitest";
import { startEditor } from "../support/lsp-client";

const FILES = {
  "workflow.json": {
    steps: [
      { id: "hook", kind: "external_trigger" },
      { id: "load", source: "load.ax", capabilities: ["net.fetch", "llm.call"] },
      { id: "review", kind: "approval_gate", required_role: "lead" },
    ],
  },
  "demo.json": { "net.fetch": [{ result: { count: 41 } }], random: [{ result: 1 }] },
  "load.ax":
    'fn main() -> List<String> !{net.fetch, llm.call} { [net_fetch("https://a.example"), llm_call("Hi\\n", "a/b")] }\nfn one() -> Int { 1 }',
  "load_test.ax": "fn test_one() { assert_eq(one(), 1) }\nfn test_any(n: Int) -> Bool { n < 5 }",
};

test("tests are listed, and run on unsaved text", async () => {
  const editor = await startEditor(FILES);
  expect((await editor.request("boruna/listTests", {})).map(({ kind }) => kind)).toEqual(["test", "property"]);
  await editor.open("load.ax");
  await editor.replace("load.ax", "{ 1 }", "{ 2 }");
  const report = await editor.request("boruna/runTests", { id: 3, seed: 1 });
  expect(report.tests).toMatchObject([{ actual: "2", expected: "1" }, { message: expect.stringContaining("n = 5") }]);
  expect(editor.received("boruna/testEnded")).toEqual(report.tests.map((result) => ({ id: 3, result })));
});

test("no test runs in a workspace that is not trusted", async () => {
  const editor = await startEditor(FILES, { options: { isTrusted: false } });
  await expect(editor.request("boruna/runTests", {})).rejects.toThrow(/trust/i);
});

test("a saved run passes without `demo.json`, and fails once a result changes", async () => {
  const editor = await startEditor(FILES);
  const run = { workflow: editor.uri("workflow.json"), approve: ["review"], triggers: { hook: '{"id": 7}' } };
  const save = async (policy) => {
    await editor.execute("boruna.runWorkflow", { ...run, policy });
    return editor.pathOf(await editor.execute("boruna.saveAsTest", {}));
  };
  expect(await save("allow-all")).toBe("tests/completed.test.json");
  expect(JSON.parse(editor.text("tests/completed.test.json"))).toMatchObject({
    policy: "allow-all",
    approve: ["review"],
    triggers: { hook: { id: 7 } },
    answers: { "llm.call": [{ args: ["Hi\n", "a/b"] }] },
    expect: { status: "completed", calls: { "net.fetch": 1, "llm.call": 1 } },
  });
  await editor.remove("demo.json");
  const tests = [{ file: editor.uri("tests/completed.test.json"), name: "completed" }];
  expect(await editor.request("boruna/runTests", { tests })).toMatchObject({ status: "passed", passed: 1 });
  await editor.open("load.ax");
  await editor.replace("load.ax", "[net", '["", net');
  expect(await editor.request("boruna/runTests", { tests })).toMatchObject({ failed: 1 });
  expect(await save("allow-all")).toBe("tests/completed-2.test.json");
});
