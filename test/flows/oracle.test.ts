import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { isRuleSink, isRuleSource } from "../../server/capabilities/flow-rules";
import { deniedFlows, flowsOf } from "../../server/project/flows/flows";
import { fixture } from "../support/fixture";
import { generate } from "./generate";
import { MUTANTS } from "./mutants.mjs";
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

test("a rule denies just the listed flows that it names, also after edits", () => {
  let denials = 0;
  for (let seed = 1; seed <= 120; seed += 2) {
    const texts = generate(seed);
    const { project, id, write } = fixture(texts);
    const file = id(texts["workflow.json"] ? "workflow.json" : "main.ax");
    const rule = { from: "*", field: "ab"[(seed % 4) >> 1], to: "llm.call", exceptTo: [], unlessThrough: [] };
    const places = (flows) => [...new Set(flows.map(({ to }) => JSON.stringify([to.step?.id, to.location])))].sort();
    for (const path of Object.keys(texts).filter((each) => each.endsWith(".ax"))) {
      const { flows } = flowsOf(project, file);
      const named = flows.filter(({ from, to }) => isRuleSource(rule, from, from.field) && isRuleSink(rule, to));
      expect(places(deniedFlows(project, file, [rule]))).toEqual(places(named));
      denials += named.length;
      write(path, texts[path].replaceAll(/\.a\b/g, ".b"));
    }
  }
  expect(denials).toBeGreaterThan(50);
});

test("each rule that the trials take out is still at one place in the source", () => {
  const lost = MUTANTS.filter(
    ([, file, piece]) => readFileSync(file, "utf8").replaceAll("\r", "").split(piece).length !== 2,
  );
  expect(lost).toEqual([]);
});
