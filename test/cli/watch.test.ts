import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { BORUNA, folderWith } from "../support/command";

const FILES = {
  "workflow.json": { steps: [{ id: "one", source: "main.ax" }] },
  "main.ax": 'import "prices"\nfn main() -> Int { price() }',
  "main_test.ax": "fn test_price() { assert_eq(main(), 0) }",
  "libs/prices/src/core.ax": "fn price() -> Int { 4100 + 1 }",
};

test.each(["run main.ax", "workflow run", "test"])(
  "`%s --watch` follows a library through a mistake",
  async (command) => {
    const { path, write } = folderWith(FILES);
    const child = spawn(process.execPath, [BORUNA, ...command.split(" "), "--watch"], { cwd: path });
    onTestFinished(() => void child.kill("SIGKILL"));
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    const shows = (text) => expect.poll(() => output, { timeout: 30_000 }).toContain(text);

    await shows("4101");
    write("libs/prices/src/core.ax", "fn price() -> Int { missing }");
    await shows("unknown-name");
    write("libs/prices/src/core.ax", "fn price() -> Int { 4100 + 2 }");
    await shows("4102");
    child.kill("SIGINT");
    await once(child, "exit");
  },
);

test("a live run is never repeated on a save", () => {
  const { status, stderr } = folderWith(FILES).boruna("workflow run --watch --live --policy allow-all");
  expect(status).toBe(2);
  expect(stderr).toContain("'--watch' cannot be used with option '--live'");
});
