import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "./support/command";

const FORBIDDEN = {
  "grammar/a.ts": "../server/language/types",
  "server/capabilities/a.ts": "../language/types",
  "server/language/a.ts": "chevrotain",
  "server/vm/deep/a.ts": "../../project/project",
  "server/project/a.ts": "node:fs/promises",
  "server/rules/a.ts": "../vm/bytecode",
  "server/ide/a.ts": "vscode-languageserver/node",
  "server/host/a.ts": "../rules/checker",
  "server/run/a.ts": "../cli/terminal",
  "server/mcp/a.ts": "../cli/terminal",
  "server/lsp/a.ts": "vscode",
  "client/a.ts": "../server/project/project",
};
const ALLOWED = { "server/run/b.ts": "../vm/bytecode", "client/b.ts": "../server/protocol/commands" };

test("the linter refuses each import that the table forbids, and no other", () => {
  const sources = Object.entries({ ...FORBIDDEN, ...ALLOWED }).map(([path, from]) => [
    path,
    `export * from "${from}";\n`,
  ]);
  const { path } = folderWith({
    ...Object.fromEntries(sources),
    "biome.json": readFileSync("biome.json"),
    ".gitignore": "dist",
  });
  const words = ["lint", "--only=style/noRestrictedImports", "--reporter=github", "--max-diagnostics=none"];
  const { stdout } = spawnSync(process.execPath, [resolve("node_modules/@biomejs/biome/bin/biome"), ...words], {
    cwd: path,
    encoding: "utf8",
  });
  const refused = [...stdout.matchAll(/file=([^,]+)/g)].map(([, file]) => file.replace(`${path}/`, ""));
  expect(refused.sort()).toEqual(Object.keys(FORBIDDEN).sort());
});

test("every path that the architecture page names exists", () => {
  const named = readFileSync("docs/architecture.md", "utf8").match(
    /(?<=`)(?:test|server|grammar|scripts)\/[\w./-]*(?=`)/g,
  );
  expect(named.filter((path) => !existsSync(path))).toEqual([]);
});
