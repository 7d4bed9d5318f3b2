import { expect, test } from "vitest";
import { whyWithin } from "../../server/project/analysis/why";
import { fixture, ROOT } from "../support/fixture";
import { manifest, stepsListing } from "../support/workflows";

function why(files, name) {
  const { project } = fixture(files);
  const found = whyWithin(project, project.filesIn(ROOT), name);
  const routes = found.flatMap((each) => each.routes.map((route) => route.map(({ label }) => label).join(", ")));
  return {
    routes: routes.map((route) => route.replaceAll("`", "")),
    isComplete: found.every((each) => each.isComplete),
  };
}

const DIAMOND = [
  "fn clock() -> Int !{time} { time_now() }",
  "fn left() -> Int !{time} { clock() }",
  "fn right(n: Int) -> Int { if n == 0 { clock() } else { again(n) } }",
  "fn again(n: Int) -> Int { right(n - 1) }",
  "fn main() -> Int !{time} { left() + right(1) }",
];

test("both sides of a diamond are routes, with recursion and in any order of declaration", () => {
  const routes = [
    "function main, calls left, calls clock, calls time_now",
    "function main, calls right, calls clock, calls time_now",
  ];
  expect(why({ "a.ax": DIAMOND.join("\n") }, "time.now")).toEqual({ routes, isComplete: true });
  expect(why({ "a.ax": DIAMOND.toReversed().join("\n") }, "time.now").routes).toEqual(routes);
});

test("a route runs from the step through packages to the call, a host function or a bare declaration", () => {
  const files = {
    "workflow.json": stepsListing({ a: ["db.query", "random", "fs.read"] }),
    "a.ax": 'import "store"\nfn main() -> Int !{db, random} { count() }',
    "libs/store/package.ax.json": manifest("store", ["db.query"], ["disk"]),
    "libs/store/src/core.ax": 'fn rows(sql: String) -> Int !{db} {}\nfn count() -> Int !{db} { rows("") }',
    "libs/disk/package.ax.json": manifest("disk", ["fs.write"]),
  };
  expect(why(files, "db.query").routes).toEqual([
    "package store, function count, calls rows, is a host function for db.query",
    "step a, function main, calls count of package store, calls rows, is a host function for db.query",
  ]);
  expect(why(files, "random").routes).toEqual(["step a, function main, declares random"]);
  expect(why(files, "fs.read").routes).toEqual(["step a, lists fs.read, though its code does not need it"]);
  expect(why(files, "fs.write").routes).toContain("package store, depends on disk, lists fs.write");
  expect(why(files, "fs.write").routes).toContain(
    "step a, imports store → disk, which needs fs.write for code that the step does not reach",
  );
});

test("exponentially many routes give the shortest one to each call", () => {
  const levels = Array.from({ length: 60 }, (_, at) => `fn f${at}() -> Int { f${at + 1}() + f${at + 1}() }`);
  const source = `${levels.join("\n")}\nfn f60() -> Int { time_now() }\nfn main() -> Int { f0() + time_now() }`;
  const { routes, isComplete } = why({ "a.ax": source }, "time.now");
  expect([routes.length, isComplete]).toEqual([2, false]);
});
