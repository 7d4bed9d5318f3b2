import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { commands, type Disposable, Uri, window, workspace } from "vscode";
import { scaffoldFiles } from "../server/protocol/scaffold";
import { forNotification, thrownMessage } from "../server/protocol/text";

/** The explorer's menu passes the folder that was clicked. */
export function registerNewWorkflow(): Disposable {
  return commands.registerCommand("boruna.newWorkflow", async (clicked?: unknown) => {
    const parent = clicked instanceof Uri ? clicked : await pickParent();
    if (!parent) return;
    const name = await window.showInputBox({
      title: "New workflow",
      prompt: "The workflow and its folder take this name.",
      value: "my-workflow",
      validateInput: (text) => objectionTo(text, parent),
    });
    if (name === undefined) return;

    try {
      for (const [path, text] of Object.entries(scaffoldFiles(name))) {
        const file = join(parent.fsPath, name, path);
        await mkdir(dirname(file), { recursive: true });
        await writeFile(file, text, { flag: "wx" });
      }
    } catch (error) {
      const cause = thrownMessage(error);
      void window.showErrorMessage(forNotification(`The workflow could not be created. ${cause}`));
      return;
    }
    await window.showTextDocument(Uri.joinPath(parent, name, "workflow.json"), { preview: false });
  });
}

async function pickParent(): Promise<Uri | undefined> {
  const folders = workspace.workspaceFolders ?? [];
  if (folders.length === 1) return folders[0]?.uri;
  if (folders.length > 1) return (await window.showWorkspaceFolderPick())?.uri;
  const options = { canSelectFolders: true, canSelectFiles: false, openLabel: "Create the workflow here" };
  return (await window.showOpenDialog(options))?.[0];
}

function objectionTo(name: string, parent: Uri): string | undefined {
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]*$/u.test(name)) return "Use letters and digits, with - or _ between them.";
  return existsSync(join(parent.fsPath, name)) ? `${name} exists already. Choose another name.` : undefined;
}
