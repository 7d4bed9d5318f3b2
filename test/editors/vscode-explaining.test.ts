import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

const json = (value) => JSON.stringify(value, null, 2);
const allowing = (...names) => ({
  default_allow: false,
  rules: Object.fromEntries(names.map((name) => [name, { allow: true, budget: 0 }])),
});

/** The cursor goes just inside the first `text` of the file. */
async function goInto(vscode, files, path, text) {
  const lines = files[path].split("\n");
  const line = lines.findIndex((each) => each.includes(text));
  await vscode.open(path);
  await vscode.goTo(line + 1, lines[line].indexOf(text) + 2);
}

test("findings, Why, hovers and the graph each give the route or the verdict of the place in question", async () => {
  const files = {
    "workflow.json": json({
      steps: [
        { id: "first", source: "first.ax", capabilities: ["net.fetch"] },
        { id: "sec`ond", source: "second.ax", capabilities: ["net.fetch", "random"] },
        { id: "lost", source: "lost.ax" },
      ],
    }),
    "policy.json": json({ ...allowing("net.fetch", "random"), net_policy: { allowed_domains: ["good.example"] } }),
    "first.ax": `import "dice"
fn main() -> String !{net.fetch, random} { if roll() > 3 { net_fetch("https://good.example/") } else { "" } }
fn spare() -> Int !{time.now} { time_now() }
`,
    "second.ax": 'fn main() -> String !{net.fetch} {\n    net_fetch("https://bad.example/")\n}\n',
    "libs/dice/package.ax.json": json({ name: "dice", required_capabilities: [] }),
    "libs/dice/src/core.ax":
      "fn roll() -> Int !{random} { throw_one() }\nfn throw_one() -> Int !{random} { random_int(1, 6) }\n",
  };
  const vscode = await openWindow({ files });
  const { page, webview: graph } = vscode;
  await vscode.command("View: Focus Problems");
  await expect.poll(vscode.problems).toContain("manifest-capability-missing");
  await vscode.command("View: Toggle Maximized Panel");
  await expect.poll(vscode.problems).toMatch(/core\.ax.*throw_one.*core\.ax.*random_int/s);
  await vscode.screenshot("findings-with-their-routes");
  await vscode.command("View: Toggle Panel Visibility");

  for (const [path, text, first] of [
    ["policy.json", "net.fetch", "first"],
    ["first.ax", "spare", "spare"],
    ["workflow.json", 'net.fetch",', "sec`ond"],
  ]) {
    await goInto(vscode, files, path, text);
    await vscode.command("Boruna: Why Is This Capability Needed?");
    await vscode.quickInput.getByText(/^Why .* is needed/).waitFor();
    await expect.poll(() => vscode.quickInput.locator(".monaco-list-row").first().innerText()).toContain(first);
    await vscode.screenshot(`why-in-${path}`);
    await page.keyboard.press("Escape");
  }

  await goInto(vscode, files, "second.ax", "net_fetch");
  const hover = await vscode.hover();
  expect(hover).toMatch(/bad\.example/);
  expect(hover).not.toContain("Allowed");
  await vscode.screenshot("hover-on-a-refused-host");
  await page.keyboard.press("Escape");

  await goInto(vscode, files, "workflow.json", 'net.fetch",');
  const routes = await vscode.hover();
  expect(routes).toContain("sec`ond");
  expect(routes.match(/calls net_fetch/g)).toHaveLength(1);
  await vscode.screenshot("hover-on-a-listed-capability");
  await page.keyboard.press("Escape");

  await vscode.command("Boruna: Show Workflow Graph");
  const card = (id) => graph.locator(".step", { has: graph.getByRole("button", { name: id, exact: true }) });
  await card("first").getByLabel("random: denied").waitFor();
  await card("sec`ond").getByLabel("net.fetch: denied").waitFor();
  expect(await card("lost").innerText()).not.toContain("pure");
  await vscode.screenshot("graph-verdicts");
});

test("a spent max_calls, a policy that has moved and a polling loop each have a way out", async () => {
  const step = { source: "ask.ax", capabilities: ["net.fetch"] };
  const vscode = await openWindow({
    files: {
      "workflow.json": json({ steps: [{ ...step, id: "ask", budget: { max_calls: 1 } }] }),
      "ask.ax":
        'fn main() -> String !{net.fetch} {\n    net_fetch("https://a.example/") ++ net_fetch("https://b.example/")\n}\n',
      "poll.ax": 'fn main() !{net.fetch} {\n    while net_fetch("https://a.example/") != "done" {}\n}\n',
      "policy.json": json(allowing("net.fetch")),
    },
  });
  const { page, folder } = vscode;
  await vscode.open("ask.ax");
  await vscode.lens("Run step ask").click();
  await vscode.lens("Raise").waitFor();
  await vscode.screenshot("run-past-max-calls");

  await vscode.open("poll.ax");
  await vscode.lens("Run file").click();
  await expect.poll(vscode.marks).toMatch(/demo: this loop/);
  await vscode.lens("Start a demo.json").waitFor();
  await vscode.screenshot("run-polling");

  await vscode.policyStatus.click();
  await vscode.quickInput.getByText("policy.json", { exact: true }).click();
  await page.locator(".explorer-folders-view").getByText("policy.json").click();
  await vscode.until(page.locator(".explorer-folders-view input:focus"), () => page.keyboard.press("F2"));
  await page.keyboard.type("strict\n");
  await vscode.policyStatus.filter({ hasText: "strict.json" }).waitFor();

  renameSync(join(folder, "strict.json"), join(folder, "moved.json"));
  await vscode.open("ask.ax");
  await vscode.lens("Run step ask").click();
  await vscode.lens("Choose a policy").waitFor();
  expect(await vscode.notification("does not exist").count()).toBe(0);
  await vscode.screenshot("run-without-its-policy");
});
