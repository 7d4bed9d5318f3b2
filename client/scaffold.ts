import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";

/** Creates the folder `name` in `parent`, with a workflow that checks clean and runs. Fails if the folder exists. */
export async function scaffoldWorkflow(parent: string, name: string): Promise<void> {
  const folder = join(parent, name);
  await mkdir(folder);
  await mkdir(join(folder, "steps"));
  const files = {
    "workflow.json": workflowNamed(name),
    "policy.json": POLICY,
    "steps/fetch.ax": FETCH_STEP,
    "steps/summarize.ax": SUMMARIZE_STEP,
  };
  await Promise.all(Object.entries(files).map(([path, text]) => writeFile(join(folder, path), text, { flag: "wx" })));
}

function workflowNamed(name: string): string {
  return `{
  "schema_version": 1,
  "name": ${JSON.stringify(name)},
  "version": "0.1.0",
  "steps": {
    "fetch": {
      "kind": "source",
      "source": "steps/fetch.ax",
      "capabilities": ["net.fetch"]
    },
    "summarize": {
      "kind": "source",
      "source": "steps/summarize.ax",
      "capabilities": ["llm.call"],
      "inputs": { "page": "fetch.result" }
    }
  },
  "edges": [["fetch", "summarize"]]
}
`;
}

const POLICY = `{
  "schema_version": 1,
  "default_allow": false,
  "rules": {
    "llm.call": { "allow": true, "budget": 1 },
    "net.fetch": { "allow": true, "budget": 1 },
    "step.input": { "allow": true, "budget": 0 }
  },
  "net_policy": { "allowed_domains": ["example.com"] }
}
`;

const FETCH_STEP = `// A call needs its capability three times: here, in the step's list, and in the policy.
fn main() -> String !{net.fetch} {
    net_fetch("https://example.com/")
}
`;

const SUMMARIZE_STEP = `fn main() -> String !{llm.call, step.input} {
    let page = step_input("page")
    llm_call("Summarize this page: " ++ page, "ollama/llama3")
}
`;
