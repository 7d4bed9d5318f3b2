import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { RULE_NAMES } from "../../server/project/rule-names";
import { RULES } from "../../server/rules/registry";
import { checkedFixture } from "../support/findings";

const pages = readFileSync("docs/rules.md", "utf8")
  .split(/^## /m)
  .slice(1)
  .map((page) => {
    const [text, wrong, right] = page.split(/^(?:Wrong|Right):$/m);
    return { name: text.split("\n")[0], text, wrong: filesIn(wrong), right: filesIn(right) };
  });

function filesIn(markdown) {
  const blocks = [...markdown.matchAll(/^(?:`(\S+)`\n\n)?```\w+\n([^`]*)^```$/gm)];
  return Object.fromEntries(blocks.map(([, path, text]) => [path || "main.ax", text.replace("<U+202E>", "\u202e")]));
}

test("each rule is registered once and has its page", () => {
  expect(RULES.map(({ name }) => name).sort()).toEqual([...RULE_NAMES].sort());
  expect(pages.map(({ name }) => name)).toEqual(RULE_NAMES);
});

test("a file's name stands above its block, since Markdown hides what follows the language", () => {
  expect(readFileSync("docs/rules.md", "utf8").match(/^```\w+ .*/gm)).toBeNull();
});

test.each(pages)(
  "$name: the wrong example has that finding alone, and the right one none",
  ({ name, text, wrong, right }) => {
    const rulesIn = (files) =>
      checkedFixture(files)
        .findings()
        .flatMap(({ rule, severity }) => (severity !== "hint" || rule === name ? rule : []));
    expect(rulesIn(wrong)).toEqual([name]);
    expect(rulesIn({ ...wrong, ...right })).toEqual([]);
    expect(text.includes("fatal")).toBe(RULES.find((rule) => rule.name === name).isFatal === true);
  },
);
