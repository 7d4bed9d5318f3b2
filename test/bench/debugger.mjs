// The debug adapter, through the protocol's own test client.
import { join } from "node:path";
import { DebugClient } from "@vscode/debugadapter-testsupport";
import { oneFile } from "./inputs.mjs";
import { BORUNA, median, sample } from "./measure.mjs";
import { timeAtSizes } from "./sizes.mjs";

export function benchDebugger() {
  return timeAtSizes("Debugger: one file of N lines", [100, 10_000, 100_000], oneFile, measure);
}

async function measure(folder) {
  const client = new DebugClient(process.execPath, BORUNA.replace(/boruna\.cjs$/, "dap.cjs"), "boruna");
  client.defaultTimeout = 60_000;
  const stopAfter = async (action) => (await Promise.all([client.waitForEvent("stopped"), action()]))[0].body.threadId;
  const start = performance.now();
  await client.start();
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
  await client.stop();
  return results;
}
