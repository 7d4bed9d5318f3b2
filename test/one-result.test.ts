import { join } from "node:path";
import { expect, test } from "vitest";
import { openProject } from "../server/library/index";
import { debuggerFor } from "./dap/client";
import { startEditor } from "./support/lsp-client";
import { allowing, stepsListing } from "./support/workflows";

const ASK = 'fn ask(prompt: String) -> String !{llm.call} {}\nfn main() -> String !{llm.call} { ask("a") ++ ask("b") }';
const LONE = { "app/main.ax": ASK };
const STEPS = {
  "app/workflow.json": {
    steps: {
      first: { source: "main.ax", capabilities: ["llm.call"] },
      gate: { kind: "approval_gate", depends_on: ["first"] },
      last: { source: "last.ax", inputs: { text: "first.result" }, depends_on: ["gate"] },
    },
  },
  "app/main.ax": ASK,
  "app/last.ax": 'import "loud"\nfn main() -> String !{step.input} { loud(step_input("text")) }',
  "libs/loud/src/core.ax": 'fn loud(text: String) -> String { text ++ "!" }',
};
const OPEN = allowing(["llm.call", "step.input"]);
const ONE_CALL = { default_allow: true, rules: { "llm.call": { allow: true, budget: 1 } } };
const ANSWERS = { "app/demo.json": { "llm.call": [{ result: "x" }] } };

test.each([
  ["a file under no policy", LONE, undefined, "denied"],
  ["a file under the nearest policy", { ...LONE, ...ANSWERS, "policy.json": OPEN }, undefined, '"xx"'],
  [
    "a file under the settings' policy",
    { ...LONE, "app/policy.json": OPEN, "boruna.json": { policy: "deny-all" } },
    undefined,
    "denied",
  ],
  ["a file past its budget", { ...LONE, "app/policy.json": ONE_CALL }, undefined, "budget exceeded"],
  ["a file that fails", { "app/main.ax": "fn main() -> Int { 1 / 0 }" }, undefined, "division by zero"],
  ["a step behind a gate", { ...STEPS, ...ANSWERS, "policy.json": OPEN }, "last", 'xx\\"}!"'],
  ["a step after one that is denied", { ...STEPS, "app/policy.json": ONE_CALL }, "last", "budget exceeded"],
  [
    "a step that does not list its call",
    { ...LONE, "app/workflow.json": stepsListing({ main: [] }), "policy.json": OPEN },
    "main",
    "does not list",
  ],
])("Run, Debug, the command line and the library agree on %s", async (_, given, step, expected) => {
  const files = { ".git/HEAD": "", ...given };
  const ending = ({ value, calls, error, step_results }) => ({
    result: error?.message ?? value ?? step_results[step].value,
    calls: (calls ?? Object.values(step_results).flatMap((each) => each.calls)).map(
      ({ name, allowed, shown_result }) => [name, allowed, shown_result],
    ),
  });
  const session = await debuggerFor(files);
  const { path, boruna } = session.folder;
  const command = ending(boruna(step ? `workflow run app --step ${step} --json` : "run app/main.ax --json").json());
  expect(command.result).toContain(expected);

  const project = await openProject(path);
  const report = await (step ? project.runStep(join(path, "app"), step) : project.runFile(join(path, "app/main.ax")));
  // Each names the policy's file from its own working folder.
  const alike = (text) => text.replace(/[^`\s]*policy\.json/g, "policy.json");
  const same = (other) =>
    expect({ ...other, result: alike(other.result) }).toEqual({ ...command, result: alike(command.result) });
  same(ending(report));

  const editor = await startEditor(files);
  const target = step ? { workflow: editor.uri("app"), step } : { file: editor.uri("app/main.ax") };
  same(ending(await editor.execute(step ? "boruna.runStep" : "boruna.runFile", target)));

  const exit = await session.launch(step ? { workflow: "app", step } : { program: "app/main.ax", policy: null }, []);
  expect(exit).toBe(report.error ? "exit 1" : "exit 0");
  expect(alike(session.console())).toContain(alike(command.result));
});
