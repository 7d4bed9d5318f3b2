import { expect, test } from "vitest";
import { completionsAt } from "../../../server/ide/any-file";
import { applyEdits } from "../../../server/project/text-edit";
import { manifestOf } from "../../lsp/samples";
import { checkedFixture } from "../../support/findings";
import { withCursor } from "../cursor";

const AROUND = {
  "steps/a.ax": "fn main() { }",
  "src/core.ax": "",
  "src/extra.ax": "",
  "policies/strict.json": {},
  "libs/clock/package.ax.json": manifestOf("clock", { version: "1.2.3" }),
};
const complete = (path, text, more = {}) => {
  const made = withCursor({ ...AROUND, ...more, [path]: text });
  return { ...made, items: completionsAt(...made.at).items };
};
const labels = (...where) => complete(...where).items.map(({ label }) => label);

function accepted(path, text, label, form = "text") {
  const { items, read } = complete(path, text);
  const { replaces, [form]: inserted } = items.find((item) => item.label === label);
  return read(path).slice(0, replaces.start) + inserted + read(path).slice(replaces.end);
}

test("keys are those of the format, less the ones already there", () => {
  const top = labels("workflow.json", '{"name": "x", $0}');
  expect(top).toEqual(expect.arrayContaining(["steps", "edges", "version"]));
  expect(top).not.toContain("name");
  expect(labels("workflow.json", '{"steps": {"a": {"kind": "approval_gate", "$0"}}}')).toContain("required_role");
  expect(labels("workflow.json", '{"steps": {"a": {"kind": "source", "$0"}}}')).not.toContain("required_role");
  expect(labels("boruna.json", "{$0}")).toEqual(["policy", "rules", "portable", "libs", "exclude"]);
});

test.each([
  ["workflow.json", '{"steps": [{"id": "a", "capabilities": ["random", "$0"]}]}', "net.fetch", "random"],
  ["workflow.json", '{"steps": [{"id": "a"}, {"id": "b", "depends_on": [$0]}]}', "a", "b"],
  ["workflow.json", '{"steps": {"a": {}, "b": {"inputs": {"x": "$0"}}}}', "a.result", "b.result"],
  ["workflow.json", '{"steps": {"a": {}, "b": {}}, "edges": [["a", "$0', "b", "a"],
  ["workflow.json", '{"steps": {"a": {"kind": $0}}}', "external_trigger", "a"],
  ["workflow.json", '{"steps": {"a": {"kind": "source", "source": "$0"}}}', "steps/a.ax", "policies/strict.json"],
  ["inner/workflow.json", '{"steps": [{"source": "../steps/$0.ax"}]}', "../steps/a.ax", "../src"],
  ["package.ax.json", '{"name": "app", "dependencies": {$0}}', "clock", "app"],
  ["package.ax.json", '{"name": "app", "dependencies": {"clock": "$0"}}', "1.2.3", "clock"],
  ["package.ax.json", '{"exposed_modules": ["core", $0]}', "extra", "core"],
  ["boruna.json", '{"policy": "policies/$0"}', "policies/strict.json", "steps"],
  ["boruna.json", '{"policy": "$0"}', "allow-all", "steps/a.ax"],
  ["boruna.json", '{"rules": {"$0"}}', "unused-capability", "policy"],
  ["boruna.json", '{"rules": {"no-policy": $0}}', "off", "no-policy"],
  ["boruna.json", '{"portable": $0}', "true", "off"],
])("%s: %s offers %s and not %s", (path, text, offered, left) => {
  expect(labels(path, text)).toContain(offered);
  expect(labels(path, text)).not.toContain(left);
});

test("accepting an item leaves JSON, whatever was typed of it", () => {
  const list = (inside) => `{"required_capabilities": [${inside}]}`;
  for (const typed of ["$0", '"$0"', '"ne$0t.x"', "net.f$0", '"net$0']) {
    expect(accepted("package.ax.json", list(typed), "net.fetch")).toBe(list('"net.fetch"'));
  }
  expect(accepted("package.ax.json", list('"ne$0, "random"'), "net.fetch")).toBe(list('"net.fetch", "random"'));
  expect(accepted("package.ax.json", '{"na$0": "x"}', "name")).toBe('{"name": "x"}');
  expect(accepted("package.ax.json", '{"na$0"}', "name", "snippet")).toBe('{"name": "$0"}');
  expect(accepted("package.ax.json", '{"dependencies": {"$0"}}', "clock")).toBe('{"dependencies": {"clock": "1.2.3"}}');
});

test("a policy's rule comes with the keys that it must have", () => {
  const { items } = complete("policy.json", '{"rules": {"random": {}, "$0"}}', { "workflow.json": { steps: [] } });
  expect(items.map(({ label }) => label)).not.toContain("random");
  expect(items[0].snippet).toBe('"net.fetch": { "allow": $1, "budget": $2 }');
});

test("nothing is offered after a finished value, or for a trigger that belongs to source", () => {
  expect(labels("package.ax.json", '{"required_capabilities": ["random"$0]}')).toEqual([]);
  expect(labels("package.ax.json", '{"required_capabilities": ["random" $0]}')).toEqual([]);
  expect(completionsAt(...withCursor({ "boruna.json": "{$0}" }).at, "{").items).toEqual([]);
});

test("a comma that is still missing stops nothing, and one that is needed after a new key comes with it", () => {
  expect(labels("boruna.json", '{\r\n  "portable": true\r\n  "$0"\r\n}')).toEqual([
    "policy",
    "rules",
    "libs",
    "exclude",
  ]);
  expect(labels("package.ax.json", '{"required_capabilities": [\n"random"\n$0\n]}')).toContain("net.fetch");
  expect(accepted("boruna.json", '{\n"li$0"\n"portable": true}', "libs", "snippet")).toBe(
    '{\n"libs": [$0],\n"portable": true}',
  );
});

test("a new step comes with its keys, and is never offered as its own dependency", () => {
  expect(accepted("workflow.json", '{"steps": [$0]}', "{}", "snippet")).toMatch(/"id": "\$1".*"source": "\$\d"/);
  const steps = '{"steps": [{"source": "steps/a.ax"}, {"id": "b"}, {"id": "c", "depends_on": ["$0"]}]}';
  expect(labels("workflow.json", steps)).toEqual(["b"]);
});

test("very many steps are narrowed by the typed text", () => {
  const steps = Array.from({ length: 1000 }, (_, index) => ({ id: `s${index}` }));
  const list = completionsAt(...complete("workflow.json", JSON.stringify({ steps, edges: [["s99$0"]] })).at);
  expect(list.isIncomplete).toBe(true);
  expect(list.items.slice(0, 2).map(({ label }) => label)).toEqual(["s99", "s990"]);
});

const inEmptyFolder = (name, text) => completionsAt(...withCursor({ [`new flow/${name}`]: text }).at).items;

test.each([
  ["workflow.json", '{"$0"}', "steps"],
  ["workflow.json", '{"name": "a", "st$0"}', "steps"],
  ["workflow.json", '{\n  "na$0"\n  "steps": {}\n}', "name"],
  ["workflow.json", '{"steps": {"a": {"capabilities": ["$0"]}}}', "net.fetch"],
  ["policy.json", '{"$0"}', "rules"],
  ["policy.json", '{"rules": {"$0"}}', "net.fetch"],
])("a new %s has completion before anything shows that it is ours: %s", (name, text, label) => {
  expect(inEmptyFolder(name, text).map((item) => item.label)).toContain(label);
});

test.each([
  ["workflow.json", '{"name": "a", "nodes": [], "$0"}'],
  ["policy.json", '{"Statement": [], $0}'],
  ["other.json", "$0"],
])("another product's %s has none", (name, text) => {
  expect(inEmptyFolder(name, text)).toEqual([]);
});

test.each(["$0", "w$0\n", "{$0}", "{\n  $0\n}\n"])("the skeletons that fill %j check clean together", (empty) => {
  const files = { "new flow/steps/first.ax": "fn main() -> Int { 1 }", "new flow/src/core.ax": "" };
  for (const name of ["workflow.json", "policy.json", "package.ax.json", "policy.ax.json"]) {
    const [{ replaces, text, snippet }] = inEmptyFolder(name, empty);
    expect(snippet.replace(/\$\{\d:([^}]*)\}/g, "$1").replaceAll("\t", "  ")).toBe(text);
    files[`new flow/${name}`] = applyEdits(empty.replace("$0", ""), [{ ...replaces, text }]);
  }
  expect(checkedFixture(files).findings()).toEqual([]);
});
