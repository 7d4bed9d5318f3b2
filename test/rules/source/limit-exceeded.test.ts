import { expect, test } from "vitest";
import { MAX_FILE_BYTES } from "../../../grammar/notation";
import { onlyFinding, sourceFindings } from "./support";

test.each([
  ["nesting", `fn main() -> Int { ${"(".repeat(10_000)}1${")".repeat(10_000)} }`],
  ["a chain", `fn main() -> Int { 1${" + 1".repeat(10_000)} }`],
  ["a file's size", " ".repeat(MAX_FILE_BYTES + 1)],
])("%s past the limit is one error", (_, text) => {
  expect(onlyFinding(text).rule).toBe("limit-exceeded");
});

test("a chain at the limit is fine", () => {
  expect(sourceFindings(`fn main() -> Int { 1${" + 1".repeat(9999)} }`)).toEqual([]);
});

test.each([" ".repeat(MAX_FILE_BYTES + 1), "[".repeat(10_000)])("a JSON file has limits too (%#)", (text) => {
  expect(onlyFinding({ "boruna.json": text }).rule).toBe("limit-exceeded");
});
