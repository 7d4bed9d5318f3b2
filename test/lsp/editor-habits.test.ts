import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { folderWith } from "../support/command";
import { startEditor } from "../support/lsp-client";
import { faultsInEveryRequest } from "./every-request";
import { CLEAN, UNDECLARED } from "./samples";

const STEP = "steps/stamp.ax";
const LIBRARY = "libs/clock/src/core.ax";

test("null, or an empty list, in place of an object means that nothing is offered", async () => {
  const capabilities = { textDocument: null, workspace: [], window: { showMessage: null } };
  const editor = await startEditor(CLEAN, { capabilities, options: [], initialize: { workspaceFolders: null } });
  await editor.notify("workspace/didChangeConfiguration", { settings: null });
  await editor.notify("workspace/didChangeConfiguration", { settings: { boruna: { inlayHints: null } } });
  await editor.open(STEP);
  expect(await faultsInEveryRequest(editor, STEP, [20])).toEqual([]);
  await editor.execute("boruna.askForPolicy", { file: editor.uri(STEP) });
  expect(editor.received("window/showMessage")[0].message).toContain("The policy is policy.json");
});

test("a document may be opened twice, and changed, saved or closed without being open", async () => {
  const editor = await startEditor(CLEAN);
  const textDocument = { uri: editor.uri(LIBRARY), version: 2 };
  await editor.notify("textDocument/didChange", { textDocument, contentChanges: [{ text: "fn" }] });
  await editor.notify("textDocument/didSave", { textDocument });
  await editor.notify("textDocument/didClose", { textDocument });
  await editor.open(STEP);
  await editor.open(STEP, UNDECLARED);
  expect(await editor.findings()).toEqual([`${STEP} undeclared-capability time_now`]);
  await editor.close(STEP);
  expect(await editor.findings()).toEqual([]);
});

test("one notification may hold no change, or whole texts and ranges in a row", async () => {
  const editor = await startEditor(CLEAN);
  const start = { line: 0, character: 0 };
  await editor.open(STEP);
  await editor.change(STEP);
  await editor.change(STEP, { text: "x" }, { text: UNDECLARED }, { range: { start, end: start }, text: "// é\r\n" });
  expect(await editor.findings()).toEqual([`${STEP} undeclared-capability time_now`]);
});

test("a save by renaming a draft over the file is seen", async () => {
  const editor = await startEditor(CLEAN);
  expect(await editor.findings()).toEqual([]);
  await editor.write(`${STEP}.tmp`, UNDECLARED);
  await editor.rename(`${STEP}.tmp`, STEP);
  expect(await editor.findings()).toEqual([`${STEP} undeclared-capability time_now`]);
});

test("a root with a final slash, spaces and other scripts keeps its spelling", async () => {
  const folder = folderWith({ "my 流程 #1/a.ax": UNDECLARED });
  const rootUri = `${pathToFileURL(join(folder.path, "my 流程 #1")).href}/`;
  const editor = await startEditor({}, { folder, initialize: { rootUri, workspaceFolders: undefined } });
  expect(await editor.findings()).toEqual(["my 流程 #1/a.ax undeclared-capability time_now"]);
});

test("when the root is a link and the editor opens files by their real paths, each finding shows once", async () => {
  const folder = folderWith(Object.fromEntries(Object.entries(CLEAN).map(([path, text]) => [`real/${path}`, text])));
  symlinkSync(join(folder.path, "real"), join(folder.path, "link"), "junction");
  const rootUri = pathToFileURL(join(folder.path, "link")).href;
  const editor = await startEditor({}, { folder, initialize: { rootUri, workspaceFolders: undefined } });
  await editor.open(`real/${STEP}`, `${UNDECLARED}// unsaved`);
  expect(Object.keys(await editor.diagnostics()).filter((path) => path.endsWith(STEP))).toEqual([`real/${STEP}`]);
  const lenses = await editor.askOf("codeLens", `real/${STEP}`);
  expect(lenses.map(({ command }) => command.title)).toEqual(["Run step stamp"]);
  await editor.close(`real/${STEP}`);
  expect(await editor.findings()).toEqual([]);
});

test("a search of the workspace finds what is in a lone open file", async () => {
  const editor = await startEditor({}, { initialize: { rootUri: null, workspaceFolders: null } });
  await editor.open("untitled:Untitled-1", "fn lonely() {}");
  expect(await editor.request("workspace/symbol", { query: "lone" })).toMatchObject([{ name: "lonely" }]);
});
