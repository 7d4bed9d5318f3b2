import { chmodSync, linkSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { ResponseError } from "vscode-languageserver/node";
import { DISK, toFileId } from "../../server/host/disk";
import { watchDisk } from "../../server/host/watched-disk";
import { createProject } from "../../server/project/create-project";
import { createChecker } from "../../server/rules/checker";
import { folderWith } from "../support/command";
import { id, memoryFiles, ROOT } from "../support/fixture";
import { startEditor } from "../support/lsp-client";
import { allowing, CLEAN, UNDECLARED } from "./samples";

const MISSING_SOURCE = "workflow.json invalid-workflow steps/stamp.ax";
const LIBRARY = "libs/lib/src/core.ax";
const IMPORTER = 'import "clock"\nfn main() -> Int !{time.now} { now() }';
const eventually = (editor) => expect.poll(editor.findings, { timeout: 20_000 });

test("a deleted or renamed file is cleared, and its step lacks a source until it returns", async () => {
  const editor = await startEditor({ ...CLEAN, "steps/stamp.ax": UNDECLARED });
  const undeclared = (path) => `${path} undeclared-capability time_now`;
  expect(await editor.findings()).toEqual([undeclared("steps/stamp.ax")]);
  await editor.rename("steps/stamp.ax", "steps/other.ax");
  expect(await editor.findings()).toEqual([undeclared("steps/other.ax"), MISSING_SOURCE]);
  await editor.rename("steps", "moved/deep");
  expect(await editor.findings()).toEqual([undeclared("moved/deep/other.ax"), MISSING_SOURCE]);
  await editor.remove("moved");
  expect(await editor.findings()).toEqual([MISSING_SOURCE]);
  await editor.write("steps/stamp.ax", CLEAN["steps/stamp.ax"]);
  expect(await editor.findings()).toEqual([]);
});

test("an open buffer beats a change on the disk until it is closed", async () => {
  const editor = await startEditor(CLEAN);
  await editor.open("steps/stamp.ax");
  await editor.write("steps/stamp.ax", UNDECLARED, 2);
  expect(await editor.findings()).toEqual([]);
  await editor.close("steps/stamp.ax");
  expect(await editor.findings()).toEqual(["steps/stamp.ax undeclared-capability time_now"]);
});

test.each([
  ["a step's source", "steps/stamp.ax", "steps/stamp.ax", [MISSING_SOURCE]],
  ["the folder of a step's source", "steps/stamp.ax", "steps", [MISSING_SOURCE]],
  ["a library", "libs/clock/src/core.ax", "libs", ["steps/stamp.ax unresolved-import clock"]],
])("%s is missing once it is deleted, though its unchanged tab stays open", async (_, open, deleted, findings) => {
  const editor = await startEditor({ ...CLEAN, "steps/stamp.ax": IMPORTER });
  await editor.open(open);
  expect(await editor.findings()).toEqual([]);
  await editor.remove(deleted);
  expect((await editor.findings()).map((each) => each.replaceAll('"', ""))).toEqual(findings);
  // An edit makes it an unsaved file, which counts.
  await editor.replace(open, "fn", "\nfn");
  expect(await editor.findings()).toEqual([]);
});

test("a tab that the editor never reloaded is as unchanged as one that it did", async () => {
  const editor = await startEditor(CLEAN);
  await editor.open("steps/stamp.ax", CLEAN["steps/stamp.ax"].replaceAll("\n", "\r\n"));
  await editor.diagnostics();
  await editor.write("steps/stamp.ax", UNDECLARED, 2);
  await editor.diagnostics();
  await editor.remove("steps/stamp.ax");
  expect(await editor.findings()).toEqual([MISSING_SOURCE]);
});

test.each([false, true])(
  "a run prefers the disk to an unedited tab, which then takes no edit (reloading: %s)",
  async (reloadsDocuments) => {
    const files = { "a.ax": 'import "lib"\nfn main() -> Int { one() }', [LIBRARY]: "fn one() -> Int { 1 }" };
    const editor = await startEditor(files, { options: { reloadsDocuments } });
    const run = async () => (await editor.execute("boruna.runFile", { file: editor.uri("a.ax") })).value;
    await editor.open(LIBRARY);
    await editor.diagnostics();
    await editor.write(LIBRARY, "fn other() -> Int { 1 }", 2);
    expect(await editor.findings()).toEqual(reloadsDocuments ? ["a.ax unknown-name one"] : []);
    await editor.write(LIBRARY, "// Newer.\nfn one() -> Int { 2 }", 2);
    expect(await run()).toBe("2");
    await expect(editor.ask("rename", "a.ax", "|one()", { newName: "two" })).rejects.toThrow(
      "core.ax has changed on the disk",
    );

    // An edited tab is the user's latest word, whatever happens to its file.
    await editor.replace(LIBRARY, "1", "3");
    await editor.diagnostics();
    await editor.write(LIBRARY, "fn one() -> Int { 4 }", 2);
    expect(await run()).toBe("3");
  },
);

test("a run and a rename read what is on the disk, though no watcher saw it change", async () => {
  const editor = await startEditor({
    "a.ax": 'import "lib"\nfn main() -> Int { one() }',
    [LIBRARY]: "fn one() -> Int { 1 }",
  });
  await editor.diagnostics();
  // A write through a hard link raises no event in the file's own folder.
  const unseen = join(folderWith().path, "unseen");
  linkSync(join(editor.root, LIBRARY), unseen);
  writeFileSync(unseen, "fn one() -> Int { 2 }");
  expect(await editor.execute("boruna.runFile", { file: editor.uri("a.ax") })).toMatchObject({ value: "2" });
  writeFileSync(unseen, "// Moved.\nfn one() -> Int { 3 }");
  await editor.apply(await editor.ask("rename", "a.ax", "|one()", { newName: "three" }));
  expect(editor.text(LIBRARY)).toBe("// Moved.\nfn three() -> Int { 3 }");
});

test("where the system watches whole trees, a change deep in one is seen", async () => {
  const folder = folderWith({ [LIBRARY]: "" });
  const file = toFileId(join(folder.path, LIBRARY));
  const changed = [];
  const disk = watchDisk(DISK, (paths) => changed.push(...paths), true);
  disk.setFolders([toFileId(folder.path)]);
  disk.read(file);
  await expect.poll(() => [folder.write(LIBRARY, "// New."), ...changed], { timeout: 20_000 }).toContain(file);
});

test("a file that the editor reports as changed, though it is new, is found", async () => {
  const editor = await startEditor(CLEAN);
  await editor.diagnostics();
  await editor.write("new/folder/a.ax", UNDECLARED, 2);
  expect(await editor.findings()).toEqual(["new/folder/a.ax undeclared-capability time_now"]);
});

test("a folder that was swapped for another is read again, though the editor reports only a change", async () => {
  const editor = await startEditor({ ...CLEAN, ".gitignore": "next\nold\n", "next/stamp.ax": UNDECLARED });
  expect(await editor.findings()).toEqual([]);
  renameSync(join(editor.root, "steps"), join(editor.root, "old"));
  renameSync(join(editor.root, "next"), join(editor.root, "steps"));
  await editor.notify("workspace/didChangeWatchedFiles", { changes: [{ uri: editor.uri("steps"), type: 2 }] });
  expect(await editor.findings()).toEqual(["steps/stamp.ax undeclared-capability time_now"]);
});

test("a folder's change counts if its permissions changed, and not if only a file in it did", () => {
  const folder = folderWith(CLEAN);
  const steps = toFileId(join(folder.path, "steps"));
  const changed = [];
  const disk = watchDisk(DISK, (paths) => changed.push(...paths));
  disk.list(steps);
  folder.write("steps/stamp.ax", "");
  disk.report(steps, true);
  expect(changed).toEqual([]);
  chmodSync(steps, 0o711);
  disk.report(steps, true);
  expect(changed).toEqual([steps]);
});

test("a change to .gitignore adds and removes findings", async () => {
  const editor = await startEditor({ "build/a.ax": UNDECLARED, ".gitignore": "build\n" });
  expect(await editor.findings()).toEqual([]);
  await editor.write(".gitignore", "", 2);
  expect(await editor.findings()).toHaveLength(1);
});

test("20,000 files in node_modules and .git are never read, and their events cause nothing", () => {
  const noise = Array.from(
    { length: 20_000 },
    (_, index) => `${index % 2 ? "node_modules" : ".git"}/p${index % 99}/${index}.ax`,
  );
  const files = memoryFiles({ ...CLEAN, ...Object.fromEntries(noise.map((path) => [path, UNDECLARED])) });
  const touched = [];
  const noting = (method) => (path) => touched.push(path) && files[method](path);
  const changed = [];
  const disk = watchDisk({ ...files, read: noting("read"), list: noting("list") }, (paths) => changed.push(...paths));
  const project = createProject(disk, { folders: [ROOT] });
  project.filesIn(ROOT).forEach(createChecker(project).findingsIn);
  expect(touched.filter((path) => /node_modules|\.git(\/|$)/.test(path))).toEqual([]);
  for (const path of [...noise, "policy.json"]) disk.report(id(path), false);
  expect(changed).toEqual([id("policy.json")]);
});

const refuse = () => new ResponseError(-32601, "no");

test.each([
  ["cannot watch files", { capabilities: {} }],
  ["says that it watches files, and reports nothing", {}],
  ["refuses to watch files", { answers: { "client/registerCapability": refuse } }],
])("when the editor %s, the server does", async (_, setup) => {
  const editor = await startEditor(CLEAN, setup);
  const path = (relative) => join(editor.root, relative);
  await editor.diagnostics();
  expect(await editor.findings()).toEqual([]);

  writeFileSync(path("saving.tmp"), JSON.stringify(allowing()));
  renameSync(path("saving.tmp"), path("policy.json"));
  await eventually(editor).toEqual(["workflow.json policy-denies time.now"]);
  writeFileSync(path("policy.json"), JSON.stringify(CLEAN["policy.json"]));
  await eventually(editor).toEqual([]);

  rmSync(path("steps"), { recursive: true });
  await eventually(editor).toEqual([MISSING_SOURCE]);
  mkdirSync(path("steps"));
  writeFileSync(path("steps/stamp.ax"), CLEAN["steps/stamp.ax"]);
  await eventually(editor).toEqual([]);
  writeFileSync(path("steps/stamp.ax"), UNDECLARED);
  await eventually(editor).toEqual(["steps/stamp.ax undeclared-capability time_now"]);
});

test("a policy outside the editor's folders is watched too", async () => {
  const policy = join(folderWith({ "strict.json": allowing("time.now") }).path, "strict.json");
  const editor = await startEditor(CLEAN, { options: { policy: pathToFileURL(policy).href } });
  expect(await editor.findings()).toEqual([]);
  writeFileSync(policy, "{}");
  await eventually(editor).toEqual(["workflow.json policy-denies time.now"]);
});
