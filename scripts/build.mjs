// Bundles each program into dist/. Names on the command line pick some of them, and --vsix those of the extension.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { writeDeclarations } from "./declarations.mjs";
import { licensesOf } from "./licenses.mjs";
import { writeExtensionPages, writeRulePage } from "./manual.mjs";

/**
 * Only some live runs and tests need these. Each is a bundle of its own, which the others load in place of that import.
 * The import must be a static one in a module that is itself loaded late, since cached code cannot `import()` a file.
 */
const LATE_LIBRARIES = {
  undici: { imported: "undici", entry: "node_modules/undici/index.js" },
  pg: { imported: "pg", entry: "node_modules/pg/lib/index.js" },
  "fast-check": { imported: "fast-check", entry: "node_modules/fast-check/lib/fast-check.js" },
  "ai-sdk": { imported: "./ai-sdk", entry: "server/run/live/models/ai-sdk.ts" },
};

const lateLibrariesApart = {
  name: "late-libraries-apart",
  setup(bundler) {
    for (const [name, { imported }] of Object.entries(LATE_LIBRARIES)) {
      const filter = new RegExp(`^${imported.replace(".", "\\.")}$`);
      bundler.onResolve({ filter }, () => ({ path: `./${name}.cjs`, external: true }));
    }
  },
};

const ON_NODE = {
  platform: "node",
  format: "cjs",
  target: "node20",
  outExtension: { ".js": ".cjs" },
  external: ["vscode"],
  // jsonc-parser's CommonJS entry cannot be bundled.
  mainFields: ["module", "main"],
  plugins: [lateLibrariesApart],
};

const PROGRAMS = {
  boruna: { ...ON_NODE, entry: "server/cli/launcher/main.ts", banner: { js: "#!/usr/bin/env node" } },
  cli: { ...ON_NODE, entry: "server/cli/main.ts" },
  lsp: { ...ON_NODE, entry: "server/lsp/main.ts" },
  mcp: { ...ON_NODE, entry: "server/mcp/main.ts" },
  dap: { ...ON_NODE, entry: "server/dap/main.ts" },
  library: { ...ON_NODE, entry: "server/library/index.ts" },
  runner: { ...ON_NODE, entry: "server/run/process/main.ts" },
  // A native module cannot be bundled, so this one is an optional dependency.
  sqlite: { ...ON_NODE, entry: "server/run/live/database/sqlite-process.ts", external: ["better-sqlite3"] },
  ...Object.fromEntries(
    Object.entries(LATE_LIBRARIES).map(([name, { entry }]) => [name, { ...ON_NODE, entry, external: ["pg-native"] }]),
  ),
  extension: { ...ON_NODE, entry: "client/extension.ts" },
  "app-page": { platform: "browser", target: "es2022", entry: "client/app/page/main.ts" },
  "graph-page": { platform: "browser", target: "es2022", entry: "client/graph/page/main.ts" },
};

/** The editor never runs live, and starts its servers without the launcher. */
const IN_VSIX = ["extension", "app-page", "graph-page", "lsp", "dap", "runner", "fast-check"];

const LAUNCHED = ["cli", "lsp", "mcp", "dap"];

const chosen = new Set(process.argv.slice(2));
const isForVsix = chosen.delete("--vsix");
// `boruna` only launches the others.
if (chosen.has("boruna")) chosen.add("cli");
if (chosen.size > 0) {
  await Promise.all([...chosen].map(bundle));
} else {
  // All of dist/ is shipped, so nothing from an earlier build may stay in it.
  rmSync("dist", { recursive: true, force: true });
  const inputs = await Promise.all((isForVsix ? IN_VSIX : Object.keys(PROGRAMS)).map(bundle));
  writeFileSync("dist/third-party-licenses.txt", licensesOf(inputs.flat()));
  if (!isForVsix) writeDeclarations();
}
writeRulePage();
if (isForVsix) writeExtensionPages();

/** Answers the source files that went into the bundle. */
async function bundle(name) {
  const { entry, ...options } = PROGRAMS[name];
  const { metafile } = await build({
    ...options,
    entryPoints: { [name]: entry },
    outdir: "dist",
    bundle: true,
    minify: !process.env.BORUNA_READABLE_BUILD,
    // Node prints the whole line of an uncaught error.
    lineLimit: 200,
    metafile: true,
    logLevel: "warning",
  });
  if (LAUNCHED.includes(name)) escapeToAscii(`dist/${name}.cjs`);
  return Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
}

/** esbuild leaves regular expressions as they are, and one wide character doubles the text that each start holds in memory. */
function escapeToAscii(file) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(file, readFileSync(file, "utf8").replace(/(?<!\\)[\u0080-\uffff]/g, escaped));
}
