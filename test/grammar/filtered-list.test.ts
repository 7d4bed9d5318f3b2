import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { FilteredList } from "../../grammar/filtered-list";

const isOdd = (number) => number % 2 === 1;

test("each version gives what filtering it afresh would, whether or not the one before was asked", () => {
  const versions = fc.array(fc.record({ all: fc.array(fc.nat(3), { maxLength: 6 }), isAsked: fc.boolean() }));
  const holds = fc.property(versions, (each) => {
    let list = new FilteredList([]);
    for (const { all, isAsked } of each) {
      list = new FilteredList(all, list);
      if (isAsked) expect(list.where(isOdd)).toEqual(all.filter(isOdd));
    }
  });
  fc.assert(holds, { seed: 1, numRuns: 500 });
});

test("only the changed stretch is tested again", () => {
  const counted = vi.fn(isOdd);
  const before = new FilteredList([1, 2, 3, 4, 5], new FilteredList([1]));
  before.where(counted);
  counted.mockClear();
  expect(new FilteredList([1, 2, 7, 8, 4, 5], before).where(counted)).toEqual([1, 7, 5]);
  expect(counted.mock.calls).toEqual([[7], [8]]);
});
