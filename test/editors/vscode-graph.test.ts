import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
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
  expect(await graph.locator(".step").count()).toBe(6);
  // The six edges, and one for each input that `draft` and `reply` take from further back.
  expect(await graph.locator("polyline").count()).toBe(10);

  await graph.getByRole("button", { name: "Run workflow" }).click();
  await graph.locator('.step[data-status="completed"]', { hasText: "Urgency::Urgent" }).waitFor();
  await graph.getByRole("button", { name: "Approve" }).click();
  await graph.locator('.step[data-status="completed"]', { hasText: "reply_id: 1" }).waitFor();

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

const REGIONS = ["emea", "apac", "latam", "north_america", "africa", "nordics", "oceania"];
const STAGES = ["validate", "normalize", "deduplicate", "publish"];

/** Thirty steps, seven abreast, whose names differ only at their ends. */
function wideWorkflow() {
  const idOf = (stage, region) => `${stage}_customer_records_for_${region}`;
  const steps = [
    { id: "load_all_customer_records" },
    ...STAGES.flatMap((stage, index) =>
      REGIONS.map((region) => ({
        id: idOf(stage, region),
        depends_on: [index ? idOf(STAGES[index - 1], region) : "load_all_customer_records"],
      })),
    ),
    { id: "report", depends_on: REGIONS.map((region) => idOf("publish", region)) },
  ];
  return JSON.stringify({ name: "customers", steps: steps.map((step) => ({ ...step, source: "one.ax" })) }, null, 2);
}

test("a large graph opens fitted with whole names, zooms and pans, and outlasts a reload and a rename", async () => {
  const vscode = await openWindow({
    files: { "sync/workflow.json": wideWorkflow(), "sync/one.ax": "fn main() -> Int { 1 }" },
  });
  const { page, webview: graph, folder } = vscode;
  await vscode.open("sync/workflow.json");
  await vscode.lens("Show graph").click();
  const first = graph.locator(".step").first();
  const inView = () =>
    graph
      .locator(".step")
      .evaluateAll(
        (cards) =>
          cards
            .map((card) => card.getBoundingClientRect())
            .filter((box) => box.left >= 0 && box.top >= 0 && box.right <= innerWidth && box.bottom <= innerHeight)
            .length,
      );
  await expect.poll(inView).toBe(30);
  const isCut = (name) => name.scrollWidth > name.clientWidth || name.scrollHeight > name.clientHeight;
  for (const name of await graph.locator(".name").all()) expect(await name.evaluate(isCut)).toBe(false);
  await vscode.screenshot("graph-fitted");

  const fitted = await first.boundingBox();
  await page.mouse.move(fitted.x + 5, fitted.y + 5);
  await page.keyboard.down("Control");
  for (let turn = 0; turn < 3; turn++) await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await expect.poll(async () => (await first.boundingBox()).width).toBeGreaterThan(fitted.width * 1.8);
  const zoomed = await first.boundingBox();
  await page.mouse.down();
  await page.mouse.move(fitted.x + 25, fitted.y + 105, { steps: 4 });
  await page.mouse.up();
  await expect.poll(async () => Math.round((await first.boundingBox()).y - zoomed.y)).toBe(100);
  await vscode.screenshot("graph-zoomed");

  await vscode.reload();
  await expect.poll(async () => Math.round((await first.boundingBox()).y - zoomed.y)).toBe(100);
  await graph.getByRole("button", { name: "Zoom in" }).click();
  await page.keyboard.press("0");
  await expect.poll(inView).toBe(30);

  await page.locator(".explorer-folders-view").getByText("sync", { exact: true }).click();
  await vscode.until(page.locator(".explorer-folders-view input:focus"), () => page.keyboard.press("F2"));
  await page.keyboard.type("nightly\n");
  await expect.poll(() => existsSync(join(folder, "nightly"))).toBe(true);
  writeFileSync(join(folder, "nightly/workflow.json"), wideWorkflow().replace("customers", "renamed"));
  await page.locator(".tab", { hasText: "Graph: renamed" }).waitFor();

  renameSync(join(folder, "nightly"), join(folder, "weekly"));
  writeFileSync(join(folder, "weekly/one.ax"), "fn main() -> Int !{time.now} { time_now() }");
  await graph.getByLabel("time.now: denied").first().waitFor();
  await vscode.screenshot("graph-after-rename");

  const steps = Array.from({ length: 1001 }, (_, index) => ({ id: `s${index}`, source: "one.ax" }));
  writeFileSync(join(folder, "weekly/workflow.json"), JSON.stringify({ steps }));
  await graph.getByText("has 1001 steps").waitFor();
});
