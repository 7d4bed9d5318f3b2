import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/command";

function installation() {
  const folder = folderWith({ "a.ax": "fn main() -> Int { 1 }" });
  for (const name of ["boruna.cjs", "cli.cjs"]) cpSync(join("dist", name), join(folder.path, "dist", name));
  const check = () =>
    spawnSync(process.execPath, ["dist/boruna.cjs", "check", "a.ax"], { cwd: folder.path, encoding: "utf8" });
  return { ...folder, check: () => check().stdout + check().stderr, cache: join(folder.path, ".cache/check.v8") };
}

const CLEAN = "Checked 1 file: no findings.\n";

test("cached code is not used for a changed bundle of the same length", () => {
  const { check, cache, read, write } = installation();
  expect([check(), existsSync(cache)]).toEqual([CLEAN, true]);
  write("dist/cli.cjs", read("dist/cli.cjs").replace("no findings", "NO FINDINGS"));
  expect(check()).toBe("Checked 1 file: NO FINDINGS.\n");
});

test("a cache that is cut short is replaced", () => {
  const { check, cache, write } = installation();
  check();
  write(".cache/check.v8", readFileSync(cache).subarray(0, 5000));
  expect(check()).toBe(CLEAN);
  expect(readFileSync(cache).length).toBeGreaterThan(5000);
});

test("a cache that cannot be written changes nothing", () => {
  const { check, write } = installation();
  write(".cache", "a file where the folder would be");
  expect(check()).toBe(CLEAN);
});
