import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { allowing } from "../support/workflows";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();
const json = (value) => JSON.stringify(value, undefined, 2);

const FILES = {
  "policy.json": json(
    allowing(["net.fetch", "db.query"], { net_policy: { allowed_domains: ["a.test"], timeout_ms: 900 } }),
  ),
  "workflow.json": json({
    steps: [
      { id: "load", source: "load.ax", capabilities: ["net.fetch", "db.query"] },
      { id: "gone", source: "gone.ax" },
    ],
  }),
  "load.ax": `fn main() -> String !{net.fetch, time.now} {
    let _now = time_now()
    let page = net_fetch("https://a.test/")
    net_fetch("https://b.test/" ++ page)
}
`,
};

test("the mark, the hover and the graph say which call is refused, and Why works in the policy", async () => {
  const vscode = await openWindow({ files: FILES });
  await vscode.open("load.ax");
  await expect.poll(vscode.text).toMatch(/time_now\(\).*denied\n.*a\.test\/"\)\W*!\{net\.fetch\}\W*\n.*page\).*denied/);
  await vscode.goTo(4, 7);
  expect(await vscode.hover()).toMatch(/Denied\..*the host b\.test is not in/);
  await vscode.screenshot("verdict-hover");

  await vscode.open("policy.json");
  await vscode.goTo(3, 8);
  await vscode.command("Boruna: Why");
  await vscode.quickInput.getByText("Why net.fetch is needed").waitFor();
  await vscode.pick("calls net_fetch");
  await expect.poll(vscode.text).toContain("fn main");

  await vscode.command("Boruna: Show Workflow Graph");
  await vscode.webview.getByLabel("net.fetch: denied").waitFor();
  await vscode.webview.getByText("Its source is missing").waitFor();
  await vscode.screenshot("verdict-graph");
});

test("the least policy keeps its limits and offers to drop what is unused, and a renamed policy has a way out", async () => {
  const vscode = await openWindow({ files: FILES });
  await vscode.open("workflow.json");
  await vscode.policyStatus.click();
  await vscode.pick("Create least-privilege policy");
  await vscode.notification("policy.json exists").getByRole("button", { name: "Replace" }).click();
  await expect.poll(vscode.text).toMatch(/"b\.test".*"timeout_ms": 900/s);
  await vscode.screenshot("least-policy");
  await vscode.notification("db.query").getByRole("button", { name: "Remove Unused" }).click();
  await vscode.open("workflow.json");
  await expect.poll(vscode.text).not.toContain("db.query");
  await vscode.command("File: Save All");
  await expect.poll(() => readFileSync(join(vscode.folder, "policy.json"), "utf8")).toContain("b.test");

  await vscode.policyStatus.click();
  await vscode.pick(/^(?!.*Automatic).*policy\.json.*allows/);
  renameSync(join(vscode.folder, "policy.json"), join(vscode.folder, "strict-policy.json"));
  await vscode.until(vscode.lens("Choose a policy…"), () => vscode.lens("Run workflow").click());
  await vscode.screenshot("renamed-policy");
  await vscode.lens("Choose a policy…").click();
  await vscode.pick("strict-policy.json");
  await vscode.policyStatus.filter({ hasText: "strict-policy.json" }).waitFor();
});
