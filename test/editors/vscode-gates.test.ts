import { expect, test } from "vitest";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

/** Longer than VS Code shows an ordinary notification. */
const NOTIFICATION_LIFE = 16_000;

const steps = [
  { id: "draft", source: "draft.ax" },
  { id: "review", kind: "approval_gate", required_role: "finance" },
  { id: "paid", kind: "external_trigger" },
  { id: "send", source: "send.ax", inputs: { event: "paid.result" } },
];
const files = {
  "workflow.json": JSON.stringify({ name: "refund", steps }, null, 2),
  "draft.ax": 'fn main() -> String { "refund 100" }\n',
  "send.ax": 'fn main() -> String !{step.input} { step_input("event") }\n',
  "boruna.json": '{ "policy": "allow-all" }',
};

test("a gate's question stays with what it is about, a trigger asks for its payload, and no answer outlives its run", async () => {
  const vscode = await openWindow({ files });
  const { page, webview: graph } = vscode;
  const left = page.locator(".editor-group-container").first();
  const lens = (title) => left.locator(".codelens-decoration a").filter({ hasText: title }).first();
  await vscode.open("workflow.json");
  await vscode.lens("Show graph").click();
  await graph.getByRole("button", { name: "Run workflow" }).dblclick({ delay: 60 });

  await lens("Approve").waitFor();
  await page.waitForTimeout(NOTIFICATION_LIFE);
  await lens('draft gave "refund 100"').waitFor();
  await graph.locator(".question", { hasText: /by finance.*refund 100/s }).waitFor();
  expect(await vscode.notification("waits for approval").count()).toBe(1);
  await vscode.screenshot("gate-waiting");

  await lens("Approve").click();
  await vscode.quickInput.getByText("The payload for paid").waitFor();
  await page.keyboard.type('{"amount": ');
  await vscode.quickInput.getByText("This is not JSON yet").waitFor();
  await page.keyboard.press("Escape");
  await lens("Give the payload").click();
  await vscode.quickInput.locator("input:focus").waitFor();
  await page.keyboard.type('{"amount": 73}');
  await vscode.screenshot("trigger-payload");
  await page.keyboard.press("Enter");
  await graph.locator('.step[data-status="completed"]', { hasText: /^send.*73/s }).waitFor();

  await lens("Run workflow").click();
  await graph.getByRole("button", { name: "Reject" }).click();
  await vscode.runStatus.filter({ hasText: "failed" }).waitFor();
  await lens("Approve").waitFor({ state: "detached" });
  await vscode.command("Notifications: Show Notifications");
  expect(
    await page.locator(".notifications-center .notification-list-item", { hasText: /refund|Run again/ }).count(),
  ).toBe(0);
  await vscode.screenshot("gate-rejected");
  await page.keyboard.press("Escape");

  await lens("Run workflow").click();
  await vscode.notification("waits for approval").getByText("Approve", { exact: true }).click();
  await expect.poll(() => vscode.quickInput.locator("input").inputValue()).toBe('{"amount": 73}');
});
