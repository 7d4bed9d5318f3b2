// Workflow runs through the library, in a process that is warm, as a service's is.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { longWorkflow } from "./inputs.mjs";
import { BORUNA, median, sample } from "./measure.mjs";
import { timeAtSizes } from "./sizes.mjs";

export function benchLibrary() {
  return timeAtSizes("Library: one workflow of N steps", [5, 100, 1000], longWorkflow, measure);
}

async function measure(folder) {
  const { openProject } = createRequire(import.meta.url)(join(dirname(BORUNA), "library.cjs"));
  const project = await openProject(folder);
  const dataDir = join(folder, "store");
  const runs = project.storedRuns(dataDir);
  const live = () => project.runWorkflow(folder, { live: true, policy: "allow-all", dataDir });
  const { run_id } = await live();
  const actions = {
    "runWorkflow, demo": () => project.runWorkflow(folder),
    "runWorkflow, live and stored": live,
    show: () => runs.show(run_id),
    replay: () => runs.replay(run_id),
  };
  const results = {};
  for (const [name, action] of Object.entries(actions)) {
    const complete = async () => {
      const { status, error } = await action();
      if (status !== "completed") throw new Error(`${name}: ${error?.message}`);
    };
    results[name] = median(await sample(9, complete));
  }
  return results;
}
