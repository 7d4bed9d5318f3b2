import { describe, expect, test } from "vitest";
import { completionsAt, hoverAt, referencesAt, renameAt } from "../../server/ide/any-file";
import { definitions } from "../../server/ide/definition";
import { toPlainText } from "../../server/ide/markup";
import { signatureHelp } from "../../server/ide/source/signature-help";
import { createChecker } from "../../server/rules/checker";
import { withCursor } from "../ide/cursor";

const FILES = {
  "workflow.json": `{ "steps": [
    { "id": "hook", "kind": "external_trigger" },
    { "id": "review", "kind": "approval_gate", "required_role": "lead" },
    { "id": "price", "source": "price.ax", "capabilities": ["llm.call", "step.input"] }
  ] }`,
  "price.ax": `type Order { cents: Int }
fn ask(prompt: String) -> Order !{llm.call} {}
// Takes a tenth off.
fn discounted(order: Order) -> Int { order.cents - order.cents / 10 }
fn main(hook: Order) -> Order !{llm.call} { Order { cents: discounted(hook) + ask("").cents } }`,
  "price_test.ax": "fn test_it() { assert_eq(discounted(Order { cents: 100 }), 90) }",
  "tests/it.test.json": `{ "triggers": { "hook": { "cents": 10 } }, "approve": ["review"],
  "answers": { "llm.call": [{ "result": { "cents": 1 } }] }, "expect": { "steps": { "price": { "cents": 10 } } } }`,
};

const at = (path, text) => withCursor({ ...FILES, [path]: FILES[path].replace(text, () => `$0${text}`) });
const labels = (path, text) =>
  completionsAt(...withCursor({ ...FILES, [path]: text }).at).items.map(({ label }) => label);
const errorsIn = ({ project, id }) =>
  Object.keys(FILES).flatMap((path) =>
    createChecker(project)
      .findingsIn(id(path))
      .filter(({ severity }) => severity === "error"),
  );

function renamed(path, text, name) {
  const made = at(path, text);
  made.apply(renameAt(...made.at, name));
  expect(errorsIn(made)).toEqual([]);
  return made.read;
}

describe("in a test file", () => {
  test("completion has the tested items and the builtins of tests, which no other file gets", () => {
    expect(labels("price_test.ax", "fn test_it() { $0 }")).toEqual(
      expect.arrayContaining(["discounted", "main", "assert_eq"]),
    );
    expect(labels("price_test.ax", 'fn test_it() { ask("").$0 }')).toEqual(["cents"]);
    expect(labels("price_test.ax", 'fn test_it() { demo_answer("llm$0", 1) }')).toContain("llm.call");
    expect(labels("price.ax", "fn main() { asse$0 }")).not.toContain("assert_eq");
  });

  test("hover, signatures, definitions and references cross to the tested file", () => {
    expect(toPlainText(hoverAt(...at("price_test.ax", "discounted").at).contents)).toContain("Takes a tenth off.");
    expect(toPlainText(hoverAt(...at("price_test.ax", "assert_eq").at).contents)).toContain("where they differ");
    expect(JSON.stringify(signatureHelp(...at("price_test.ax", "90").at))).toContain("expected");
    expect(definitions(...at("price_test.ax", "Order").at)[0].location.file).toMatch(/price\.ax$/);
    expect(referencesAt(...at("price.ax", "discounted").at).map(({ file }) => file.split("/").at(-1))).toContain(
      "price_test.ax",
    );
  });

  test("a rename reaches it from either side, and takes no name that it uses", () => {
    expect(renamed("price.ax", "discounted", "cheaper")("price_test.ax")).toContain("cheaper(Order");
    expect(renamed("price_test.ax", "Order", "Cart")("price.ax")).toContain("type Cart");
    for (const name of ["test_it", "assert_eq"])
      expect(renameAt(...at("price.ax", "discounted").at, name).kind).toBe("refused");
  });

  test("findings follow an edit of the tested file", () => {
    const made = at("price.ax", "discounted");
    expect(errorsIn(made)).toEqual([]);
    const start = FILES["price.ax"].indexOf("Int { order");
    made.apply({ edits: [{ file: made.file, start, end: start + 3, text: "Bool" }] });
    expect(errorsIn(made).map(({ location }) => location.file.split("/").at(-1))).toContain("price_test.ax");
  });
});

describe("in a scenario", () => {
  const SCENARIO = "tests/it.test.json";

  test.each([
    ['{ "$0" }', ["policy", "answers", "approve", "reject", "triggers", "expect"]],
    ['{ "approve": ["$0"] }', ["review"]],
    ['{ "triggers": { "$0" } }', ["hook"]],
    ['{ "expect": { "steps": { "$0" } } }', ["price"]],
    ['{ "expect": { "steps": { "price": { "$0" } } } }', ["cents"]],
    ['{ "answers": { "llm.call": [{ "result": { "$0" } }] } }', ["cents"]],
    ['{ "expect": { "status": "$0" } }', ["completed", "failed", "paused"]],
  ])("completes %s", (text, expected) => expect(labels(SCENARIO, text)).toEqual(expected));

  test("a step leads to the workflow, and its rename and that of a field reach the scenario", () => {
    expect(definitions(...at(SCENARIO, "review").at)[0].location.file).toMatch(/workflow\.json$/);
    expect(toPlainText(hoverAt(...at(SCENARIO, "review").at).contents)).toContain("waits for an approval");
    expect(renamed("workflow.json", "review", "sign")(SCENARIO)).toContain('["sign"]');
    expect(renamed(SCENARIO, "hook", "order")("price.ax")).toContain("main(order: Order)");
    expect(renamed("price.ax", "cents", "total")(SCENARIO)).toBe(FILES[SCENARIO].replaceAll("cents", "total"));
  });
});
