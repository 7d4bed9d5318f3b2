import { expect, test } from "vitest";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode({ trustsAll: false });

test("an untrusted workspace has findings and hovers, and runs nothing until it is trusted", async () => {
  const vscode = await openWindow({ example: "three-mistakes" });
  await vscode.open("steps/stamp.ax");
  await vscode.editor.locator(".squiggly-error").waitFor({ state: "attached" });
  await vscode.lens("Run step stamp").waitFor();
  await vscode.goTo(1, 30);
  expect(await vscode.hover()).toContain("time_now");
  await vscode.page.keyboard.press("Escape");

  const refusal = vscode.notification("Nothing runs in a workspace that is not trusted");
  await vscode.lens("Debug").click();
  await refusal.waitFor();
  await vscode.command("Notifications: Clear All Notifications");
  await refusal.waitFor({ state: "detached" });
  await vscode.lens("Run step stamp").click();
  await refusal.waitFor();
  expect(await vscode.marks()).toBe("");

  await refusal.getByRole("button", { name: "Manage Workspace Trust" }).click();
  await vscode.page
    .locator(".workspace-trust-editor")
    .getByRole("button", { name: /^Trust\b/ })
    .first()
    .click();
  await vscode.page.locator(".workspace-trust-editor.trusted").waitFor();
  await vscode.page.keyboard.press("Escape");
  await vscode.open("steps/stamp.ax");
  await vscode.lens("Run step stamp").click();
  await expect.poll(vscode.marks).toContain("capability denied: time.now");
});
