import { expect, test } from "vitest";
import { fixAll } from "../../server/rules/fix-all";
import { checkedFixture } from "../support/findings";
import { ROOT } from "../support/fixture";
import { manifest, stepsListing } from "../support/workflows";

function fixed(files, paths) {
  const checked = checkedFixture(files);
  for (const { file, text } of fixAll(checked.project, paths?.map(checked.id) ?? checked.project.filesIn(ROOT))) {
    checked.write(file, text);
  }
  return checked;
}

const PROJECT = {
  "workflow.json": stepsListing({ a: ["random", "fs.read"] }),
  "policy.json": {},
  "a.ax": 'import "clock"\nfn main() -> Int !{random} { stamp() }',
  "libs/clock/package.ax.json": manifest("clock"),
  "libs/clock/src/core.ax": "fn stamp() -> Int { time_now() }",
};

test("it declares, completes manifests and narrows, but widens no step and no policy", () => {
  const { read, problems } = fixed(PROJECT);
  expect(read("a.ax")).toBe('import "clock"\nfn main() -> Int !{time.now} { stamp() }');
  expect(JSON.parse(read("libs/clock/package.ax.json")).required_capabilities).toEqual(["time.now"]);
  expect(JSON.parse(read("workflow.json")).steps[0].capabilities).toEqual([]);
  expect(read("policy.json")).toBe("{}");
  expect(problems()).toEqual(["step-capability-missing"]);
});

test("it changes only the files that it is given", () => {
  expect(fixed(PROJECT, ["a.ax"]).read("libs/clock/src/core.ax")).toBe(PROJECT["libs/clock/src/core.ax"]);
});

test.each([
  ["lacks it", (index) => `fn f${index}() -> Int { time_now() + f${index + 1}() }`, "{ 0 }", 5000],
  ["has it for nothing", (index) => `fn f${index}() -> Int !{time.now} { f${index + 1}() }`, "!{time.now} { 0 }", 0],
])("a 5,000-deep chain in which each function %s is repaired", (_, link, last, annotations) => {
  const source = `${Array.from({ length: 5000 }, (_, index) => link(index)).join("\n")}\nfn f5000() -> Int ${last}`;
  const { read, findings } = fixed({ "a.ax": source });
  expect(read("a.ax").split("!{time.now}").length - 1).toBe(annotations);
  expect(findings()).toEqual([]);
});

test("it keeps what a function declares for a function that it is handed", () => {
  const source = `type Job { run: Fn() -> Int }
fn clock() -> Int !{time.now} { time_now() }
fn job(run: Fn() -> Int) -> Job !{time.now} { Job { run: run } }
fn main() -> Int !{time.now} { job(clock).run() }`;
  const { read, problems } = fixed({ "a.ax": source });
  expect([read("a.ax"), problems()]).toEqual([source, []]);
});

test("it turns no empty body into a host function", () => {
  const source = "fn in_time() requires time_now() > 0 {}";
  expect(fixed({ "a.ax": source }).read("a.ax")).toBe(source);
});
