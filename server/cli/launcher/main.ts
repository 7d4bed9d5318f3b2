// The `boruna` program. Each front end is a bundle of its own, so that no command pays for another's libraries.
import { createRequire } from "node:module";
import { join } from "node:path";
import { runWithCodeCache } from "./code-cache";

const SERVERS = ["lsp", "mcp", "dap"];

const words = process.argv.slice(2);
const [command = ""] = words;
const asksForHelp = words.includes("--help") || words.includes("-h");
const bundle = join(__dirname, `${SERVERS.includes(command) && !asksForHelp ? command : "cli"}.cjs`);

// Cached code cannot `import()`, which is how a user's handlers are loaded.
const isCacheable =
  /^(?:[a-z]+|--version)$/.test(command) && !asksForHelp && !words.some((word) => word.startsWith("--handlers"));
if (isCacheable) runWithCodeCache(bundle, join(__dirname, "..", ".cache", `${command}.v8`));
else createRequire(__filename)(bundle);
