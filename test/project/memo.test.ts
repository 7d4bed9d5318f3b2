import fc from "fast-check";
import { expect, test } from "vitest";
import { memoizeGraph } from "../../server/project/graph";
import { createMemo } from "../../server/project/memo";

test("an answer is worked out again only if what it read has another value", () => {
  const memo = createMemo();
  const number = memo.input(1);
  const runs = [];
  const isOdd = memo.memoize(() => runs.push("isOdd") && number.get() % 2 === 1);
  const label = memo.memoize(() => runs.push("label") && (isOdd("") ? "odd" : "even"));
  expect([label(""), label("")]).toEqual(["odd", "odd"]);
  number.set(3);
  expect(label("")).toBe("odd");
  number.set(4);
  expect(label("")).toBe("even");
  expect(runs).toEqual(["label", "isOdd", "isOdd", "isOdd", "label"]);
});

test("an error is thrown at every read until its cause is gone, and never gives a stale answer", () => {
  const memo = createMemo();
  const divisor = memo.input(2n);
  const share = memo.memoize(() => 10n / divisor.get());
  const twice = memo.memoize(() => share("") * 2n);
  expect(twice("")).toBe(10n);
  divisor.set(0n);
  expect(() => twice("")).toThrow(RangeError);
  expect(() => twice("")).toThrow(RangeError);
  divisor.set(2n);
  expect(twice("")).toBe(10n);
});

test("a chain of 20,000 answers does not overflow, cold or after a change, even if they catch errors", () => {
  const memo = createMemo();
  const step = memo.input(1);
  let runs = 0;
  const sum = memo.memoize((depth) => {
    runs += 1;
    try {
      return depth === 0 ? 0 : step.get() + sum(depth - 1);
    } catch {
      return Number.NaN;
    }
  });
  expect(sum(20_000)).toBe(20_000);
  step.set(2);
  expect(sum(20_000)).toBe(40_000);
  expect(runs).toBeLessThan(100_000);
});

test.each([1, 3, 1000])("an answer that depends on itself through %i keys throws", (length) => {
  const ring = createMemo().memoize((key) => ring((key + 1) % length));
  expect(() => ring(0)).toThrow("depends on itself");
});

test("what was only a step towards an answer is forgotten once it falls out of use", () => {
  const memo = createMemo();
  const choice = memo.input(0);
  const held = new Set();
  const leaf = memo.memoize((key) => {
    held.add(key);
    return memo.input(key, () => held.delete(key)).get();
  });
  const top = memo.memoize(() => leaf(choice.get()));
  for (let turn = 0; turn < 1000; turn++) {
    choice.set(turn);
    memo.collect();
    expect(top("")).toBe(turn);
    leaf({ turn });
  }
  expect(held.size).toBeLessThan(20);
});

test("a graph's values follow changes to its edges, cycles included, in any order of queries", () => {
  const keys = ["a", "b", "c", "d", "e", "f"];
  const change = fc.record({
    from: fc.constantFrom(...keys),
    to: fc.subarray(keys, { maxLength: 2 }),
    asked: fc.shuffledSubarray(keys),
  });
  const property = fc.property(fc.array(change, { maxLength: 25 }), (changes) => {
    const memo = createMemo();
    const edges = new Map(keys.map((key) => [key, memo.input([])]));
    const reach = memoizeGraph(
      memo,
      (key) => edges.get(key).get(),
      (group, below) => new Set([...group, ...below.flatMap((set) => [...set])]),
    );
    for (const { from, to, asked } of changes) {
      edges.get(from).set(to);
      memo.collect();
      for (const start of asked) {
        const expected = new Set([start]);
        for (const key of expected) for (const next of edges.get(key).peek()) expected.add(next);
        expect(reach(start)).toEqual(expected);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
