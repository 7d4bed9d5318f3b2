import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { CLEAN, UNDECLARED } from "../lsp/samples";
import { BORUNA, folderWith } from "../support/command";

const CACHE = join(homedir(), ".cache/boruna-ax");
const HELIX = process.env.BORUNA_HELIX ?? join(CACHE, "helix/bin/hx");
/** The program that Helix knows as `vscode-json-language-server` comes with VS Code. */
const JSON_SERVER = join(
  process.env.BORUNA_CODE_SERVER ?? join(CACHE, "code-server"),
  "share/code-server/lib/vscode/extensions/json-language-features/server/dist/node/jsonServerMain.js",
);

/** Helix with the `languages.toml` of the docs, on a terminal that `script` provides. */
function startHelix(project, path) {
  const [, documented] = /```toml\n(.*?)```/s.exec(readFileSync("docs/other-editors.md", "utf8"));
  const launcher = (program) => `#!/bin/sh\nexec "${process.execPath}" "${program}" "$@"\n`;
  const programs = { "bin/boruna": launcher(BORUNA), "bin/vscode-json-language-server": launcher(JSON_SERVER) };
  const { path: home } = folderWith({ ...programs, "helix/languages.toml": documented });
  for (const program of Object.keys(programs)) chmodSync(join(home, program), 0o755);

  const env = { HOME: home, XDG_CONFIG_HOME: home, TERM: "xterm-256color", PATH: `${home}/bin:/usr/bin:/bin`, HELIX };
  const child = spawn("script", ["-qec", `stty cols 200 rows 40; exec "$HELIX" ${path}`, "/dev/null"], {
    cwd: project.path,
    env,
  });
  const exited = once(child, "exit");
  onTestFinished(() => child.kill() && exited);
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });

  return {
    /** Presses the keys until the screen shows the text, since Helix does not wait for its servers to start. */
    shows: (text, keys = "") =>
      expect
        .poll(
          () => {
            const drawn = stripVTControlCharacters(output);
            output = "";
            if (!text.test(drawn)) child.stdin.write(`${keys}:redraw\r`);
            return drawn;
          },
          { interval: 500 },
        )
        .toMatch(text),
    /** The same, until the file on the disk has the text. */
    saves: (file, text, keys) =>
      expect
        .poll(
          () => {
            const saved = readFileSync(join(project.path, file), "utf8");
            if (saved !== text) child.stdin.write(keys);
            return saved;
          },
          { interval: 500 },
        )
        .toBe(text),
    press: (keys) => child.stdin.write(keys),
  };
}

test("Helix, set up as the docs say, formats source and JSON, and sees a change made from a shell", async () => {
  const project = folderWith({
    ...CLEAN,
    "a.ax": "fn  main()->Int{1}",
    "other.json": '{"a":[1]}',
    "policy.json": '{"default_allow":true}',
  });
  const helix = startHelix(project, "a.ax");
  await helix.saves("a.ax", "fn main() -> Int {\n    1\n}\n", ":format\r:write\r");

  helix.press(":set auto-format false\r:open other.json\r");
  await helix.saves("other.json", '{\n  "a": [\n    1\n  ]\n}\n', ":format\r:write\r");
  helix.press(":open policy.json\r");
  await helix.saves("policy.json", '{\n  "default_allow": true\n}\n', ":format\r:write\r");

  helix.press(":open steps/stamp.ax\r");
  await helix.shows(/now\(\)/);
  project.write("libs/clock/src/core.ax", UNDECLARED);
  await helix.shows(/unknown-name/, "gg]d");
});
