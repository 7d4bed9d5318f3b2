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
