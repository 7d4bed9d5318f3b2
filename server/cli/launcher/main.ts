// The `boruna` program. Each front end is a bundle of its own, so that no command pays for another's libraries.
import { createRequire } from "node:module";
import { join } from "node:path";
import { runWithCodeCache } from "./code-cache";

const SERVERS = ["lsp", "mcp", "dap"];

/** A check is over before V8's optimizer has caught up. With less inlining it is done sooner, which saves a fifth of the work. */
const LESS_INLINING = "--max-inlined-bytecode-size-cumulative=150";

const words = process.argv.slice(2);
const [command = ""] = words;
const asksForHelp = words.includes("--help") || words.includes("-h");
const bundle = join(__dirname, `${SERVERS.includes(command) && !asksForHelp ? command : "cli"}.cjs`);

// Cached code cannot `import()`, which is how a user's handlers are loaded.
const isCacheable =
  /^(?:[a-z]+|--version)$/.test(command) && !asksForHelp && !words.some((word) => word.startsWith("--handlers"));
if (isCacheable)
  runWithCodeCache(
    bundle,
    join(__dirname, "..", ".cache", `${command}.v8`),
    command === "check" ? LESS_INLINING : undefined,
  );
else createRequire(__filename)(bundle);
