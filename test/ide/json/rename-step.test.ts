import { expect, test } from "vitest";
import { highlightsAt, referencesAt, renameAt } from "../../../server/ide/any-file";
import { withCursor } from "../cursor";

const reading = (...names) =>
  `fn main() -> String !{step.input} { ${names.map((name) => `step_input("${name}")`).join(" ++ ")} }`;

const FILES = {
  "workflow.json": `{
    "steps": {
      "load": { "kind": "source", "source": "load.ax" },
      "ask": { "kind": "source", "source": "ask.ax", "inputs": { "doc": "load.result" } },
      "save": { "kind": "source", "source": "save.ax", "inputs": { "load": "ask.result" }, "depends_on": ["load"] },
      "review": { "kind": "approval_gate", "required_role": "load",
        "confidence_gate": { "source_step": "load", "calibration": "c.json", "alpha_permille": 50 } }
    },
    "edges": [["load", "review"]]
  }`,
  "load.ax": 'fn main() -> String { "load" }',
  "ask.ax": reading("load", "doc"),
  "save.ax": reading("load"),
};

function renamed(path, word, newName, more = {}) {
  const files = { ...FILES, ...more };
  const made = withCursor({ ...files, [path]: files[path].replace(`"${word}`, `"$0${word}`) });
  const renaming = renameAt(...made.at, newName);
  if (renaming.kind === "edits") made.apply(renaming);
  return { ...made, reason: renaming.reason };
}

test.each(["workflow.json", "ask.ax"])(
  "from %s, a step is renamed wherever the name means it, and nowhere else",
  (path) => {
    const { read } = renamed(path, "load", "fetch");
    expect(read("workflow.json")).toBe(
      FILES["workflow.json"].replace(/"load(?=": \{|\.result|"\]|", "(cal|rev))/g, '"fetch'),
    );
    expect(read("workflow.json").match(/"fetch/g)).toHaveLength(5);
    expect([read("ask.ax"), read("save.ax"), read("load.ax")]).toEqual([
      reading("fetch", "doc"),
      FILES["save.ax"],
      FILES["load.ax"],
    ]);
  },
);

test("an input is renamed with its calls", () => {
  const { read } = renamed("save.ax", "load", "answer");
  expect(read("save.ax")).toBe(reading("answer"));
  expect(read("workflow.json")).toBe(FILES["workflow.json"].replace('{ "load": "ask', '{ "answer": "ask'));
});

const THROUGH_HELPERS = `fn input(label: String, name: String) -> String !{step.input} { step_input((name)) }
fn again(name: String) -> String !{step.input} { if name == "" { again(name) } else { input("", name) } }
fn main() -> String !{step.input} { input("?", "@") ++ again("@") }`;

test.each(["workflow.json", "ask.ax"])("from %s, a name is followed through functions that pass it on", (path) => {
  const source = (name, label) => THROUGH_HELPERS.replaceAll("@", name).replace("?", label);
  const { read } = renamed(path, 'doc"', "page", { "ask.ax": source("doc", path === "ask.ax" ? "" : "doc") });
  expect(read("ask.ax")).toBe(source("page", path === "ask.ax" ? "" : "doc"));
  expect(read("workflow.json")).toContain('{ "page": "load.result" }');
});

test.each([
  'fn main() { for name in ["doc"] { step_input(string_trim(name)) } }',
  'fn read(name: String) -> String { step_input(name) }\tfn main() { let f = read f(string_trim("doc")) }',
])("a name that may be computed stops the rename, and another does not: %s", (source) => {
  expect(renamed("workflow.json", "doc", "page", { "ask.ax": source }).reason).toContain('"doc" at ask.ax:1');
  expect(renamed("workflow.json", "load", "fetch", { "ask.ax": source }).reason).toBeUndefined();
});

test("a name is escaped in both formats, and a call in a library follows", () => {
  const more = {
    "ask.ax": 'import "in"\nfn main() { read() }',
    "libs/in/src/core.ax": reading("load").replace("main", "read"),
  };
  const { project, id, read } = renamed("workflow.json", "load", 'a"\\é', more);
  expect(project.workflow(id("workflow.json")).stepNamed("ask").inputs[0].step.text).toBe('a"\\é');
  expect(read("libs/in/src/core.ax")).toContain('step_input("a\\"\\\\é")');
});

test.each([
  ["load", "ask", "already has a step", {}],
  ["load", "a.b", "dot", {}],
  ["load", " ", "empty", {}],
  ["load", "doc", "already means something else", {}],
  ["doc", "load", "already means something else", {}],
  [
    "load",
    "x",
    "Repair the workflow",
    { "workflow.json": FILES["workflow.json"].replace(/\}\s*$/, ', "depends": 1, "depends": 2}') },
  ],
  ["load", "x", "Repair the workflow", { "workflow.json": FILES["workflow.json"].slice(0, -1) }],
  ["load", "x", "runs the same", { "workflow.json": FILES["workflow.json"].replace("save.ax", "ask.ax") }],
  [
    "load",
    "x",
    "Step `b` of `other` runs the same",
    {
      "other/workflow.json": {
        steps: [
          { id: "load", source: "../load.ax" },
          { id: "b", source: "../ask.ax" },
        ],
      },
    },
  ],
])("renaming %s to %j is refused: %s", (word, newName, reason, more) => {
  expect(renamed("workflow.json", word, newName, more).reason).toContain(reason);
});

test("a step's references are its declaration and its uses", () => {
  const { at } = withCursor({ ...FILES, "ask.ax": reading("$0load") });
  expect(referencesAt(...at).map(({ file, role }) => `${file.slice(9)} ${role}`)).toEqual([
    "workflow.json declaration",
    ...Array(4).fill("workflow.json read"),
    "ask.ax read",
  ]);
});

test.each(["workflow.json", "ask.ax"])("a step's highlights are its references in %s", (path) => {
  const { at, file } = withCursor({ ...FILES, [path]: FILES[path].replace('"load', '"$0load') });
  expect(highlightsAt(...at)).toEqual(referencesAt(...at).filter((each) => each.file === file));
  expect(highlightsAt(...at)).not.toEqual([]);
});
