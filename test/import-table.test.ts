import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "./support/command";

const FRONT_ENDS = ["cli", "lsp", "dap", "mcp", "library"];
const CORE = ["capabilities", "protocol", "language", "vm", "project", "rules", "ide", "run", "engine"];
const importing = (from) => `export * from "${from}";`;
const inEach = (folders, sources) => folders.flatMap((folder) => sources.map((source) => [`server/${folder}`, source]));

const FORBIDDEN = [
  ["grammar", importing("../server/language/types")],
  ["grammar", importing("node:buffer")],
  ["server/capabilities", importing("../language/types")],
  ["server/protocol", importing("../engine/index")],
  ["server/language", importing("chevrotain")],
  ["server/vm/deep", importing("../../project/project")],
  ["server/rules", importing("../vm/bytecode")],
  ["server/ide", importing("vscode-languageserver/node")],
  ["server/engine", importing("../host/index")],
  ["server/host", importing("../rules/checker")],
  ["server/run", importing("../cli/terminal")],
  ["server/mcp", importing("../cli/terminal")],
  ["server/lsp", importing("vscode")],
  ["client", importing("../server/engine/index")],
  ...inEach(CORE, ["node:fs/promises", "node:path", "node:crypto"].map(importing)),
  ...inEach(CORE, ["Buffer.from('')", "process.cwd()", "require('a')"]),
  ...inEach(FRONT_ENDS, ["../engine/runs", "../host/disk", "../project/project", "../vm/execute"].map(importing)),
];
const ALLOWED = [
  ["server/run", importing("../vm/bytecode")],
  ["server/run/live", importing("node:http")],
  ["server/vm", importing("../protocol/text")],
  ["client", importing("../server/protocol/commands")],
  ...inEach(FRONT_ENDS, ["../engine/index", "../host/index", "../protocol/run-report", "node:path"].map(importing)),
];

test("the linter refuses what the table forbids, and nothing else", () => {
  const cases = [...FORBIDDEN, ...ALLOWED];
  const { path } = folderWith({
    ...Object.fromEntries(cases.map(([folder, source], index) => [`${folder}/${index}.ts`, source])),
    "biome.json": readFileSync("biome.json"),
    ".gitignore": "dist",
  });
  const words = ["lint", "--reporter=github", "--max-diagnostics=none"];
  const { stdout } = spawnSync(process.execPath, [resolve("node_modules/@biomejs/biome/bin/biome"), ...words], {
    cwd: path,
    encoding: "utf8",
  });
  const refusals = stdout.matchAll(/(?:noRestricted\w+|noNodejsModules),file=[^,]*\/(\d+)\.ts/g);
  const refused = new Set([...refusals].map(([, index]) => Number(index)));
  expect(cases.filter((_, index) => refused.has(index))).toEqual(FORBIDDEN);
});

test("every path that the architecture page names exists", () => {
  const named = readFileSync("docs/architecture.md", "utf8").match(
    /(?<=`)(?:test|server|grammar|scripts)\/[\w./-]*(?=`)/g,
  );
  expect(named.filter((path) => !existsSync(path))).toEqual([]);
});
