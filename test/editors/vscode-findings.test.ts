import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

test("a finding of each kind shows before any file is opened, and its code leads to the rule's page", async () => {
  const vscode = await openWindow({ example: "three-mistakes" });
  await vscode.command("View: Focus Problems");
  for (const rule of ["undeclared-capability", "policy-denies", "manifest-capability-missing"]) {
    await expect.poll(vscode.problems).toContain(rule);
  }

  await vscode.page.locator(".markers-panel a", { hasText: "policy-denies" }).first().click();
  const heading = vscode.webview.getByRole("heading", { name: "policy-denies", exact: true });
  await expect.poll(() => heading.evaluate((node) => Math.abs(node.getBoundingClientRect().top))).toBeLessThan(200);
  await vscode.webview
    .locator("p > code:only-child", { hasText: "workflow.json" })
    .first()
    .waitFor({ state: "attached" });
  await vscode.webview.locator("pre .hljs-keyword", { hasText: "fn" }).first().waitFor({ state: "attached" });
  await vscode.screenshot("rule-page");

  await vscode.page.locator(".markers-panel a", { hasText: "undeclared-capability" }).first().click();
  const next = vscode.webview.getByRole("heading", { name: "undeclared-capability", exact: true });
  await expect.poll(() => next.evaluate((node) => Math.abs(node.getBoundingClientRect().top))).toBeLessThan(200);
  expect(await vscode.page.locator(".tab", { hasText: "rules.md" }).count()).toBe(1);
  await vscode.screenshot("second-rule-page");
});

test("a quick fix declares the capability, and the finding goes", async () => {
  const vscode = await openWindow({ example: "three-mistakes" });
  await vscode.open("steps/stamp.ax");
  const squiggles = vscode.editor.locator(".squiggly-error");
  await squiggles.waitFor({ state: "attached" });

  await vscode.goTo(7, 8);
  const fix = vscode.page.locator(".action-widget .monaco-list-row", { hasText: "time.now" });
  await vscode.until(fix, () => vscode.page.keyboard.press("Control+."));
  await vscode.page.keyboard.press("Enter");
  await expect.poll(vscode.text).toContain("fn main() -> Int !{time.now} {");
  await squiggles.waitFor({ state: "detached" });
});

test("fix-all repairs a whole chain of callers", async () => {
  const source = "fn a() -> Int { time_now() }\nfn b() -> Int { a() }\nfn main() -> Int { b() }\n";
  const vscode = await openWindow({ files: { "chain.ax": source } });
  await vscode.open("chain.ax");
  await vscode.editor.locator(".squiggly-error").waitFor({ state: "attached" });
  await vscode.command("Boruna: Fix All");
  await expect.poll(vscode.text).toContain("fn main() -> Int !{time.now}");
  await vscode.page.keyboard.press("Control+s");
  await expect
    .poll(() => readFileSync(join(vscode.folder, "chain.ax"), "utf8"))
    .toBe(source.replaceAll("Int {", "Int !{time.now} {"));
});

test("a capability explains itself in source and in JSON, and its route leads to the call", async () => {
  const vscode = await openWindow({ example: "ticket-triage" });
  await vscode.open("workflow.json");
  await vscode.lens("Run workflow").waitFor();
  expect(await vscode.page.locator('[id="status.editor.mode"]').innerText()).toContain("JSON");
  await vscode.goTo(10, 28);
  expect(await vscode.hover()).toMatch(/net\.fetch.*HTTP.*net_fetch/s);

  await vscode.open("steps/fetch.ax");
  await vscode.lens("Run step fetch").waitFor();
  await vscode.goTo(5, 42);
  expect(await vscode.hover()).toMatch(/net\.fetch.*HTTP.*newest_ticket/s);

  await vscode.command("Boruna: Why Is This Capability Needed?");
  await vscode.pick("core.ax:19:14");
  await expect.poll(vscode.text).toContain("/tickets/newest");
});

test("completion, go to definition and rename work across files", async () => {
  const vscode = await openWindow({ example: "ticket-triage" });
  const { keyboard } = vscode.page;
  await vscode.open("steps/classify.ax");
  await vscode.lens("Run step classify").waitFor();

  await vscode.goTo(15, 100);
  await keyboard.type("\nlet sender = ticket.acc");
  await vscode.until(vscode.page.locator(".suggest-widget .monaco-list-row.focused", { hasText: "account" }), () =>
    keyboard.press("Control+Space"),
  );
  await keyboard.press("Tab");
  await expect.poll(vscode.text).toContain("= ticket.account");

  await vscode.goTo(14, 19);
  await keyboard.press("F12");
  await expect.poll(vscode.text).toContain("type Ticket {");

  await vscode.until(vscode.page.locator(".rename-box input:focus"), () => keyboard.press("F2"));
  await vscode.page.locator(".rename-box input").fill("Case");
  await keyboard.press("Enter");
  await expect.poll(vscode.text).toContain("type Case {");
  await vscode.open("steps/draft.ax");
  await expect.poll(vscode.text).toContain("fn main(ticket: Case,");
});
