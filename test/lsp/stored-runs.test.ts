import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { startEditor } from "../support/lsp-client";
import { approveAndResume, BILLING, startBilling } from "../support/stored-run";

test("a stored run is listed and shown as it stands, with what it did then and what has changed since", async () => {
  const editor = await startEditor({ ...BILLING, "boruna.json": '{ "policy": "deny-all" }' });
  const pathOf = (name) => fileURLToPath(editor.uri(name));
  const dataDir = editor.uri(".boruna/data");
  const list = () => editor.request("boruna/storedRuns", { dataDir });
  expect(await list()).toEqual([]);

  const run = await startBilling(pathOf("."));
  const show = () => editor.request("boruna/storedRun", { dataDir, run });
  expect(await list()).toMatchObject([{ run_id: run, workflow_name: "billing", status: "paused", mode: "live" }]);
  const paused = await show();
  expect(paused).toMatchObject({ status: "paused", programs: ["order"] });
  expect(paused.log.at(-2).text).toContain(`boruna workflow show ${run}`);

  await approveAndResume(pathOf("."), run);
  await editor.open("charge.ax");
  await editor.replace("charge.ax", "size - 5", "size");
  const { steps, graph, programs, log } = await show();
  expect(steps).toEqual([
    { id: "order", status: "completed", detail: "7" },
    { id: "review", status: "completed", detail: "approved by finance" },
    { id: "charge", status: "failed", detail: "division by zero" },
  ]);
  expect(programs).toEqual(["order", "charge"]);
  expect(graph.steps.map(({ id }) => id)).toEqual(["order", "review", "charge", "thank"]);
  expect(graph.steps[2].capabilities).toContainEqual(
    expect.objectContaining({ name: "net.fetch", verdict: "allowed" }),
  );
  const texts = log.map(({ text }) => text);
  expect(texts.filter((text) => text.includes("has changed"))).toEqual(["note: charge.ax has changed since this run."]);
  expect(texts.at(-1)).toBe(`The live run ${run} of workflow billing under allow-all: failed.`);

  const journal = pathOf(`.boruna/data/ax-runs/${run}/journal`);
  writeFileSync(journal, readFileSync(journal, "utf8").replace("finance", "someone"));
  await expect(show()).rejects.toThrow(/damaged/);
});
