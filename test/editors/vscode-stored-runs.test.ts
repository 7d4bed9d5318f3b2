import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { approveAndResume, BILLING, startBilling } from "../support/stored-run";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

test("the Runs view follows a live run, shows it on the graph, and debugs it to a breakpoint on its stored sources", async () => {
  const vscode = await openWindow({ files: BILLING });
  const { page, webview: graph, folder } = vscode;
  const variables = async () => (await page.locator(".debug-variables .monaco-list-row").allTextContents()).join("\n");
  await vscode.open("charge.ax");
  await vscode.lens("Debug").waitFor();
  await vscode.goTo(4, 5);
  await page.keyboard.press("F9");
  await page.locator(".pane-header", { hasText: "Boruna Runs" }).click();
  await page.getByText("No run is stored in this workspace").waitFor();

  const run = await startBilling(folder);
  const row = page.locator(".customview-tree .monaco-list-row", { hasText: "billing" });
  await row.filter({ hasText: "paused · live" }).click();
  await graph.locator('.step[data-status="awaiting_approval"]').waitFor();
  expect(await graph.getByRole("button", { name: /Approve|^Run/ }).count()).toBe(0);
  await vscode.screenshot("stored-run-paused");

  await approveAndResume(folder, run);
  await graph.locator('.step[data-status="failed"]', { hasText: "division by zero" }).waitFor();
  await row.filter({ hasText: "failed · live" }).click();
  await expect.poll(vscode.runLog).toContain("division by zero");
  await vscode.screenshot("stored-run-failed");

  await graph.getByRole("button", { name: "Debug this run" }).click();
  await expect.poll(variables).toMatch(/reply.*"empty"/);
  expect(await variables()).not.toContain("size");
  await vscode.screenshot("stored-run-at-a-breakpoint");
  await page.keyboard.press("Shift+F5");
  await page.locator(".debug-toolbar").waitFor({ state: "hidden" });

  await vscode.open("charge.ax");
  await vscode.goTo(1, 1);
  await page.keyboard.insertText("// Written after the run.\n");
  await vscode.command("Explorer: Focus on Boruna Runs View");
  await row.hover();
  await row.getByRole("button", { name: "Debug This Run" }).click();
  await vscode.editor
    .locator('.monaco-editor[data-uri^="debug:"] .debug-top-stack-frame-line')
    .waitFor({ state: "attached" });
  expect(await vscode.text()).toMatch(/^fn main/);
  await expect.poll(variables).toMatch(/reply.*"empty"/);
  await vscode.screenshot("stored-run-on-its-stored-text");
  expect(readFileSync(join(folder, "calls.txt"), "utf8")).toBe("call\n");
});

test("the Runs view keeps the older runs of a large store under one row", async () => {
  const vscode = await openWindow({ files: BILLING });
  const { page, folder } = vscode;
  const runs = join(folder, ".boruna/data/ax-runs");
  const first = join(runs, await startBilling(folder));
  for (let copy = 1; copy < 203; copy++) cpSync(first, join(runs, String(copy).padStart(16, "0")), { recursive: true });
  await vscode.open("charge.ax");
  await vscode.lens("Debug").waitFor();
  await page.locator(".pane-header", { hasText: "Boruna Runs" }).click();
  const rows = page.locator(".customview-tree .monaco-list-row");
  await rows.first().waitFor();
  const list = page.locator(".customview-tree .monaco-list").filter({ hasText: "billing" });
  const older = rows.filter({ hasText: "3 older runs" });
  await vscode.until(older, () => list.press("End"));
  await older.click();
  await vscode.until(rows.and(page.locator('[aria-level="2"][aria-setsize="3"]')), () => list.press("End"));
  await vscode.screenshot("older-runs");
});
