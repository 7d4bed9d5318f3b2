import { expect, test, vi } from "vitest";
import { findingsBehind, hidingErrors } from "../../server/rules/findings-behind";
import { checkedFixture } from "../support/findings";
import { allowing, manifest, stepsListing } from "../support/workflows";

const FILES = {
  "policy.json": allowing(["net.fetch", "step.input"], { net_policy: { allowed_domains: ["a.test"] } }),
  "libs/web/package.ax.json": manifest("web", ["net.fetch"]),
  "libs/web/src/core.ax": 'fn load() -> String !{net.fetch} { net_fetch("https://b.test/") }',
  "flow/workflow.json": stepsListing({ a: ["net.fetch", "step.input"] }),
  "flow/a.ax": 'import "web"\nfn main() -> String !{net.fetch, step.input} { load() ++ step_input("x") }',
  "flow/demo.json": { of: "another product" },
  "elsewhere/workflow.json": stepsListing({ b: [] }),
  "elsewhere/b.ax": "fn main() -> Int { 0 }",
};

const errorsIn = (findings) => findings.flatMap(({ severity, rule }) => (severity === "error" ? rule : []));

test.each([
  ["flow/workflow.json", ["step-input", "policy-denies"]],
  ["flow/a.ax", ["policy-denies"]],
])("what %s rests on is checked without a search of the root", (path, rules) => {
  const { project, checker, files, id } = checkedFixture(FILES, { named: [path] });
  const spies = [vi.spyOn(files, "list"), vi.spyOn(files, "read")];
  expect(errorsIn(findingsBehind(project, checker, id(path)))).toEqual(rules);
  expect(hidingErrors(project, [id(path)])).toEqual([]);
  expect(spies.flatMap((spy) => spy.mock.calls.flat()).filter((each) => each.includes("elsewhere"))).toEqual([]);
});

test("a library's own `main` does not count against a workflow that imports it", () => {
  const { project, checker, id } = checkedFixture({
    ...FILES,
    "libs/web/src/core.ax": 'fn main() -> String !{net.fetch} { net_fetch("https://b.test/") }',
    "flow/a.ax": 'import "web"\nfn main() -> Int { 0 }',
  });
  expect(errorsIn(findingsBehind(project, checker, id("flow/workflow.json")))).toEqual([]);
});

test("an imported package's broken policy is not taken for one that allows", () => {
  const { project, checker, id } = checkedFixture({ ...FILES, "libs/web/policy.ax.json": "{ broken" });
  expect(errorsIn(findingsBehind(project, checker, id("flow/workflow.json")))).toContain("invalid-policy");
});

test("a file that runs alone has its library's requests held against its policy", () => {
  const { "flow/workflow.json": _, ...files } = FILES;
  const { findings, describe } = checkedFixture(files);
  const errors = findings().filter(({ severity }) => severity === "error");
  expect(errors.map(describe)).toEqual(["libs/web/src/core.ax:1:46+17 error policy-denies"]);
});

test("broken source in a dependency may hide what a package needs", () => {
  const { project, id } = checkedFixture({
    ...FILES,
    "package.ax.json": manifest("app", [], ["web"]),
    "libs/web/src/inner.ax": "fn f() -> Int { time_now( }",
  });
  expect(errorsIn(hidingErrors(project, [id("package.ax.json")]))).toEqual(["syntax"]);
});
