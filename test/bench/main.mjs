// `npm run bench` runs every part; `npm run bench -- vm commands` runs those named.
import { cpus } from "node:os";
import { benchCommands } from "./commands.mjs";
import { benchDebugger } from "./debugger.mjs";
import { benchFlows } from "./flows.mjs";
import { benchJson } from "./json.mjs";
import { benchLanguageServer } from "./language-server.mjs";
import { benchLibrary } from "./library.mjs";
import { benchLive } from "./live.mjs";
import { benchMcp } from "./mcp.mjs";
import { benchStoredRuns } from "./stored-runs.mjs";
import { benchTests } from "./tests.mjs";
import { benchVm } from "./vm.mjs";

const PARTS = {
  vm: benchVm,
  json: benchJson,
  live: benchLive,
  stored: benchStoredRuns,
  commands: benchCommands,
  flows: benchFlows,
  tests: benchTests,
  lsp: benchLanguageServer,
  mcp: benchMcp,
  library: benchLibrary,
  dap: benchDebugger,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = chosen.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}
console.log(`Node ${process.version} on ${cpus().length} cores of ${cpus()[0]?.model}`);
for (const name of chosen) await PARTS[name]();
