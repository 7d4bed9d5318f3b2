import { describe, expect, test } from "vitest";
import { runFlow, runMain } from "./support";

const host = (capability, signature, call) =>
  `type Row { id: Int, name: Option<String> }\nfn effect${signature} !{${capability}} {}\nfn main() -> ${signature.split("-> ")[1]} !{${capability}} { effect(${call}) }`;

test.each([
  [
    "net.fetch",
    "(url: String) -> String",
    '"https://a.example/\\""',
    JSON.stringify('{"mock": true, "url": "https://a.example/\\""}'),
  ],
  [
    "llm.call",
    "(prompt: String) -> String",
    '"é😀"',
    JSON.stringify('{"mock": true, "model": "demo", "prompt_chars": 2}'),
  ],
  ["fs.read", "(path: String) -> String", '"a.txt"', '"mock file content for a.txt"'],
  ["fs.read", "(path: String) -> Int", '"a.txt"', "0"],
  ["fs.write", "(path: String) -> Bool", '"a.txt"', "true"],
  ["time.now", "() -> Int", "", "1700000000000"],
  ["random", "() -> Float", "", "0.42"],
  ["random", "(low: Int, high: Int) -> Int", "9007199254740993, 1", "9007199254740993"],
  ["db.query", "(sql: String) -> List<Row>", '""', "[]"],
  ["db.query", "(sql: String) -> Result<Row, String>", '""', "Ok(Row { id: 0, name: None })"],
])("the stock answer of %s as %s", async (capability, signature, call, value) => {
  expect(await runMain(host(capability, signature, call))).toMatchObject({ value, demo_file: null });
});

describe("demo.json", () => {
  const pages =
    'fn main() -> List<String> !{net.fetch} { [net_fetch("https://a.example"), net_request("https://a.example", "POST", "x"), net_fetch("https://b.example")] }';

  test("the first answer whose arguments match wins, and other calls get the stock answer", async () => {
    const answers = [
      { args: ["https://a.example", "POST"], result: "posted" },
      { args: ["https://a.example"], result: "page" },
      { args: ["https://a.example"], result: "late" },
    ];
    const report = await runMain({ "main.ax": pages, "demo.json": { "net.fetch": answers } });
    expect(report.value).toMatch(/^\["page", "posted", "\{\\"mock/);
    expect(report.calls.map((call) => call.from_demo_file)).toEqual([true, true, undefined]);
    expect(report.demo_file).toBe("demo.json");
  });

  test("arguments and results of any type are plain JSON, with exact Ints", async () => {
    const source = host("db.query", "(key: Row, more: List<Float>) -> List<Row>", "Row { id: 1, name: None }, [2.0]");
    const answers =
      '{"db.query": [{"args": [{"id": 2, "name": null}], "result": []}, {"args": [{"name": null, "id": 1}, [2]], "result": [{"id": 9007199254740993, "name": "é"}]}]}';
    expect((await runMain({ "main.ax": source, "demo.json": answers })).value).toBe(
      '[Row { id: 9007199254740993, name: Some("é") }]',
    );
  });

  test("an answer can be a failure, and one of the wrong type is named", async () => {
    const errorOf = async (answer) =>
      (await runMain({ "main.ax": pages, "demo.json": { "net.fetch": [answer] } })).error;
    expect(await errorOf({ error: "status 503" })).toMatchObject({
      kind: "TransientNetwork",
      message: expect.stringContaining("status 503"),
    });
    expect(await errorOf({ result: 5 })).toMatchObject({
      kind: "CheckFailed",
      message: expect.stringContaining("does not fit `net_fetch`"),
      location: { file: "demo.json" },
    });
  });

  test("it cannot answer a call that is denied", async () => {
    const report = await runMain(
      { "main.ax": pages, "demo.json": { "net.fetch": [{ result: "page" }] } },
      { policy: "deny-all" },
    );
    expect(report).toMatchObject({ demo_file: null, error: { kind: "CapabilityDenied" } });
  });

  test.each([[{ "time.now": [{ result: 5 }] }], ["{"]])("a live run neither reads nor checks it", async (answers) => {
    const files = { "main.ax": "fn main() -> Bool !{time.now} { time_now() > 1700000000000 }", "demo.json": answers };
    expect(await runMain(files, { live: {} })).toMatchObject({
      value: "true",
      demo_file: null,
    });
  });

  test("a workflow uses the one beside it", async () => {
    const report = await runFlow({
      "workflow.json": { steps: [{ id: "a", source: "steps/a.ax", capabilities: ["time.now"] }] },
      "steps/a.ax": "fn main() -> Int !{time.now} { time_now() }",
      "demo.json": { "time.now": [{ result: 5 }] },
    });
    expect(report.step_results.a.value).toBe("5");
  });

  test("a starter answers every call of the run that made it, in the same way", async () => {
    const source = `type Row { id: Int, share: Float }
      fn row(sql: String) -> Row !{db.query} {}
      type Seen { row: Row, text: String, names: List<String>, reply: String, draw: Int }
      fn main() -> Seen !{db.query, fs.read, llm.call, random} {
        Seen { row: row("a\\nb"), text: fs_read("d"), names: fs_list("d"), reply: llm_call("${"long ".repeat(99)}", "a/b"), draw: random_int(9007199254740993, 1) }
      }`;
    const hooks = { detail: { hasDemoStarter: true } };
    const first = await runMain(source, { hooks });
    const second = await runMain({ "main.ax": source, "demo.json": first.demo_starter }, { hooks });
    expect(second.value).toBe(first.value);
    expect(second.calls.map((call) => call.from_demo_file)).toEqual([true, true, true, true, true]);
    expect(second.demo_starter).toBeUndefined();
  });
});

describe("answers that stay useful", () => {
  const hooks = { detail: { hasDemoStarter: true } };
  const ASKING = `fn main() -> String !{net.fetch, llm.call} {
    let page = net_fetch("https://a.example")
    llm_call(if page == "more" { net_request("https://b.example", "POST", page) } else { page }, "a/b")
  }`;

  test("a starter pins nothing that need not be, so every answer can be edited", async () => {
    const answers = JSON.parse((await runMain(ASKING, { hooks })).demo_starter);
    answers["net.fetch"][0].result = "edited";
    answers["llm.call"][0].result = "mine";
    const report = await runMain({ "main.ax": ASKING, "demo.json": answers }, { hooks });
    expect([report.value, report.notes, report.demo_update]).toEqual(['"mine"', [], undefined]);
  });

  test("later calls are added to the file, and the rest of it stays", async () => {
    const text = '{\r\n  "net": [\r\n    {"result":   "more"}\r\n  ]\r\n}\r\n';
    const { demo_update } = await runMain({ "main.ax": ASKING, "demo.json": text }, { hooks });
    expect(demo_update).not.toMatch(/[^\r]\n/);
    expect(JSON.parse(demo_update)).toEqual({
      net: [{ args: ["https://b.example"], result: "more" }, { result: "more" }],
      "llm.call": [{ result: expect.stringContaining("mock") }],
    });
  });

  test("each call says who answered, and an answer that no call took is named", async () => {
    const answers = { "net.fetch": [{ result: "page" }], "llm.call": [{ args: ["old prompt"], result: "mine" }] };
    const report = await runMain({ "main.ax": ASKING, "demo.json": JSON.stringify(answers) });
    expect(report.calls.map((call) => call.answered_by)).toEqual(["demo.json", "stock"]);
    expect(report.notes).toEqual(["No call took the `llm.call` answer in `demo.json`, line 1."]);
    expect(report.unused_answers).toHaveLength(1);
  });

  test("an answer without `args` is for the calls whose type it has", async () => {
    const source = 'fn main() -> List<String> !{fs.read} { list_push(fs_list("d"), fs_read("a")) }';
    const answers = { "fs.read": [{ result: "text" }, { result: ["name"] }] };
    expect((await runMain({ "main.ax": source, "demo.json": answers })).value).toBe('["name", "text"]');
  });

  test("the stock answer of a model is JSON whatever the model's name", async () => {
    const { result } = await runMain('fn main() -> String !{llm.call} { llm_call("a", "x\\"y") }');
    expect(JSON.parse(result.String).model).toBe('x"y');
  });
});

test.each([
  ["net.fetch", 'net_fetch("https://a.example") != "done"', undefined],
  ["time.now", "time_now() < 1800000000000", 500_000],
])("a loop that polls %s is stopped and named", async (capability, condition, maxSteps) => {
  const source = `fn waits() -> Bool !{${capability}} { ${condition} }\nfn main() !{${capability}} {\n while waits() { }\n}`;
  const { error, steps } = await runMain(source, { maxSteps, hooks: { detail: { maxCalls: 1 } } });
  expect(error).toMatchObject({ message: expect.stringMatching(/^this loop.*`demo.json`/), location: { line: 3 } });
  expect(steps).toBeLessThanOrEqual(500_000);
});

describe("replies and caught failures", () => {
  const SEND = `fn main() -> Result<NetReply, String> !{net.fetch} { net_send("https://a.example/", "GET", "", {}) }`;
  const FETCH = 'fn main() -> String !{net.fetch} { net_fetch("https://a.example/") }';
  const CATCH = host("net.fetch", "(url: String) -> Result<String, String>", '"https://a.example/"');
  const answered = (source, answer, capability = "net.fetch") =>
    runMain({ "main.ax": source, "demo.json": { [capability]: [answer] } });

  test.each([
    [SEND, { result: "a" }, 'Ok(NetReply { status: 200, headers: {}, body: "a" })'],
    [
      SEND,
      { status: 404, headers: { "X-Why": "gone" } },
      'Ok(NetReply { status: 404, headers: {"x-why": "gone"}, body: "" })',
    ],
    [SEND, { error: "refused" }, 'Err("refused")'],
    [FETCH, { status: 201, result: "made" }, '"made"'],
    [FETCH, { result: { ids: [1, 2], note: "a  b" } }, String.raw`"{\"ids\":[1,2],\"note\":\"a  b\"}"`],
    [SEND, { status: 201, result: [] }, 'Ok(NetReply { status: 201, headers: {}, body: "[]" })'],
    [CATCH, { result: [true] }, 'Ok("[true]")'],
    [CATCH, { status: 400, result: [1] }, 'Err("a.example answered with status 400: [1]")'],
    [CATCH, { result: "a" }, 'Ok("a")'],
    [CATCH, { result: { Err: "b" } }, 'Err("b")'],
    [CATCH, { error: "refused" }, 'Err("refused")'],
    [CATCH, { status: 404, result: "gone" }, 'Err("a.example answered with status 404: gone")'],
  ])("%# takes %j", async (source, answer, value) => {
    expect((await answered(source, answer)).value).toBe(value);
  });

  test.each([
    [503, "TransientNetwork"],
    [404, "CapabilityFailed"],
  ])("the status %i fails `net_fetch` as %s", async (status, kind) => {
    expect((await answered(FETCH, { status })).error).toMatchObject({
      kind,
      message: expect.stringContaining(`${status}`),
    });
  });

  test("a denial is never caught", async () => {
    expect((await runMain(CATCH, { policy: "deny-all" })).error.kind).toBe("CapabilityDenied");
  });

  test.each([
    ["fs.read", { status: 200, result: "" }, "Only an answer for `net.fetch`"],
    ["net.fetch", { status: 500, error: "down" }, "no reply came"],
    ["net.fetch", { status: 99 }, "200"],
    ["net.fetch", { headers: { a: 1 } }, "string"],
  ])("the answer for %s %j is refused", async (capability, answer, message) => {
    expect(JSON.stringify(await answered(FETCH, answer, capability))).toContain(message);
  });

  test("the stock reply starts a `demo.json` that gives its status and body again", async () => {
    const { demo_starter, value } = await runMain(SEND, { hooks: { detail: { hasDemoStarter: true } } });
    const again = await runMain({ "main.ax": SEND, "demo.json": demo_starter });
    expect(value).toMatch(/^Ok\(NetReply { status: 200, .*mock/);
    expect(again.value).toBe(value.replace('"content-type": "application/json"', ""));
  });
});
