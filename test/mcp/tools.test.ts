import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { nodeHost } from "../../server/host/index";
import { runSource } from "../../server/mcp/run-tool";
import { BORUNA, folderWith } from "../support/command";
import { allowing, stepsListing } from "../support/workflows";

const client = new Client({ name: "test", version: "1" });
const transport = new StdioClientTransport({
  command: process.execPath,
  args: [BORUNA, "mcp"],
  cwd: "examples/ticket-triage",
});
beforeAll(() => client.connect(transport));
afterAll(() => client.close());

const textOf = async (tool, input) =>
  (await client.callTool({ name: `boruna_${tool}`, arguments: input })).content[0].text;
const call = async (tool, input = {}) => JSON.parse(await textOf(tool, input));
const STAMP = "fn main() -> Option<Int> !{time.now} { Some(time_now()) }";

test("it lists its tools and the capabilities", async () => {
  expect((await client.listTools()).tools.map(({ name }) => name.slice("boruna_".length))).toEqual([
    "capability_list",
    "check",
    "run",
    "workflow_validate",
    "policy_validate",
    "capability_why",
    "project_check",
    "capability_reach",
    "capability_flows",
    "policy_generate",
    "workflow_run",
    "file_run",
    "test",
    "framework_test",
    "manual",
  ]);
  expect(await call("capability_list")).toMatchObject({
    success: true,
    protocol_version: 1,
    capability_set_hash: "sha256:980d017dc54e30c39c329484b501fbe46914d9ad344bfcb4610b0280f4300a67",
  });
});

test("a run of a `main` with parameters names the input that it lacks", async () => {
  expect(await call("run", { source: "fn main(count: Int) -> Int { count }" })).toMatchObject({
    success: false,
    errors: [{ message: expect.stringContaining("`count: Int`") }],
  });
});

test("check succeeds even with errors", async () => {
  expect(await call("check", { source: "fn main() -> Int { time_now() }", file_name: "a.ax" })).toMatchObject({
    success: true,
    file: "a.ax",
    diagnostics_count: 1,
    diagnostics: [{ id: "E007", location: { file: "a.ax", line: 1 }, patches: [{ confidence: "high" }] }],
  });
});

test("a source past the limit is refused as invalid parameters", async () => {
  expect(await textOf("check", { source: "é".repeat(600_000) })).toMatch(/-32602.*1048576 bytes/s);
});

test("a run is denied unless a policy is passed, whatever lies in the working folder", async () => {
  expect(await call("run", { source: STAMP })).toMatchObject({
    success: false,
    error_kind: "runtime_error",
    message: expect.stringContaining("capability denied: time.now"),
  });
  for (const policy of ["allow-all", allowing(["time.now"])]) {
    expect(await call("run", { source: STAMP, policy, trace: true })).toMatchObject({
      success: true,
      result: { option: "Some", value: 1700000000000 },
      ui_output: [],
      trace: ["time.now()"],
    });
  }
});

test("Ints stay exact, and emitted values are given", async () => {
  const source = "fn main() -> Int !{ui.render} { emit [1] 9007199254740993 }";
  const text = await textOf("run", { source, policy: "allow-all" });
  expect([text.includes("9007199254740993"), JSON.parse(text).ui_output]).toEqual([true, [[1]]]);
});

test.each([
  [{ policy: "policy.json" }, { error_kind: "invalid_policy" }],
  [{ policy: { rules: { net: { allow: true, budget: 0 } } } }, { error_kind: "policy.invalid_capability" }],
  [{ source: "fn main( {" }, { errors: [{ code: "E002", line: 1 }] }],
  [{ source: "fn other() {}" }, { errors: [{ message: expect.stringContaining("no `main`") }] }],
  [{ source: "fn main() { while true {} }", max_steps: 10 }, { error_kind: "runtime_error" }],
  [
    { source: "fn main() { while true {} }", max_steps: 1e15, limits: { max_wall_ms: 50 } },
    { error_kind: "limit_exceeded", limit_kind: "wall_ms", limit: 50 },
  ],
  [{ limits: { max_output_bytes: 5 } }, { error_kind: "limit_exceeded", limit_kind: "output_bytes" }],
  [{ limits: { max_memory_mb: 5 } }, { error_kind: "unsupported_limit" }],
  [{ output_schema: { type: "string" } }, { error_kind: "validation_failed", total_errors: 1 }],
  [{ output_schema: { type: "text" } }, { error_kind: "invalid_output_schema" }],
])("a run with %j fails as the reference's does", async (input, answer) => {
  expect(await call("run", { source: STAMP, policy: "allow-all", ...input })).toMatchObject({
    success: false,
    ...answer,
  });
});

test.each([
  [stepsListing({ b: [], a: [] }), { success: true, steps_count: 2, edges_count: 1, execution_order: ["b", "a"] }],
  [{ steps: 3 }, { success: false, error_kind: "parse_error" }],
  [{ steps: [] }, { error_kind: "validation_error", errors: [{ kind: "EmptyWorkflow" }] }],
  [stepsListing({ a: ["nett"] }), { errors: [{ kind: "InvalidCapability" }] }],
  [{ ...stepsListing({ a: [] }), edges: [["a", "a"]] }, { errors: [{ kind: "CycleDetected" }] }],
])("workflow_validate on %j", async (workflow, answer) => {
  expect(await call("workflow_validate", { workflow_json: JSON.stringify(workflow) })).toMatchObject(answer);
});

test("policy_validate tells by ok", async () => {
  expect(await call("policy_validate", { policy_json: "{}" })).toMatchObject({ success: true, ok: true });
  expect(await call("policy_validate", { policy_json: '{"stray": 1}' })).toMatchObject({
    success: true,
    ok: false,
    errors: [{ error_kind: "policy.unknown_field", path: "stray" }],
  });
});

test("why takes a source, or a path that stays inside the working folder", async () => {
  const labels = async (input) => (await call("capability_why", input)).routes.map((route) => route.at(-1).label);
  expect(await labels({ capability: "time", source: STAMP })).toEqual(["calls `time_now`"]);
  expect(await labels({ capability: "db.query", path: "workflow.json" })).toEqual([
    "is a host function for `db.query`",
  ]);
  expect(await call("capability_why", { capability: "random", path: ".." })).toMatchObject({
    error_kind: "invalid_path",
  });
});

test("why quotes no file that is not Boruna's", async () => {
  const { path: cwd } = folderWith({ "notes.txt": "private words" });
  const other = new Client({ name: "test", version: "1" });
  await other.connect(new StdioClientTransport({ command: process.execPath, args: [BORUNA, "mcp"], cwd }));
  const input = { capability: "random", path: "notes.txt" };
  const { content } = await other.callTool({ name: "boruna_capability_why", arguments: input });
  await other.close();
  expect(JSON.parse(content[0].text)).toMatchObject({ error_kind: "invalid_path" });
});

test("null stands for an argument that is left out, and a run that completes still tells its errors", async () => {
  const source = "fn main() -> Int !{nothing} { 1 }";
  expect(await call("run", { source, max_steps: null, limits: null, trace: null })).toMatchObject({
    success: true,
    findings: [{ rule: "unknown-capability" }],
  });
});

test("a time limit above the server's own is reported as the one that applied", async () => {
  const timeout = vi.spyOn(AbortSignal, "timeout").mockReturnValue(AbortSignal.abort());
  onTestFinished(() => timeout.mockRestore());
  const input = { source: "fn main() { while true {} }", limits: { max_wall_ms: 60_000 } };
  expect(await runSource(nodeHost(), input, new AbortController().signal)).toMatchObject({
    limit: 30_000,
    message: "The run took longer than 30000 ms.",
  });
  expect(timeout).toHaveBeenCalledWith(30_000);
});

test("every argument has a type in the published schema", async () => {
  const { tools } = await client.listTools();
  const untyped = tools
    .flatMap(({ inputSchema }) => Object.entries(inputSchema.properties ?? {}))
    .filter(([, schema]) => !(schema.anyOf ?? [schema]).every(({ type }) => type));
  expect(untyped).toEqual([]);
  expect(tools.find(({ name }) => name === "boruna_run").inputSchema.required).toEqual(["source"]);
});

test.each([
  [
    { $schema: "http://json-schema.org/draft-07/schema#", items: [{ type: "integer" }, { const: 3 }] },
    "validation_failed",
  ],
  [{ $schema: "https://json-schema.org/draft-07/schema", items: [{ type: "integer" }, { const: 2 }] }, undefined],
  [{ $schema: "https://json-schema.org/draft/2019-09/schema", maxItems: 1 }, "validation_failed"],
  [{ $schema: "https://json-schema.org/draft/2020-12/schema", prefixItems: [{ const: 2 }] }, "validation_failed"],
  [{ $schema: "http://json-schema.org/draft-04/schema#" }, "invalid_output_schema"],
  ['{"type": "array"}', undefined],
  ["{array", "invalid_output_schema"],
])("the output schema %j gives %s", async (output_schema, kind) => {
  const answer = await call("run", { source: "fn main() -> List<Int> { [1, 2] }", output_schema });
  expect([answer.success, answer.error_kind]).toEqual([!kind, kind]);
});

test("a policy may come as its JSON text", async () => {
  expect(await call("run", { source: STAMP, policy: JSON.stringify(allowing(["time.now"])) })).toMatchObject({
    success: true,
  });
});

test("ui_output has every value that a call renders", async () => {
  const source = "fn show(a: Int, b: Int) !{ui.render} {}\nfn main() -> Int !{ui.render} {\n show(1, 2)\n emit 3\n 0 }";
  expect(await call("run", { source, policy: "allow-all" })).toMatchObject({ ui_output: [1, 2, 3] });
});
