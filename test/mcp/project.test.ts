import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { BORUNA, folderWith } from "../support/command";

async function agentIn(cwd) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BORUNA, "mcp"], cwd }));
  onTestFinished(() => client.close());
  const call = async (tool, input = {}) =>
    JSON.parse((await client.callTool({ name: `boruna_${tool}`, arguments: input })).content[0].text);
  /** As the tool's description says. */
  function apply(edits) {
    for (const { file, start_line, old_text, new_text } of edits.toReversed()) {
      const path = join(cwd, file);
      const lines = existsSync(path) ? new TextDecoder().decode(readFileSync(path)).split("\n") : [];
      const rest = lines.splice(start_line - 1).join("\n");
      expect(rest.startsWith(old_text)).toBe(true);
      writeFileSync(path, [...lines, new_text + rest.slice(old_text.length)].join("\n"));
    }
  }
  return { client, call, apply };
}

function copyOf(example) {
  const { path } = folderWith();
  cpSync(join("examples", example), path, { recursive: true });
  return path;
}

test("the instructions are short and true, and the manual is there as resources and as a tool", async () => {
  const { client, call } = await agentIn(folderWith().path);
  const instructions = client.getInstructions();
  expect(instructions.length).toBeLessThan(2000);
  const [, source] = /```ax\n(.*?)```/s.exec(instructions);
  expect(await call("run", { source, policy: "allow-all" })).toMatchObject({ success: true });
  const tools = (await client.listTools()).tools.map(({ name }) => name);
  expect(tools).toEqual(expect.arrayContaining(instructions.match(/boruna_\w+/g)));

  const { resources } = await client.listResources();
  expect(resources.map(({ name }) => name)).toEqual(expect.arrayContaining(instructions.match(/\b[a-z]+\.md/g)));
  const { contents } = await client.readResource({ uri: "boruna://manual/language.md" });
  expect(contents[0].text).toBe(readFileSync("docs/language.md", "utf8"));
  expect((await call("manual", { page: "language", section: "types" })).text).toMatch(/^## Types\n((?!\n## ).)*$/s);
  expect(await call("manual", { page: "../mcp.cjs" })).toMatchObject({ error_kind: "unknown_page" });
});

test("an agent takes a broken workflow to passing tests, with what the server tells it", async () => {
  const { path } = folderWith({
    "workflow.json": { steps: [{ id: "price", source: "price.ax", capabilities: [] }] },
    "policy.json": { default_allow: false, rules: {} },
    "price.ax": [
      '\uFEFFfn load() -> Int { parse_int(net_fetch("https://shop.example.com/price")) }',
      "fn main() -> Int {",
      "    let cents = load()",
      "    cents = cents * 2",
      "    cnets",
      "}",
    ].join("\r\n"),
  });
  const { client, call, apply } = await agentIn(path);
  expect(await call("workflow_run")).toMatchObject({ success: false, error: { kind: "CheckFailed" } });

  const repaired = new Set();
  for (let round = 0; round < 10; round++) {
    const { errors_count, diagnostics, safe_edits } = await call("project_check");
    if (errors_count === 0) break;
    const [{ rule, suggested_patches }] = diagnostics;
    expect((await call("manual", { page: "rules.md", section: rule })).success).toBe(true);
    repaired.add(safe_edits.length > 0 ? "safe" : rule);
    apply(safe_edits.length > 0 ? safe_edits : suggested_patches[0].edits);
  }
  expect([...repaired]).toEqual(expect.arrayContaining(["safe", "policy-denies"]));
  expect(await call("project_check")).toMatchObject({ errors_count: 0 });

  // The server says where a scenario goes, and the manual what it holds.
  const none = await call("test");
  expect(none).toMatchObject({ success: false, error_kind: "no_tests" });
  const scenario = join(path, /NAME\S+json/.exec(none.message)[0].replace("NAME", "doubles"));
  const { contents } = await client.readResource({ uri: "boruna://manual/testing.md" });
  for (const key of ["answers", "expect", "steps"]) expect(contents[0].text).toContain(`"${key}"`);
  const [{ capability }] = (await call("capability_reach")).programs[0].capabilities;
  const expecting = (price) => ({ answers: { [capability]: [{ result: "21" }] }, expect: { steps: { price } } });

  writeFileSync(scenario, JSON.stringify(expecting(21)));
  const failing = await call("test");
  expect(failing).toMatchObject({ success: false, tests: [{ name: "doubles", expected: "21", actual: "42" }] });
  writeFileSync(scenario, JSON.stringify(expecting(JSON.parse(failing.tests[0].actual))));
  const coverage = { files: [{ file: "price.ax", uncovered: [] }] };
  expect(await call("test", { coverage: true })).toMatchObject({ success: true, passed: 1, failed: 0, coverage });
});

test("an agent reads reach and flows, and runs steps and workflows, and no file is written", async () => {
  const folder = copyOf("ticket-triage");
  const before = readdirSync(folder, { recursive: true });
  const { call } = await agentIn(folder);
  expect(await call("project_check")).toMatchObject({ success: true, errors_count: 0, safe_edits: [] });

  const { programs } = await call("capability_reach", { policy: "deny-all" });
  expect(programs.find(({ step }) => step === "account").capabilities).toContainEqual(
    expect.objectContaining({ verdict: "denied", reach: [expect.objectContaining({ touches: "SQL that reads" })] }),
  );
  const { flows } = await call("capability_flows");
  expect(flows.map(({ from, to }) => `${from.capability} ${to.capability}`)).toContain("net.fetch llm.call");
  expect([...new Set(flows.map(({ kind }) => kind))]).toEqual(["data", "control"]);
  expect(flows.findLastIndex(({ kind }) => kind === "data")).toBe(flows.findIndex(({ kind }) => kind !== "data") - 1);
  expect(JSON.parse((await call("policy_generate")).policy_json).default_allow).toBe(false);

  expect((await call("workflow_run", { step: "classify" })).step_results.classify.value).toBe("Urgency::Urgent");
  expect(await call("workflow_run")).toMatchObject({ success: false, status: "paused" });
  const approved = await call("workflow_run", { approve: ["review"], live: true });
  expect(approved).toMatchObject({ success: true, mode: "demo" });
  expect(await call("workflow_run", { step: "clasify" })).toMatchObject({
    message: expect.stringContaining("classify"),
  });
  expect(readdirSync(folder, { recursive: true })).toEqual(before);
});

test("inputs, triggers and messages are plain values", async () => {
  const steps = [
    { id: "hook", kind: "external_trigger" },
    { id: "twice", source: "twice.ax", capabilities: ["step.input"] },
  ];
  const { path } = folderWith({
    "workflow.json": { steps },
    "policy.json": { default_allow: true },
    "twice.ax": "type Event { id: Int }\nfn main(hook: Event) -> Int { hook.id * 2 }",
    "app.ax": readFileSync("examples/weather-app/app.ax", "utf8"),
  });
  const { call } = await agentIn(path);
  const given = { hook: { id: 21 } };
  for (const input of [{ triggers: given }, { triggers: JSON.stringify(given) }, { step: "twice", inputs: given }])
    expect((await call("workflow_run", input)).step_results.twice.value).toBe("42");
  expect(await call("file_run", { path: "twice.ax", inputs: given })).toMatchObject({ success: true, value: "42" });
  expect(await call("workflow_run", { triggers: [1] })).toMatchObject({ error_kind: "invalid_request" });
  expect((await call("framework_test", { path: "app.ax", messages: ["look_up:a, b"] })).state.city).toBe("a, b");
});

test("nothing outside the folder is read, however a path gets there", async () => {
  const SOURCE = 'fn outer() -> String { "outer_text" }\nfn main() -> String { outer_name }';
  const uses = (library) => `import "${library}"\nfn main() -> String { outer() }`;
  const { path } = folderWith({
    "boruna.json": { policy: "allow-all", outer_key: 1 },
    "policy.json": { default_allow: true, outer_key: 1 },
    "demo.json": { "time.now": [{ result: "outer_answer" }] },
    "outside.ax": SOURCE,
    "libs/above/package.ax.json": { name: "above" },
    "libs/above/src/core.ax": SOURCE,
    "shelf/set/package.ax.json": { name: "set" },
    "shelf/set/src/core.ax": SOURCE,
    "in/steps/link_test.ax": 'fn test_it() { assert_eq(outer(), "") }',
    "in/plain/a.ax": "fn main() -> Int { 1 }",
    "in/now.ax": "fn main() -> Int !{time.now} { time_now() }",
    "in/imports.ax": uses("above"),
    "in/steps/workflow.json": {
      steps: ["../../outside.ax", "link.ax"].map((source, at) => ({ id: `s${at}`, source })),
    },
    "in/set/boruna.json": { libs: ["../../shelf"], policy: "../../policy.json" },
    "in/set/a.ax": uses("set"),
    "in/linked/a.ax": uses("above"),
    "in/linked/workflow.json": { steps: [{ id: "a", source: "a.ax" }] },
  });
  const links = {
    "in/steps/link.ax": "outside.ax",
    "in/linked/libs": "libs",
    "in/linked/policy.json": "policy.json",
    "in/linked/demo.json": "demo.json",
    "in/up": ".",
  };
  for (const [link, target] of Object.entries(links)) symlinkSync(join(path, target), join(path, link));
  const { call } = await agentIn(join(path, "in"));

  const checked = await call("project_check");
  const rulesIn = (file) => checked.diagnostics.flatMap(({ rule, location }) => (location.file === file ? rule : []));
  for (const file of ["imports.ax", "set/a.ax", "linked/a.ax"]) expect(rulesIn(file)).toContain("unresolved-import");
  for (const file of ["../outside.ax", "steps/link.ax"])
    expect(checked.diagnostics.find(({ location }) => location.file === file).message).toContain("lies outside");
  expect(JSON.stringify(checked)).not.toContain("does not exist");
  // A patch that made such a file would overwrite it.
  const patched = checked.diagnostics.flatMap((each) => each.suggested_patches).flatMap(({ edits }) => edits);
  expect(patched.filter(({ file }) => file.startsWith(".."))).toEqual([]);
  expect(await call("file_run", { path: "now.ax" })).toMatchObject({ policy: "default", status: "failed" });

  expect(await call("project_check", { path: "plain" })).toMatchObject({ files_count: 1, diagnostics: [] });

  const answers = [checked];
  for (const each of [".", "steps", "set", "linked"])
    for (const tool of ["capability_reach", "capability_flows", "policy_generate", "workflow_run", "test"])
      answers.push(await call(tool, { path: each }));
  answers.push(await call("capability_why", { capability: "random" }));
  const paths = ["..", "../outside.ax", join(path, "outside.ax"), "up/outside.ax", "steps/link.ax"];
  const policies = ["../policy.json", "up/policy.json", "linked/policy.json", "now.ax"];
  for (const input of [...paths.map((path) => ({ path })), ...policies.map((policy) => ({ policy }))]) {
    answers.push(await call("project_check", input));
    expect(answers.at(-1).success).toBe(false);
  }
  expect(JSON.stringify(answers)).not.toContain("outer_");
});

test("an answer says what the command line would read outside the folder", async () => {
  const MAIN = "fn main() -> Int { 1 }";
  const { path } = folderWith({
    "repository/.git/HEAD": "",
    "repository/policy.json": { default_allow: false },
    "repository/below/a.ax": MAIN,
    "repository/own/policy.json": { default_allow: true },
    "repository/own/a.ax": MAIN,
    "settings/boruna.json": { policy: "deny-all" },
    "settings/below/a.ax": MAIN,
  });
  const below = await agentIn(join(path, "repository/below"));
  for (const tool of ["project_check", "file_run", "capability_why"])
    expect((await below.call(tool, { path: "a.ax", capability: "random" })).warning).toContain("`../policy.json`.");
  const underSettings = await agentIn(join(path, "settings/below"));
  expect((await underSettings.call("test")).warning).toContain("`../boruna.json`.");

  const own = await agentIn(join(path, "repository/own"));
  expect(await own.call("project_check")).not.toHaveProperty("warning");
  symlinkSync(join(path, "settings/below"), join(path, "repository/own/steps"));
  expect((await own.call("project_check")).warning).toContain("`steps`.");
});
