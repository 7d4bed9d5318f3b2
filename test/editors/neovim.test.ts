import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { workflowOf } from "../lsp/samples";
import { BORUNA, folderWith } from "../support/command";

test("Neovim, set up as the docs say, shows a finding and a hover, applies a fix, formats and runs a step", async () => {
  const { path: root } = folderWith({
    "workflow.json": workflowOf({ stamp: { source: "steps/stamp.ax", capabilities: ["time.now"] } }),
    "steps/stamp.ax": 'fn main() -> Int {\n    __builtin_string_len("😀é中") + time_now()\n}\n',
  });
  const { path: home } = folderWith();
  const [, documented] = /```lua\n(.*?)```/s.exec(readFileSync("docs/other-editors.md", "utf8"));
  const command = [process.execPath, BORUNA].map((part) => JSON.stringify(part)).join(", ");
  writeFileSync(join(home, "setup.lua"), documented.replace('"boruna", "lsp"', `${command}, "lsp"`));

  const script = [resolve("test/editors/neovim.lua"), join(home, "setup.lua"), join(root, "steps/stamp.ax")];
  const { stdout } = await promisify(execFile)(
    process.env.BORUNA_NVIM ?? "nvim",
    ["--clean", "--headless", "-n", "-l", ...script],
    { cwd: root, env: { ...process.env, XDG_STATE_HOME: home, XDG_CACHE_HOME: home } },
  );

  expect(JSON.parse(stdout)).toEqual({
    finding: { code: "undeclared-capability", text: "time_now" },
    hover: expect.stringContaining("permits reading the clock"),
    formatted: "fn one() -> Int {",
    lenses: ["Run step stamp"],
    picked: "Run again with allow-all (demo)",
    messages: [expect.stringContaining("capability denied: time.now"), expect.stringContaining("gave 1700000000009")],
  });
});
