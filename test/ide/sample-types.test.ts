import { expect, test } from "vitest";
import { sampleActions } from "../../server/ide/sample-types";
import { runMain } from "../run/support";
import { fixture } from "../support/fixture";
import { withCursor } from "./cursor";

/** The file after the action on all of its text, if there is one. */
function typesOf(sample) {
  const { project, id, apply, read } = fixture({ "main.ax": sample });
  const [action] = sampleActions(project, id("main.ax"), { start: 0, end: sample.length });
  if (action) apply(action);
  return action && read("main.ax");
}

const ORDERS = `{ "orders": [
  { "id": 1, "total": 2, "type": "a", "note": null, "ship_to": { "zip": "1" }, "x-id": 1, "any": 1 },
  { "id": 2, "total": 2.5, "type": "b", "note": "n", "ship_to": { "zip": "2" }, "any": "", "tags": [] }
], "by_day": { "2024-01-01": 9223372036854775807 }, "big": 9223372036854775808, "list": { "ok": true } }`;

test("a sample gives types that read it", async () => {
  const types = typesOf(ORDERS);
  expect(types).toBe(`type Sample {
    orders: List<Order>,
    by_day: Map<String, Int>,
    big: Float,
    list: List2,
}

type Order {
    id: Int,
    total: Float,
    type_: String,
    note: Option<String>,
    ship_to: ShipTo,
    // "x-id" is left out: no field can have that name, so read it with \`json_get\`.
    // "any" is left out: its values are of different kinds.
    tags: Option<List<String>>,
}

type ShipTo {
    zip: String,
}

type List2 {
    ok: Bool,
}`);
  const main = `fn main() -> Result<Sample, String> { json_decode(${JSON.stringify(ORDERS)}) }`;
  expect((await runMain(`${types}\n${main}`)).value).toMatch(/^Ok\(Sample \{ orders: \[Order \{ id: 1, total: 2\.0/);
});

test("a key stays text in its comment", () => {
  expect(typesOf('[{ "a": 1, "\\nfn x() {}\\u202e": 1 }]')).toContain(String.raw`// "\nfn x() {}\u{202e}" is left out`);
});

test.each(["{ a: 1 }", "[1, 2]", '{ "a": 1, }', '"text"', "[".repeat(100_000), ""])("%# is no sample", (text) => {
  expect(typesOf(text)).toBeUndefined();
});

const FETCH = '// Loads.\r\nfn main() -> String !{net.fetch} { net_fetch("https://a.example/") }\r\n';

test.each(['{ "a$0": 1 }', String.raw`"{\"a$0\": 1}"`])(
  "the answer %s is offered to the files that make such calls",
  (result) => {
    const { at, apply, read } = withCursor({
      "demo.json": `{ "net.fetch": [{ "result": ${result} }] }`,
      "fetch.ax": `import "x"\r\n\r\n${FETCH}`,
      "pure.ax": "fn main() {}",
    });
    const actions = sampleActions(at[0], at[1], { start: at[2], end: at[2] });
    expect(actions.map(({ title }) => title)).toEqual(["Declare types for this answer in fetch.ax"]);
    apply(actions[0]);
    expect(read("fetch.ax")).toBe(`import "x"\r\n\r\ntype Sample {\r\n    a: Int,\r\n}\r\n\r\n${FETCH}`);
  },
);

test("a string that holds JSON stays, and gets its types above", () => {
  const { at, apply, read } = withCursor(String.raw`fn main() -> String { "[{\"a$0\": 1}]" }`);
  apply(sampleActions(at[0], at[1], { start: at[2], end: at[2] })[0]);
  expect(read("main.ax")).toBe(`type Item {\n    a: Int,\n}\n\n${String.raw`fn main() -> String { "[{\"a\": 1}]" }`}`);
});
