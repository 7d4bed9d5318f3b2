import { expect, test } from "vitest";
import { checkedFixture, checkFindings } from "../../support/findings";
import { manifest, stepsListing } from "../../support/workflows";

const policy = "allow-all";

test("it stands at the list, else at the id, links the calls, and its fix is a widening", () => {
  const { found, textAt, fix, problems } = checkFindings(
    {
      "workflow.json": `{ "steps": [
  { "id": "a", "source": "a.ax", "capabilities": ["random"] },
                                  ^^^^^^^^^^^^ error step-capability-missing
  { "id": "b", "source": "a.ax" }
           ^ error step-capability-missing
] }`,
      "a.ax": "fn main() -> Int !{random, time.now} { random_int(1, 2) + time_now() }",
    },
    { policy },
  );
  expect(found[0].related.map(({ location }) => textAt(location))).toEqual(["time_now"]);
  expect([fix("step-capability-missing").kind, fix("step-capability-missing").kind]).toEqual(["widening", "widening"]);
  expect(problems()).toEqual([]);
});

test("a step needs what it reaches through a library's missing annotation, and follows an edit there", () => {
  const { problems, write } = checkedFixture(
    {
      "workflow.json": stepsListing({ a: [] }),
      "a.ax": 'import "clock"\nfn main() -> Int { stamp() }',
      "libs/clock/src/core.ax": "fn stamp() -> Int { 0 }",
    },
    { policy },
  );
  expect(problems()).toEqual([]);
  write("libs/clock/src/core.ax", "fn stamp() -> Int { time_now() }");
  expect(problems()).toEqual(["undeclared-capability", "step-capability-missing"]);
});

test("what only a manifest requires is a note, and a misspelt name is the one finding", () => {
  const { findings } = checkedFixture(
    {
      "workflow.json": stepsListing({ a: ["randon"] }),
      "a.ax": 'import "store"\nfn main() -> Int !{random} { random_int(1, 2) }',
      "libs/store/package.ax.json": manifest("store", ["db.query"]),
      "libs/store/src/core.ax": "fn ready() -> Bool { true }",
    },
    { policy },
  );
  expect(findings().flatMap(({ severity, rule }) => (severity === "hint" ? [] : `${severity} ${rule}`))).toEqual([
    "info step-capability-missing",
    "error unknown-capability",
  ]);
});

test("a need that begins in a library is told with its whole route, in the step and in each manifest", () => {
  const { findings } = checkedFixture({
    "workflow.json": { steps: [{ id: "a", source: "a.ax" }] },
    "a.ax": 'import "high"\nfn main() -> Int !{random} { pick() }',
    "libs/high/package.ax.json": { name: "high", version: "1.0.0", dependencies: { low: "1.0.0" } },
    "libs/high/src/core.ax": 'import "low"\nfn pick() -> Int !{random} { roll() }',
    "libs/low/package.ax.json": { name: "low", version: "1.0.0" },
    "libs/low/src/core.ax": "fn roll() -> Int !{random} { random_int(1, 6) }",
  });
  const errors = findings().filter(({ severity }) => severity === "error");
  const hops = [
    "`main` calls `pick` of package `high`",
    "`pick` calls `roll` of package `low`",
    "`roll` calls `random_int`",
  ];
  expect(errors.map(({ related }) => related.map(({ message }) => message))).toEqual([
    hops.slice(1),
    hops.slice(2),
    hops,
  ]);
  expect(errors[2].cause).toBe(`${hops.join(", ")}.`);
});
