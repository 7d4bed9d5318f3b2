import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { debuggerFor } from "./dap/client";
import { BORUNA } from "./support/command";
import { startEditor } from "./support/lsp-client";

const SOURCE = "fn main() -> Int !{time.now} { time_now() }";
const DEMO_TIME = 1_700_000_000_000;
const ASKING_FOR_LIVE = { policy: "allow-all", live: true, mode: "live" };

test("the language server gives demo answers to a request for a live run", async () => {
  const editor = await startEditor({
    "a.ax": SOURCE,
    "workflow.json": JSON.stringify({ steps: [{ id: "a", source: "a.ax", capabilities: ["time.now"] }] }),
  });
  const ran = { value: `${DEMO_TIME}` };
  const file = await editor.execute("boruna.runFile", { file: editor.uri("a.ax"), ...ASKING_FOR_LIVE });
  expect(file).toMatchObject({ mode: "demo", ...ran });
  const workflow = await editor.execute("boruna.runWorkflow", { workflow: editor.uri("."), ...ASKING_FOR_LIVE });
  expect(workflow).toMatchObject({ mode: "demo", step_results: { a: ran } });
});

test("so does the debugger", async () => {
  const session = await debuggerFor({ "a.ax": SOURCE });
  expect(await session.launch({ program: "a.ax", ...ASKING_FOR_LIVE })).toBe("exit 0");
  expect(session.console()).toContain(`Result: ${DEMO_TIME}`);
});

test("so does the MCP server", async () => {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BORUNA, "mcp"] }));
  onTestFinished(() => client.close());
  const { content } = await client.callTool({ name: "boruna_run", arguments: { source: SOURCE, ...ASKING_FOR_LIVE } });
  expect(JSON.parse(content[0].text)).toMatchObject({ success: true, result: DEMO_TIME });
});
