import { expect, test } from "vitest";
import { checkedFixture, checkFindings } from "../support/findings";

test("an ignore comment covers its rule on the next line only, and may be stacked", () => {
  checkFindings(`
fn main() -> Float {
    // boruna-ignore undeclared-capability: the clock is harmless
    // boruna-ignore type-mismatch: milliseconds to seconds
    let seconds = time_now() / 1000.0
    // boruna-ignore unused-capability: another rule
    let later = time_now()
    //          ^^^^^^^^ error undeclared-capability
    let text = "// boruna-ignore undeclared-capability: only a string"
    let last = time_now()
    //         ^^^^^^^^ error undeclared-capability
    seconds
}`);
});

test("a fatal error outlasts every setting, and the same rule's warning does not", () => {
  const { findings } = checkedFixture({
    "boruna.json": { rules: { "type-mismatch": "off" } },
    "a.ax": 'fn a() -> Int { "one" }\nfn b() -> Float { 1 * 2.0 }',
  });
  expect(findings().map(({ severity }) => severity)).toEqual(["error"]);
});

test("portable beats a rule that is turned off", () => {
  const files = { "boruna.json": { rules: { "reference-rejects": "off" } }, "a.ax": "fn a() -> Int { let _ = 1 2 }" };
  expect(checkedFixture(files).problems()).toEqual([]);
  expect(checkedFixture(files, { portable: true }).problems()).toEqual(["reference-rejects"]);
});
