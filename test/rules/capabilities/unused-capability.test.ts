import { expect, test } from "vitest";
import { checkedFixture, checkFindings } from "../../support/findings";
import { manifest, stepsListing } from "../../support/workflows";

const rule = "unused-capability";

test("a name that nothing needs is a hint, also when the function only calls itself", () => {
  checkFindings(`
fn stamp() -> Int !{time, random} { time_now() }
//                        ^^^^^^ hint unused-capability
fn down(n: Int) -> Int !{random} { if n == 0 { 0 } else { down(n - 1) } }
//                       ^^^^^^ hint unused-capability
fn main() -> Int !{time, random} { stamp() }
`);
});

test("host functions, function values, gaps below and broken code get no hint", () => {
  const { findings } = checkedFixture({
    "a.ax": `
fn rows(sql: String) -> Int !{db.query} {}
fn timed(f: Fn() -> Int) -> Int !{time.now} { f() }
fn gap() -> Int { time_now() }
fn above() -> Int !{time.now} { gap() }
fn lost() -> Int !{random} { missing() }
fn broken() -> Int !{random} { 1 + }`,
  });
  expect(findings().filter((finding) => finding.rule === rule)).toEqual([]);
});

test("the fix also frees the callers that declared it for this function alone", () => {
  const { fix, read } = checkedFixture({
    "a.ax": `fn pick() -> Int !{random} { 4 }
fn via() -> Int !{time, random} { pick() + time_now() }
fn main() -> Int !{time, random} { via() + random_int(1, 2) }`,
  });
  fix(rule);
  expect(read("a.ax")).toBe(`fn pick() -> Int { 4 }
fn via() -> Int !{time} { pick() + time_now() }
fn main() -> Int !{time, random} { via() + random_int(1, 2) }`);
});

test("a step's list is judged by its code, its imports' manifests and its effect records", () => {
  const { findings, textAt, fix, read } = checkedFixture({
    "workflow.json": stepsListing({ save: ["db.query", "random", "net.fetch"] }),
    "save.ax": 'import "store"\ntype Effect { kind: String }\nfn main() -> Effect { Effect { kind: "http_request" } }',
    "libs/store/package.ax.json": manifest("store", ["db.query"]),
    "libs/store/src/core.ax": "fn ready() -> Bool { true }",
  });
  expect(findings().flatMap((each) => (each.rule === rule ? textAt(each.location) : []))).toEqual(["random"]);
  fix(rule);
  expect(JSON.parse(read("workflow.json")).steps[0].capabilities).toEqual(["db.query", "net.fetch"]);
});
