import { expect } from "vitest";
import { SOURCE_RULES } from "../../../server/rules/source/rules";
import { checkedFixture, checkFindings } from "../../support/findings";

const NAMES = new Set(SOURCE_RULES.map(({ name }) => name));

/** Every helper takes the text of `main.ax`, or several files by their paths. */
const asFiles = (input) => (typeof input === "string" ? { "main.ax": input } : input);

const findingsOf = (checked) => checked.findings().filter(({ rule }) => NAMES.has(rule));

/** `checkFindings`, without the warnings of what the reference would do with such code. */
export function checkSource(input) {
  checkFindings({ "boruna.json": { rules: { "reference-differs": "off" } }, ...asFiles(input) });
}

/** The findings of the source rules alone. */
export function sourceFindings(input) {
  return findingsOf(checkedFixture(asFiles(input)));
}

export function onlyFinding(input) {
  const findings = sourceFindings(input);
  expect(findings.map(({ message }) => message)).toHaveLength(1);
  return findings[0];
}

/** The text after the first fix of the first finding, which must leave the file sound. */
export function afterFix(input) {
  const checked = checkedFixture(asFiles(input));
  checked.fix(findingsOf(checked)[0].rule);
  expect(findingsOf(checked).map(({ message }) => message)).toEqual([]);
  return checked.read("main.ax");
}
