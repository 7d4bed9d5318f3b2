import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { KEYWORDS } from "../../grammar/notation";
import { parse } from "../../grammar/parse";
import { formatSafely } from "../grammar/format-safely";
import { problemsOf, SAMPLE } from "../grammar/programs";
import { runMain } from "../run/support";
import { checkedFixture } from "../support/findings";
import { mutationsOf, runs } from "./mutations";

const FOLDER = process.env.BORUNA_FUZZ_SOURCES ?? "examples";
const SOURCES = readdirSync(FOLDER, { recursive: true })
  .filter((path) => path.endsWith(".ax"))
  .sort()
  .map((path) => readFileSync(join(FOLDER, path), "utf8"));

const WORDS = [
  ...KEYWORDS,
  ...'{ } ( ) [ ] , . .. : :: ; = => -> ! - + * / % ++ == < > && || _ " () [] {} main result Int List'.split(" "),
  ...["0", "007", "2.50", "9223372036854775807", '""', '"é\\n"', "constructor", "__proto__"],
  ...[
    "\n",
    "\r\n",
    "\r",
    "\t",
    "\n\n",
    "// note\n",
    "\n// note\n",
    "// note\r\n",
    "// note\r",
    "\n// boruna-ignore syntax\n",
  ],
];

/** A change may make a loop endless, and a step's `main` is refused for lack of its inputs. */
const outcomeOf = async (source) => {
  const { value, error } = await runMain(source, { maxSteps: 1000 }).catch((problem) => {
    if (problem.name !== "UsageProblem") throw problem;
    return { error: { kind: problem.name } };
  });
  return { value, error: error?.kind };
};

test("a changed source gets findings that lie inside it; if it parses it is formatted, and then runs as before", async () => {
  const reached = { parsed: 0, ran: 0 };
  const property = fc.asyncProperty(mutationsOf([...SOURCES, SAMPLE], WORDS), async (text) => {
    const findings = checkedFixture({ "main.ax": text }).findings();
    for (const { location, message } of findings) {
      expect(message).not.toMatch(/undefined|\[object/);
      expect(0 <= location.start && location.start <= location.end && location.end <= text.length).toBe(true);
    }
    if (problemsOf(parse(text)).length > 0) return;
    reached.parsed++;
    const formatted = formatSafely(text);
    if (findings.some(({ severity }) => severity === "error")) return;
    reached.ran++;
    expect(await outcomeOf(formatted)).toEqual(await outcomeOf(text));
  });
  await fc.assert(property, runs(1500));
  expect(reached.parsed).toBeGreaterThan(50);
  expect(reached.ran).toBeGreaterThan(5);
});
