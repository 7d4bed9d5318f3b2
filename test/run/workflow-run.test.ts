import { describe, expect, test, vi } from "vitest";
import { thresholdOf } from "../../server/project/workflows/calibration";
import { id } from "../support/fixture";
import { ENDLESS, NO_STEP_LIMIT, runFlow, runsOver } from "./support";

const ONE = "fn main() -> Int { 1 }";
const reading = (name) => `fn main() -> String !{step.input} { step_input("" ++ "${name}") }`;
const flow = (steps, files = {}) => ({ "workflow.json": { steps }, "one.ax": ONE, ...files });
const one = (id, more = {}) => ({ id, source: "one.ax", ...more });
const GATE = { id: "review", kind: "approval_gate", required_role: "editor" };
const statuses = (report) => report.step_order.map((id) => `${id} ${report.step_results[id].status}`);

describe("order and inputs", () => {
  test("the id and the hashes are the reference's", async () => {
    const text =
      '{"schema_version":1,"name":"n","version":"1","edges":[],"steps":{"a":{"kind":"source","source":"a.ax"}}}';
    expect(await runFlow({ "workflow.json": text, "a.ax": ONE })).toMatchObject({
      run_id: "eefe7e754cfcafaa",
      step_results: { a: { output_hash: "17011625f0d04671875d54acfac868139606d569dbb63fd32c414f95ca9c7433" } },
    });
    const report = await runFlow(flow([one("a"), one("b", { inputs: { doc: "a.result" } })]));
    expect(report.step_results.b.input_hash).toBe("2154bab8a235d776ea4f55fc4ba7aef950a1da6d20eae16d31a67ac7dceb8315");
  });

  test("any id works, and the first failure stops the rest", async () => {
    const steps = [one("__proto__"), one("2"), { id: "1", source: "bad.ax" }, one("last")];
    const report = await runFlow(flow(steps, { "bad.ax": "fn main() -> Int { 1 / 0 }" }));
    expect(statuses(report)).toEqual(["__proto__ completed", "2 completed", "1 failed"]);
    expect(report.error).toMatchObject({ kind: "DivisionByZero", step: "1", location: { file: "bad.ax" } });
  });

  test("a step reads a distant ancestor, but not a step that only happened to run earlier", async () => {
    const steps = [
      one("a"),
      one("aside"),
      one("b", { depends_on: ["a"] }),
      { id: "c", source: "c.ax", capabilities: ["step.input"], depends_on: ["b"] },
    ];
    expect((await runFlow(flow(steps, { "c.ax": reading("a") }))).step_results.c.result).toEqual({
      String: '{"Int":1}',
    });
    expect((await runFlow(flow(steps, { "c.ax": reading("aside") }))).error.message).toContain(
      "`aside` is neither an input",
    );
  });

  test("what one step may read, only the steps after it may read as well", async () => {
    const reader = (id, after) => ({ id, source: "r.ax", capabilities: ["step.input"], depends_on: [after] });
    const steps = [
      one("a"),
      one("b"),
      reader("c", "a"),
      one("d", { depends_on: ["b"] }),
      reader("e", "c"),
      reader("f", "d"),
    ];
    const report = await runFlow(flow(steps, { "r.ax": reading("a") }));
    expect(statuses(report).slice(-2)).toEqual(["e completed", "f failed"]);
  });

  test("a thousand steps run", async () => {
    const steps = Array.from({ length: 1000 }, (_, index) => one(`s${index}`));
    expect((await runFlow(flow(steps), { step: "s999" })).step_order).toHaveLength(1000);
  });
});

describe("refusal", () => {
  const files = flow([one("a"), { id: "b", source: "b.ax", capabilities: ["time.now"] }], {
    "b.ax": "fn main() -> Int !{time.now} { time_now() }",
  });

  test("with no policy a whole workflow is held against `default`, and one step meets the gateway", async () => {
    expect(await runFlow(files, { policy: null })).toMatchObject({
      step_order: [],
      error: { kind: "CheckFailed", message: expect.stringContaining("--policy") },
    });
    expect((await runFlow(files, { policy: null, step: "b" })).error.denial).toEqual({
      capability: "time.now",
      refused_by: "policy",
      cause: "default",
    });
  });

  test("an error in a step that does not run stops no other", async () => {
    const broken = { ...files, "b.ax": "fn main() -> Int { missing }" };
    expect((await runFlow(broken, { step: "a" })).status).toBe("completed");
    expect((await runFlow(broken)).error.kind).toBe("CheckFailed");
  });

  test("nor does another step's missing source", async () => {
    const report = await runFlow(flow([one("a"), { id: "b", source: "gone.ax" }]), { step: "a" });
    expect(report.status).toBe("completed");
  });

  test.each([
    [{ step: "reveiw" }, "no step `reveiw`. Did you mean `review`?"],
    [{ approved: ["a"] }, "no gate `a`. Its gates are `review`."],
    [{ triggers: new Map([["review", "{}"]]) }, "no trigger `review`. Its triggers are `hook`."],
    [{ triggers: new Map([["hook", "{"]]) }, "is invalid JSON (line 1, column 2)"],
    [{ approved: ["review"], mode: "live" }, "takes no approval in advance"],
    [{ step: "review", mode: "live" }, "cannot run live alone"],
  ])("%o is wrong usage", async (request, message) => {
    await expect(runFlow(flow([one("a"), GATE, { id: "hook", kind: "external_trigger" }]), request)).rejects.toThrow(
      message,
    );
  });
});

describe("gates and triggers", () => {
  const gated = flow([one("a"), GATE, { id: "b", source: "b.ax", capabilities: ["step.input"] }], {
    "b.ax": reading("review"),
  });

  test.each([
    ["pause", "paused", ["a completed", "review awaiting_approval"]],
    ["reject", "failed", ["a completed", "review failed"]],
    ["approve", "completed", ["a completed", "review completed", "b completed"]],
  ])("answering %s at the prompt", async (answer, status, steps) => {
    const report = await runFlow(gated, { hooks: { askGate: async () => answer } });
    expect([report.status, statuses(report)]).toEqual([status, steps]);
  });

  test("an approved gate gives an empty Map", async () => {
    expect((await runFlow(gated, { approved: ["review"] })).step_results.b.result).toEqual({ String: '{"Map":{}}' });
  });

  test("a demo run of one step passes the gates before it and says so, but not itself", async () => {
    expect(await runFlow(gated, { step: "b" })).toMatchObject({
      status: "completed",
      notes: [expect.stringContaining("`review` was passed")],
    });
    expect((await runFlow(gated, { step: "review" })).status).toBe("paused");
  });

  test("a trigger waits for its payload, and hands it on as written", async () => {
    const files = flow(
      [
        { id: "hook", kind: "external_trigger" },
        { id: "b", source: "b.ax", capabilities: ["step.input"] },
      ],
      { "b.ax": reading("hook") },
    );
    expect(statuses(await runFlow(files))).toEqual(["hook awaiting_external_event"]);
    const report = await runFlow(files, { triggers: new Map([["hook", '{"k":  1}']]) });
    expect(report.step_results.b.result).toEqual({ String: JSON.stringify({ String: '{"k":  1}' }) });
  });

  const examples = [200, 400, 600, 700].map((score) => ({ score, correct: score === 700 }));

  test("the threshold is the least score that keeps wrong answers rare enough", () => {
    expect([249, 250, 500, 999].map((alpha) => thresholdOf(examples, alpha))).toEqual([1001, 700, 600, 400]);
  });

  test.each([
    ["Int { 700 }", "completed", 700],
    ["Int { 699 }", "paused", 699],
    ["Int { 1001 }", "paused", null],
    ["Int { -1 }", "paused", null],
    ["Float { 900.0 }", "paused", null],
  ])("a confidence gate after %s", async (body, status, score) => {
    const gate = { ...GATE, confidence_gate: { source_step: "a", calibration: "past.json", alpha_permille: 250 } };
    const report = await runFlow(
      flow([one("a"), gate], { "one.ax": `fn main() -> ${body}`, "past.json": { version: 1, examples } }),
    );
    expect(report).toMatchObject({ status, confidence_gates: [{ threshold_permille: 700, score_permille: score }] });
  });
});

describe("retry, budgets and timeouts", () => {
  const flaky = (more, options) =>
    runFlow(
      flow([one("a", { capabilities: ["random"], ...more })], {
        "one.ax": "fn main() -> Int !{random} { 1 / random_int(0, 5) }",
      }),
      options,
    );

  test.each([
    [{ on_transient: true }, 2],
    [{}, 1],
    [{ retry_on: ["runtime_error"] }, 2],
    [{ on_transient: true, retry_on: ["transient_network"] }, 1],
  ])("%o makes %i attempts, and lists the calls of all", async (retry, attempts) => {
    const { a } = (await flaky({ retry: { max_attempts: 2, ...retry } })).step_results;
    expect([a.attempt_count, a.calls.length]).toEqual([attempts, attempts]);
  });

  test("a denial is not retried, and a retry resets no budget", async () => {
    const retry = { max_attempts: 5, on_transient: true };
    expect((await flaky({ retry }, { policy: "deny-all", step: "a" })).step_results.a.attempt_count).toBe(1);
    expect(await flaky({ retry, budget: { max_calls: 1 } })).toMatchObject({
      step_results: { a: { attempt_count: 2 } },
      error: { kind: "CapabilityBudgetExceeded", denial: { refused_by: "step-budget" } },
    });
  });

  test("a policy's budget spans the steps", async () => {
    const files = flow(
      ["a", "b"].map((id) => one(id, { capabilities: ["time.now"] })),
      {
        "one.ax": "fn main() -> Int !{time.now} { time_now() }",
        "p.json": { rules: { "time.now": { allow: true, budget: 1 } } },
      },
    );
    expect((await runFlow(files, { policy: "p.json" })).error).toMatchObject({
      step: "b",
      denial: { refused_by: "policy-budget" },
    });
  });

  test("a timeout ends an endless step", async () => {
    const report = await runFlow(flow([one("a", { timeout_ms: 20 })], { "one.ax": ENDLESS }), {
      maxSteps: NO_STEP_LIMIT,
    });
    expect(report.error).toMatchObject({ kind: "WallTimeExceeded", location: { line: 2 } });
  });

  test("cancelling ends the retries", async () => {
    const controller = new AbortController();
    const hooks = { signal: controller.signal, onStepStart: () => setImmediate(() => controller.abort()) };
    expect((await flaky({ retry: { max_attempts: 1000, on_transient: true } }, { hooks })).error.kind).toBe(
      "Interrupted",
    );
  });
});

describe("what a run asks", () => {
  test("a gate shows the result of every step before it, and no other", async () => {
    const steps = [one("a"), one("aside"), one("b", { depends_on: ["a"] }), { ...GATE, depends_on: ["b"] }];
    const askGate = vi.fn(async () => "pause");
    await runFlow(flow(steps), { hooks: { askGate } });
    expect(askGate.mock.calls[0][0].results).toEqual(["a", "b"].map((step) => ({ step, value: "1" })));
  });

  test("a payload may start with a byte order mark", async () => {
    const askTrigger = async ({ problem }) => (problem ? "0" : "\uFEFF[1]");
    const report = await runFlow(flow([{ id: "hook", kind: "external_trigger" }]), { hooks: { askTrigger } });
    expect(report.step_results.hook.value).toContain("[1]");
  });

  test("a trigger asks until its payload is JSON", async () => {
    const askTrigger = async ({ problem }) => (problem?.includes("is invalid JSON") ? "[1]" : "[");
    const report = await runFlow(flow([{ id: "hook", kind: "external_trigger" }]), { hooks: { askTrigger } });
    expect(report.step_results.hook.value).toBe('"[1]"');
  });
});

describe("one step with its inputs given", () => {
  const last = { id: "b", source: "b.ax", inputs: { doc: "a.result" }, depends_on: ["review"] };
  const files = flow([one("a"), { ...GATE, depends_on: ["a"] }, last], { "b.ax": reading("doc") });
  const runStep = (request) => runsOver(files).runStep({ workflow: id("workflow.json"), step: "b", ...request });
  const inputs = new Map([["doc", 7]]);

  test("runs nothing else, and gives a plain result", async () => {
    expect(await runStep({ inputs, mode: "live", approved: ["review"] })).toMatchObject({
      step_order: ["b"],
      step_results: { b: { plain_result: '{"Int":7}' } },
    });
  });

  test.each([
    [{ inputs, mode: "live" }, "behind the gate `review`"],
    [{ inputs: new Map() }, "needs the input `doc`"],
    [{ inputs: new Map([["doc", "7"]]) }, "not what step `a` gives"],
    [{ inputs: new Map([...inputs, ["other", 1]]) }, "`other` is neither an input"],
  ])("%o is wrong usage", async (request, message) => {
    await expect(runStep(request)).rejects.toThrow(message);
  });
});
