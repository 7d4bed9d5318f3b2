import { expect, test } from "vitest";
import { logLinesOf, marksOf } from "../../client/runs/run-text";

const at = (line) => ({ uri: "file:///a.ax", range: { start: { line, character: 4 }, end: { line, character: 9 } } });
const roll = (line, result) => ({
  capability: "random",
  allowed: true,
  arguments: ["1", "6"],
  result,
  location: at(line),
});
const runOf = (parts) => ({ title: "step roll", policy: "policy.json", status: "completed", notes: [], ...parts });
const marksIn = (run) => marksOf(run).map(({ line, kind, text }) => `${line} ${kind} ${text}`);
const logOf = (run) => logLinesOf(run).map(({ text }) => text);

test("a completed run shows each call and the value, marked as demo", () => {
  const calls = [roll(1, "1"), roll(2, "2"), roll(2, "3")];
  const run = runOf({
    steps: [{ id: "roll", status: "completed", value: "6", location: at(0), definition: at(9), calls }],
  });
  expect(marksIn(run)).toEqual([
    "1 call demo: random → 1",
    "2 call demo: 2 calls, last random → 3",
    "0 value demo: returned 6",
    "9 value demo: returned 6",
  ]);
  expect(logOf(run)).toEqual([
    "step roll: completed",
    "  allowed  random(1, 6) → 1",
    "  allowed  random(1, 6) → 2",
    "  allowed  random(1, 6) → 3",
    "  value    6",
    "",
    "Demo run of step roll under policy.json: completed. No real effect was performed.",
  ]);
});

test("a denial takes its call's line", () => {
  const calls = [{ ...roll(1, undefined), allowed: false }];
  const error = { kind: "CapabilityDenied", message: "capability denied: random", location: at(1) };
  const run = runOf({ status: "failed", error, steps: [{ status: "failed", location: at(0), calls }] });
  expect(marksIn(run)).toEqual(["1 failure demo: capability denied: random"]);
  expect(logOf(run).slice(0, -1)).toEqual([
    "main: failed",
    "  denied   random(1, 6)",
    "",
    "error: capability denied: random",
  ]);
});

test("a deep call stack shows its innermost callers", () => {
  const stack = Array.from({ length: 31 }, (_, depth) => ({ function: `f${depth}`, location: at(depth) }));
  const log = logOf(runOf({ status: "failed", steps: [], error: { message: "division by zero", stack } }));
  expect(log.slice(0, 2)).toEqual(["error: division by zero", "  called from f1"]);
  expect(log.slice(-3, -1)).toEqual(["  called from f20", "  and 10 more"]);
});

test("a huge value is cut", () => {
  const run = runOf({ steps: [{ status: "completed", value: "x".repeat(1_000_000), location: at(0), calls: [] }] });
  expect(marksOf(run)[0].text).toHaveLength(80);
  expect(logOf(run).join("\n").length).toBeLessThan(11_000);
});
