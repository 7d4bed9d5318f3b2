import { expect, test } from "vitest";
import { canonicalDefinition } from "../../../server/project/workflows/canonical";
import { checked, expectOne, MAIN } from "./support";

const REWRITE = "Rewrite the workflow as the reference reads it";
const check = (texts) => checked({ "a.ax": MAIN, "src/core.ax": "", ...texts }, {}, /^invalid-|^reference-rejects/);
const TOP = { schema_version: 1, name: "n", version: "1", edges: [] };
const STEP = { kind: "source", source: "a.ax" };
const MANIFEST = { name: "std.a", version: "1.0.0", description: "A", exposed_modules: ["core"] };

test("the array of steps is rewritten in the user's layout, to the same definition", () => {
  const lines = (...each) => each.join("\r\n");
  const files = check({
    "workflow.json": lines(
      "{",
      '\t"steps": [',
      '\t\t{ "id": "z", "source": "a.ax" },',
      "\t\t{",
      '\t\t\t"kind": "external_trigger",',
      '\t\t\t"id": "b"',
      "\t\t}",
      "\t]",
      "}",
    ),
  });
  const definition = () => canonicalDefinition(files.project.workflow(files.id("workflow.json")));
  const before = definition();
  expectOne(files, "workflow.json hint steps", "an array of steps", REWRITE);
  expect(files.read("workflow.json")).toBe(
    lines(
      "{",
      '\t"schema_version": 1,',
      '\t"name": "project",',
      '\t"version": "1.0.0",',
      '\t"steps": {',
      '\t\t"z": { "kind": "source", "source": "a.ax" },',
      '\t\t"b": {',
      '\t\t\t"kind": "external_trigger"',
      "\t\t}",
      "\t},",
      '\t"edges": [["z", "b"]]',
      "}",
    ),
  );
  expect(definition()).toBe(before);
});

test.each([
  [
    {
      steps: [
        { id: "a", source: "a.ax", inputs: { x: "z.result" }, depends_on: [] },
        { id: "z", kind: "approval_gate" },
      ],
    },
    "steps",
  ],
  [{ steps: { a: STEP } }, "steps"],
  [{ ...TOP, steps: { a: { source: "a.ax" } } }, "a"],
  [{ ...TOP, steps: { a: { ...STEP, inputs: { x: "z.result", y: "z.result" } }, z: STEP } }, "z"],
])("%j is rewritten to the same order", (workflow, text) => {
  const files = check({ "workflow.json": JSON.stringify(workflow) });
  const order = () => files.project.workflow(files.id("workflow.json")).order.map(({ id }) => id);
  const before = order();
  expect(files.shown()[0]).toBe(`workflow.json hint ${text}`);
  files.fix(REWRITE);
  expect([files.shown(), order()]).toEqual([[], before]);
});

test.each([
  [{ ...MANIFEST, name: "std-a" }, "std-a", "Change to `std.a`", {}],
  [
    { ...MANIFEST, capabilities_required: ["random"] },
    "capabilities_required",
    "Rename to `required_capabilities`",
    { required_capabilities: ["random"] },
  ],
  [
    { ...MANIFEST, capabilities_required: ["random", "db"], required_capabilities: ["db"] },
    "capabilities_required",
    "Merge into `required_capabilities`",
    { required_capabilities: ["db", "random"] },
  ],
  [{ name: "std.a", description: "A" }, "std.a", "Add `version` and `exposed_modules`", {}],
])("the manifest %j", (manifest, text, fix, more) => {
  const files = check({ "package.ax.json": manifest });
  expectOne(files, `package.ax.json hint ${text}`, "The reference", fix);
  expect(JSON.parse(files.read("package.ax.json"))).toEqual({ ...MANIFEST, ...more });
});

test("a byte order mark matters only in what the reference reads, and an input that comes first anyway is fine", () => {
  const workflow = { ...TOP, steps: { a: STEP, b: { ...STEP, inputs: { x: "a.result" } } } };
  expectOne(
    check({ "workflow.json": workflow, "policy.json": "\uFEFF{}", "boruna.json": "\uFEFF{}" }),
    "policy.json hint ",
    "byte order mark",
  );
});

test("edges that are objects order the steps, and are rewritten as pairs", () => {
  const edges = [
    { from: "z", to: "a" },
    { to: "z", from: "y" },
  ];
  const files = check({ "workflow.json": { ...TOP, steps: { a: STEP, y: STEP, z: STEP }, edges } });
  const workflow = () => files.project.workflow(files.id("workflow.json"));
  const before = canonicalDefinition(workflow());
  expect(workflow().order.map(({ id }) => id)).toEqual(["y", "z", "a"]);
  expectOne(files, "workflow.json hint {", "an edge that is an object", REWRITE);
  expect(canonicalDefinition(workflow())).toBe(before);
});

test("the reference minds `$schema` only in a policy", () => {
  const files = check({
    "workflow.json": { $schema: "", ...TOP, steps: { a: STEP } },
    "package.ax.json": { $schema: "", ...MANIFEST },
    "policy.json": { $schema: "", default_allow: true },
  });
  expectOne(files, "policy.json hint $schema", "rejects a policy", "Remove `$schema`");
});
