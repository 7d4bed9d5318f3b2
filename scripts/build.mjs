// Bundles each program into dist/. Names on the command line pick some of them.
import { build } from "esbuild";

const PROGRAMS = {
  boruna: "server/cli/main.ts",
  lsp: "server/lsp/main.ts",
  mcp: "server/mcp/main.ts",
  dap: "server/dap/main.ts",
  runner: "server/run/process/main.ts",
  extension: "client/extension.ts",
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PROGRAMS);

await build({
  entryPoints: Object.fromEntries(names.map((name) => [name, PROGRAMS[name]])),
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  format: "cjs",
  target: "node20",
  external: ["vscode"],
  // jsonc-parser's CommonJS entry cannot be bundled.
  mainFields: ["module", "main"],
  minify: !process.env.BORUNA_READABLE_BUILD,
  lineLimit: 200,
  logLevel: "warning",
});
