import { expect, test } from "vitest";
import { tryProject } from "./oracle";

// `node test/flows/trials.mjs` tries far more projects, and shows that this test fails if a rule of the analysis is taken out.
test("whenever another answer changes what a sink gets, that flow is reported", { timeout: 120_000 }, async () => {
  let differences = 0;
  for (let seed = 1; seed <= 250; seed++) {
    const found = await tryProject(seed);
    expect(found.missed).toEqual([]);
    expect(found.extent).toBe("all");
    differences += found.differences;
  }
  expect(differences).toBeGreaterThan(200);
});
