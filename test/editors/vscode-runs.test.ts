import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

test("an allowed step shows its value and calls, until an edit makes them stale", async () => {
  const vscode = await openWindow({ example: "ticket-triage" });
  await vscode.open("steps/classify.ax");
  await vscode.lens("Run step classify").click();

  await expect.poll(vscode.marks).toContain('demo: returned \\"urgent\\"');
  await expect.poll(vscode.marks).toContain('demo: llm.call → \\"Outage\\"');
  await expect.poll(vscode.runLog).toMatch(/allowed +llm\.call/);

  await vscode.goTo(2, 1);
  await vscode.page.keyboard.type("// A remark.");
  await expect.poll(vscode.marks).toBe("");
});

test("a denied step goes to the call, names the policy, and runs again with allow-all", async () => {
  const vscode = await openWindow({ example: "three-mistakes" });
  await vscode.open("steps/forecast.ax");
  await vscode.lens("Run step forecast").click();

  const denial = vscode.notification("capability denied: net.fetch");
  expect(await denial.innerText()).toContain("policy");
  await expect.poll(vscode.text).toContain("weather.example.com");
  await expect.poll(vscode.marks).toContain("demo: capability denied: net.fetch");

  await vscode.lens("Run again with allow-all (demo)").waitFor();

  await denial.getByRole("button", { name: "Run again with allow-all (demo)" }).click();
  await expect.poll(vscode.marks).toContain("demo: net.fetch →");
  await vscode.lens("Run again").waitFor({ state: "detached" });
});

test("the chosen policy decides findings and runs, and outlasts a restart", async () => {
  const vscode = await openWindow({ example: "ticket-triage" });
  await vscode.open("workflow.json");
  await vscode.lens("Policy: policy.json").click();
  await vscode.pick("deny-all");
  await vscode.lens("Policy: deny-all").waitFor();
  await vscode.editor.locator(".squiggly-error").first().waitFor({ state: "attached" });

  await vscode.command("Boruna: Restart Language Server");
  await vscode.open("steps/fetch.ax");
  await vscode.command("Boruna: Run Step, File or Workflow");
  await vscode.notification("capability denied: net.fetch").waitFor();

  await vscode.policyStatus.filter({ hasText: "deny-all" }).click();
  await vscode.pick("allow-all");
  await vscode.policyStatus.filter({ hasText: "allow-all" }).waitFor();
});

test("a long run shows progress and can be cancelled", async () => {
  const source = `fn main() -> Int {
    let mut text = "x"
    while __builtin_string_len(text) < 4000000 { text = text ++ text }
    let mut total = 0
    while true { total = total + list_len(__builtin_string_split(text, "x")) }
    total
}
`;
  const vscode = await openWindow({ files: { "slow.ax": source } });
  await vscode.open("slow.ax");
  await vscode.lens("Run file").click();
  await vscode.notification("Running slow.ax").getByRole("button", { name: "Cancel" }).click();
  await expect.poll(vscode.runLog).toContain("cancelled");
});

test("a new workflow runs, and its calls start a demo.json", async () => {
  const vscode = await openWindow({ files: { "notes.txt": "" } });
  async function createWorkflow() {
    await vscode.command("Boruna: New Workflow");
    await vscode.quickInput.getByText("The workflow and its folder take this name.").waitFor();
    await vscode.page.keyboard.press("Enter");
  }

  await createWorkflow();
  await vscode.lens("Run workflow").click();

  await vscode.page.locator(".notification-toast").getByRole("button", { name: "demo.json" }).click();
  await expect.poll(vscode.text).toContain('"result"');
  await expect.poll(() => readFileSync(join(vscode.folder, "my-workflow/demo.json"), "utf8")).toContain("llm.call");

  await createWorkflow();
  await vscode.quickInput.getByText("my-workflow exists already").waitFor();
});
