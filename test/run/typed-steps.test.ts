import { describe, expect, test } from "vitest";
import { checkedFixture } from "../support/findings";
import { id } from "../support/fixture";
import { runFlow, runMain, runsOver } from "./support";

/** A workflow in which each step after the first has the first's result as its input `value`. */
function flow(sources, more = {}) {
  const [first] = Object.keys(sources);
  const steps = Object.entries(sources).map(([step, source]) => ({
    id: step,
    ...(source === "trigger" ? { kind: "external_trigger" } : { source: `${step}.ax` }),
    ...(step !== first && { inputs: { value: `${first}.result` } }),
    ...more[step],
  }));
  const files = Object.entries(sources).filter(([, source]) => source !== "trigger");
  return { "workflow.json": { steps }, ...Object.fromEntries(files.map(([step, source]) => [`${step}.ax`, source])) };
}

const LOAD = `type Line { count: Int, cents: Int, state: State, rate: Option<Float> } enum State { Open, Held(Int) }
  fn main() -> List<Line> { [Line { count: 5, cents: 900, state: State::Held(1), rate: float_parse("inf") }] }`;
const SWAPPED = `type Line { cents: Int, count: Int, state: State, rate: Option<Float> } enum State { Held(Int), Open }
  fn main(value: List<Line>) -> List<Line> { value }`;
const FAILS = 'fn main() -> Result<Int, String> { Err("refused") }';
const TAKES_OK = "fn main(value: Int) -> Int { value + 1 }";
const TAKES_WHOLE = 'fn main(value: Result<Int, String>) -> String { match value { Ok(_) => "", Err(why) => why } }';
const EVENT = "type Event { id: Int } fn main(value: Event) -> Int { value.id }";

describe("a parameter", () => {
  test("takes fields and variants by name, even of a type with the same name and number", async () => {
    const { use } = (await runFlow(flow({ load: LOAD, use: SWAPPED }))).step_results;
    expect(use.value).toBe("[Line { cents: 900, count: 5, state: State::Held(1), rate: Some(inf) }]");
    expect(use.calls).toMatchObject([
      { capability: "step.input", allowed: true, shown_args: ['"value"'], answered_by: "run", location: { line: 2 } },
    ]);
  });

  test.each([
    ["the policy", {}, "deny-all", "capability denied: step.input (the policy does not allow it)"],
    ["the step", { inputs: {}, depends_on: ["value"] }, "allow-all", "(the step `use` does not list it)"],
    ["the budget", { budget: { max_calls: 0 } }, "allow-all", "capability budget exceeded: step.input"],
  ])("is refused by %s before `main` starts", async (_, use, policy, message) => {
    const files = flow({ value: "fn main() -> Int { 1 }", use: "fn main(value: Int) { debug(value) }" }, { use });
    const { error, step_results } = await runFlow(files, { step: "use", policy });
    expect([error.message, step_results.use.debug_output]).toEqual([expect.stringContaining(message), []]);
  });

  test("gives `main` no capability of its own", async () => {
    const { error } = await runMain('fn main(n: Int) -> String { step_input("n") }', { inputs: new Map([["n", "1"]]) });
    expect(error.message).toBe("capability denied: step.input (the function `main` does not declare it)");
  });

  test.each(["other: Int", "value: Float"])(
    "with an error refuses even one step's demo run, rule or no rule: %s",
    async (slot) => {
      const files = flow({ load: "fn main() -> Int { 1 }", use: `fn main(${slot}) {}` });
      const { error } = await runFlow({ ...files, "boruna.json": { rules: { "step-input": "off" } } }, { step: "use" });
      expect(error.kind).toBe("CheckFailed");
    },
  );
});

describe("a step's Result", () => {
  test("gives its Ok to a parameter of that type", async () => {
    const report = await runFlow(flow({ load: "fn main() -> Result<Int, String> { Ok(1) }", use: TAKES_OK }));
    expect(report.step_results.use.value).toBe("2");
  });

  test.each([
    ["no step reads it", {}],
    ["a step has it as an input and never reads it", { use: "fn main() {}" }],
    ["a step takes its Ok", { use: TAKES_OK }],
  ])("fails its step with an Err if %s", async (_, later) => {
    const { error, step_order } = await runFlow(flow({ load: FAILS, ...later }));
    expect(error).toMatchObject({
      kind: "StepReturnedErr",
      step: "load",
      message: 'the step `load` returned Err("refused")',
    });
    expect(step_order).toEqual(["load"]);
  });

  test.each([
    TAKES_WHOLE,
    'fn main() -> String !{step.input} { step_input("value") }',
    'fn main() -> String !{step.input} { step_input("load") }',
    'fn main() -> String !{step.input} { step_input(string_trim(" value")) }',
  ])("is left to a later step that takes it whole: %s", async (use) => {
    expect((await runFlow(flow({ load: FAILS, use }))).step_results.use.value).toContain("refused");
    expect((await runFlow(flow({ load: FAILS, use }), { step: "load" })).status).toBe("completed");
  });

  test("then fails the step that takes its Ok, which does not start", async () => {
    const { error, step_results } = await runFlow(flow({ load: FAILS, log: TAKES_WHOLE, pay: TAKES_OK }));
    expect(error).toMatchObject({ kind: "StepReturnedErr", step: "pay", location: { file: "pay.ax", col: 9 } });
    expect([step_results.log.status, step_results.pay.steps]).toEqual(["completed", 0]);
  });

  test("is retried as a runtime error", async () => {
    const report = await runFlow(
      flow({ load: FAILS }, { load: { retry: { max_attempts: 2, retry_on: ["runtime_error"] } } }),
    );
    expect(report.step_results.load.attempt_count).toBe(2);
  });

  test("is not quoted by a live run that hides values", async () => {
    const { error } = await runFlow(flow({ load: FAILS }), { live: {}, hooks: { detail: { hidesValues: true } } });
    expect(error.message).toMatch(/^the step `load` returned an Err/);
  });

  test.each([
    ['{"private": {"private": ["private"]}}', " at `…/*/0`"],
    ['{"private": private}', ", as it is no JSON (line 1, column 13)"],
    ["{}", ", as the pointer leads to nothing"],
  ])("from decoding %s is explained without the data", async (text, place) => {
    const load = `fn main() -> Result<Map<String, List<Int>>, String> { json_get(${JSON.stringify(text)}, "/private") }`;
    const { error } = await runFlow(flow({ load }), { live: {}, hooks: { detail: { hidesValues: true } } });
    expect(error.message).toBe(
      `the step \`load\` returned an Err: the decoded text does not fit \`Map<String, List<Int>>\`${place}`,
    );
  });
});

describe("a trigger's payload", () => {
  const files = flow({ hook: "trigger", use: EVENT, raw: "fn main(value: String) -> String { value }" });
  const given = (payload) => ({ triggers: new Map([["hook", payload]]) });

  test("is decoded, and a String takes it as written", async () => {
    const { use, raw } = (await runFlow(files, given('{"id": 9007199254740993}'))).step_results;
    expect([use.value, raw.value]).toEqual(["9007199254740993", String.raw`"{\"id\": 9007199254740993}"`]);
  });

  test("that does not fit is refused before the run, and asked for again at a prompt", async () => {
    const problem =
      "The payload for the trigger `hook` does not fit `value` of step `use`: expected Int at `/id`, got nothing.";
    await expect(async () => runFlow(files, given("{}"))).rejects.toThrow(problem);
    const askTrigger = async (question) => (question.problem === problem ? '{"id": 3}' : "{}");
    expect((await runFlow(files, { hooks: { askTrigger } })).step_results.use.value).toBe("3");
  });

  test("comes from `demo.json`, else is the empty value, when one step runs without it", async () => {
    const demo = { "demo.json": { "step.input": [{ args: ["value"], result: { id: 4 } }] } };
    const reports = [await runFlow({ ...files, ...demo }, { step: "use" }), await runFlow(files, { step: "use" })];
    expect(reports.map(({ step_results }) => step_results.use.value)).toEqual(["4", "0"]);
    expect((await runFlow({ ...files, ...demo }, given('{"id": 5}'))).step_results.use.value).toBe("5");
  });
});

describe("a file's parameters", () => {
  const MAIN =
    "type Event { id: Int }\n\n\n\nfn main(event: Event, name: String) -> String { name ++ json_encode(event) }";
  const inputs = (given) => ({ inputs: new Map(Object.entries(given)) });

  test("take a String as it is and any other type as JSON, before any answer in `demo.json`", async () => {
    const files = { "main.ax": MAIN, "demo.json": { "step.input": [{ args: ["event"], result: { id: 2 } }] } };
    expect((await runMain(files, inputs({ event: '{"id":1}', name: "7" }))).value).toBe(String.raw`"7{\"id\":1}"`);
    expect((await runMain(files, inputs({ name: "" }))).value).toBe(String.raw`"{\"id\":2}"`);
  });

  test.each([
    [{ name: "a" }, "`main` needs the input `event: Event`. Pass `--input event=JSON`"],
    [{ name: "a", event: '{"id":"x"}' }, "The input does not fit `event: Event`: expected Int at `/id`, got a string."],
  ])("refuse the run at the parameter if %j is given", async (given, message) => {
    const lines = MAIN.slice(0, MAIN.indexOf("event")).split("\n");
    await expect(async () => runMain(MAIN, inputs(given))).rejects.toMatchObject({
      name: "UsageProblem",
      message: expect.stringContaining(`.ax:${lines.length}:${lines.at(-1).length + 1}: ${message}`),
    });
  });
});

test("an answer in `demo.json` is held against the parameter that it names", () => {
  const answers = [
    { args: ["a"], result: [1] },
    { args: ["b"], result: [1] },
    { args: ["other"], result: "text" },
  ];
  const { findings } = checkedFixture({
    "main.ax": 'fn main(a: List<Int>, b: Bool) -> String !{step.input} { step_input("other") }',
    "demo.json": { "step.input": answers },
  });
  expect(findings().filter(({ rule }) => rule === "invalid-demo")).toMatchObject([
    { fact: "This answer does not fit `b`, which takes a `Bool`." },
  ]);
});

test("`demo.json` may give an argument's field `type_` by either key", async () => {
  const source =
    "type Kind { type_: Int } fn find(kind: Kind) -> Int !{db.query} {} fn main() -> List<Int> !{db.query} { [find(Kind { type_: 1 }), find(Kind { type_: 2 })] }";
  const answers = [
    { args: [{ type_: 1 }], result: 10 },
    { args: [{ type: 2 }], result: 20 },
  ];
  expect((await runMain({ "main.ax": source, "demo.json": { "db.query": answers } })).value).toBe("[10, 20]");
});

describe("a step that is given its inputs", () => {
  const runStep = async (sources, value) =>
    runsOver(flow(sources)).runStep({
      workflow: id("workflow.json"),
      step: "use",
      inputs: new Map([["value", value]]),
    });

  test.each([
    ["the earlier step's result", { load: FAILS, use: TAKES_OK }, { Ok: 1 }, "2"],
    ["the parameter's own type", { load: FAILS, use: TAKES_OK }, 1, "2"],
    ["an Err that it takes whole", { load: FAILS, use: TAKES_WHOLE }, { Err: "no" }, '"no"'],
    ["a payload as a value", { hook: "trigger", use: EVENT }, { id: 2n ** 60n }, `${2n ** 60n}`],
    ["a payload as text", { hook: "trigger", use: EVENT }, '{"id": 7}', "7"],
  ])("takes %s", async (_, sources, value, expected) => {
    const { step_order, step_results } = await runStep(sources, value);
    expect([step_order, step_results.use.value]).toEqual([["use"], expected]);
  });

  test.each([
    [{ Err: "no" }, "it is an `Err`"],
    ["1", "expected Int, got a string"],
  ])("refuses %j for an Int", async (value, why) => {
    await expect(runStep({ load: FAILS, use: TAKES_OK }, value)).rejects.toThrow(
      `\`value: Int\` of step \`use\`: ${why}`,
    );
  });
});
