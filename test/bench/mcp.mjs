// Each MCP tool, through the SDK's client.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { longWorkflow, oneFile, POLICY } from "./inputs.mjs";
import { BORUNA, median, sample } from "./measure.mjs";
import { timeAtSizes } from "./sizes.mjs";

export function benchMcp() {
  const make = (lines) => ({ ...oneFile(lines), "workflow.txt": longWorkflow(lines / 10)["workflow.json"] });
  return timeAtSizes("MCP: N lines, or a tenth as many steps", [100, 2500, 25_000], make, measure);
}

async function measure(cwd, { "main.ax": source, "workflow.txt": workflow_json }) {
  const client = new Client({ name: "bench", version: "1" });
  const transport = new StdioClientTransport({ command: process.execPath, args: [BORUNA, "mcp"], cwd });
  const results = { start: (await sample(1, () => client.connect(transport)))[0] };
  const tools = {
    boruna_capability_list: {},
    boruna_check: { source },
    boruna_run: { source, policy: "allow-all" },
    boruna_workflow_validate: { workflow_json },
    boruna_policy_validate: { policy_json: POLICY },
    boruna_capability_why: { capability: "net.fetch", source },
    boruna_project_check: {},
    boruna_capability_reach: {},
    boruna_capability_flows: {},
    boruna_file_run: { path: "main.ax", policy: "allow-all" },
  };
  for (const [name, input] of Object.entries(tools)) {
    const call = async () => {
      const [{ text }] = (await client.callTool({ name, arguments: input })).content;
      if (!text.includes('"success": true')) throw new Error(`${name}: ${text}`);
    };
    results[`${name}, p50`] = median(await sample(15, call));
  }
  await client.close();
  return results;
}
