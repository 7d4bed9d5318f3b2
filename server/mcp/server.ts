import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import * as z from "zod";
import { name, version } from "../../package.json";
import { capabilityReport, type Host } from "../engine/index";
import { checkSource, validatePolicy, validateWorkflow, why } from "./checking-tools";
import { addManual, INSTRUCTIONS } from "./manual";
import { addProjectTools } from "./project-tools";
import { runSource } from "./run-tool";
import { annotations, count, json, reply } from "./tool";

const MAX_TEXT_BYTES = 1_048_576;

const text = (description: string): z.ZodString =>
  z
    .string()
    .refine((given) => Buffer.byteLength(given) <= MAX_TEXT_BYTES, `The limit is ${MAX_TEXT_BYTES} bytes.`)
    .describe(description);
const SOURCE = "The text of an .ax file";

export function createServer(host: Host, manualFolder: string): McpServer {
  const server = new McpServer({ name, version }, { instructions: INSTRUCTIONS });
  server.registerTool(
    "boruna_capability_list",
    { description: "List the eleven capabilities with their versions and the capability_set_hash.", annotations },
    () => reply({ success: true, name: "boruna", version, ...capabilityReport(host.sha256) }),
  );
  server.registerTool(
    "boruna_check",
    {
      description:
        "Check a text of .ax alone, without imports: syntax, names, types and capabilities. `success` is true even when it has errors.",
      inputSchema: { source: text(SOURCE), file_name: z.string().nullish().describe("The name to show in findings") },
      annotations,
    },
    (input) => reply(checkSource(host, input.source, input.file_name ?? "<source>")),
  );
  server.registerTool(
    "boruna_run",
    {
      description:
        "Run the `main` of a text of .ax alone, in demo mode: capability calls are judged, then answered by stubs.",
      inputSchema: {
        source: text(SOURCE),
        policy: json(
          ["string", "object"],
          "allow-all, deny-all, default, or a policy object. Without one, every capability is denied.",
        ),
        max_steps: count("The most calls and loop turns (default 10,000,000)"),
        trace: z.boolean().nullish().describe("Also give the first 500 capability calls"),
        limits: z
          .object({
            max_wall_ms: count("At most 30,000"),
            max_output_bytes: count("For the result and the UI output as JSON"),
            max_memory_mb: count("Not supported: a run always ends at 1 GiB"),
          })
          .nullish(),
        output_schema: json(["object", "boolean"], "A JSON Schema (draft-07 or later) that the result must match"),
      },
      annotations,
    },
    async (input, { signal }) => reply(await runSource(host, input, signal)),
  );
  server.registerTool(
    "boruna_workflow_validate",
    {
      description: "Validate the text of a workflow.json, of either shape, and give the order of its steps.",
      inputSchema: { workflow_json: text("The text of a workflow.json") },
      annotations,
    },
    async (input) => reply(await validateWorkflow(host, input.workflow_json)),
  );
  server.registerTool(
    "boruna_policy_validate",
    {
      description: "Validate the text of a policy file. `ok` tells whether it is valid.",
      inputSchema: { policy_json: text("The text of a policy file") },
      annotations,
    },
    async (input) => reply(await validatePolicy(host, input.policy_json)),
  );
  server.registerTool(
    "boruna_capability_why",
    {
      description: "Give every route from a step, a package or `main` to the calls that need a capability.",
      inputSchema: {
        capability: z.string().describe("Such as net.fetch"),
        source: text(`${SOURCE}, in place of a path`).nullish(),
        path: z.string().nullish().describe("A file or folder inside the server's working folder (default: all of it)"),
      },
      annotations,
    },
    async (input) => reply(await why(host, input)),
  );
  addProjectTools(server, host);
  addManual(server, manualFolder);
  return server;
}
