import { expect, test } from "vitest";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

const PRICE = `type Bill { customer: String, cents: Int, notes: List<String> }

fn bill(cents: Int) -> Bill {
    let off = cents / 10
    if cents < 0 {
        return Bill { customer: "", cents: 0, notes: [] }
    }
    Bill { customer: "Example Shop", cents: cents - off, notes: ["a tenth off"] }
}
`;
const PRICE_TEST = `fn test_right() {
    assert_eq(bill(100).cents, 90)
}

fn test_wrong() {
    assert_eq(bill(200), Bill { customer: "Example Shop", cents: 170, notes: ["a tenth off"] })
}
`;

test("the Test Explorer runs, debugs and covers a failing test", async () => {
  const vscode = await openWindow({ files: { "price.ax": PRICE, "price_test.ax": PRICE_TEST } });
  const { page } = vscode;
  const row = (name) => page.locator(".test-explorer .monaco-list-row", { hasText: name });
  const act = async (name, action) => {
    await page.keyboard.press("Escape");
    await vscode.command("Focus on Test Explorer View");
    await row(name).hover();
    await row(name).getByRole("button", { name: action }).click();
  };
  await vscode.open("price_test.ax");
  await vscode.editor.locator(".testing-run-glyph").first().waitFor();
  await vscode.command("Focus on Test Explorer View");
  await row("price_test.ax").waitFor();
  if (!(await row("test_wrong").isVisible())) await row("price_test.ax").locator(".monaco-tl-twistie").click();

  await act("test_wrong", /^Run Test$/);
  await row("test_wrong").locator(".codicon-testing-failed-icon").waitFor();
  await vscode.until(page.locator(".test-output-peek .monaco-diff-editor .char-insert"), () =>
    vscode.command("Test: Peek Output"),
  );
  await vscode.screenshot("test-diff");

  await act("test_wrong", /^Debug Test$/);
  const variables = async () => (await page.locator(".debug-variables .monaco-list-row").allTextContents()).join();
  await page.locator(".exception-widget", { hasText: "They first differ at `.cents`: 180, not 170." }).waitFor();
  await vscode.screenshot("test-debug");
  await vscode.open("price.ax");
  await vscode.goTo(5, 5);
  await page.keyboard.press("F9");
  await page.locator(".debug-toolbar .codicon-debug-continue").click();
  await page.locator(".debug-toolbar").waitFor({ state: "hidden" });
  await act("test_wrong", /^Debug Test$/);
  await expect.poll(variables).toMatch(/cents.*200.*off.*20/);
  await page.locator(".debug-toolbar .codicon-debug-stop").click();
  await page.locator(".debug-toolbar").waitFor({ state: "hidden" });

  await act("test_wrong", /with Coverage$/);
  await page.locator(".monaco-list-row", { hasText: "75.00%" }).first().waitFor();
  await vscode.open("price.ax");
  await vscode.editor.locator(".coverage-deco-gutter.coverage-deco-miss").first().waitFor({ state: "attached" });
  await vscode.screenshot("test-coverage");
});
