import { expect, test } from "vitest";
import { checked, expectOne, MAIN } from "./support";

const SOURCES = {
  "one.ax": MAIN,
  "parts.ax": "fn f() -> Int { 1 }",
  "steps/x.ax": MAIN,
};
const check = (workflow, more) => checked({ ...SOURCES, "workflow.json": workflow, ...more });
const first = { id: "first", source: "one.ax" };
const second = (fields) => ({ steps: [first, { id: "second", source: "one.ax", ...fields }] });
const STEPS = JSON.stringify([first]);

test.each([
  [`{"steps": ${STEPS},}`, ",", "no comma may follow", "Remove the comma"],
  [`{"name": "a" "steps": ${STEPS}}`, '"steps"', "`,` is missing", "Add the comma"],
  [`{"steps": ${STEPS}\n`, "]", "closing `}` is missing"],
  [`// a\n{"steps": 1}`, "// a", "no comments"],
  ["", "", "the file is empty"],
  [{ schema_version: 2, stages: [] }, "2", "Update boruna-ax"],
  [{}, "{", "needs the key `steps`. If this is another product's workflow, add it to `exclude`"],
  [{ steps: [] }, "steps", "at least one"],
  [{ steps: "a" }, "a", "an array or an object"],
  [{ steps: [{ source: "one.ax" }] }, "{", "needs the key `id`"],
  [{ steps: [first, first] }, "first", "Two steps have the id"],
  ['{"steps": {"a": {"source": "one.ax"}, "a": {"source": "one.ax"}}}', "a", "given twice"],
  [{ steps: { a: null, b: { source: "one.ax", depends_on: ["a"] } } }, "null", "must be an object"],
  [second({ kind: "sourc" }), "sourc", "Did you mean `source`", "Change to `source`"],
  [second({ capabilities: "random" }), "random", "must be an array", "Put it in an array"],
  [second({ timeout_ms: -1 }), "-1", "a whole number of 0 or more"],
  [second({ depends_on: ["frist"] }), "frist", "No step has the id", "Change to `first`"],
  [second({ inputs: { a: "frist.result" } }), "frist", "No step has the id", "Change to `first`"],
  [second({ inputs: { a: "first.rows" } }), "first.rows", "one output is `result`", "Change to `first.result`"],
  [second({ inputs: { a: "first" } }), "first", "one output is `result`", "Change to `first.result`"],
  [second({ depends_on: ["second"] }), "second", "`second` -> `second`"],
  [{ ...second(), edges: [["first", "constructor"]] }, "constructor", "No step has the id"],
  [{ ...second(), edges: [["first"]] }, "[", "exactly 2"],
  [
    {
      ...second(),
      edges: [
        ["first", "second"],
        ["second", "first"],
      ],
    },
    "first",
    "`first` -> `second` -> `first`",
  ],
  [
    {
      steps: [
        { ...first, inputs: { a: "b.result" } },
        { ...first, id: "b" },
      ],
    },
    "b",
    "Write each step after those that it reads",
  ],
  [
    JSON.stringify({
      ...second(),
      edges: [
        ["first", "second"],
        ["first", "second"],
      ],
    }),
    '["first","second"]',
    "given twice",
    "Remove the repeated edge",
  ],
  [second({ source: "./oen.ax" }), "./oen.ax", "does not exist", "Change to `./one.ax`"],
  [second({ source: "one" }), "one", "does not exist", "Change to `one.ax`"],
  [second({ source: "new/b.ax" }), "new/b.ax", "Create it", "Create `b.ax`"],
  [second({ source: "steps\\x.ax" }), "steps\\\\x.ax", "only on Windows. Write `steps/x.ax`", "Change to `steps/x.ax`"],
  [second({ source: "steps\fetch.ax" }), "steps\\fetch.ax", "Write `steps/fetch.ax`"],
  [{ ...second(), edges: [{ from: "first", to: "secnd" }] }, "secnd", "No step has the id", "Change to `second`"],
  [{ ...second(), edges: [{ from: "first" }] }, "{", "needs the key `to`"],
  [{ ...second(), edges: [{ form: "first", to: "second" }] }, "form", "Did you mean", "Change to `from`"],
  [`{"steps":\u00A0${STEPS}}`, "\u00A0", "a no-break space", "Change to a plain space"],
  [`{"steps": ${STEPS}}\u200B`, "\u200B", "U+200B", "Change to a plain space"],
  [`{“steps”: ${STEPS}}`, "“", "typographic quote"],
  [`{"name": "a”,\n"steps": ${STEPS}}`, "”", "typographic quote"],
  [second({ source: "steps" }), "steps", "is a folder"],
  [second({ source: "workflow.json" }), "workflow.json", "no source file"],
  [second({ source: "parts.ax" }), "parts.ax", "no `main`", "Add a `main` function"],
  ["[".repeat(200), "[", "limit of 128"],
])("%j is one error at %j", (workflow, text, message, fix) => {
  expectOne(check(workflow), `workflow.json error ${text}`, message, fix);
});

test.each([
  [second({ description: "a note" }), "description", "Remove `description`"],
  [second({ toString: 5 }), "toString", "Remove `toString`"],
  [second({ retry: { max_attempts: 2, retry_on: ["io_eror"] } }), "io_eror", "Change to `io_error`"],
])("%j is one warning", (workflow, text, fix) => {
  expectOne(check(workflow), `workflow.json warning ${text}`, text, fix);
});

test.each([
  [second({ depend_on: ["first"] }), "depend_on", "Did you mean `depends_on`?", "Change to `depends_on`"],
  [second({ dependsOn: ["first"] }), "dependsOn", "Did you mean `depends_on`?", "Change to `depends_on`"],
  [second({ waitFor: ["first"] }), "waitFor", "Did you mean `depends_on`?", "Change to `depends_on`"],
  [second({ depends_on: [], depend_on: ["first"] }), "depend_on", "Move its value into `depends_on`"],
  [second({ timeout_sm: 5 }), "timeout_sm", "Did you mean", "Change to `timeout_ms`"],
  [second({ timeout_s: 5 }), "timeout_s", "in milliseconds"],
  [second({ budget: { max_call: 1 } }), "max_call", "Did you mean", "Change to `max_calls`"],
  [second({ max_calls: 1 }), "max_calls", "inside `budget`"],
  [second({ required_role: "lead" }), "required_role", "`approval_gate`"],
  [{ ...second(), edge: [["second", "first"]] }, "edge", "Did you mean", "Change to `edges`"],
  [{ ...second(), budget: { max_calls: 1 } }, "budget", "in each step"],
  [{ steps: [{ id: "a", sorce: "one.ax" }] }, "sorce", "Did you mean", "Change to `source`"],
])("a key that was meant to count is an error: %j", (workflow, text, message, fix) => {
  expectOne(check(workflow), `workflow.json error ${text}`, message, fix);
});

test("nulls where the reference takes them, `$schema`, and a source with a syntax error get no finding here", () => {
  const workflow = {
    $schema: "",
    ...second({ source: "broken.ax", retry: null, timeout_ms: null, budget: { max_calls: null } }),
  };
  expect(check(workflow, { "broken.ax": "fun main() {}" }).shown()).toEqual([]);
});

test("a repeated key links the first", () => {
  const [{ location, related }] = check(`{"name": "a", "name": "b", "steps": ${STEPS}}`).findings();
  expect([related[0].location.start, location.start]).toEqual([2, 15]);
});

const PAST = { version: 1, examples: [{ score: 1, correct: true }] };

test.each([
  [{ alpha_permille: 1000 }, PAST, "workflow.json error 1000", "from 1 to 999"],
  [{ source_step: "first" }, PAST, "workflow.json error first", "must follow `first` directly"],
  [{ source_step: "gate" }, PAST, "workflow.json error gate", "no source step"],
  [{ calibration: "../past.json" }, PAST, "workflow.json error ../past.json", "in or below"],
  [{ calibration: "gone.json" }, PAST, "workflow.json error gone.json", "does not exist"],
  [{ calibration: "workflow.json" }, PAST, "workflow.json error workflow.json", "no calibration file"],
  [{}, { version: 1, examples: [] }, "past.json error examples", "at least one"],
  [{}, { version: 1, examples: [{ score: 1001, correct: true }] }, "past.json error 1001", "from 0 to 1000"],
])("a confidence gate with %j and %j", (fields, past, shown, message) => {
  const confidence_gate = { source_step: "second", calibration: "past.json", alpha_permille: 50, ...fields };
  const steps = [...second().steps, { id: "gate", kind: "approval_gate", confidence_gate }];
  expectOne(check({ steps }, { "past.json": past }), shown, message);
});

test("a missing source concerns its own step, so that the others can still be run", () => {
  const [{ concerns }] = check(second({ source: "gone.ax" })).findings();
  expect(concerns.map(({ step }) => step)).toEqual(["second"]);
});
