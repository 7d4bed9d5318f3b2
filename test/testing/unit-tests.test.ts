import { describe, expect, it } from "vitest";
import { findingsOf, messagesOf, open, reportOf } from "./harness";

const ASK = 'fn main(topic: String) -> String !{llm.call} { llm_call(topic, "box/small") }';
const messageOf = async (body, items = "") =>
  (await messagesOf({ "a.ax": items, "a_test.ax": `fn test_it${body}` })).test_it;

describe("a test file", () => {
  it("sees the items beside it before those of an import, and its own before both", async () => {
    const files = {
      "libs/tools/src/core.ax": "fn one() -> Int { 10 }\nfn three() -> Int { 3 }",
      "a.ax": "type P { x: Int }\nfn one() -> Int { 1 }\nfn two() -> Int { 20 }\nfn main() -> P { P { x: two() } }",
      "a_test.ax":
        'import "tools"\nfn two() -> Int { 2 }\nfn test_it() { assert_eq([one(), two(), three(), main().x], [1, 2, 3, 20]) }',
    };
    expect(findingsOf(files)).toEqual([]);
    expect(await messagesOf(files)).toEqual({ test_it: null });
  });

  it("is the only place with `assert`, which loses to a function of that name", async () => {
    expect(findingsOf({ "a.ax": 'fn main() { assert(true, "") }' })).toEqual([
      "a.ax unknown-name: There is no function named `assert` here.",
    ]);
    expect(await messageOf("() -> Bool { assert(1) == 2 }", "fn assert(n: Int) -> Int { n + 1 }")).toBeNull();
  });

  it("adds nothing to a syntax error beside it", () => {
    const findings = findingsOf({
      "a.ax": "fun total() -> Int { 1 }",
      "a_test.ax": "fn test_it() -> Bool { total() == 1 }",
    });
    expect(findings.map((each) => each.split(":")[0])).toEqual(["a.ax syntax"]);
  });

  it("is held to no policy, manifest or portability", async () => {
    const files = {
      "boruna.json": { policy: "deny-all", portable: true },
      "package.ax.json": {
        name: "acme.pure",
        version: "1.0.0",
        description: "Doubles.",
        required_capabilities: [],
        exposed_modules: ["core"],
        dependencies: {},
      },
      "src/core.ax": "fn double(n: Int) -> Int { n * 2 }",
      "src/core_test.ax":
        'fn test_it() !{net.fetch} { demo_answer("net", "2")\n assert_eq(double(parse_int(net_fetch("https://a.example"))), 4) }',
    };
    expect(findingsOf(files)).toEqual([]);
    expect((await reportOf(files)).status).toBe("passed");
  });

  it("is no step, no exposed module and no program", async () => {
    const step = { "workflow.json": { steps: [{ id: "a", source: "a_test.ax" }] }, "a_test.ax": "fn main() {}" };
    expect(findingsOf(step)).toEqual([
      "workflow.json invalid-workflow: `a_test.ax` is a test file, so it cannot be a step's source.",
    ]);
    const exposed = {
      "libs/p/package.ax.json": { name: "a.p", exposed_modules: ["core_test"] },
      "libs/p/src/core_test.ax": "",
      "libs/p/src/core.ax": 'import "p"',
    };
    expect(findingsOf(exposed).join()).toContain("`core_test` is a test file, so it cannot be an exposed module.");
    const engine = open(step, ["a_test.ax"]);
    await expect((await engine.runs()).runFile({ file: engine.paths[0] })).rejects.toThrow("Run it with `boruna test`");
  });
});

describe("a unit test", () => {
  it.each([
    ["() -> Bool { false }", "The test gave `false`."],
    ['() -> Result<Int, String> { Err("no") }', 'The test gave `Err("no")`.'],
    ["() -> Result<Bool, String> { Ok(false) }", "The test gave `Ok(false)`."],
    ["() -> Int { 0 }", null],
    ['() { assert(1 > 2, "one is small") }', "The assertion failed: one is small"],
    ["() -> Int { list_get([1], 3) }", "IndexOutOfBounds: list index out of bounds: index 3, length 1"],
    ["() { assert_eq(1 + 1, 3) }", "The value is not the expected one.\nactual:   2\nexpected: 3"],
  ])("%s", async (body, message) => expect(await messageOf(body)).toBe(message));

  it.each([
    ["[P { xs: [1, 2] }], [P { xs: [1, 3] }]", "They first differ at `[0].xs[1]`: 2, not 3."],
    ["P { xs: [1] }, P { xs: [1, 3] }", "At `.xs`, the list has 1 item, not 2."],
    ['{"a": 1}, {"a": 1, "b": 2}', 'The map lacks the key "b".'],
    ['{"a": 1, "c": 2}, {"c": 2}', 'The map has the unexpected key "a".'],
    ['{"k": Some(1)}, {"k": None}', 'They first differ at `["k"]`: Some(1), not None.'],
    ['[parse("nan")], [parse("nan")]', "Both have NaN at `[0].Some`, which equals nothing."],
    [`"${"é".repeat(40)}😀", "${"é".repeat(40)}😁"`, 'They first differ after 40 characters: "😀", not "😁".'],
  ])("says where %s differ", async (values, line) => {
    const items = "type P { xs: List<Int> }\nfn parse(text: String) -> Option<Float> { float_parse(text) }";
    expect((await messageOf(`() { assert_eq(${values}) }`, items)).split("\n")[3]).toBe(line);
  });

  it("fails alone when it is endless, and at its own line", async () => {
    const { tests } = await reportOf({
      "a_test.ax": "fn test_a() { while true {} }\nfn test_b() {}\nfn test_c() {\n assert_eq(1, 2) }",
    });
    expect(tests.map(({ status, location }) => [status, location.line])).toEqual([
      ["failed", 1],
      ["passed", 2],
      ["failed", 4],
    ]);
    expect(tests[2]).toMatchObject({ actual: "1", expected: "2" });
  });

  it("fails on an assertion in an actor that it spawned", async () => {
    const text = 'fn child() { assert(false, "in the child") }\nfn test_it() !{actor.spawn} { let _ = spawn child }';
    expect((await messagesOf({ "a_test.ax": text })).test_it).toContain("in the child");
  });

  it("does not run on an error, and is no success even where the error hides every test", async () => {
    const report = await reportOf({
      "a.ax": 'fn one() -> Int { "" }',
      "a_test.ax": "fn test_it() {}",
      "b_test.ax": "fn test_b() {}",
    });
    expect(report).toMatchObject({ status: "failed", passed: 1, failed: 1, errors: [{ rule: "type-mismatch" }] });
    expect(await reportOf({ "a_test.ax": "fun test_it() {}" })).toMatchObject({ status: "failed", tests: [] });
  });

  it("is found through the file that it tests, and by a part of its name", async () => {
    const files = {
      "a.ax": "",
      "a_test.ax": "fn test_one() {}\nfn test_two() {}",
      "b_test.ax": "fn test_two_more() {}",
    };
    const names = async (...rest) => (await reportOf(files, ...rest)).tests.map(({ name }) => name);
    expect(await names({}, ["a.ax"])).toEqual(["test_one", "test_two"]);
    expect(await names({ filter: "two" })).toEqual(["test_two", "test_two_more"]);
  });
});

describe("answers", () => {
  it("come from the queue in order, and then from the `demo.json` of the step's workflow", async () => {
    const files = {
      "workflow.json": { steps: [{ id: "ask", source: "steps/ask.ax", capabilities: ["llm.call"] }] },
      "demo.json": { "llm.call": [{ result: "c" }] },
      "steps/ask.ax": ASK,
      "steps/ask_test.ax":
        'fn test_it() !{llm.call} { demo_answer("llm.call", "a")\n demo_answer("llm.call", "b")\n assert_eq(main("") ++ main("") ++ main(""), "abc") }',
    };
    expect(await messagesOf(files)).toEqual({ test_it: null });
  });

  it.each([
    ['let _ = main("a")', 'The test has no answer for `llm_call("a", "box/small")`.'],
    ['demo_answer("llm.call", "never")', "No call took this answer for `llm.call`."],
    ['demo_answer("llm" ++ ".cal", "x")', "There is no capability `llm.cal`.\nDid you mean `llm.call`?"],
    [
      'demo_answer("llm.call", 4)\n let _ = main("a")',
      "the test's answer does not fit, as `llm_call` returns `String`",
    ],
    ['demo_failure("llm.call", "overloaded")\n let _ = main("a")', "failed: overloaded"],
  ])("fail the test after %s", async (body, message) => {
    expect(await messageOf(`() !{llm.call} { ${body} }`, ASK)).toContain(message);
  });

  it("reach a call that takes a failure as `Err`, but a missing one does not", async () => {
    const get =
      'fn get() -> Int !{net.fetch} { match net_send("https://a.example", "GET", "", {}) { Ok(reply) => reply.status, Err(_) => 0 } }';
    const reply = 'demo_answer("net.fetch", NetReply { status: 404, headers: {}, body: "" })';
    const body = `() !{net.fetch} { ${reply}\n demo_failure("net.fetch", "down")\n demo_answer("net.fetch", "")\n assert_eq([get(), get(), get()], [404, 0, 200]) }`;
    expect(await messageOf(body, get)).toBeNull();
    expect(await messageOf("() !{net.fetch} { assert_eq(get(), 0) }", get)).toContain("has no answer");
  });

  it("for a misspelt capability are a finding", () => {
    const files = { "a_test.ax": 'fn test_it() { demo_failure("llm.cal", "") }' };
    expect(findingsOf(files)).toEqual([expect.stringContaining("unknown-capability")]);
  });

  it("are values of the host function's type", async () => {
    const items =
      "enum Kind { Bug, Other(Int) }\ntype Row { type_: Kind, note: Option<String> }\nfn rows(sql: String) -> List<Row> !{db.query} {}";
    const body =
      '() !{db.query} { let all = [Row { type_: Kind::Other(1), note: None }]\n demo_answer("db.query", all)\n assert_eq(rows("select 1"), all) }';
    expect(await messageOf(body, items)).toBeNull();
  });
});

describe("a property", () => {
  const failsFor = async (body, items?, seed = 1) =>
    (await messagesOf({ "a.ax": items ?? "", "a_test.ax": `fn test_it${body}` }, { seed })).test_it?.match(
      /It fails for (.*)\./,
    )?.[1];

  it.each([1, 2, 3])("is shrunk to its least failure with the seed %i", async (seed) => {
    expect(await failsFor("(n: Int) -> Bool requires n >= 0 { n < 1000 }", "", seed)).toBe("n = 1000");
    expect(await failsFor("(n: Int) -> Bool { n != 86400 }", "", seed)).toBe("n = 86400");
    expect(await failsFor("(n: Int) -> Int { 0 - n }", "", seed)).toBe("n = -9223372036854775808");
    expect(await failsFor("(xs: List<Int>) -> Bool { list_len(xs) < 3 }", "", seed)).toBe("xs = [0, 0, 0]");
    expect(await failsFor('(plan: String) -> Bool { plan != "gold" }', "", seed)).toBe('plan = "gold"');
    expect(await failsFor("(x: Float) -> Bool { x == x }", "", seed)).toMatch(/nan/i);
  });

  it("gives each run the answers that it queued itself", async () => {
    const body = '(text: String) !{llm.call} { demo_answer("llm.call", text) assert_eq(llm_call("a", "b/c"), text) }';
    expect(await messageOf(body)).toBeNull();
  });

  it("takes any data, recursive types included", async () => {
    const items =
      "enum Tree { Node(Pair), Leaf }\ntype Pair { left: Tree, right: Tree, tags: Map<String, Result<Bool, Option<Option<Int>>>> }";
    expect(await messageOf("(tree: Tree, unit: Unit) { assert_eq(tree, tree) }", items)).toBeNull();
    expect(await failsFor("(tree: Tree) -> Bool { tree == Tree::Leaf }", items)).toBe(
      "tree = Tree::Node(Pair { left: Tree::Leaf, right: Tree::Leaf, tags: {} })",
    );
    expect(await messageOf("(f: Fn(Int) -> Int) {}")).toContain("`Fn(Int) -> Int` is no data");
  });

  it("meets a narrow `requires`, and fails on one that too few values meet", async () => {
    expect(await messageOf("(a: Int, b: Int) requires a >= 1000 && a <= 2000 && a + b > 0 {}")).toBeNull();
    expect(await messageOf("(n: Int) requires n > 0 && n < 0 {}")).toContain(
      "Too few values meet the test's `requires`",
    );
    expect(await messageOf("(n: Int) requires n == 4711 {}")).toContain("only n = 4711 did");
  });

  it("fails where it breaks the `requires` of what it calls", async () => {
    expect(
      await failsFor("(n: Int) -> Int requires n >= 0 { half(n) }", "fn half(n: Int) -> Int requires n > 0 { n / 2 }"),
    ).toBe("n = 0");
  });

  it("has a new queue for each value", async () => {
    expect(
      await messageOf('(text: String) !{llm.call} { demo_answer("llm.call", text)\n assert_eq(main(""), text) }', ASK),
    ).toBeNull();
  });
});

it("coverage names each line with a statement that did not run, in every file that is no test", async () => {
  const rate = [
    "fn rate(plan: Option<Int>) -> Int {",
    "    let mut sum = 0",
    "    for n in [1, 2] { sum = sum + n }",
    "    while sum > 9 {",
    "        sum = 0",
    "    }",
    "    match plan {",
    "        Some(n) => if n > 0 { n } else { 0 },",
    "        None => 4,",
    "    }",
    "}",
  ].join("\r\n");
  const files = {
    "rate.ax": rate,
    "other.ax": "fn unused() -> Int {\n 1\n}",
    "rate_test.ax": "fn test_it() -> Int { rate(Some(1)) }",
  };
  const { coverage } = await reportOf(files, { coverage: true });
  expect(coverage.files.map(({ file, uncovered }) => [file, uncovered])).toEqual([
    ["other.ax", [2]],
    ["rate.ax", [5, 8, 9]],
  ]);
});
