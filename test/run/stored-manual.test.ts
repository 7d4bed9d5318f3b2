import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { exampleFiles } from "../lsp/samples";
import { boruna, folderWith, loopbackServer, outputOf } from "./support";

const STAND_INS = "live/stand-ins.mjs";

/** A copy of the example, moved to a port that is free. */
async function triageExample() {
  const { port, stop } = await loopbackServer(() => "");
  await stop();
  const files = {
    ...exampleFiles("ticket-triage"),
    [STAND_INS]: readFileSync(join("examples/ticket-triage", STAND_INS), "utf8"),
  };
  const folder = folderWith(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replaceAll("8471", port)])),
  );
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"), "junction");
  return folder;
}

test("the manual takes the example from a live run through an approval to a verified bundle", async () => {
  const folder = await triageExample();
  const standIns = spawn(process.execPath, [STAND_INS], { cwd: folder });
  onTestFinished(() => void standIns.kill());
  const log = outputOf(standIns);
  await once(standIns.stdout, "data");

  const manual = readFileSync("docs/stored-runs.md", "utf8").replace(/ \\\r?\n +/g, " ");
  const [, HELPDESK_TOKEN] = /HELPDESK_TOKEN=(\S+)/.exec(manual);
  const statuses = [];
  let output = "";
  for (const [line] of manual.matchAll(/(?<=^boruna ).*/gm)) {
    const [run, hash] = [/, id (\w+)/, /^ {2}hash: (\w+)/m].map((pattern) => pattern.exec(output)?.[1]);
    const { status, stdout } = await boruna(folder, line.replace("RUN", run).replace("HASH", hash), { HELPDESK_TOKEN });
    statuses.push(status);
    output += stdout;
  }
  expect(statuses).toEqual([3, 0, 0, 0, 0, 0]);
  expect(output).toMatch(/reply: net\.fetch \S*localhost.*review: approved by support-lead/s);

  standIns.kill();
  const lines = (await log).stdout.split("\n");
  expect(lines.filter((line) => line.startsWith("The model was asked"))).toHaveLength(2);
  const [, approved] = / {2}= "(.*)"\nreview awaits approval/.exec(output);
  expect(lines.filter((line) => line.includes("@"))).toEqual([`The helpdesk sent to ops@example.com: ${approved}`]);
});
