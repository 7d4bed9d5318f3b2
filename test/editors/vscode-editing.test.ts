import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

/** At this pace a list has opened before the next key, as it has for a person. */
const TYPING = { delay: 180 };
const LIBRARY = "libs/acme-helpdesk/src/core.ax";

const saved = ({ folder }, path) => readFileSync(join(folder, path), "utf8");
const suggestion = ({ page }, text) =>
  page.locator(".suggest-widget.visible .monaco-list-row.focused", { hasText: text });

/** Types, and gives a list that would open the time to do so before the key is pressed. */
async function typeThen({ page }, text, key) {
  await page.keyboard.type(text, TYPING);
  await page.waitForTimeout(700);
  await page.keyboard.press(key);
}

test("typing meets completions only where they help", async () => {
  const vscode = await openWindow({ files: { "a.ax": "fn main() !{llm.call} {\n    \n}\n" } });
  const { page } = vscode;
  await vscode.open("a.ax");
  await vscode.lens("Run file").waitFor();
  await vscode.goTo(2, 5);

  await page.keyboard.type("let m", TYPING);
  await suggestion(vscode, "mut").waitFor();
  await vscode.screenshot("let-offers-mut");
  await page.keyboard.press("Tab");
  await page.keyboard.type(" reply = llm_ca", TYPING);
  await suggestion(vscode, "llm_call").waitFor();
  await page.keyboard.press("Tab");
  await page.locator(".parameter-hints-widget.visible", { hasText: "prompt" }).waitFor();
  await vscode.screenshot("signature-after-a-completed-call");

  await page.keyboard.press("Delete");
  await typeThen(vscode, '"Summarize it', "Tab");
  await page.keyboard.press("Delete");
  await typeThen(vscode, '"io', "Tab");
  await typeThen(vscode, "\n// The type", "Enter");
  await typeThen(vscode, 'let kind = "the type', "Enter");
  await vscode.screenshot("no-snippet-in-a-string");
  const lines = (await vscode.text()).split("\n").map((line) => line.trim());
  expect(lines[1].replace(/^let mut reply(: String)?/, "")).toMatch(/^ = llm_call\("Summarize it", "io"\)/);
  expect(lines.slice(2, 6)).toEqual(["// The type", expect.stringMatching(/^let kind.* = "the type$/), '"', "}"]);

  await page.keyboard.press("Control+End");
  await page.keyboard.type("fncon", TYPING);
  await suggestion(vscode, "fncontract").waitFor();
  await page.keyboard.press("Tab");
  await expect.poll(vscode.text).toContain("ensures result >= 0 {\n    value\n}");
});

test("a brace gets its partner and Enter indents the body", async () => {
  const vscode = await openWindow({ files: { "a.ax": "fn main() {}\n" } });
  await vscode.open("a.ax");
  await vscode.lens("Run file").waitFor();
  await vscode.page.keyboard.press("Control+End");
  await typeThen(vscode, "\nfn now() !{time.now} {", "Enter");
  await expect.poll(vscode.text).toBe("fn main() {}\n\nfn now() !{time.now} {\n    \n}");
});

test("an empty workflow and an empty policy in an empty folder are offered a whole file", async () => {
  const vscode = await openWindow({ files: { "workflow.json": "", "policy.json": "" } });
  const { keyboard } = vscode.page;
  await vscode.open("policy.json");
  await vscode.until(suggestion(vscode, "policy.json"), () => keyboard.press("Control+Space"));
  await keyboard.press("Tab");
  await vscode.until(suggestion(vscode, "net.fetch"), () => keyboard.type('"net', TYPING));
  await keyboard.press("Tab");
  await expect.poll(vscode.text).toMatch(/"default_allow": false.*"net\.fetch": \{ "allow"/s);

  await vscode.open("workflow.json");
  await vscode.until(suggestion(vscode, "workflow.json"), () => keyboard.press("Control+Space"));
  await keyboard.press("Tab");
  await typeThen(vscode, "digest", "Tab");
  await keyboard.type("fetch", TYPING);
  await expect.poll(vscode.text).toMatch(/"name": "digest".*"fetch": \{.*"steps\/fetch\.ax"/s);
  await vscode.lens("Run workflow").waitFor();
  await vscode.screenshot("skeleton-of-a-workflow");
});

test("Fix All mends every file that a new capability reaches, and one undo takes it all back", async () => {
  const vscode = await openWindow({ example: "ticket-triage" });
  const { keyboard } = vscode.page;
  await vscode.open(LIBRARY);
  const line = saved(vscode, LIBRARY)
    .split("\n")
    .findIndex((each) => each.includes("net_fetch("));
  await vscode.goTo(line + 1, 5);
  await keyboard.type("let roll = random_int(1, 6)\n");
  await vscode.editor.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await vscode.command("Boruna: Fix All");
  await vscode.notification(/Fixed \d+ findings in \d files/).waitFor();
  const others = ["steps/fetch.ax", "libs/acme-helpdesk/package.ax.json"];
  for (const path of others) await expect.poll(() => saved(vscode, path)).toContain("random");
  await vscode.command("View: Focus Problems");
  await expect.poll(vscode.problems).toContain("step-capability-missing");
  await expect.poll(vscode.problems).not.toMatch(/undeclared-capability|manifest-capability-missing/);
  await vscode.screenshot("fix-all-mends-the-project");

  await vscode.open(LIBRARY);
  await keyboard.press("Control+z");
  await expect.poll(vscode.problems).toContain("undeclared-capability");
  await expect.poll(vscode.problems).toContain("manifest-capability-missing");
  await vscode.open("steps/fetch.ax");
  await expect.poll(vscode.text).toContain("fn main() -> Result<Ticket, String> !{net.fetch} {");
});

test("imports and dependencies follow a library that is renamed, by F2 or in the Explorer", async () => {
  const vscode = await openWindow({ example: "ticket-triage" });
  const { page, folder } = vscode;
  async function isNamed(name) {
    await expect.poll(() => existsSync(join(folder, "libs", name))).toBe(true);
    const dotted = name.replaceAll("-", ".");
    await vscode.open(`libs/${name}/package.ax.json`);
    await expect.poll(vscode.text).toContain(`"name": "${dotted}",`);
    await vscode.command("File: Save All Files");
    await expect.poll(() => saved(vscode, "steps/draft.ax")).toContain(`import "${name}"\n`);
    await expect.poll(() => JSON.parse(saved(vscode, `libs/${name}/package.ax.json`)).name).toBe(dotted);
    await expect
      .poll(() => JSON.parse(saved(vscode, "libs/acme-helpdesk/package.ax.json")).dependencies)
      .toHaveProperty([dotted]);
    await vscode.command("View: Focus Problems");
    await page.locator(".markers-panel", { hasText: "No problems have been detected" }).waitFor();
  }

  await vscode.open("steps/classify.ax");
  await vscode.lens("Run step classify").waitFor();
  await vscode.goTo(1, 12);
  await vscode.until(page.locator(".rename-box input:focus"), () => page.keyboard.press("F2"));
  await page.locator(".rename-box input").fill("acme-support-cases");
  await page.keyboard.press("Enter");
  await isNamed("acme-support-cases");
  await vscode.screenshot("library-renamed-by-f2");

  await page.locator(".explorer-folders-view").getByText("acme-support-cases").first().click();
  await page.keyboard.press("F2");
  await page.locator(".explorer-folders-view input").fill("acme-desk");
  await page.keyboard.press("Enter");
  await page.locator(".monaco-dialog-box .monaco-button", { hasText: "OK" }).click({ timeout: 20_000 });
  await isNamed("acme-desk");
  await vscode.screenshot("library-renamed-in-the-explorer");
});

test("formatting takes a selection, says why it does nothing, and leaves JSON its own formatter", async () => {
  const files = {
    "a.ax": "fn  one()->Int{1}\nfn  two()->Int{2}\nfn main() -> Int { 1 + ) }\n",
    "policy.json": '{"rules":{}}',
  };
  const vscode = await openWindow({ files });
  await vscode.open("a.ax");
  await vscode.editor.locator(".squiggly-error").first().waitFor({ state: "attached" });
  await vscode.goTo(2, 1);
  await vscode.page.keyboard.press("Shift+End");
  await vscode.command("Format Selection");
  await expect.poll(vscode.text).toContain("fn  one()->Int{1}\nfn two() -> Int {\n    2\n}\n");
  await vscode.page.keyboard.press("Control+Shift+i");
  await vscode.notification("line 5 has a syntax error").waitFor();
  await vscode.screenshot("format-selection-and-syntax-error");

  await vscode.open("policy.json");
  // The breadcrumb shows that VS Code's JSON server has started.
  await vscode.goTo(1, 4);
  await vscode.page.locator(".monaco-breadcrumb-item", { hasText: "rules" }).waitFor();
  await vscode.command("Format Document");
  await expect.poll(vscode.text).toContain('    "rules": {}');
});
