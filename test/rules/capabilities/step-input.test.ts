import { expect, test } from "vitest";
import { checkedFixture, checkFindings } from "../../support/findings";
import { stepsListing } from "../../support/workflows";

const policy = "allow-all";

test("a name that the step cannot read is an error, also inside a library", () => {
  const { found } = checkFindings(
    {
      "workflow.json": stepsListing({ load: [], show: ["step.input"], last: [] }),
      "load.ax": "fn main() -> Int { 1 }",
      "last.ax": "fn main() -> Int { 1 }",
      "libs/inputs/src/core.ax": `
fn order() -> String !{step.input} { step_input("order") }
//                                              ^^^^^^^ error step-input
fn unreached() -> String !{step.input} { step_input("other") }`,
      "show.ax": `import "inputs"
fn main() -> List<String> !{step.input} {
    [step_input("load"), step_input("laod"), step_input("last"), order()]
    //                              ^^^^^^ error step-input
    //                                                  ^^^^^^ error step-input
}`,
    },
    { policy },
  );
  expect(found.map(({ wayOut }) => wayOut)).toEqual([
    "It can read `load`.",
    "Did you mean `load`?",
    "Make this step depend on it.",
  ]);
});

test("a name is followed through helpers that always pass it on, and through no others", () => {
  checkFindings(
    {
      "workflow.json": stepsListing({ load: [], show: ["step.input"] }),
      "load.ax": "fn main() -> Int { 1 }",
      "libs/inputs/src/core.ax": "fn input(name: String) -> String !{step.input} { return step_input(name) }",
      "show.ax": `import "inputs"
fn labelled(label: String, name: String) -> String !{step.input} { label ++ input(name) }
fn chosen(name: String) -> String !{step.input} { if name == "load" { input(name) } else { "" } }
fn early(name: String) -> String !{step.input} {
    if name != "load" { return "" }
    input(name)
}
fn is_empty(name: String) -> Bool !{step.input} { name != "load" || input(name) == "" }
fn hosted(name: String) -> String !{step.input} {}
fn main() -> List<String> !{step.input} {
    let empty = is_empty("none")
    let name = "gone"
    //         ^^^^^^ error step-input
    let start = "lo"
    let more = input(name) ++ input(start ++ "ad") ++ hosted("away")
    //                                                       ^^^^^^ error step-input
    [input("load"), input("laod"), labelled("label", "lost"), chosen("none"), early("none")]
    //                    ^^^^^^ error step-input
    //                                               ^^^^^^ error step-input
}`,
      "boruna.json": { rules: { "reference-differs": "off" } },
    },
    { policy },
  );
});

test("a name is followed to a constant in a library that reads no input itself", () => {
  checkFindings(
    {
      "workflow.json": stepsListing({ load: [], show: ["step.input"] }),
      "load.ax": "fn main() -> Int { 1 }",
      "libs/keys/src/core.ax": `
fn right() -> String { "load" }
fn wrong() -> String { "laod" }
//                     ^^^^^^ error step-input
fn unused() -> String { "other" }`,
      "show.ax": 'import "keys"\nfn main() -> String !{step.input} { step_input(right()) ++ step_input(wrong()) }',
    },
    { policy },
  );
});

test("parsing the tagged JSON as a number is a warning, and parsing a part of it is not", () => {
  checkFindings(`
fn main() -> Int !{step.input} {
    let raw = step_input("count")
    let cut = parse_int(__builtin_string_slice(raw, 7, 9))
    cut + parse_int(raw)
    //    ^^^^^^^^^^^^^^ warning step-input
}`);
});

test("in a long workflow, a suggestion comes from the nearest earlier steps", () => {
  const steps = Array.from({ length: 200 }, (_, index) => ({ id: `step${index}`, source: "a.ax" }));
  const { findings } = checkedFixture({
    "workflow.json": { steps: [...steps, { id: "summary", source: "a.ax" }, { id: "last", source: "b.ax" }] },
    "a.ax": "fn main() -> Int { 0 }",
    "b.ax": 'fn main() -> String !{step.input} { step_input("step0") ++ step_input("sumary") }',
  });
  expect(findings().flatMap(({ rule, message }) => (rule === "step-input" ? message : []))).toEqual([
    expect.stringContaining("Did you mean `summary`?"),
  ]);
});

test.each([
  ["a host function", "fn read(name: String) -> String !{step.input} {\n    // The host answers.\n}", "read"],
  ["another library", 'import "inputs"', "input"],
])("a library's constant is followed to a step that reads it through %s", (_, head, reader) => {
  checkFindings(
    {
      "workflow.json": stepsListing({ load: [], show: ["step.input"] }),
      "load.ax": "fn main() -> Int { 1 }",
      "libs/inputs/src/core.ax": "fn input(name: String) -> String !{step.input} { step_input(name) }",
      "libs/keys/src/core.ax": `
fn key() -> String { "gone" }
//                   ^^^^^^ error step-input`,
      "show.ax": `import "keys"\n${head}\nfn main() -> String !{step.input} { ${reader}(key()) }`,
      "boruna.json": { rules: { "reference-differs": "off", "reference-rejects": "off" } },
    },
    { policy },
  );
});
