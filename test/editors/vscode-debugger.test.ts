import { expect, test } from "vitest";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

async function breakAt(vscode, line) {
  await vscode.goTo(line, 5);
  await vscode.page.keyboard.press("F9");
  await vscode.editor.locator(".codicon-debug-breakpoint").waitFor();
}

const variablesIn = (vscode) => async () =>
  (await vscode.page.locator(".debug-variables .monaco-list-row").allTextContents()).join("\n");

test("the Debug lens stops at a breakpoint, with the step's variables in view", async () => {
  const vscode = await openWindow({ example: "ticket-triage" });
  await vscode.open("steps/classify.ax");
  await vscode.lens("Debug").waitFor();
  await breakAt(vscode, 20);
  await vscode.lens("Debug").click();

  await vscode.editor.locator(".debug-top-stack-frame-line").waitFor({ state: "attached" });
  await expect.poll(variablesIn(vscode)).toMatch(/topic.*"Outage"/);

  await vscode.page.locator(".debug-toolbar .codicon-debug-continue").click();
  await vscode.page.locator(".repl .monaco-list-row", { hasText: '"urgent"' }).waitFor();
});

test("F5 debugs the open file without a launch.json", async () => {
  const vscode = await openWindow({ files: { "sum.ax": "fn main() -> Int {\n    let six = 2 * 3\n    six + 1\n}\n" } });
  await vscode.open("sum.ax");
  await vscode.lens("Run file").waitFor();
  await breakAt(vscode, 3);
  await vscode.page.keyboard.press("F5");
  await expect.poll(variablesIn(vscode)).toMatch(/six.*6/);
});
