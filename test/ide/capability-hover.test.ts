import { expect, test } from "vitest";
import { CAPABILITIES } from "../../server/capabilities/capabilities";
import { hoverAt, referencesAt } from "../../server/ide/any-file";
import { toPlainText } from "../../server/ide/markup";
import { routeViews } from "../../server/ide/project-views";
import { allowing, CLEAN } from "../lsp/samples";
import { withCursor } from "./cursor";

const STEP = "steps/stamp.ax";
const textOf = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** The clean sample, with the cursor before the first `word` in that file. */
const cursorOn = (path, word, more = {}) => {
  const files = { ...CLEAN, ...more };
  return withCursor({ ...files, [path]: textOf(files[path]).replace(word, () => `$0${word}`) });
};
const shown = (...where) => toPlainText(hoverAt(...cursorOn(...where).at).contents);

test("in an annotation it says what the capability is, what the policy says, and why it is needed", () => {
  expect(shown(STEP, "time.now")).toBe(`time.now (or time) permits reading the clock.

- Typical use: stamping a record with the time
- Needed by: time_now, and host functions that declare it
- In demo mode: always 1700000000000 (milliseconds)

---

Allowed. The policy policy.json allows time.now. Show

Why it is needed

- function main → calls now of package clock → calls time_now`);
});

test.each([
  ["workflow.json", "- step stamp → function main → calls now of package clock → calls time_now"],
  ["policy.json", "- step stamp → function main → calls now of package clock → calls time_now"],
  ["libs/clock/package.ax.json", "- package clock → function now → calls time_now"],
])("in %s the routes start at what the file describes", (path, route) => {
  expect(shown(path, "time.now")).toContain(route);
});

test("a builtin or a keyword has its own hover first", () => {
  expect(shown("libs/clock/src/core.ax", "time_now")).toMatch(/time_now\(\) -> Int.*permits reading the clock/s);
  expect(shown("a.ax", "emit", { "a.ax": "fn main() { emit 1 }" })).toMatch(
    /Denied.*main does not declare it.*ui\.render.*Needed by: emit/s,
  );
});

test("every capability and alias has a hover", () => {
  for (const { name, alias = name, permits } of CAPABILITIES) {
    expect(toPlainText(hoverAt(...withCursor(`fn f() !{$0${alias}} { 1 }`).at).contents)).toContain(permits);
  }
  expect(hoverAt(...withCursor("fn f() !{$0net.fetsh} { 1 }").at)).toBeUndefined();
});

test("a shared source gets the verdict of each workflow's policy, and a broken policy gives none", () => {
  const other = {
    "other/workflow.json": { steps: [{ id: "a", source: `../${STEP}` }] },
    "other/policy.json": allowing(),
  };
  expect(shown(STEP, "time.now", other)).toMatch(/Denied\..*the step a does not list it.*Allowed\./s);
  expect(shown(STEP, "time.now", { "policy.json": "{" })).toContain("No verdict.");
});

test("a package's own policy and the user's demo answers are named", () => {
  const more = {
    "libs/clock/policy.ax.json": { denied_capabilities: ["time"] },
    "demo.json": { "time.now": [{ result: 1 }] },
  };
  expect(shown("libs/clock/package.ax.json", "time.now", more)).toContain("Denied. policy.ax.json does not let");
  expect(shown("libs/clock/policy.ax.json", "time", more)).toContain("- package clock → function now");
  expect(shown("workflow.json", "time.now", more)).toContain("Your own answers in demo.json come first.");
});

test("a deep chain and many routes stay short", () => {
  const chain = Array.from({ length: 5000 }, (_, n) => `fn f${n}() -> Int !{time.now} { f${n + 1}() + f${n + 1}() }`);
  const text = shown("a.ax", "time.now", {
    "a.ax": `${chain.join("\n")}\nfn f5000() -> Int !{time.now} { time_now() }`,
  });
  expect(text).toContain("calls f3 → (4994 more) → calls f4998");
  expect(text).toContain("There are more routes");
});

test("a capability's references span source, workflows, policies and manifests", () => {
  const { at, textAt } = cursorOn("policy.json", "time.now", { "a.ax": "fn f() !{time, random} { }" });
  expect(
    referencesAt(...at)
      .map((each) => `${each.file.slice(9)} ${textAt(each)}`)
      .sort(),
  ).toEqual([
    "a.ax time",
    "libs/clock/package.ax.json time.now",
    "libs/clock/src/core.ax time.now",
    "libs/clock/src/core.ax time_now",
    "policy.json time.now",
    "steps/stamp.ax time.now",
    "workflow.json time.now",
  ]);
});

test("calls that read alike are one route, and a step's id is shown whole", () => {
  const files = {
    "workflow.json": { steps: [{ id: "a`b", source: "a.ax", capabilities: ["time.now"] }] },
    "a.ax": "fn main() -> Int !{time.now, random} { time_now() + time_now() + random_int(1, 2) }",
  };
  expect(shown("workflow.json", "time.now", files)).toMatch(/needed\n\n- step a`b → function main → calls time_now$/);
  expect(shown("a.ax", "random_int", files)).toContain("the step a`b does not list it");
});

test("Why starts at the cursor, wherever that is", () => {
  const firstHops = (...where) => {
    const [project, file, offset] = cursorOn(...where).at;
    return routeViews(project, file, undefined, offset).map(({ capability, hops }) => `${capability} ${hops[0].label}`);
  };
  const step = (id) => ({ id, source: "a.ax", capabilities: ["time.now", "random"] });
  const files = {
    "workflow.json": JSON.stringify({ steps: [step("a"), step("b")] }).replace(/"time.now"(?!.*time.now)/, '"time"'),
    "a.ax": `fn spare() -> Int !{time.now} { time_now() }
fn main() -> Int !{time.now, random} { random_int(1, time_now()) }`,
  };
  expect(firstHops("policy.json", "time.now", files)).toEqual(["time.now step `a`", "time.now step `b`"]);
  expect(firstHops("workflow.json", 'time"', files)).toEqual(["time.now step `b`", "time.now step `a`"]);
  expect(firstHops("a.ax", "spare", files)[0]).toBe("time.now function `spare`");
});
