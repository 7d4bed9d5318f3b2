import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setOf } from "../../server/capabilities/capability-set";
import { openProject } from "../../server/engine/index";
import { liveEffects, nodeHost, records } from "../../server/host/index";
import { BUNDLES, folderWith } from "./support";

/** A project on disk with a store. With `effects`, those stand in for the live handlers. */
export function storedProject(files, { effects, live = {}, policy = "allow-all" } = {}) {
  const folder = folderWith(files);
  const standIn = effects && (async () => ({ waiting: setOf("net.fetch", "db.query"), openStep: effects }));
  const host = { ...nodeHost({ workingFolder: folder }), records, liveEffects: standIn ?? liveEffects };
  const engine = () => openProject(host, ["."], { policy });
  const store = () => engine().storedRuns();
  const options = (more) => ({ live: { bundles: BUNDLES, ...live }, ...more });
  const journalPath = (id) => join(folder, ".boruna/data/ax-runs", id, "journal");
  return {
    folder,
    store,
    journalPath,
    lines: (id) => readFileSync(journalPath(id), "utf8").split(/(?<=\n)/),
    write: (name, text) => writeFileSync(join(folder, name), typeof text === "string" ? text : JSON.stringify(text)),
    async run(more, request) {
      const runs = await engine().runs();
      return runs.runWorkflow({ workflow: runs.openedWorkflow(), mode: "live", ...request }, options(more));
    },
    resume: async (id, request, more) => (await store()).resume(id, { mode: "live", ...request }, options(more)),
  };
}

export const valuesOf = ({ step_results }) => Object.values(step_results).map(({ value }) => value);
