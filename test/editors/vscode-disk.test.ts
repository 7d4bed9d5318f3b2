import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useVsCode } from "./use-vscode";

const openWindow = useVsCode();

const LIBRARY = "libs/numbers/src/core.ax";
const FILES = {
  "main.ax": 'import "numbers"\n\nfn main() -> Int { number() }\n',
  [LIBRARY]: "fn number() -> Int { 100 }\n",
};

test("a change in a folder that git has just made again shows in Problems, and is what runs", async () => {
  const vscode = await openWindow({ files: FILES });
  const shell = (script) => execFileSync("sh", ["-ec", script], { cwd: vscode.folder, stdio: "pipe" });
  const commit = "git -c user.name=test -c user.email=test@example.com commit -q";
  shell(`git init -q -b bare; git add main.ax; ${commit} -m one; git checkout -q -b full; git add .; ${commit} -m two`);
  await vscode.open("main.ax");
  await vscode.lens("Run file").waitFor();

  // VS Code loses its watch in only some of these.
  const remakes = ["git checkout -q bare; git checkout -q full", "rm -rf libs; git checkout -q -- libs"];
  for (const [round, remake] of [...remakes, ...remakes].entries()) {
    if (round === 2) {
      // From here on the file also has a tab, which VS Code does not reload either.
      await vscode.open(LIBRARY);
      await vscode.command("View: Keep Editor");
      await vscode.open("main.ax");
    }
    await vscode.command("View: Focus Problems");
    shell(`git checkout -q -- libs; ${remake}`);
    await vscode.page.waitForTimeout(1500);
    writeFileSync(join(vscode.folder, LIBRARY), "fn number() -> Int { time_now() }\n");
    await expect.poll(vscode.problems).toContain("undeclared-capability");
    await vscode.screenshot("problem-in-a-folder-made-again");
    writeFileSync(join(vscode.folder, LIBRARY), `fn number() -> Int { ${round + 7001} }\n`);
    await vscode.editor.locator(".view-lines").click();
    await vscode.command("Boruna: Run Step, File or Workflow");
    await expect.poll(vscode.marks).toContain(`${round + 7001}`);
  }
  await vscode.screenshot("run-in-a-folder-made-again");
});

test("a step's source is reported missing while its unchanged tab is still open", async () => {
  const vscode = await openWindow({ example: "ticket-triage" });
  await vscode.open("steps/fetch.ax");
  await vscode.lens("Run step fetch").waitFor();
  await vscode.command("View: Focus Problems");
  rmSync(join(vscode.folder, "steps/fetch.ax"));
  await expect.poll(vscode.problems).toMatch(/steps\/fetch\.ax.*does not exist/);
  await vscode.screenshot("deleted-source-with-an-open-tab");
});
