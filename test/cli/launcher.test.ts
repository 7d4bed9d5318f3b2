import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/command";

function installation() {
  const folder = folderWith({ "a.ax": "fn main() -> Int { 1 }" });
  for (const name of ["boruna.cjs", "cli.cjs"]) cpSync(join("dist", name), join(folder.path, "dist", name));
  const check = () => {
    const options = { cwd: folder.path, encoding: "utf8" };
    const { stdout, stderr } = spawnSync(process.execPath, ["dist/boruna.cjs", "check", "a.ax"], options);
    return stdout + stderr;
  };
  return { ...folder, check, cache: join(folder.path, ".cache/check.v8") };
}

const CLEAN = "Checked 1 file: no findings.\n";

test("cached code is not used for a changed bundle of the same length", () => {
  const { check, cache, read, write } = installation();
  expect([check(), existsSync(cache)]).toEqual([CLEAN, true]);
  write("dist/cli.cjs", read("dist/cli.cjs").replace("no findings", "NO FINDINGS"));
  expect(check()).toBe("Checked 1 file: NO FINDINGS.\n");
});

test.each([
  ["is cut short", (bytes) => bytes.subarray(0, 5000)],
  ["has a block of zeros", (bytes) => bytes.fill(0, 8192, 12_288)],
  ["has one wrong bit", (bytes) => bytes.fill(bytes[100_000] ^ 1, 100_000, 100_001)],
])("a cache that %s is replaced, and the new one is kept", (_, damage) => {
  const { check, cache, write } = installation();
  check();
  const damaged = damage(readFileSync(cache));
  write(".cache/check.v8", damaged);
  expect([check(), readFileSync(cache).equals(damaged)]).toEqual([CLEAN, false]);
  const { ino } = statSync(cache);
  expect([check(), statSync(cache).ino]).toEqual([CLEAN, ino]);
});

test("a cache that cannot be written changes nothing", () => {
  const { check, write } = installation();
  write(".cache", "a file where the folder would be");
  expect(check()).toBe(CLEAN);
});
