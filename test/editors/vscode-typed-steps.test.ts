import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { format } from "../../grammar/format/format";
import { parse } from "../../grammar/parse";
import { REFUND_FILES, refundSteps, sourceOf } from "../support/refunds";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

const STEPS = refundSteps("https://shop.example.com");
const SETTINGS = Object.entries(REFUND_FILES).map(([path, json]) => [path, JSON.stringify(json, null, 2)]);
const filesWith = (textOf) =>
  Object.fromEntries([...SETTINGS, ...Object.entries(STEPS).map(([path, step]) => [path, textOf(step, path)])]);
const formatted = (step) => format(parse(sourceOf(step)));
const saved = ({ folder }, path) => readFileSync(join(folder, path), "utf8");
const suggestion = ({ page }, text) =>
  page.locator(".suggest-widget.visible .monaco-list-row.focused", { hasText: text });

test("a workflow is typed in and runs, and a field that is changed in one step is marked in the next", async () => {
  const vscode = await openWindow({ files: filesWith(() => "") });
  const { keyboard } = vscode.page;
  for (const [path, step] of Object.entries(STEPS)) {
    await vscode.open(path);
    for (const declaration of step) {
      const [header, ...statements] = [declaration].flat();
      await keyboard.type(header);
      if (statements.length > 0) {
        // VS Code closes a brace only once it has coloured the lines above, and it colours only in a pause between keys.
        await keyboard.type(" {}");
        await keyboard.press("ArrowLeft");
      }
      // The space closes a list of completions, which would take the Enter.
      for (const statement of statements) await keyboard.type(`\n${statement} `);
      await keyboard.press("Control+End");
      await keyboard.press("Enter");
    }
    await vscode.lens("Run step").waitFor();
    await vscode.command("Format Document");
    await expect.poll(vscode.text).toMatch(/^type \w+ \{\n/);
    await keyboard.press("Control+s");
    await expect.poll(() => saved(vscode, path)).toBe(formatted(step));
  }
  await vscode.lens("Run step pay").click();
  await expect.poll(vscode.runLog).toContain("Refund { id: 1, cents: 4900 }");
  await vscode.screenshot("typed-workflow-runs");

  await vscode.open("orders.ax");
  await vscode.goTo(4, 10);
  await keyboard.type("_due");
  await vscode.open("customers.ax");
  await vscode.command("View: Focus Problems");
  await expect.poll(vscode.problems).toMatch(/cannot take the result of step `orders`.*no field `cents`/);
  await vscode.editor.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await vscode.screenshot("field-changed-in-the-step-before");
});

test("a parameter is completed with its types, a field is renamed in every step, and a sample becomes types", async () => {
  const vscode = await openWindow({ files: filesWith((step, path) => (path === "pay.ax" ? "" : formatted(step))) });
  const { page } = vscode;
  await vscode.open("orders.ax");
  await vscode.lens("Run step orders").waitFor();
  await vscode.open("pay.ax");
  await page.keyboard.type("fn main(", { delay: 180 });
  await suggestion(vscode, "due").waitFor();
  await vscode.screenshot("parameter-offered");
  await page.keyboard.press("Tab");
  await page.keyboard.type(") {}");
  await expect.poll(vscode.text).toMatch(/^type Order \{\n.*cents: Int,.*\n\nfn main\(due: List<Order>\) \{\}/s);

  await vscode.goTo(3, 6);
  await vscode.until(page.locator(".rename-box input:focus"), () => page.keyboard.press("F2"));
  await page.keyboard.type("amount\n");
  for (const path of Object.keys(STEPS)) await expect.poll(() => saved(vscode, path)).toContain("amount: Int");

  await vscode.command("Boruna: Show Workflow Graph");
  await vscode.webview.getByText("List<Claim>", { exact: true }).waitFor();
  await vscode.screenshot("types-on-the-edges");

  await vscode.command("View: Close All Editors");
  await vscode.open("demo.json");
  await vscode.goTo(8, 12);
  const action = page.locator(".action-widget .monaco-list-row", { hasText: "answer in orders.ax" });
  await vscode.until(action, () => page.keyboard.press("Control+."));
  await vscode.screenshot("types-for-an-answer");
  await page.keyboard.press("Enter");
  await vscode.open("orders.ax");
  await expect.poll(vscode.text).toContain("channel: Option<String>");
});
