import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

test("an allowed step shows its value and calls, until an edit makes them stale", async () => {
  const vscode = await openWindow({ example: "ticket-triage" });
  await vscode.open("steps/classify.ax");
  await vscode.lens("Run step classify").click();

  await expect.poll(vscode.marks).toContain("returned Urgency::Urgent");
  await expect.poll(vscode.marks).toContain("demo: llm.call -> Topic::Outage (from demo.json)");
  await expect.poll(vscode.runLog).toMatch(/\[llm\.call\] -> Topic::Outage/);
  await vscode.screenshot("run-completed");

  await vscode.goTo(2, 1);
  await vscode.page.keyboard.type("// A remark.");
  await expect.poll(vscode.marks).toBe("");
});

test("a denied step goes to the call, names the policy, and runs again with allow-all", async () => {
  const vscode = await openWindow({ example: "three-mistakes" });
  await vscode.open("steps/forecast.ax");
  await vscode.lens("Run step forecast").click();

  await expect.poll(vscode.text).toContain("weather.example.com");
  await expect.poll(vscode.marks).toMatch(/demo: capability denied: net.fetch.*policy/);
  await vscode.lens("Run again with allow-all (demo)").waitFor();
  await vscode.screenshot("run-denied");

  await vscode.runStatus.filter({ hasText: "failed" }).click();
  await vscode.pick("Run again with allow-all (demo)");
  await expect.poll(vscode.marks).toContain("demo: net.fetch ->");
  await vscode.lens("Run again").waitFor({ state: "detached" });
  await vscode.runStatus.filter({ hasText: "completed" }).waitFor();
  expect(await vscode.notification("denied").count()).toBe(0);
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
  await expect.poll(vscode.runLog).toContain("capability denied: net.fetch");
  // The failed call's file opens after the log, and taking the focus would close the list of policies.
  await vscode.lens("Run again with allow-all").waitFor();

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
  expect(await vscode.runLog()).not.toContain("error");
});

test("a new workflow runs", async () => {
  const vscode = await openWindow({ files: { "notes.txt": "" } });
  async function createWorkflow() {
    await vscode.command("Boruna: New Workflow");
    await vscode.quickInput.getByText("The workflow and its folder take this name.").waitFor();
    await vscode.page.keyboard.press("Enter");
  }

  await createWorkflow();
  await vscode.lens("Run workflow").click();
  await expect.poll(vscode.runLog).toContain("Bees know their numbers");

  await createWorkflow();
  await vscode.quickInput.getByText("my-workflow exists already").waitFor();
});

test("a run's calls start a demo.json", async () => {
  const vscode = await openWindow({
    files: {
      "ask.ax": 'fn main() -> String !{llm.call} { llm_call("Hello", "box/small") }\n',
      "policy.json": '{ "default_allow": true }',
    },
  });
  await vscode.open("ask.ax");
  await vscode.lens("Run file").click();
  await vscode.lens("Start a demo.json").click();
  await expect.poll(vscode.text).toContain('"result"');
  await expect.poll(() => readFileSync(join(vscode.folder, "demo.json"), "utf8")).toContain("llm.call");
});

test("a one-line main shows its call and its value, and failures say what really happened", async () => {
  const vscode = await openWindow({
    files: {
      "line.ax": "fn main() -> Int !{time.now} { time_now() }\n",
      "deep.ax": "fn down(n: Int) -> Int { 1 + down(n + 1) }\nfn main() -> Int { down(0) }\n",
      "ask.ax": 'fn main() -> String !{llm.call} {\n    llm_call("Hello", "box/small")\n}\n',
      "demo.json": JSON.stringify({ "llm.call": [{ error: "overloaded" }] }),
      "boruna.json": '{ "policy": "allow-all" }',
    },
  });
  for (const [name, shown, expected] of [
    ["line", vscode.marks, /time.now -> \d+ \(stock answer\) · returned \d+/],
    ["deep", vscode.runLog, /and 9\d{3} more frames/],
    ["ask", vscode.runLog, /\[llm.call\] failed: overloaded/],
  ]) {
    await vscode.open(`${name}.ax`);
    await vscode.lens("Run file").click();
    await expect.poll(shown).toMatch(expected);
    await vscode.screenshot(`run-${name}`);
  }
});

test("the walkthrough leaves the policy's status item in view", async () => {
  const vscode = await openWindow({ example: "ticket-triage" });
  await vscode.until(vscode.page.getByText("Keep the policy small"), async () => {
    await vscode.command("Welcome: Open Walkthrough");
    await vscode.pick("Get started with Boruna");
  });
  await vscode.page.getByText("Keep the policy small").click();
  await vscode.policyStatus.click();
  await vscode.pick("deny-all");
  await vscode.policyStatus.filter({ hasText: "deny-all" }).waitFor();
  await vscode.screenshot("walkthrough");
});

test("a demo.json started from a run answers after both answers are edited, and takes later calls", async () => {
  const source = `fn main() -> String !{net.fetch, llm.call, fs.read} {
    let page = net_fetch("https://a.example/")
    let gist = llm_call(page, "box/small")
    if gist == "mine" { fs_read("a.txt") } else { "other" }
}
`;
  const vscode = await openWindow({ files: { "ask.ax": source, "boruna.json": '{ "policy": "allow-all" }' } });
  await vscode.open("ask.ax");
  await vscode.lens("Run file").click();
  await vscode.lens("Start a demo.json").click();
  await expect.poll(vscode.text).toContain('"result"');

  const demo = JSON.parse(readFileSync(join(vscode.folder, "demo.json"), "utf8"));
  demo["net.fetch"][0].result = "my page";
  demo["llm.call"][0].result = "mine";
  demo["fs.read"] = [{ args: ["b.txt"], result: "never asked for" }];
  writeFileSync(join(vscode.folder, "demo.json"), JSON.stringify(demo, null, 2));
  await expect.poll(vscode.text).toContain("my page");
  await vscode.open("ask.ax");
  await vscode.lens("Run file").click();
  await expect.poll(vscode.marks).toMatch(/llm.call -> \\"mine\\" \(from demo.json\)/);
  await expect.poll(vscode.marks).toMatch(/fs.read -> .* \(stock answer\)/);
  await expect.poll(vscode.runLog).toContain("No call took the `fs.read` answer");
  await vscode.lens("Add these calls to demo.json").waitFor();
  await vscode.screenshot("run-who-answered");
  await vscode.lens("Add these calls to demo.json").click();
  await expect.poll(vscode.text).toContain("mock file content");
});
