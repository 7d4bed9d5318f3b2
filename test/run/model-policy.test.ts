import { expect, test } from "vitest";
import { folderWith, runLive, runMain } from "./support";

const NAMELESS = 'fn ask(prompt: String) -> String !{llm.call} {}\nfn main() -> String !{llm.call} { ask("Go") }';
const policy = { llm_policy: { allowed_models: ["box/small"] } };

test.each([
  ["box/small", undefined],
  ["box/large", "CapabilityDenied"],
])("a call that names no model is held to `--model %s`", async (model, kind) => {
  const box = { kind: "command", command: [process.execPath, "-p", "'Done'"] };
  const providers = `${folderWith({ "providers.json": JSON.stringify({ providers: { box } }) })}/providers.json`;
  expect((await runLive(NAMELESS, { policy, providers, model })).error?.kind).toBe(kind);
});

test("with a handler of the user's own, it has no model that the policy could allow", async () => {
  const { error } = await runLive(NAMELESS, { policy, model: "box/small", handlers: { "llm.call": () => "Done" } });
  expect(error.message).toContain("no model to hold against `llm_policy.allowed_models`");
});

test("a demo run answers it, and refuses a computed model that is not allowed", async () => {
  const run = (source) =>
    runMain({ "main.ax": source, "p.json": { default_allow: true, ...policy } }, { policy: "p.json" });
  expect((await run(NAMELESS)).status).toBe("completed");
  const { error } = await run('fn main() -> String !{llm.call} { llm_call("Go", string_trim("box/large")) }');
  expect(error.message).toMatch(/^capability denied: llm.call .*`box\/large`/);
});
