import { describe, expect, test } from "vitest";
import { completionsAt, hoverAt, referencesAt, renameAt } from "../../server/ide/any-file";
import { definitions } from "../../server/ide/definition";
import { toPlainText } from "../../server/ide/markup";
import { graphView } from "../../server/ide/project-views";
import { createChecker } from "../../server/rules/checker";
import { withCursor } from "./cursor";

const FILES = {
  "workflow.json": `{ "steps": [
    { "id": "fetch", "source": "fetch.ax", "capabilities": ["llm.call"] },
    { "id": "judge", "source": "judge.ax", "inputs": { "orders": "fetch.result" } },
    { "id": "pay", "source": "pay.ax", "inputs": { "due": "judge.result" } }
  ] }`,
  "fetch.ax": `enum State { Open, Paid(Int) }
type Order { id: Int, cents: Int, state: State }
type Other { cents: Int }
fn ask(prompt: String) -> List<Order> !{llm.call} {}
fn main() -> Result<List<Order>, String> !{llm.call} { Ok(ask("cents")) }`,
  "judge.ax": `enum Stage { Open, Paid(Int), Lost }
type Row { cents: Int, state: Stage }
fn main(orders: List<Row>) -> Option<Row> { list_head(orders) }`,
  "pay.ax": `type Due { cents: Int }
fn main(due: Option<Due>, fetch: List<Due>) -> Int { match due { Some(one) => one.cents, None => list_len(fetch) } }`,
  "demo.json": `{
    "llm.call": [{ "result": [{ "id": 1, "cents": 5, "state": "Open" }, { "id": 2, "cents": 6, "state": { "Paid": 6 } }] }],
    "step.input": [{ "args": ["orders"], "result": [{ "cents": 5, "state": "Open" }] }],
    "net.fetch": [{ "result": { "cents": "Open" } }]
  }`,
};

/** The cursor is before the first place where the file has that text. */
function at(path, text, more = {}) {
  const files = { ...FILES, ...more };
  const made = withCursor({ ...files, [path]: files[path].replace(text, () => `$0${text}`) });
  const errors = () =>
    Object.keys(files).flatMap((each) =>
      createChecker(made.project)
        .findingsIn(made.id(each))
        .flatMap(({ severity, message }) => (severity === "error" ? message : [])),
    );
  return { ...made, errors };
}

const completed = (path, text, more = {}) => {
  const made = withCursor({ ...FILES, ...more, [path]: text });
  return { ...made, items: completionsAt(...made.at).items };
};

describe("completion in the parameters of `main`", () => {
  test("writes an input with its type, and declares the types that the file lacks", () => {
    const { items, file, apply, read } = completed("judge.ax", "type Mine { a: Int }\n\n// Judges.\nfn main($0) {}\n");
    expect(items.map(({ label, text }) => [label, text])).toEqual([
      ["orders", "orders: List<Order>"],
      ["fetch", "fetch: List<Order>"],
    ]);
    apply({ edits: [...items[0].edits, { file, ...items[0].replaces, text: items[0].text }] });
    expect(read("judge.ax")).toBe(`type Mine { a: Int }

type Order {
    id: Int,
    cents: Int,
    state: State,
}

enum State {
    Open,
    Paid(Int),
}

// Judges.
fn main(orders: List<Order>) {}
`);
  });

  test.each([
    ["fn main(orders: Map<String, Int>, $0) {}", ["fetch"]],
    ["fn main(or$0", ["orders", "fetch"]],
    ["fn other($0) {}", []],
    ["fn main(orders: $0) {}", ["List<Order>", "Int"]],
    ["fn main(other: $0) {}", ["Int", "Float"]],
    ["fn main(orders: Map<String, $0>) {}", ["Int", "Float"]],
  ])("%s starts with %j", (text, labels) => {
    expect(
      completed("judge.ax", text)
        .items.slice(0, 2)
        .map(({ label }) => label),
    ).toEqual(labels);
  });

  test("leaves the user's own declaration alone, and offers nothing that the reference would refuse", () => {
    expect(
      completed("judge.ax", "type Order { name: String }\nenum State { A }\nfn main($0) {}").items[0].edits,
    ).toEqual([]);
    expect(completed("judge.ax", "fn main($0) {}", { "boruna.json": { portable: true } }).items).toEqual([]);
  });
});

test("a parameter says where it comes from, and leads there", () => {
  expect(toPlainText(hoverAt(...at("judge.ax", "orders) }").at).contents)).toContain(
    "gets the value in the Ok of step fetch (Result<List<Order>, String>).",
  );
  const { at: cursor, id } = at("pay.ax", "due:");
  expect(definitions(...cursor)).toMatchObject([{ location: { file: id("judge.ax") } }]);
  expect(definitions(...at("pay.ax", "due {").at)).toMatchObject([{ location: { file: id("pay.ax") } }]);
});

test("the graph has the types on its edges", () => {
  const labels = (more) => {
    const { project, id } = at("pay.ax", "type", more);
    return graphView(project, id("workflow.json")).edges.map(
      (edge) => edge.labels.find(({ kind }) => kind === "type").text,
    );
  };
  expect(labels()).toEqual(["List<Row>", "Option<Due>"]);
  expect(labels({ "pay.ax": "type A {}\nfn main(due: Int) {}" })).toEqual(["List<Row>", "Int does not fit"]);
});

describe("rename", () => {
  function renamed(path, text, newName, more) {
    const made = at(path, text, more);
    const renaming = renameAt(...made.at, newName);
    if (renaming.kind === "edits") made.apply(renaming);
    return { ...made, reason: renaming.reason };
  }

  test.each([
    ["fetch.ax", "cents"],
    ["judge.ax", "cents"],
    ["pay.ax", "cents,"],
  ])("from %s, a field follows through every step and typed answer, and nowhere else", (path, text) => {
    const { read, errors } = renamed(path, text, "type_");
    expect(errors()).toEqual([]);
    expect(read("fetch.ax")).toBe(FILES["fetch.ax"].replace("cents", "type_"));
    for (const each of ["judge.ax", "pay.ax"]) expect(read(each)).toBe(FILES[each].replaceAll("cents", "type_"));
    expect(read("demo.json")).toBe(FILES["demo.json"].replace(/"cents"(?=: \d)/g, '"type"'));
  });

  test.each([
    ["Open", /Open(?=,|" }[,\]](?!\n {2}}))/g],
    ["Paid", /Paid/g],
  ])("the variant %s follows too", (variant, places) => {
    const { read, errors } = renamed("judge.ax", variant, "Fresh");
    expect(errors()).toEqual([]);
    for (const path of Object.keys(FILES)) expect(read(path)).toBe(FILES[path].replace(places, "Fresh"));
  });

  test("references of a field include the other steps", () => {
    expect(referencesAt(...at("fetch.ax", "cents").at)).toHaveLength(4);
  });

  test.each([
    ["workflow.json", "orders"],
    ["judge.ax", "orders:"],
    ["judge.ax", "orders) }"],
  ])("from %s, an input is renamed with its parameter and its answer", (path, text) => {
    const { read } = renamed(path, text, "rows");
    for (const each of Object.keys(FILES)) expect(read(each)).toBe(FILES[each].replaceAll("orders", "rows"));
  });

  test("a step is renamed with the parameters that are named after it", () => {
    const { read, errors } = renamed("workflow.json", "fetch", "load");
    expect(read("pay.ax")).toBe(FILES["pay.ax"].replaceAll("fetch", "load"));
    expect(errors()).toEqual([]);
  });

  test.each([
    ["pay.ax", "cents", "id", "`Order` already has a field `id`."],
    ["fetch.ax", "Open", "Lost", "`Stage` already has a variant `Lost`."],
    ["workflow.json", "fetch", "load-all", "Step `pay` has `fetch` as a parameter. `load-all` is not a name."],
    ["workflow.json", "due", "fetch", "the input `fetch` already means something else"],
    ["workflow.json", "fetch", "one", undefined],
  ])("in %s, %s to %s is refused with %s", (path, text, newName, reason) => {
    expect(renamed(path, text, newName).reason).toEqual(reason && expect.stringContaining(reason));
  });

  test("a field that is taken from a built-in type keeps its name", () => {
    const more = {
      "fetch.ax": 'fn main() -> NetReply { NetReply { status: 1, headers: {}, body: "" } }',
      "judge.ax": "type Row { status: Int }\nfn main(orders: Row) {}",
    };
    expect(renamed("judge.ax", "status", "code", more).reason).toContain("built-in type `NetReply`");
  });
});

describe("demo.json", () => {
  test.each([
    ['{ "llm.call": [{ $0 }] }', ["args", "result", "error"]],
    ['{ "net.fetch": [{ "result": "", $0 }] }', ["args", "status", "headers", "error"]],
    ['{ "net.fetch": [{ "headers": { "ret$0" } }] }', ["content-type", "retry-after", "location", "link", "etag"]],
    ['{ "llm.call": [{ "result": [{ "id": 1, "$0" }] }] }', ["cents", "state"]],
    ['{ "llm.call": [{ "result": [{ "state": "$0" }] }] }', ["Open"]],
    ['{ "llm.call": [{ "result": [{ "state": { $0 } }] }] }', ["Paid"]],
    ['{ "step.input": [{ "args": ["$0"] }] }', ["orders", "due", "fetch"]],
    ['{ "step.input": [{ "args": ["orders"], "result": [{ "state": "$0" }] }] }', ["Open", "Lost"]],
  ])("%s completes to %j", (text, labels) => {
    expect(completed("demo.json", text).items.map(({ label }) => label)).toEqual(labels);
  });

  test("a key of an answer shows its field", () => {
    expect(toPlainText(hoverAt(...at("demo.json", "state").at).contents)).toBe("state: State");
  });

  test("a wrong answer is held against the call that was most likely meant", () => {
    const more = {
      "fetch.ax": `${FILES["fetch.ax"]}\nfn text() -> String !{llm.call} { llm_call("a", "b") }`.replace(
        /^(.*)\n(.*)$/s,
        "$2\n$1",
      ),
      "demo.json": '{ "llm.call": [{ "result": [{ "id": "1" }] }] }',
    };
    expect(at("demo.json", "{", more).errors()).toEqual([expect.stringMatching(/`ask`.*expected Int at `\/0\/id`/)]);
  });
});
