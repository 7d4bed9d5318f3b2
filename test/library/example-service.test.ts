import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "../support/command";

/** A copy of the example, with this checkout as its `boruna-ax`. */
function example() {
  const folder = folderWith();
  cpSync("examples/service", folder.path, { recursive: true });
  mkdirSync(join(folder.path, "node_modules"));
  symlinkSync(resolve("."), join(folder.path, "node_modules/boruna-ax"), "junction");
  return folder;
}

test("the example service refunds a known order, and says why it does not refund another", async () => {
  const server = spawn(process.execPath, ["server.mjs"], {
    cwd: example().path,
    env: { ...process.env, PORT: "0" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void server.kill());
  const [address] = /http:\S+/.exec(await once(server.stdout, "data"));
  const post = async (body) => {
    const response = await fetch(`${address}/refunds`, { method: "POST", body });
    return [response.status, await response.json()];
  };
  expect(await post('{"order": "A-1"}')).toEqual([200, { receipt: "refund 1 of 4900 cents" }]);
  expect(await post('{"order": "B-2"}')).toEqual([422, { error: expect.stringContaining("there is no such order") }]);
  expect(await post("{order")).toEqual([400, { error: expect.stringContaining("JSON") }]);
});

test("the manual's code runs in the example's folder", () => {
  const { path, write } = example();
  const blocks = readFileSync("docs/library.md", "utf8").match(/(?<=^```js\r?\n)[^`]*/gm);
  write("manual.mjs", `${blocks.join("\n")}\nconsole.log(paid.status);`);
  const { stdout, stderr } = spawnSync(process.execPath, ["manual.mjs"], { cwd: path, encoding: "utf8" });
  expect(stdout + stderr).toBe("completed paid\ncompleted\n");
});
