import { expect, test } from "vitest";
import { checkedFixture, checkFindings } from "../../support/findings";
import { stepsListing } from "../../support/workflows";

const policy = "allow-all";
const READER = { id: "use", source: "use.ax", inputs: { order: "load.result" } };
const flow = (load, use) => ({
  "workflow.json": { steps: [{ id: "load", source: "load.ax" }, READER] },
  "load.ax": load,
  "use.ax": use,
});
/** The writer returns `given` and the reader takes `taken`, each with its own declarations before the `|`. */
const crossing = (given, taken) => {
  const [[there, result], [here, type]] = [given, taken].map((text) => ["", ...text.split("|")].slice(-2));
  return flow(`${there} fn main() -> ${result} { main() }`, `${here} fn main(order: ${type}) {}`);
};
const errorsIn = (checked) => checked.findings().filter(({ severity }) => severity === "error");
const check = (files) => checkedFixture(files, { policy });

test.each([
  ["type A { x: Int, y: String, f: Fn() -> Int } | List<A>", "type B { y: String, x: Int } | List<B>"],
  ["enum A { L, R(Int) } | Map<String, Option<A>>", "enum B { M, R(Int), L } | Map<String, Option<B>>"],
  ["type A { n: Int, all: List<A> } | A", "type B { all: List<C> } type C { n: Int, all: List<B> } | B"],
  ["Result<Int, String>", "Int"],
  ["Result<Int, String>", "Result<Int, String>"],
  ["Result<Result<Int, Bool>, String>", "Result<Int, Bool>"],
])("the result `%s` fits the parameter `%s`", (given, taken) => {
  expect(check(crossing(given, taken)).problems()).toEqual([]);
});

test.each([
  ["Int", "Float", "it has `Int` where this has `Float`"],
  ["Int", "Option<Int>", "it has `Int` where this has `Option<Int>`"],
  ["Result<Int, String>", "String", "it has `Int` where this has `String`"],
  ["Result<Int, String>", "Result<Int, Bool>", "it has `String` where this has `Bool`"],
  [
    "type L { n: Int } type A { all: List<L> } | A",
    "type L { n: String } type A { all: List<L> } | A",
    "`all.n` is `Int` there, and `String` here",
  ],
  ["type A { id: Int } | A", "type B { id: Int, note: Option<String> } | B", "its `A` has no field `note`"],
  ["enum A { L, R } | List<A>", "enum B { L } | List<B>", "its `A` has the variant `R`, which `B` lacks here"],
  ["enum A { L(Int) } | A", "enum A { L } | A", "the variant `L` holds a value in only one of the two steps"],
])("the result `%s` does not fit `%s`, and the fix takes its type", (given, taken, difference) => {
  const checked = check(crossing(given, taken));
  expect(errorsIn(checked)).toMatchObject([
    { rule: "step-input", fact: `\`order\` cannot take the result of step \`load\`: ${difference}.` },
  ]);
  checked.fix("step-input");
  expect(checked.problems()).toEqual([]);
});

test.each(["Fn() -> Int", "List<ActorId>"])("`%s` cannot pass between steps", (type) => {
  expect(errorsIn(check(crossing(type, type)))).toMatchObject([{ fact: expect.stringContaining("is not data") }]);
});

test("the error follows edits to the earlier step, and links the field in both", () => {
  const checked = check(crossing("type A { cents: Int } | A", "type B { cents: Int } | B"));
  expect(checked.problems()).toEqual([]);
  checked.write("load.ax", "type A { cents: Float } fn main() -> A { main() }");
  const [{ related }] = errorsIn(checked);
  expect(related.map(({ location }) => checked.describe({ location }).split(" ")[0])).toEqual([
    "load.ax:1:38+1",
    "load.ax:1:10+5",
    "use.ax:1:10+5",
  ]);
  checked.write("load.ax", "type A { cent: Int } fn main() -> A { main() }");
  expect(errorsIn(checked)).toMatchObject([{ wayOut: "Did you mean `cent`?" }]);
});

test.each(["fn main() -> Missing { main() }", "type A { id: } fn main() -> A { main() }", "fn main( -> {"])(
  "a broken earlier step has its own error alone: %s",
  (load) => {
    expect(check(flow(load, "fn main(order: Bool) {}")).problems()).not.toContain("step-input");
  },
);

test("a parameter is named like an input or an earlier step, and needs `step.input` of the step alone", () => {
  checkFindings(
    {
      "workflow.json": stepsListing({ load: [], use: ["step.input"], last: [] }),
      "load.ax": "fn main() -> Int { 1 }",
      "use.ax": `
fn main(load: Int, last: Int, other: Int) -> Int { load }
//                 ^^^^ error step-input
//                            ^^^^^ error step-input`,
      "last.ax": "fn main() -> Int { 1 }",
    },
    { policy, rule: "unused-capability" },
  );
  const unlisted = check({
    ...flow("fn main() {}", "fn main(load: Unit) {}"),
    "workflow.json": stepsListing({ load: [], use: [] }),
  });
  expect(errorsIn(unlisted)).toMatchObject([
    { rule: "step-capability-missing", related: [{ message: expect.stringContaining("the parameter `load`") }] },
  ]);
});

test("a trigger's payload takes any type with a JSON form", () => {
  checkFindings(
    {
      "workflow.json": {
        steps: [
          { id: "hook", kind: "external_trigger" },
          { ...READER, inputs: { a: "hook.result", b: "hook.result" } },
        ],
      },
      "use.ax": `
fn main(a: List<Int>, b: ActorId) {}
//                    ^^^^^^^^^^ error step-input`,
    },
    { policy },
  );
});

test("a misnamed parameter is renamed with its uses, or made an input", () => {
  const files = flow("fn main() -> Int { 1 }", "fn main(ordr: Int) -> Int { ordr + ordr }");
  const renamed = check(files);
  renamed.fix("step-input");
  expect(renamed.read("use.ax")).toBe("fn main(order: Int) -> Int { order + order }");

  const bound = check(files);
  const fix = errorsIn(bound)[0].fixes()[1];
  bound.apply(fix);
  expect([fix.kind, bound.problems()]).toEqual(["widening", []]);
  expect(JSON.parse(bound.read("workflow.json")).steps[1].inputs).toEqual({
    order: "load.result",
    ordr: "load.result",
  });
});

test("a fix writes the parameter for an input that `main` uses, with the types that the file lacks", () => {
  const load = `enum State { Open, Held(Why) } type Why { text: String } type Order { id: Int, state: State }
    fn main() -> Result<List<Order>, String> { main() }`;
  const checked = check(flow(load, "type Why {}\r\n\r\n// Counts.\r\nfn main() -> Int { list_len(order) }"));
  checked.fix("unknown-name");
  expect(checked.read("use.ax").split("\r\n")).toEqual([
    ...["type Why {}", "", "type Order {", "    id: Int,", "    state: State,", "}", ""],
    ...["enum State {", "    Open,", "    Held(Why),", "}", ""],
    ...["// Counts.", "fn main(order: List<Order>) -> Int { list_len(order) }"],
  ]);
  expect(checked.problems()).toEqual([]);
});
