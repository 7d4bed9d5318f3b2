import fc from "fast-check";
import { expect, test } from "vitest";
import { createChecker } from "../../server/rules/checker";
import { fixture, id } from "../support/fixture";
import { ALL, CRM, program } from "./support";

const RULE = { from: "db.query", field: "email", to: "llm.call" };
const policy = (rule) => ({ default_allow: true, deny_flows: [{ ...RULE, ...rule }] });
const giver = (body) => `import "crm"\nfn main() -> String ${ALL} { ${body} }`;
const capabilities = ALL.slice(2, -1).split(", ");

/** The versions of each file. They differ in a field, a target, a statement, a name or only a position. */
const VERSIONS = {
  "policy.json": [policy(), policy({ except_to: ["llm.call:box"] }), policy({ field: "plan" })],
  "libs/crm/src/core.ax": [
    CRM,
    `\n${CRM}`,
    CRM.replace('"box"', '"cloud"'),
    CRM.replace("email, plan from", "email, email as plan from"),
    CRM.replace("llm_call(prompt", 'llm_call("Hello"'),
  ],
  "a.ax": ["first().email", "first().plan", 'fs_write("x", first().email)\n""'].map(giver),
  "b.ax": [
    ...['ask(step_input("a"))', '\n\nask(step_input("a"))', 'ask(fs_read("x"))', 'ask(fs_read("y"))'].map((body) =>
      program(body),
    ),
    ...["pick", "other"].flatMap((name) =>
      ["email", "name"].map((field) =>
        program("ask(pick(first()))", `fn ${name}(customer: Customer) -> String { customer.${field} }`),
      ),
    ),
  ],
};

test("after any edits, the denied flows and their routes are those of a fresh project", () => {
  const paths = Object.keys(VERSIONS);
  const write = fc
    .constantFrom(...paths)
    .chain((path) => fc.tuple(fc.constant(path), fc.constantFrom(...VERSIONS[path])));
  const denied = (checker) =>
    paths.flatMap((path) => checker.findingsIn(id(path))).filter(({ rule }) => rule === "flow-denied");
  const verdicts = new Set();
  const property = fc.property(fc.array(write, { minLength: 25, maxLength: 25 }), (writes) => {
    const files = fixture({
      "boruna.json": {},
      "workflow.json": { steps: ["a", "b"].map((name) => ({ id: name, source: `${name}.ax`, capabilities })) },
      ...Object.fromEntries(paths.map((path) => [path, VERSIONS[path][0]])),
    });
    const checker = createChecker(files.project);
    for (const [path, text] of writes) {
      files.write(path, text);
      const found = denied(checker);
      expect(found).toEqual(denied(createChecker(files.fresh())));
      verdicts.add(found.length > 0);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 10 });
  expect(verdicts.size).toBe(2);
});
