import { expect, test } from "vitest";
import { checkedFixture, checkFindings } from "../../support/findings";

const budget = (calls) => ({ rules: { random: { allow: true, budget: calls } } });
const step = (id, more = {}) => ({ id, source: `${id}.ax`, capabilities: ["random"], ...more });

test.each([
  ["roll()\nroll()", 2],
  ["for _turn in [1, 2, 3] { roll()\nroll() }", 6],
  ["if roll() > 3 { roll() } else { roll()\nroll() }", 2],
  ["let job = roll\njob()\njob()", 2],
  ["if roll() > 3 { roll() }", 1],
  ["if roll() > 3 { return }\nroll()", 1],
  ["roll() > 3 && roll() > 3", 1],
  ["while roll() > 3 { roll() }", 1],
  ["for _turn in [1, 2] { if roll() > 3 { break } }", 1],
])("every run of %j makes %i calls", (body, calls) => {
  const problemsUnder = (limit) =>
    checkedFixture({
      "boruna.json": { rules: { "reference-differs": "off" } },
      "policy.json": budget(limit),
      "main.ax": `fn roll() -> Int !{random} { random_int(1, 6) }\nfn main() !{random} {\n${body}\n}`,
    }).problems();
  expect(problemsUnder(calls)).toEqual([]);
  if (calls > 1) expect(problemsUnder(calls - 1)).toContain("budget-exceeded");
});

test("a policy's budget spans the steps, and is reported once", () => {
  const roll = "fn main() -> Int !{random} { random_int(1, 6) }";
  const { fix, problems } = checkFindings({
    "policy.json": budget(2),
    "workflow.json": { steps: [step("a"), step("b")] },
    "a.ax": roll,
    "b.ax": `fn main() -> Int !{random} { random_int(1, 6) + random_int(1, 6) + random_int(1, 6) }
//                                              ^^^^^^^^^^ warning budget-exceeded`,
  });
  expect(fix("budget-exceeded").title).toBe("Raise the budget of `random` in policy.json to 4");
  expect(problems()).toEqual([]);
});

test("`max_calls` 0 refuses a call that only some runs make", () => {
  const { fix, problems } = checkFindings({
    "policy.json": budget(0),
    "workflow.json": { steps: [step("a", { budget: { max_calls: 0 } })] },
    "a.ax": `fn main() -> Int !{random} { if 1 > 2 { random_int(1, 6) } else { 0 } }
//                                      ^^^^^^^^^^ warning budget-exceeded`,
  });
  expect(fix("budget-exceeded").kind).toBe("widening");
  expect(problems()).toEqual([]);
});

test("a recursion with no way out is counted to an end", () => {
  const source = "fn main() -> Int !{random} { random_int(1, 6) + main() }";
  expect(checkedFixture({ "policy.json": budget(1000), "main.ax": source }).problems()).toEqual([]);
});

test.each([
  [{ max_calls: 1 }, 0, "Raise `max_calls` of step `b` to 3"],
  [{}, 1, "Raise the budget of `step.input` in policy.json to 3"],
])("each parameter of `main` is a call, under %j and a policy's budget of %i", (stepBudget, calls, title) => {
  const inputs = { x: "a.result", y: "a.result" };
  const { fix, problems } = checkFindings({
    "boruna.json": { rules: { "reference-differs": "off" } },
    "policy.json": { rules: { "step.input": { allow: true, budget: calls } } },
    "workflow.json": {
      steps: [step("a", { capabilities: [] }), step("b", { capabilities: [], inputs, budget: stepBudget })],
    },
    "a.ax": "fn main() -> Int { 1 }",
    "b.ax": `fn main(x: Int, y: Int) -> Int !{step.input} { x + y + string_len(step_input("x")) }
//              ^ warning budget-exceeded`,
  });
  expect(fix("budget-exceeded").title).toBe(title);
  expect(problems()).toEqual([]);
});
