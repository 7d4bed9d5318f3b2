import { expect, test } from "vitest";
import { afterFix, onlyFinding, sourceFindings } from "./support";

const CONTROLS = { RLO: "\u202e", LRE: "\u202a", PDF: "\u202c", RLI: "\u2067", LRI: "\u2066", PDI: "\u2069" };
const withControls = (text) => text.replace(/<(\w{3})>/g, (_, name) => CONTROLS[name]);
const inString = (text) => withControls(`fn first() {}\nfn main() -> String { "${text}" }`);

test.each([
  ["user<RLO> <LRI>// staff only<PDI> <LRI>", "RLO"],
  ["<RLI>a<PDF>", "RLI"],
  ["<LRE>a<PDI>", "LRE"],
  ["<PDF><RLO>", "RLO"],
  ["<RLO><RLI><PDF><PDI>", "RLO"],
  ["<RLI>\n<RLO><PDI>", "RLI"],
])("the string %j has one error, at its %s", (content, control) => {
  const text = inString(content);
  expect(onlyFinding(text)).toMatchObject({
    rule: "misleading-text",
    severity: "error",
    location: { start: text.indexOf(CONTROLS[control]) },
  });
  expect(afterFix(text).length).toBeLessThan(text.length);
});

test.each(["שלום مرحبا\u200f", "<RLI>שלום<PDI>", "<RLO>a<LRE>b<PDF><PDF>", "<RLI><RLO>a<PDI>", "a<PDI><PDF>"])(
  "the string %j is fine",
  (content) => {
    expect(sourceFindings(inString(content))).toEqual([]);
  },
);

test("each string and comment must close its own", () => {
  const findings = sourceFindings(withControls('// <RLO>\nfn f() -> String { "<RLI>" ++ "<PDI>" } // <LRE>'));
  expect(findings.map(({ fact }) => fact.split(" that")[0])).toEqual([
    "This comment has an invisible right-to-left override (U+202E)",
    "This string has an invisible right-to-left isolate (U+2067)",
    "This comment has an invisible left-to-right embedding (U+202A)",
  ]);
});
