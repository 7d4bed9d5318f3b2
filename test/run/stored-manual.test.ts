import { cpSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { boruna, folderWith } from "./support";

test("the manual takes the example from a live run through an approval to a verified bundle", async () => {
  const folder = folderWith();
  cpSync("examples/ticket-triage", folder, { recursive: true });
  mkdirSync(join(folder, "outbox"));
  const statuses = [];
  let output = "";
  for (const [line] of readFileSync("docs/stored-runs.md", "utf8").matchAll(/(?<=^boruna ).*/gm)) {
    const [run, hash] = [/, id (\w+)/, /^ {2}hash: (\w+)/m].map((pattern) => pattern.exec(output)?.[1]);
    const { status, stdout } = await boruna(folder, line.replace("RUN", run).replace("HASH", hash));
    statuses.push(status);
    output += stdout;
  }
  expect(statuses).toEqual([3, 0, 0, 0, 0, 0]);
  const saved = readFileSync(join(folder, "outbox", readdirSync(join(folder, "outbox"))[0]), "utf8");
  expect(output).toContain(`  = "${saved}"\nreview awaits approval`);
  expect(output).toMatch(/handlers\.mjs.*save: fs\.write outbox.*review: approved by support-lead/s);
});
