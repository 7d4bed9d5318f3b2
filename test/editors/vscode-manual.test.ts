import { expect, test } from "vitest";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

const isInView = (element) => Math.abs(element.getBoundingClientRect().top) < 200;

test("the extension's page shows the README, whose links lead into the manual", async () => {
  const vscode = await openWindow({});
  await vscode.page.getByRole("tab", { name: /^Extensions/ }).click();
  await vscode.page.locator(".extension-list-item", { hasText: "Boruna .ax" }).first().click();
  const page = vscode.webview;
  await page.getByText("Boruna: Open Manual").first().waitFor();
  await vscode.screenshot("extension-page");
  expect(await page.locator("img, a:not([href], [id])").count()).toBe(0);

  await page.getByRole("link", { name: "Tutorial", exact: true }).first().click();
  await expect.poll(() => page.locator("#manual--tutorial").evaluate(isInView)).toBe(true);
  await vscode.screenshot("extension-page-tutorial");
});

test("Open Manual shows the README with its picture, and follows a link to a page with pictures", async () => {
  const vscode = await openWindow({});
  const page = vscode.webview;
  const widthOfPicture = () =>
    page
      .locator("img")
      .first()
      .evaluate((picture) => picture.naturalWidth);
  await vscode.command("Boruna: Open Manual");
  await expect.poll(widthOfPicture).toBeGreaterThan(1000);
  await vscode.screenshot("manual");

  await page.getByRole("link", { name: "VS Code", exact: true }).click();
  await page.getByRole("heading", { name: "Following data" }).waitFor();
  await expect.poll(widthOfPicture).toBeGreaterThan(1000);
});
