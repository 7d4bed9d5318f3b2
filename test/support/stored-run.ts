import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { BORUNA } from "./command";

export const CHARGE = `fn main() -> Int !{net.fetch, step.input} {
    let order = step_input("order")
    let reply = net_fetch("https://pay.example/price")
    let size = __builtin_string_len(reply)
    100 / (size - 5)
}
`;

/** A workflow whose last step fails on the answer that its handler gives. The handler notes each call in a file. */
export const BILLING = {
  "workflow.json": JSON.stringify(
    {
      name: "billing",
      steps: [
        { id: "order", source: "order.ax" },
        { id: "review", kind: "approval_gate" },
        { id: "charge", source: "charge.ax", capabilities: ["net.fetch"], inputs: { order: "order.result" } },
        { id: "thank", source: "order.ax" },
      ],
    },
    null,
    2,
  ),
  "order.ax": "fn main() -> Int { 7 }\n",
  "charge.ax": CHARGE,
  "handlers.mjs": `import { appendFileSync } from "node:fs";
export default { "net.fetch": () => { appendFileSync("calls.txt", "call\\n"); return "empty"; } };
`,
};

const LIVE = ["--live", "--policy", "allow-all", "--handlers", "handlers.mjs", "--json"];

/** Runs a command that may pause or fail, and answers with its JSON. */
async function workflowCommand(cwd, ...words) {
  const ended = await promisify(execFile)(process.execPath, [BORUNA, "workflow", ...words], { cwd }).catch(
    (error) => error,
  );
  return JSON.parse(ended.stdout);
}

/** Starts `BILLING` live, which pauses at its gate. Answers with the run's id. */
export const startBilling = async (folder) => (await workflowCommand(folder, "run", ...LIVE)).run_id;

export async function approveAndResume(folder, run) {
  await workflowCommand(folder, "approve", run, "review", "--approver", "finance", "--json");
  return workflowCommand(folder, "resume", run, ...LIVE);
}
