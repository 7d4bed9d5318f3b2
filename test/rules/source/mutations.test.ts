import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "../../../grammar/parse";
import { applyEdits } from "../../../server/project/text-edit";
import { applyEdit, edits, problemsOf, programs, SAMPLE } from "../../grammar/programs";
import { sourceFindings } from "./support";

const mutated = fc
  .tuple(fc.oneof(programs, fc.constant(SAMPLE)), fc.array(edits, { maxLength: 3 }))
  .map(([text, changes]) => changes.reduce(applyEdit, text));

test("any text gets findings that lie inside it, and no fix breaks its syntax", () => {
  let fixesTried = 0;
  fc.assert(
    fc.property(mutated, (text) => {
      const syntaxProblems = problemsOf(parse(text)).length;
      for (const { location, message, related = [], fixes } of sourceFindings(text)) {
        expect(message).not.toContain("undefined");
        for (const { start, end } of [location, ...related.map((each) => each.location)]) {
          expect(0 <= start && start <= end && end <= text.length).toBe(true);
        }
        for (const fix of fixes?.() ?? []) {
          fixesTried++;
          expect(problemsOf(parse(applyEdits(text, fix.edits))).length).toBeLessThanOrEqual(syntaxProblems);
        }
      }
    }),
    { seed: 1, numRuns: 400 },
  );
  expect(fixesTried).toBeGreaterThan(50);
});
