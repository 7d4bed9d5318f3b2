import { expect, test } from "vitest";
import { folderWith } from "../support/command";

test.each([
  ["compile main.ax", "`compile`", "boruna run"],
  ["template apply crud --args a=1", "`template`", "boruna new"],
  ["workflow schedule . --cron=daily", "`workflow schedule`", "cron"],
  ["run main.ax --record-net-to=net.json", "`run --record-net-to`", "--record LOG"],
  ["--env staging workflow list", "`--env`", "--data-dir"],
])("`boruna %s` gets one line that names what to use", (command, lacking, advice) => {
  const { status, stderr } = folderWith().boruna(command);
  expect(status).toBe(2);
  expect(stderr.trimEnd().split("\n")).toEqual([expect.stringContaining(`reference has ${lacking}`)]);
  expect(stderr).toContain(advice);
});

test("a word that the reference lacks too is only unknown", () => {
  const { status, stderr } = folderWith().boruna("chek compile");
  expect(status).toBe(2);
  expect(stderr).toMatch(/unknown command 'chek'\n\(Did you mean check\?\)/);
});
