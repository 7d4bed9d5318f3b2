import fc from "fast-check";
import { expect, test } from "vitest";
import { checkedFixture } from "../../support/findings";
import { mutatedProjects, VALID_PROJECT } from "./mutated-projects";

const RUNS = { seed: 3, numRuns: Number(process.env.BORUNA_FUZZ_RUNS ?? 150) };

function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

test("the project that is mutated is valid", () => {
  expect(checkedFixture(VALID_PROJECT).problems()).toEqual([]);
});

test("damaged JSON of every format gets findings that lie inside it, and no fix breaks its syntax", () => {
  let fixesTried = 0;
  const property = fc.property(mutatedProjects, (files) => {
    const { findings, apply, read, textAt } = checkedFixture(files);
    const found = findings();
    for (const { location, message } of found) {
      expect(message).not.toMatch(/undefined|\[object/);
      if (location.end > 0) expect(textAt(location)).toHaveLength(location.end - location.start);
    }
    const fix = found.flatMap(({ fixes }) => fixes?.() ?? []).at(-1);
    if (!fix) return;
    fixesTried++;
    apply(fix);
    for (const [path, text] of Object.entries(files)) if (isJson(text)) expect(isJson(read(path))).toBe(true);
  });
  fc.assert(property, RUNS);
  expect(fixesTried).toBeGreaterThan(50);
});
