import { describe, expect, it } from "vitest";
import { findingsOf, reportOf } from "./harness";

const URL = "https://shop.example.com/count";
const PROJECT = {
  "policy.json": { default_allow: true },
  "workflow.json": {
    steps: [
      { id: "load", source: "load.ax", capabilities: ["net.fetch"], retry: { max_attempts: 2, on_transient: true } },
      { id: "review", kind: "approval_gate", required_role: "lead" },
      { id: "hook", kind: "external_trigger" },
      { id: "save", source: "save.ax", capabilities: ["fs.write", "step.input"] },
    ],
  },
  "load.ax": `fn main() -> Int !{net.fetch} { parse_int(net_fetch("${URL}")) }`,
  "save.ax":
    'type Hook { id: Int, note: Option<String> }\nfn main(hook: Hook) -> Result<Hook, String> !{fs.write} { fs_write("done", "")\n Ok(hook) }',
};
const WHOLE = { answers: { "net.fetch": [{ result: "41" }] }, approve: ["review"], triggers: { hook: { id: 7 } } };

const run = (scenario, files = {}) => reportOf({ ...PROJECT, "tests/it.test.json": scenario, ...files });

describe("a scenario", () => {
  it.each([
    [
      "results and calls",
      { ...WHOLE, expect: { steps: { load: 41, save: { id: 7, note: null } }, calls: { "fs.write": 1, random: 0 } } },
    ],
    ["a whole Result", { ...WHOLE, expect: { steps: { save: { Ok: { id: 7, note: null } } } } }],
    [
      "a rejection",
      { answers: WHOLE.answers, reject: ["review"], expect: { error: "GateRejected", calls: { "fs.write": 0 } } },
    ],
    ["a pause", { answers: WHOLE.answers, expect: { status: "paused" } }],
    [
      "a denial",
      { policy: "deny-all", expect: { status: "failed", error: "CapabilityDenied", calls: { "net.fetch": 0 } } },
    ],
    ["any failure under a policy of its own", { policy: "deny-all", expect: { status: "failed" } }],
    ["a refusal", { policy: "deny-all", expect: { error: "CheckFailed" } }],
    [
      "a retry, without its wait",
      {
        ...WHOLE,
        answers: { net: [{ status: 503, headers: { "retry-after": "60" } }, { result: "5" }] },
        expect: { steps: { load: 5 }, calls: { net: 2 } },
      },
    ],
  ])("passes on %s", async (_, scenario) => {
    expect(await run(scenario)).toMatchObject({ status: "passed", errors: [], tests: [{ name: "it", message: null }] });
  });

  it.each([
    [
      { ...WHOLE, expect: { steps: { load: 40 } } },
      "The step `load` gave another result than expected.\nactual:   41\nexpected: 40",
    ],
    [{ ...WHOLE, expect: { steps: { load: "41" } } }, "What is expected is no `Int`"],
    [{ ...WHOLE, expect: { steps: { save: { id: 7, ntoe: null } } } }, "no other key"],
    [{ ...WHOLE, expect: { calls: { "fs.write": 0 } } }, "The run made 1 call of `fs.write`, not 0."],
    [{ ...WHOLE, expect: { status: "failed" } }, "The run completed, but the scenario expects the status `failed`."],
    [{ answers: WHOLE.answers }, "The run paused at `review`"],
    [{ answers: WHOLE.answers, expect: { status: "paused", steps: { save: 1 } } }, "The step `save` gave no result."],
    [
      { answers: WHOLE.answers, reject: ["review"], expect: { error: "CapabilityDenied" } },
      "expects it to fail with `CapabilityDenied`.\nGateRejected",
    ],
    [
      { ...WHOLE, answers: { "net.fetch": [{ result: "1" }], random: [{ result: 1 }] } },
      "No call took this answer for `random`.",
    ],
    [{ expect: { status: "failed" } }, `The test has no answer for \`net_fetch("${URL}")\`.`],
    [{ answers: { "net.fetch": [{ args: [URL], result: 1 }] }, expect: { status: "failed" } }, "does not fit"],
    [{ triggers: { hook: { id: "x" } }, expect: { error: "CheckFailed" } }, "The payload for the trigger `hook`"],
    [{ ...WHOLE, policy: "deny-all" }, "The test could not run."],
  ])("fails for %j", async (scenario, message) => {
    expect((await run(scenario)).tests[0].message).toContain(message);
  });

  it("takes a policy file, and does not pass on an error that it did not mean", async () => {
    const scenario = {
      ...WHOLE,
      policy: "../reading.json",
      expect: { error: "CapabilityDenied", steps: { load: 41 } },
    };
    const reading = { default_allow: true, rules: { "fs.write": { allow: false, budget: 0 } } };
    expect(await run(scenario, { "reading.json": reading })).toMatchObject({ status: "passed" });
    expect(await run({ expect: { error: "CheckFailed" } }, { "load.ax": "fn main() -> Int { true }" })).toMatchObject({
      failed: 1,
    });
  });

  it.each([
    { answers: WHOLE.answers, reject: ["review"], expect: { error: "GateRejected" } },
    { ...WHOLE, expect: { status: "failed" } },
  ])("reports a policy that denies the workflow, unless it is about that denial: %j", async (scenario) => {
    const policy = { default_allow: true, rules: { "fs.write": { allow: false, budget: 0 } } };
    expect(await run(scenario, { "policy.json": policy })).toMatchObject({
      failed: 1,
      errors: [{ rule: "policy-denies" }],
    });
    const denial = { ...WHOLE, expect: { error: "CapabilityDenied" } };
    expect(await run(denial, { "policy.json": policy })).toMatchObject({ status: "passed" });
  });

  it.each([{ answers: WHOLE.answers }, { expect: { steps: { load: 5 } } }, { expect: { calls: { "net.fetch": 1 } } }])(
    "cannot pass on a refusal with %j, which no refused run meets",
    async ({ answers, expect: more }) => {
      const { tests } = await run({ policy: "deny-all", answers, expect: { error: "CheckFailed", ...more } });
      expect(tests[0].message).toContain("makes no call and gives no result");
    },
  );

  it.each(["test/it.test.json", "tests/more/it.test.json"])("fails in the wrong folder, as %s", async (name) => {
    const others = { "web/tsconfig.test.json": { extends: "a" }, "web/a.test.json": { input: 1, expect: 2 } };
    const { tests } = await reportOf({ ...PROJECT, ...others, [name]: WHOLE });
    expect(tests).toMatchObject([{ file: name, message: expect.stringContaining("has no workflow to run") }]);
  });

  it("counts towards coverage", async () => {
    const files = { ...PROJECT, "it.test.json": { answers: WHOLE.answers, expect: { status: "paused" } } };
    const { coverage } = await reportOf(files, { coverage: true }, ["workflow.json"]);
    expect(coverage.files.map(({ file, uncovered }) => [file, uncovered])).toEqual([
      ["load.ax", []],
      ["save.ax", [2, 3]],
    ]);
  });

  it.each([
    [{ approve: ["load"] }, "invalid-scenario: `load` is no gate in this workflow."],
    [{ approve: ["review"], reject: ["review"] }, "both approved and rejected"],
    [{ expect: { steps: { laod: 1 } } }, "`laod` is no step that runs code"],
    [{ expect: { status: "completed", error: "GateRejected" } }, "has no error"],
    [{ expects: {} }, "expects"],
    [{ status: "failed" }, "status"],
    [{ policy: "../outside.json" }, "lies outside the project"],
    [{ expect: { calls: { "fs.wirte": 0 } } }, "unknown-capability"],
    ["{ oops", "invalid-scenario"],
  ])("is checked: %j", async (scenario, finding) => {
    const files = { ...PROJECT, "it.test.json": scenario };
    expect(findingsOf(files)).toEqual([expect.stringContaining(finding)]);
    expect(await reportOf(files)).toMatchObject({ status: "failed", failed: 1 });
  });

  it("is not another tool's file of such a name", async () => {
    const files = { ...PROJECT, "tsconfig.test.json": { compilerOptions: {} }, "other/a.test.json": { expect: 1 } };
    expect(findingsOf(files)).toEqual([]);
    expect((await reportOf(files)).tests).toEqual([]);
  });
});
