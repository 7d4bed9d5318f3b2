import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

test("the graph shows steps and verdicts, runs the workflow, leads to the source and follows unsaved edits", async () => {
  const vscode = await openWindow({ example: "ticket-triage" });
  await vscode.open("workflow.json");
  await vscode.lens("Run workflow").waitFor();
  await vscode.command("Boruna: Show Workflow Graph");

  const graph = vscode.webview;
  await graph.getByLabel("db.query: allowed").waitFor();
  expect(await graph.locator(".step").count()).toBe(5);
  // The five edges, and one for the input that `draft` takes from `fetch`.
  expect(await graph.locator("polyline").count()).toBe(6);

  await graph.getByRole("button", { name: "Run workflow" }).click();
  await graph.locator('.step[data-status="completed"]', { hasText: '"urgent"' }).waitFor();

  await graph.getByRole("button", { name: "classify", exact: true }).click();
  await expect.poll(vscode.text).toContain("fn ask_topic");

  await vscode.open("policy.json");
  await vscode.goTo(5, 28);
  await vscode.page.keyboard.press("Control+d");
  await vscode.page.keyboard.insertText("false");
  await graph.getByLabel("db.query: denied").waitFor();
  await graph.locator(".outcome").first().waitFor({ state: "detached" });
});

test("a least-privilege policy settles what the graph could not tell, and names stay text", async () => {
  const id = "<img src=x> [a](command:b)";
  const steps = [
    { id, source: "a.ax", capabilities: ["net.fetch"] },
    { id: "__proto__", source: "b.ax" },
  ];
  const vscode = await openWindow({
    files: {
      "workflow.json": JSON.stringify({ name: "<b>odd</b>", steps }, null, 2),
      "a.ax": 'fn main() -> String !{net.fetch} { net_fetch("https://example.com/a") }',
      "b.ax": "fn main() -> Int { 1 }",
    },
  });
  await vscode.open("workflow.json");
  await vscode.lens("Run workflow").waitFor();
  await vscode.command("Boruna: Show Workflow Graph");

  const graph = vscode.webview;
  await graph.getByLabel("net.fetch: unknown").waitFor();
  expect(await graph.locator("h1, .name").allTextContents()).toEqual(["<b>odd</b>", id, "__proto__"]);

  await graph.getByRole("button", { name: "Policy:" }).click();
  await vscode.pick("Create least-privilege policy");
  await expect
    .poll(() => JSON.parse(readFileSync(join(vscode.folder, "policy.json"), "utf8")))
    .toMatchObject({
      default_allow: false,
      rules: { "net.fetch": { allow: true } },
      net_policy: { allowed_domains: ["example.com"] },
    });
  await graph.getByLabel("net.fetch: allowed").waitFor();
});
