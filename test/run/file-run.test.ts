import { describe, expect, test } from "vitest";
import { UsageProblem } from "../../server/project/usage-problem";
import { jsonText, RawJson } from "../../server/run/json-text";
import { id } from "../support/fixture";
import { runMain, runsOver } from "./support";

const CLOCK = "fn main() -> Int !{time.now} { time_now() }";

describe("the report", () => {
  test("has the value and each call, tagged and as shown", async () => {
    expect(await runMain("fn main() -> Int !{random} {\n    random_int(2, 6) + 1\n}")).toMatchObject({
      status: "completed",
      mode: "demo",
      policy: "allow-all",
      value: "3",
      result: { Int: 3 },
      error: null,
      calls: [
        {
          capability: "random",
          allowed: true,
          args: [{ Int: 2 }, { Int: 6 }],
          result: { Int: 2 },
          shown_args: ["2", "6"],
          shown_result: "2",
          location: { file: "main.ax", line: 2, col: 5 },
        },
      ],
    });
  });

  test("keeps wide Ints exact as text", async () => {
    const hooks = { readJson: (text) => new RawJson(text) };
    expect(jsonText(await runMain("fn main() -> Int { 9223372036854775807 }", { hooks }))).toContain(
      '"result": {"Int":9223372036854775807}',
    );
  });

  test("has debug and UI output", async () => {
    const source =
      'fn paint(text: String) !{ui.render} {}\nfn main() -> Int !{ui.render} {\n paint("a")\n let n = __builtin_debug(4)\n emit n\n}';
    expect(await runMain(source)).toMatchObject({ value: "4", debug_output: ["4"], ui_output: ['"a"', "4"] });
  });

  test("says when a run went deeper than the reference can", async () => {
    const { notes } = await runMain(
      "fn down(n: Int) -> Int { if n == 0 { 0 } else { down(n - 1) } }\nfn main() -> Int { down(300) }",
    );
    expect(notes).toEqual([expect.stringContaining("256")]);
  });

  test("caps the calls, and keeps the one that ended the run", async () => {
    const source =
      "fn main() -> Int !{time.now, random} {\n for n in [1, 2, 3, 4, 5] { time_now() }\n random_int(1, 2)\n}";
    const files = { "main.ax": source, "p.json": { rules: { "time.now": { allow: true, budget: 0 } } } };
    const report = await runMain(files, { policy: "p.json", hooks: { detail: { maxCalls: 2 } } });
    expect(report.calls.map(({ allowed }) => allowed)).toEqual([true, true, false]);
    expect(report.calls_omitted).toBe(3);
    expect(report.calls[2].denial).toEqual({ capability: "random", refused_by: "policy", cause: "default" });
  });

  test("points into the text as it was when the run started", async () => {
    const runner = runsOver({ "main.ax": "\n\nfn main() -> Int { 1 / 0 }" });
    const running = runner.runFile({ file: id("main.ax") });
    runner.write("main.ax", "");
    expect((await running).error.location.line).toBe(3);
  });
});

describe("what stops a run", () => {
  test("a capability error does not stop a demo run, and the gateway says who refused", async () => {
    const report = await runMain("fn main() -> Int { time_now() }");
    expect(report.findings).toMatchObject([{ rule: "undeclared-capability" }]);
    expect(report.error).toMatchObject({
      kind: "CapabilityDenied",
      denial: { refused_by: "function", function: "main" },
    });
  });

  test("a rule that is turned off does not open the gateway", async () => {
    const files = {
      "main.ax": "fn main() -> Int { time_now() }",
      "boruna.json": { rules: { "undeclared-capability": "off" } },
    };
    expect(await runMain(files, { mode: "live" })).toMatchObject({ findings: [], error: { kind: "CapabilityDenied" } });
  });

  test.each([
    ["the file", { "main.ax": 'fn main() -> Int { "a" }' }, "main.ax"],
    [
      "a library",
      { "main.ax": 'import "x"\nfn main() -> Int { 1 }', "libs/x/src/core.ax": "fn f() -> Int { y }" },
      "libs/x/src/core.ax",
    ],
    ["the nearest policy", { "main.ax": CLOCK, "policy.json": { default_alow: true } }, "policy.json"],
    ["demo.json", { "main.ax": CLOCK, "demo.json": { "time.now": [{ reslt: 1 }] } }, "demo.json"],
    ["boruna.json", { "main.ax": CLOCK, "boruna.json": "{" }, "boruna.json"],
  ])("an error in %s refuses it", async (_, files, file) => {
    const report = await runMain(files, { policy: null });
    expect(report).toMatchObject({ status: "failed", calls: [], error: { kind: "CheckFailed", location: { file } } });
  });

  test("a policy chosen for one run replaces a broken one, and is itself checked", async () => {
    const runner = runsOver({ "main.ax": CLOCK, "policy.json": "{", "other.json": { rules: 1 } }, { policy: null });
    expect((await runner.runFile({ file: id("main.ax"), policy: "allow-all" })).status).toBe("completed");
    const { findings } = await runner.runFile({ file: id("main.ax"), policy: id("other.json") });
    expect(findings).toMatchObject([{ rule: "invalid-policy", location: { file: "other.json" } }]);
  });

  test("a file without `main` has nothing to run", async () => {
    expect((await runMain("fn helper() -> Int { 1 }")).error).toMatchObject({
      kind: "CheckFailed",
      message: expect.stringContaining("`main`"),
    });
  });

  test("a live run takes no policy that it merely finds", async () => {
    const files = { "main.ax": CLOCK, "policy.json": { default_allow: true } };
    await expect(runMain(files, { policy: null, mode: "live" })).rejects.toThrow(UsageProblem);
  });

  test("a live plan without handlers gets no demo answer", async () => {
    expect(await runMain(CLOCK, { mode: "live", host: { liveEffects: undefined } })).toMatchObject({
      status: "failed",
      value: null,
    });
  });
});

test("an input is read as a tagged String, and an absent one is empty", async () => {
  const source = 'fn main() -> List<String> !{step.input} { [step_input("doc"), step_input("other")] }';
  const { result } = await runMain(source, { inputs: new Map([["doc", 'é"']]) });
  expect(result).toEqual({ List: [{ String: '{"String":"é\\""}' }, { String: "" }] });
});

test("a chain of imports may be longer than the JavaScript stack is deep", async () => {
  const last = 6000;
  const libraries = Array.from({ length: last + 1 }, (_, index) => [
    `libs/l${index}/src/core.ax`,
    index < last ? `import "l${index + 1}"\nfn f${index}() -> Int { f${index + 1}() }` : `fn f${index}() -> Int { 7 }`,
  ]);
  const files = { "main.ax": 'import "l0"\nfn main() -> Int { f0() }', ...Object.fromEntries(libraries) };
  expect((await runMain(files)).value).toBe("7");
});

test("any function can be the entry, with plain values as its arguments", async () => {
  const source = "type Box { n: Int }\nfn twice(box: Box) -> Int { box.n * 2 }";
  expect((await runMain(source, { entry: "twice", arguments: [{ n: 21 }] })).value).toBe("42");
  expect((await runMain(source, { entry: "thrice" })).error.message).toContain("no `thrice` function");
});

test("a policy can be an object, which is checked like a file", async () => {
  const runs = runsOver({ "main.ax": CLOCK }, { policy: null });
  const under = (policy) => runs.runFile({ file: id("main.ax"), policy, mode: "live" });
  expect((await under({ rules: { "time.now": { allow: true, budget: 0 } } })).status).toBe("completed");
  expect((await under({ default_allow: false })).error.kind).toBe("CapabilityDenied");
  await expect(under({ default_alow: true })).rejects.toThrow("The policy is invalid.");
});
