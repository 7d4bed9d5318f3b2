import { expect, test } from "vitest";
import { checkedFixture } from "../../support/findings";
import { checked, expectOne, MAIN } from "./support";

const FLOW = { "workflow.json": { steps: [{ id: "a", source: "a.ax" }] }, "a.ax": MAIN };
const RULE = { allow: true, budget: 0 };

test.each([
  [
    "policy.json",
    { net_polcy: null },
    "error net_polcy",
    "`exclude` in `boruna.json`, or name yours under `policy`",
    "Change to `net_policy`",
  ],
  ["policy.json", { rules: { net: RULE } }, "error net", "full name", "Change to `net.fetch`"],
  [
    "policy.json",
    { rules: { random: { allow: true } } },
    "error random",
    "needs the key `budget`",
    'Add `"budget": 0`',
  ],
  ["policy.json", { net_policy: { allowed_methods: ["get"] } }, "error get", "Did you mean", "Change to `GET`"],
  ...[
    ["https://api.test:8443/v1", "Change to `api.test:8443`"],
    ["api.test/v1", "Change to `api.test`"],
    [".api.test", "Change to `*.api.test`"],
    ["api.test ", "Change to `api.test`"],
    ["*", "Allow any host: remove `allowed_domains`"],
    ["api.*.test"],
    ["api.test:99999"],
  ].map(([entry, fix]) => [
    "policy.json",
    { net_policy: { allowed_domains: [entry] } },
    `error ${entry}`,
    "No URL",
    fix,
  ]),
  ["policy.json", '{"default_allow": false, "default_allow": true}', "error default_allow", "given twice"],
  ["policy.json", { schema_version: 2, anything: 1 }, "error 2", "newest"],
  ["policy.ax.json", { default_allow: false }, "error default_allow", "unknown here"],
  ["policy.ax.json", { allowed_capabilities: [], denied_capabilities: [] }, "error denied_capabilities", "not both"],
  ["package.ax.json", {}, "error {", "needs the key `name`"],
  ["package.ax.json", { name: "a b" }, "error a b", "without spaces"],
  ["package.ax.json", { name: "a", dependencies: { b: "^1.0.0" } }, "error ^1.0.0", "exact version"],
  ["package.ax.json", { name: "a", exposed_modules: ["util"] }, "error util", "does not exist", "Create `util.ax`"],
  ["package.ax.json", { name: "a", exposed_modules: ["../a"] }, "error ../a", "a file in `src/`"],
  [
    "package.ax.json",
    { name: "a", dependancies: {} },
    "error dependancies",
    "Did you mean",
    "Change to `dependencies`",
  ],
  ["package.ax.json", { name: "a", capabilities: [] }, "error capabilities", "Did you mean `required_capabilities`"],
  ["package.ax.json", { name: "a", license: "MIT" }, "warning license", "is ignored", "Remove `license`"],
  ["boruna.json", { rules: { "no-polcy": "off" } }, "error no-polcy", "Did you mean", "Change to `no-policy`"],
  ["boruna.json", { rules: { "no-policy": "none" } }, "error none", "`off`, `hint`"],
  ["boruna.json", { policy: "allow_all" }, "error allow_all", "built-in", "Change to `allow-all`"],
  ["boruna.json", { policy: "gone.json" }, "error gone.json", "does not exist"],
  ["boruna.json", { policy: "workflow.json" }, "error workflow.json", "not a valid policy"],
  ["boruna.json", { exclude: ["!a.ax"] }, "error !a.ax", "a glob"],
  ["boruna.json", { libs: ["vendor"] }, "warning vendor", "no folder"],
  ["boruna.json", { libs: ["a\\b"] }, "warning a\\\\b", "Write `a/b`"],
  ["demo.json", "{ “llm.call”: [{ “result”: “a” }] }", "error “", "typographic quote"],
  ["demo.json", "{ 'random': [{ 'result': 1 }] }", "error 'random'", "double quotes"],
  ["demo.json", { "llm.call": [{}] }, "error {", "either `result` or `error`"],
  ["demo.json", { "llm.call": [{ arg: [], result: "" }] }, "error arg", "unknown here", "Change to `args`"],
])("%s with %j", (file, text, shown, message, fix) => {
  expectOne(checked({ ...FLOW, [file]: text }), `${file} ${shown}`, message, fix);
});

test("an unknown capability in a policy is one finding, which cannot be turned off", () => {
  const texts = {
    ...FLOW,
    "policy.json": { rules: { "llm.cal": RULE } },
    "boruna.json": { rules: { "unknown-capability": "off" } },
  };
  expectOne(checked(texts, {}, /^(?!reference)/), "policy.json error llm.cal", "llm.call");
});

test.each([
  ["policy.json", {}],
  ["demo.json", { "llm.call": [] }],
  ["boruna.json", {}],
  ["package.ax.json", { name: "a" }],
  ["policy.ax.json", {}],
])("%s may have a `$schema`", (file, json) => {
  const files = checked({ ...FLOW, [file]: { $schema: "./schema.json", ...json } }, {}, /^invalid-|^unknown-/);
  expect([files.project.roleOf(files.id(file)), files.shown()]).toEqual([expect.any(String), []]);
});

test("macOS's `._` files are no sources, unless a package exposes one", () => {
  const junk = "\0\u0005Mac OS X";
  const texts = { ...FLOW, "._a.ax": junk, "p/package.ax.json": { name: "p" }, "p/src/._core.ax": junk };
  const files = checked(texts, {}, /^syntax|^manifest-/);
  expect(files.shown()).toEqual([]);
  files.write("p/src/._core.ax", "fn now() -> Int !{time.now} { time_now() }");
  expect(files.shown()).toEqual([]);
  files.write("p/package.ax.json", { name: "p", exposed_modules: ["._core"] });
  expect(files.shown()).toEqual(["p/package.ax.json error p"]);
});

test("a chosen policy that is gone is told at each workflow", () => {
  expectOne(checked(FLOW, { policy: "gone.json" }), "workflow.json error steps", "`gone.json` does not exist");
});

test("a policy that a nested boruna.json names is checked", () => {
  expectOne(
    checked({ "app/boruna.json": { policy: "../common/prod.json" }, "common/prod.json": "{" }),
    "common/prod.json error {",
    "not valid JSON",
  );
});

test("a file that cannot be read is one error", () => {
  const files = checked({ ...FLOW, "policy.json": {} });
  const { read } = files.files;
  files.files.read = (file) =>
    file.endsWith("policy.json") ? { kind: "unreadable", reason: "permission denied" } : read(file);
  expect(files.findings().map(({ message }) => message)).toEqual([
    expect.stringContaining("`policy.json` cannot be read: permission denied."),
  ]);
});

test("another product's file among ours is one error, which says how to settle that", () => {
  const cloud = checked({ ...FLOW, "policy.json": { Version: "2012-10-17", Statement: [] } });
  expectOne(cloud, "policy.json error Version", "`exclude`");
  expectOne(
    checked({ ...FLOW, "workflow.json": { name: "a", nodes: [], version: 0.4 } }),
    "workflow.json error {",
    "`exclude`",
  );
  cloud.write("boruna.json", { exclude: ["policy.json"] });
  expect(cloud.shown()).toEqual([]);
});

test.each([
  ["demo.json", '{"net-,"result": "page"}]}', "invalid-demo"],
  ["policy.ax.json", '{"a": ["net.fetch"/*', "invalid-policy"],
])("a badly damaged %s has one finding, inside its text", (path, text, rule) => {
  const found = checkedFixture({ "a.ax": "fn main() -> Int { 0 }", [path]: text }).findings();
  expect(found.map((each) => [each.rule, each.location.end <= text.length])).toEqual([[rule, true]]);
});

test.each([
  ["allowed_domains", "Allow no host: deny `net.fetch`", false],
  ["allowed_domains", "Allow any host: remove `allowed_domains`", true],
  ["allowed_methods", "Allow no method: deny `net.fetch`", false],
  ["allowed_methods", "Allow any method: remove `allowed_methods`", true],
])("an empty %s is no policy, and can be mended with %s", (key, fix, isAllowed) => {
  const files = checked({ ...FLOW, "policy.json": { default_allow: true, net_policy: { [key]: [] } } });
  expectOne(files, `policy.json error ${key}`, "the reference takes it to allow any", fix);
  const { policy } = files.project.policyFor(files.id("workflow.json"));
  expect(policy.rules.get("net.fetch")?.allow ?? true).toBe(isAllowed);
});

test("a misspelt `capabilities` is the one finding for what the step then lacks", () => {
  const steps = [{ id: "a", source: "a.ax", capabilites: ["time.now"] }];
  const texts = { "workflow.json": { steps }, "a.ax": "fn main() -> Int !{time.now} { time_now() }" };
  expectOne(
    checked(texts, {}, /^invalid-|^step-/),
    "workflow.json error capabilites",
    "Did you mean",
    "Change to `capabilities`",
  );
});

test("an import names the manifest that cannot say where its package is", () => {
  const texts = { "package.ax.json": "{ “name”: “app” }", "src/core.ax": 'import "util"' };
  expectOne(
    checked(texts, {}, /^unresolved-import/),
    "src/core.ax error util",
    "`../package.ax.json`, which may depend on it",
  );
});
