// The debug adapter, through the protocol's own test client.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { DebugClient } from "@vscode/debugadapter-testsupport";
import { oneFile } from "./inputs.mjs";
import { BORUNA, ENVIRONMENT, median, sample } from "./measure.mjs";
import { timeAtSizes } from "./sizes.mjs";

export function benchDebugger() {
  return timeAtSizes("Debugger: one file of N lines", [100, 10_000, 100_000], oneFile, measure);
}

async function measure(folder) {
  const start = performance.now();
  const adapter = spawn(process.execPath, [BORUNA, "dap"], { env: ENVIRONMENT, stdio: ["pipe", "pipe", "inherit"] });
  const client = new DebugClient("", "", "boruna");
  client.defaultTimeout = 60_000;
  client.connect(adapter.stdout, adapter.stdin);
  const stopAfter = async (action) => (await Promise.all([client.waitForEvent("stopped"), action()]))[0].body.threadId;
  const launch = { program: join(folder, "main.ax"), policy: "allow-all", stopOnEntry: true };
  const threadId = await stopAfter(() => Promise.all([client.configurationSequence(), client.launch(launch)]));
  const results = { "start to the first stop": performance.now() - start };
  const step = async () => {
    await stopAfter(() => client.stepInRequest({ threadId }));
    const [frame] = (await client.stackTraceRequest({ threadId })).body.stackFrames;
    const [locals] = (await client.scopesRequest({ frameId: frame.id })).body.scopes;
    await client.variablesRequest({ variablesReference: locals.variablesReference });
  };
  results["a step, with its stack and variables, p50"] = median(await sample(20, step));
  results["a watch, p50"] = median(await sample(20, () => client.evaluateRequest({ expression: "1 + 2" })));
  await client.disconnectRequest();
  return results;
}
