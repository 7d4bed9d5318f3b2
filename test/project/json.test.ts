import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { appendToList, removeMember, replaceNode, setProperty } from "../../server/project/json/edits";
import { itemsOf, propertyOf, valueAt } from "../../server/project/json/nodes";
import { placeAt } from "../../server/project/json/place";
import { readDocument } from "../../server/project/json/read-document";
import { applyEdits } from "../../server/project/text-edit";
import { WORKFLOW_FORMAT } from "../../server/project/workflows/workflow-format";
import { fixture, id } from "../support/fixture";

const document = (text) => readDocument({ file: id("workflow.json"), text }, WORKFLOW_FORMAT);

describe("edits keep the user's layout", () => {
  const edited = (text, edit) => applyEdits(text, [edit(document(text), document(text).root)]);

  test.each([
    ['{"a": []}', '{"a": ["x", "y"]}'],
    ['{"a": ["b"]}', '{"a": ["b", "x", "y"]}'],
    ['{"a":["b","c"]}', '{"a":["b","c","x","y"]}'],
    ['{\r\n\t"a": [\r\n\t\t"b"\r\n\t]\r\n}', '{\r\n\t"a": [\r\n\t\t"b",\r\n\t\t"x",\r\n\t\t"y"\r\n\t]\r\n}'],
    ['{\n    "a": [\n    ]\n}', '{\n    "a": [\n        "x",\n        "y"\n    ]\n}'],
    ['{\n  "b": 1\n}', '{\n  "b": 1,\n  "a": ["x", "y"]\n}'],
    ["{}", '{ "a": ["x", "y"] }'],
  ])("appending in %j", (before, after) => {
    expect(edited(before, (json, root) => appendToList(json, root, "a", ["x", "y"]))).toBe(after);
  });

  test.each([
    [0, "[\n  1,\n  2\n]", "[\n  2\n]"],
    [1, "[\n  1,\n  2\n]", "[\n  1\n]"],
    [0, "[\n  1\n]", "[]"],
  ])("removing item %i of %j", (index, before, after) => {
    expect(edited(before, (json, root) => removeMember(json, itemsOf(root)[index]))).toBe(after);
  });

  test("setting, adding and renaming a property", () => {
    const text = '{ "a": 1,  "b": 2 }';
    expect(edited(text, (json, root) => setProperty(json, root, "a", { c: 'q"' }))).toBe(
      '{ "a": { "c": "q\\"" },  "b": 2 }',
    );
    expect(edited(text, (json, root) => setProperty(json, root, "c", 3))).toBe('{ "a": 1,  "b": 2, "c": 3 }');
    expect(edited(text, (json, root) => replaceNode(json, propertyOf(root, "b").key, "c"))).toBe('{ "a": 1,  "c": 2 }');
    expect(edited(text, (json, root) => removeMember(json, valueAt(root, "a")))).toBe('{ "b": 2 }');
  });
});

describe("what is at an offset", () => {
  const place = (marked) => placeAt(document(marked.replace("|", "")), marked.indexOf("|"));

  test.each([
    ['{"steps": [{"capabilities": ["ne|"]}]}', "value", "capability"],
    ['{"steps": [{"capabilities": ["a", |', "value", "capability"],
    ['{"steps": {"a": {"source": "|', "value", "source-path"],
    ['{"steps": {"a|": {}}}', "key", "step-id"],
    ['{"steps": {"a": {"inputs": {"x": |}}}}', "value", "input-reference"],
    ['{"edges": [["a", "|"]]}', "value", "step-reference"],
  ])("%s", (marked, kind, meaning) => {
    expect(place(marked)).toMatchObject({ kind, shape: { meaning } });
  });

  test("at a key, the fields are those of the step's kind", () => {
    const { shape, otherKeys, token } = place('{"steps": [{"id": "a", "req|", "kind": "approval_gate"}]}');
    expect([shape.fields.has("required_role"), shape.fields.has("source")]).toEqual([true, false]);
    expect([otherKeys, token.text]).toEqual([["id", "kind"], "req"]);
    expect(place('{"steps": [{"time|out_ms": 1}]}').field.doc).toContain("milliseconds");
  });
});

test("text is taken for JSON exactly when JSON.parse takes it, and no text makes a reader throw", () => {
  const names = ["workflow.json", "policy.json", "package.ax.json", "policy.ax.json", "boruna.json", "demo.json"];
  const words = [
    "steps",
    "id",
    "kind",
    "inputs",
    "edges",
    "rules",
    "net_policy",
    "dependencies",
    "exclude",
    "policy",
    "random",
    "result",
    "__proto__",
    "a.ax",
    "",
  ];
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(...words, 0, -1, 1.5, null, true),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom(...words), tie("value"), { maxKeys: 4 }),
    ),
  }));
  const noise = fc.constantFrom("", "", "", ",", '"', "{", "]", "\\", "//", "\t", "0", "-", "\u00a0", "\u2028");
  const property = fc.property(value, noise, fc.nat(), (data, inserted, where) => {
    const whole = JSON.stringify(data);
    const at = where % (whole.length + 1);
    const text = whole.slice(0, at) + inserted + whole.slice(at);
    const { project } = fixture(Object.fromEntries(names.map((name) => [name, text])), { named: names });
    for (const name of names) {
      const problems = project.problemsIn(id(name));
      const parse = expect(() => JSON.parse(text));
      (problems.some(({ kind }) => kind === "syntax") ? parse : parse.not).toThrow();
      for (const { location } of problems)
        expect(0 <= location.start && location.start <= location.end && location.end <= text.length).toBe(true);
      expect(placeAt(project.json(id(name)), at)).toBeDefined();
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("128 levels are read, and more are refused however they are written", () => {
  const kinds = (text) => document(text).problems.map(({ kind }) => kind);
  expect(kinds("[".repeat(128) + "]".repeat(128))).toEqual(["wrong-type"]);
  for (const text of ["[".repeat(129) + "]".repeat(129), '{"a":'.repeat(100_000), "[},".repeat(100_000)]) {
    expect(kinds(text)).toEqual(["too-deep"]);
  }
});
