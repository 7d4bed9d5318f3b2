import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";

export const BORUNA = resolve("dist/boruna.cjs");

/** A folder on the disk that lasts for one test, and the built command line to run in it. An object stands for its JSON. */
export function folderWith(files = {}) {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "boruna test ")));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  const write = (name, text) => {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    const isText = typeof text === "string" || Buffer.isBuffer(text);
    writeFileSync(join(path, name), isText ? text : JSON.stringify(text, undefined, 2));
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  const env = { ...process.env, FORCE_COLOR: undefined, NO_COLOR: undefined };
  return {
    path,
    write,
    read: (name) => readFileSync(join(path, name), "utf8"),
    /** Arguments are split at spaces unless they come as an array. */
    boruna(command, options = {}) {
      const words = Array.isArray(command) ? command : command.split(" ");
      const { status, stdout, stderr } = spawnSync(process.execPath, [BORUNA, ...words], {
        cwd: path,
        encoding: "utf8",
        maxBuffer: 1 << 28,
        ...options,
        env: { ...env, ...options.env },
      });
      return { status, stdout, stderr, json: () => JSON.parse(stdout) };
    },
  };
}

/** Matches the output that a page of the manual shows, in which `...` stands for any text. */
export function patternOf(shown) {
  const pieces = shown.split("...").map((piece) => piece.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  return new RegExp(`^${pieces.join("[^]*")}$`);
}
