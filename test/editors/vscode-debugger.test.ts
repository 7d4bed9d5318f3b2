import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import MANIFEST from "../../package.json";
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
  await breakAt(vscode, 16);
  await vscode.lens("Debug").click();

  await vscode.editor.locator(".debug-top-stack-frame-line").waitFor({ state: "attached" });
  await expect.poll(variablesIn(vscode)).toMatch(/ticket.*Checkout.*topic.*Topic::Outage/s);

  await vscode.page.locator(".debug-toolbar .codicon-debug-continue").click();
  await vscode.page.locator(".repl .monaco-list-row", { hasText: "Urgency::Urgent" }).waitFor();
});

test("F5 debugs the open file without a launch.json", async () => {
  const vscode = await openWindow({ files: { "sum.ax": "fn main() -> Int {\n    let six = 2 * 3\n    six + 1\n}\n" } });
  await vscode.open("sum.ax");
  await vscode.lens("Run file").waitFor();
  await breakAt(vscode, 3);
  await vscode.page.keyboard.press("F5");
  await expect.poll(variablesIn(vscode)).toMatch(/six.*6/);
});

const ended = (vscode) => vscode.page.locator(".debug-toolbar").waitFor({ state: "hidden" });

async function addAt(vscode, line, command, text) {
  await vscode.goTo(line, 9);
  await vscode.command(command);
  await vscode.page.locator(".breakpoint-widget .monaco-editor.focused").waitFor();
  await vscode.page.keyboard.insertText(text);
  await vscode.page.keyboard.press("Enter");
  await vscode.page.locator(".breakpoint-widget").waitFor({ state: "detached" });
}

test("a logpoint prints without stopping, a hit count stops once, a double click starts one session, and Stop is quiet", async () => {
  const source =
    "fn main() {\n    for n in [1, 2, 3, 4] {\n        let square = n * n\n        let cube = square * n\n    }\n}\n";
  const vscode = await openWindow({ files: { "loop.ax": source } });
  await vscode.open("loop.ax");
  await vscode.lens("Debug").waitFor();
  await addAt(vscode, 3, "Debug: Add Logpoint", "n is {n}");
  await vscode.goTo(4, 9);
  await vscode.command("Debug: Add Conditional Breakpoint");
  await vscode.page.locator(".breakpoint-widget .monaco-editor.focused").waitFor();
  await vscode.page.getByLabel("Breakpoint Type").selectOption("Hit Count");
  await vscode.page.locator(".breakpoint-widget .inputContainer").click();
  await vscode.page.keyboard.type("3\n");

  await vscode.lens("Debug").dblclick({ delay: 60 });
  await expect.poll(variablesIn(vscode)).toMatch(/square.*9/);
  await expect.poll(vscode.debugConsole).toMatch(/n is 1.*n is 2.*n is 3/s);
  expect(await vscode.page.locator(".debug-call-stack .stack-frame").count()).toBe(1);
  expect(await vscode.page.locator(".debug-call-stack .session").count()).toBe(0);
  await vscode.screenshot("debug-logpoint-and-hit-count");

  await vscode.page.keyboard.press("Shift+F5");
  await ended(vscode);
  expect(await vscode.debugConsole()).toMatch(/The run was stopped.\s*$/);
});

test("an earlier step stops at its denial, and Restart takes the policy and the text as they are now", async () => {
  const vscode = await openWindow({ example: "ticket-triage" });
  await vscode.open("steps/classify.ax");
  await vscode.policyStatus.click();
  await vscode.pick("deny-all");
  await vscode.policyStatus.filter({ hasText: "deny-all" }).waitFor();
  await vscode.lens("Debug").click();
  await vscode.page.getByText("Paused on CapabilityDenied").first().waitFor();
  await vscode.page.locator(".debug-call-stack .stack-frame", { hasText: "fetch.ax" }).waitFor();
  await vscode.screenshot("debug-earlier-step");

  await vscode.policyStatus.click();
  await vscode.pick("allow-all");
  await vscode.policyStatus.filter({ hasText: "allow-all" }).waitFor();
  await vscode.open("steps/classify.ax");
  await vscode.goTo(15, 100);
  await vscode.page.keyboard.insertText('\nlet fresh = __builtin_debug("edited since")');
  await vscode.page.locator(".debug-toolbar .codicon-debug-restart").click();
  await expect.poll(vscode.debugConsole).toMatch(/edited since.*Result: Urgency::Urgent/s);
  await vscode.screenshot("debug-restart");
});

test("F5 debugs what Run would run, in a step, a library, the workflow and a file outside the folder", async () => {
  const vscode = await openWindow({ example: "ticket-triage" });
  const { keyboard } = vscode.page;
  await vscode.open("workflow.json");
  await vscode.lens("Run workflow").waitFor();
  await keyboard.press("F5");
  await vscode.pick("Debug step fetch");
  await expect.poll(vscode.debugConsole).toContain("Result:");
  await ended(vscode);

  mkdirSync(join(vscode.folder, ".vscode"));
  const [configuration] = MANIFEST.contributes.debuggers[0].initialConfigurations;
  writeFileSync(
    join(vscode.folder, ".vscode/launch.json"),
    JSON.stringify({ version: "0.2.0", configurations: [configuration] }),
  );
  await vscode.page.locator(".statusbar-item", { hasText: configuration.name }).waitFor();
  await vscode.open("steps/classify.ax");
  await keyboard.press("F5");
  await expect.poll(vscode.debugConsole).toContain("Result: Urgency::Urgent");
  await ended(vscode);

  await vscode.open("src/core.ax");
  await keyboard.press("F5");
  await vscode.quickInput.getByText("Debug step draft").waitFor();
  await vscode.screenshot("debug-from-a-library");
  await keyboard.press("Escape");

  const other = join(vscode.folder, "../other");
  for (const folder of [".git", "tools"]) mkdirSync(join(other, folder), { recursive: true });
  writeFileSync(join(other, "policy.json"), '{ "default_allow": true }');
  writeFileSync(join(other, "tools/lone.ax"), "fn main() -> Int !{time.now} { time_now() }");
  await vscode.open(join(other, "tools/lone.ax"));
  await vscode.lens("Debug").click();
  await expect.poll(vscode.debugConsole).toContain("Result: 1700000000000");
});
