import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

const DRAFT = readFileSync("examples/ticket-triage/steps/draft.ax", "utf8");

/** The line and the column of a word in a text. */
function placeOf(text, word) {
  const lines = text.slice(0, text.indexOf(word)).split("\n");
  return [lines.length, lines.at(-1).length + 2];
}

test("a flow is followed from its hover to its source in another step, seen on the graph, and denied by a fix", async () => {
  const vscode = await openWindow({ example: "ticket-triage" });
  const { page, editor, webview: graph } = vscode;
  await vscode.open("steps/draft.ax");
  await vscode.lens("Run step draft").waitFor();
  await vscode.goTo(...placeOf(DRAFT, "llm_call"));
  expect(await vscode.hover()).toMatch(/Reach:.*support\/llama3.*name from db\.query in step account/s);
  await vscode.screenshot("flow-hover");

  await editor
    .locator(".monaco-hover a", { hasText: /^select$/ })
    .first()
    .click();
  await expect.poll(vscode.text).toContain("select name, email, plan");
  await expect.poll(() => page.locator("#status\\.editor\\.selection").innerText()).toMatch(/Ln 14, Col 17/);
  expect(await vscode.hover()).toMatch(/email reaches net\.fetch:localhost in step reply/);
  await vscode.screenshot("flow-source");

  await vscode.open("steps/draft.ax");
  await vscode.goTo(...placeOf(DRAFT, "llm_call"));
  const action = page.locator(".action-widget .monaco-list-row", { hasText: "Keep `name` from `db.query`" });
  await vscode.until(action, () => page.keyboard.press("Control+."));
  await vscode.screenshot("flow-fix");
  await page.keyboard.press("ArrowDown");
  await expect.poll(() => action.getAttribute("class")).toContain("focused");
  await page.keyboard.press("Enter");
  await editor.locator(".squiggly-error").first().waitFor();

  await vscode.command("Boruna: Show Workflow Graph");
  await graph.locator(".denied-flow", { hasText: "db.query: name" }).waitFor();
  await graph.locator(".flow", { hasText: "db.query: email" }).waitFor();
  await graph.getByLabel("llm.call: denied").waitFor();
  await vscode.screenshot("flow-graph");

  await vscode.open("policy.json");
  await vscode.goTo(...placeOf(readFileSync("examples/ticket-triage/policy.json", "utf8"), '"email'));
  const plan = page.locator(".suggest-widget .monaco-list-row", { hasText: "plan" });
  await vscode.until(plan, () => page.keyboard.press("Control+Space"));
  await vscode.screenshot("flow-completion");
});
