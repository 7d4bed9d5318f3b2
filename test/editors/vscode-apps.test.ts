import { expect, test } from "vitest";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

test("an app takes messages, performs effects, steps back and follows edits, and its text stays text", async () => {
  const vscode = await openWindow({ example: "weather-app" });
  await vscode.open("app.ax");
  await vscode.lens("Run app").click();
  const panel = vscode.webview;
  const [view, state] = ["View", "State"].map((name) => panel.getByRole("region", { name }));
  const history = panel.getByRole("listbox", { name: "History" });
  const send = async (text) => {
    await panel.getByLabel("Message").pressSequentially(text);
    await panel.getByLabel("Message").press("Enter");
  };

  await view.getByText('"Weather"').waitFor();
  await send("look_up:Oslo");
  await view.getByText('"Asking about Oslo"').waitFor();
  await panel.getByLabel("Perform effects").check();
  await state.getByText('"Oslo: snow, -3 °C"').waitFor();
  await send("look_up:<img src=x>");
  await view.getByText('"<img src=x>: sun, 21 °C"').waitFor();
  expect(await panel.locator("img").count()).toBe(0);
  await vscode.screenshot("app");

  await history.getByRole("option", { name: /^1 / }).click();
  await state.getByText('city: "Oslo"').waitFor();
  await send("clear");
  await history.getByRole("option", { name: "3 clear" }).waitFor();
  expect(await history.getByRole("option").count()).toBe(4);

  await vscode.page.locator(".view-line", { hasText: "type State" }).first().click();
  await vscode.goTo(42, 1);
  await vscode.page.keyboard.insertText("while true { }\n");
  await panel.getByRole("alert").getByText("“look_up:Oslo” failed").waitFor();
  await vscode.screenshot("app-endless");
  await vscode.command("File: Revert File");
  await history.getByRole("option", { name: "3 clear" }).waitFor();
});
