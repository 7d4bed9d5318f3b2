import { expect, test } from "vitest";
import { coalesce } from "../../client/coalesce";

test("a burst of calls during a run leads to one more run, which sees the newest state", async () => {
  let state = 0;
  const seen = [];
  const refresh = coalesce(async () => {
    seen.push(state);
  });
  const first = refresh();
  for (state = 1; state < 5; state++) void refresh();
  await first;
  expect(seen).toEqual([0, 5]);
});

test("a failure does not block later runs", async () => {
  let runs = 0;
  const refresh = coalesce(async () => {
    if (++runs === 1) throw new Error("gone");
  });
  await expect(refresh()).rejects.toThrow("gone");
  await refresh();
  expect(runs).toBe(2);
});
