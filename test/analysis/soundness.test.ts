import fc from "fast-check";
import { expect, test } from "vitest";
import { hasCapability } from "../../server/capabilities/capability-set";
import { createRuns } from "../../server/engine/runs";
import { nodeHost } from "../../server/host/index";
import { leastPolicy } from "../../server/project/analysis/least-policy";
import { needsOfStep } from "../../server/project/analysis/needs";
import { whyStep } from "../../server/project/analysis/why";
import { unreachedRemovals } from "../../server/rules/capabilities/no-policy";
import { fixAll } from "../../server/rules/fix-all";
import { checkedFixture } from "../support/findings";
import { ROOT } from "../support/fixture";
import { allowing, manifest } from "../support/workflows";

const EFFECTS = [
  'net_fetch("https://a.test/")',
  'net_request("https://b.test/", "POST", "")',
  'fs_read("a")',
  'fs_append("a", "b")',
  "time_now()",
  "random_int(1, 6)",
  'llm_call("a", "b/c")',
  "emit 1",
  "rows()",
  'step_input("start")',
  "send (spawn idle) 1",
];
const NAMES = [
  "net.fetch",
  "fs.read",
  "fs.write",
  "time.now",
  "random",
  "llm.call",
  "ui.render",
  "db.query",
  "step.input",
  "actor.spawn",
  "actor.send",
];
const WAYS_TO_USE = [
  (name) => `${name}()`,
  (name) => `if false { ${name}() }`,
  (name) => `let later = ${name}\nlater()`,
  (name) => `for each in [${name}] { each() }`,
  (name) => `spawn ${name}`,
  (name) => `apply(${name})`,
  (name) => `let stored = ${name}\napply(stored)`,
  (name) => `relay(${name})`,
  (name) => `start(Task { job: ${name} })`,
  (name) => `for each in list_push([idle], same(${name})) { apply(each) }`,
  (name) => `let mut chosen = idle\nif 1 < 2 { chosen = ${name} }\nrelay(chosen)`,
];

const HELPERS = `type Task { job: Fn() -> Int }
fn apply(given: Fn() -> Int) -> Int { given() }
fn relay(given: Fn() -> Int) -> Int { apply(given) }
fn start(task: Task) -> Int { relay(task.job) }
fn same(given: Fn() -> Int) -> Fn() -> Int { given }`;

const someNames = fc.subarray(NAMES, { maxLength: 3 });
const statement = fc.oneof(
  fc.constantFrom(...EFFECTS).map((effect) => () => effect),
  fc.tuple(fc.nat(), fc.constantFrom(...WAYS_TO_USE)).map(
    ([pick, use]) =>
      (callees) =>
        use(callees[pick % callees.length]),
  ),
);
const functions = fc.array(fc.record({ declared: someNames, body: fc.array(statement, { maxLength: 2 }) }), {
  minLength: 1,
  maxLength: 3,
});
const projects = fc.record({
  libraries: fc.tuple(functions, functions),
  steps: fc.array(fc.record({ functions, listed: someNames }), { minLength: 1, maxLength: 3 }),
  allowed: fc.subarray(NAMES),
  repairs: fc.array(fc.nat(), { maxLength: 30, size: "max" }),
});

/** A function calls only those before it, and the last one of the library that its file imports. */
function source(prefix, specs, imported, last) {
  const callees = imported ? [`${imported}_entry`] : ["idle"];
  const lines = [imported ? `import "${imported}"` : "", "fn idle() -> Int { 0 }", "fn rows() -> Int !{db.query} {}"];
  lines.push(HELPERS);
  specs.forEach(({ declared, body }, index) => {
    const name = index === specs.length - 1 ? last : `${prefix}_${index}`;
    const annotation = declared.length > 0 ? `!{${declared.join(", ")}}` : "";
    lines.push(`fn ${name}() -> Int ${annotation} {\n${body.map((each) => each(callees)).join("\n")}\n1\n}`);
    callees.push(name);
  });
  return lines.join("\n");
}

function build({ libraries, steps, allowed }) {
  const ids = steps.map((_, index) => `step${index}`);
  return checkedFixture({
    "boruna.json": { rules: { "reference-differs": "off" } },
    "policy.json": allowing(allowed),
    "libs/low/package.ax.json": manifest("low"),
    "libs/low/src/core.ax": source("low", libraries[0], undefined, "low_entry"),
    "libs/high/package.ax.json": manifest("high", [], ["low"]),
    "libs/high/src/core.ax": source("high", libraries[1], "low", "high_entry"),
    "start.ax": "fn main() -> Int { 1 }",
    ...Object.fromEntries(ids.map((id, index) => [`${id}.ax`, source(id, steps[index].functions, "high", "main")])),
    "workflow.json": {
      steps: [
        { id: "start", source: "start.ax" },
        ...ids.map((id, index) => ({ id, source: `${id}.ax`, capabilities: steps[index].listed })),
      ],
    },
  });
}

test("a workflow that checks clean is never denied a capability, and a run uses only what was reported", async () => {
  const seen = { denied: 0, calls: 0 };
  const property = fc.asyncProperty(projects, async (spec) => {
    const { project, checker, id, findings, apply, write } = build(spec);
    const complaints = () => findings().filter(({ severity }) => severity === "error" || severity === "warning");
    const runner = createRuns({ host: nodeHost(), project, checker, nameFile: (file) => file });

    async function runAndCompare() {
      const workflow = project.workflow(id("workflow.json"));
      // A run of one step goes ahead despite capability findings, so the gateway gives its own verdict.
      const report = await runner.runWorkflow({ workflow: workflow.file, step: workflow.steps.at(-1).id });
      for (const { step_id, calls } of Object.values(report.step_results)) {
        for (const { capability } of calls) {
          const step = workflow.stepNamed(step_id);
          expect(hasCapability(needsOfStep(project, step), capability)).toBe(true);
          expect(whyStep(project, step, capability).routes).not.toEqual([]);
          seen.calls++;
        }
      }
      if (complaints().length === 0) expect(report.error).toBeNull();
      else if (report.error?.kind === "CapabilityDenied") seen.denied++;
    }

    for (const pick of spec.repairs) {
      const open = complaints();
      if (open.length > 0) apply(open[pick % open.length].fixes()[0]);
    }
    await runAndCompare();
    for (let [first] = complaints(); first; [first] = complaints()) apply(first.fixes()[0]);
    for (const { file, text } of fixAll(project, project.filesIn(ROOT))) write(file, text);
    const workflow = project.workflow(id("workflow.json"));
    const least = leastPolicy(project, workflow);
    apply({ edits: unreachedRemovals(project, workflow, least) });
    write("policy.json", least.text);
    expect(complaints()).toEqual([]);
    await runAndCompare();
  });
  await fc.assert(property, { seed: 4, numRuns: 80 });
  expect(Math.min(seen.denied, seen.calls)).toBeGreaterThan(10);
});
