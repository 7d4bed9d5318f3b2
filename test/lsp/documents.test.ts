import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { folderWith } from "../support/command";
import { startEditor } from "../support/lsp-client";
import { faultsInEveryRequest } from "./every-request";
import { allowing, CLEAN, UNDECLARED } from "./samples";

const NO_ROOT = { initialize: { rootUri: null, workspaceFolders: null } };
const PUBLISH = "textDocument/publishDiagnostics";

test("two spellings of a drive are one document, and replies use the client's", async () => {
  const editor = await startEditor({}, NO_ROOT);
  await editor.open("file:///C:/a.ax", `${UNDECLARED}fn other() -> Int { main() }`);
  expect(Object.keys(await editor.diagnostics())).toEqual(["file:///C:/a.ax"]);
  const { position } = editor.at("file:///C:/a.ax", "{ |main()");
  const [link] = await editor.askOf("definition", "file:///c%3A/a.ax", { position });
  expect(link.targetUri).toBe("file:///C:/a.ax");
  await editor.notify("textDocument/didClose", { textDocument: { uri: "file:///c%3A/a.ax" } });
  expect(await editor.diagnostics()).toEqual({});
});

test("a file that is opened under another spelling keeps one list of findings", async () => {
  const editor = await startEditor({ "a@b (1).ax": UNDECLARED });
  await editor.diagnostics();
  const spelling = `${editor.uri(".")}/a@b%20%281%29.ax`;
  await editor.open(spelling, UNDECLARED);
  await editor.diagnostics();
  const latest = new Map(editor.received(PUBLISH).map(({ uri, diagnostics }) => [uri, diagnostics.length]));
  expect([...latest].filter(([, count]) => count > 0)).toEqual([[spelling, 1]]);
});

test.each(["untitled:Untitled-1", "untitled:/new%20folder/a.ax", "not/saved/yet.ax"])(
  "%s is checked, answers every request, runs, and is cleared on close",
  async (path) => {
    const editor = await startEditor(CLEAN);
    await editor.open(path, UNDECLARED);
    expect(await editor.findings()).toEqual([`${path} undeclared-capability time_now`]);
    expect(await faultsInEveryRequest(editor, path, [4, 25])).toEqual([]);
    await editor.replace(path, "time_now()", "6 * 7");
    const [lens] = await editor.askOf("codeLens", path);
    expect((await editor.perform(lens.command)).value).toBe("42");
    await editor.replace(path, "6 * 7", "missing");
    await editor.diagnostics();
    await editor.close(path);
    expect(await editor.findings()).toEqual([]);
  },
);

test("a step's source may be a buffer that is not saved yet", async () => {
  const { "steps/stamp.ax": source, ...rest } = CLEAN;
  const editor = await startEditor(rest);
  const missing = ["workflow.json invalid-workflow steps/stamp.ax"];
  expect(await editor.findings()).toEqual(missing);
  await editor.open("steps/stamp.ax", source);
  expect(await editor.findings()).toEqual([]);
  await editor.close("steps/stamp.ax");
  expect(await editor.findings()).toEqual(missing);
});

test("an old revision in a diff gets a hover, but no finding or lens, and does not touch the project", async () => {
  const editor = await startEditor(CLEAN);
  const before = await editor.diagnostics();
  const old = `${editor.uri("steps/stamp.ax").replace("file:", "git:")}?%7B%22ref%22%3A%22HEAD%22%7D`;
  await editor.open(old, UNDECLARED);
  await editor.open(`${editor.uri("policy.json").replace("file:", "git:")}?HEAD`, "{", "json");
  expect(await editor.diagnostics()).toEqual(before);
  expect((await editor.ask("hover", old, "time_|now")).contents.value).toContain("reading the clock");
  expect(await editor.askOf("codeLens", old)).toEqual([]);
  expect(await editor.request("workspace/symbol", { query: "main" })).toHaveLength(1);
});

test("without a root, a lone file is checked with its libraries, and runs as its step", async () => {
  const editor = await startEditor({ ...CLEAN, "closed.ax": UNDECLARED }, NO_ROOT);
  await editor.open("steps/stamp.ax");
  expect(await editor.findings()).toEqual([]);
  const [lens] = await editor.askOf("codeLens", "steps/stamp.ax");
  expect((await editor.perform(lens.command)).step_results.stamp.status).toBe("completed");
  await editor.replace("steps/stamp.ax", " !{time.now}", "");
  expect(await editor.findings()).toEqual(["steps/stamp.ax undeclared-capability now"]);
});

test("findings come and go with workspace folders", async () => {
  const editor = await startEditor({ "a.ax": UNDECLARED });
  const other = { uri: pathToFileURL(folderWith({ "b.ax": UNDECLARED }).path).href, name: "other" };
  const change = (event) => editor.notify("workspace/didChangeWorkspaceFolders", { event });
  await change({ added: [other], removed: [] });
  expect(Object.keys(await editor.diagnostics()).sort()).toEqual(["a.ax", `${other.uri}/b.ax`]);
  await change({ added: [], removed: [{ uri: `${editor.uri(".")}/`, name: "root" }] });
  expect(Object.keys(await editor.diagnostics())).toEqual([`${other.uri}/b.ax`]);
});

test("an unsaved edit to a policy, a manifest or a library reaches files that are not open", async () => {
  const editor = await startEditor(CLEAN);
  expect(await editor.findings()).toEqual([]);
  await editor.open("policy.json", JSON.stringify(allowing()));
  expect(await editor.findings()).toEqual(["workflow.json policy-denies time.now"]);
  await editor.close("policy.json");

  await editor.open("libs/clock/src/core.ax");
  await editor.replace("libs/clock/src/core.ax", "!{time.now}", "!{time.now, random}");
  expect(await editor.findings()).toEqual([
    "libs/clock/package.ax.json manifest-capability-missing required_capabilities",
    "steps/stamp.ax undeclared-capability now",
    "workflow.json step-capability-missing capabilities",
  ]);
  await editor.close("libs/clock/src/core.ax");

  await editor.open("libs/clock/package.ax.json");
  await editor.replace("libs/clock/package.ax.json", '"time.now"', '"time.now", "random"');
  expect((await editor.diagnostics())["workflow.json"].map(({ code }) => code)).toContain("step-capability-missing");
  await editor.close("libs/clock/package.ax.json");
  expect(await editor.findings()).toEqual([]);
});

test("an unsaved edit reaches those who import the file through a link", async () => {
  const folder = folderWith({
    "a.ax": 'import "one"\nfn main() -> Int { one() }',
    "shared/src/core.ax": "fn one() -> Int { 1 }",
    "libs/.keep": "",
  });
  symlinkSync(join(folder.path, "shared"), join(folder.path, "libs/one"), "junction");
  const editor = await startEditor({}, { folder });
  expect(await editor.findings()).toEqual([]);
  await editor.open("shared/src/core.ax", "fn two() -> Int { 2 }");
  expect(await editor.findings()).toEqual(["a.ax unknown-name one"]);
  await editor.close("shared/src/core.ax");
  expect(await editor.findings()).toEqual([]);
});

test("a file that is open through a link shows its findings once", async () => {
  const editor = await startEditor({ "inside/a.ax": UNDECLARED });
  symlinkSync(join(editor.root, "inside"), join(editor.root, ".boruna"), "junction");
  await editor.open(".boruna/a.ax");
  expect(await editor.findings()).toEqual([".boruna/a.ax undeclared-capability time_now"]);
  await editor.close(".boruna/a.ax");
  expect(await editor.findings()).toEqual(["inside/a.ax undeclared-capability time_now"]);
});

test("a folder that links to its parent is searched once", async () => {
  const folder = folderWith({ "inner/a.ax": UNDECLARED });
  symlinkSync(folder.path, join(folder.path, "inner/loop"), "junction");
  expect(await (await startEditor({}, { folder })).findings()).toEqual(["inner/a.ax undeclared-capability time_now"]);
});

test("other products' files get nothing", async () => {
  const files = {
    "n8n/workflow.json": { name: "mine", nodes: [], steps: { a: { capabilities: ["net.fetch"] } } },
    "aws/policy.json": { Version: "2012-10-17", rules: { "net.fetch": {} } },
    "package.json": { name: "net.fetch" },
  };
  const editor = await startEditor(files);
  for (const path of Object.keys(files)) {
    await editor.open(path);
    expect(await editor.ask("hover", path, "net.|fetch")).toBeNull();
    expect((await editor.ask("completion", path, '"|')).items).toEqual([]);
    expect(await editor.askOf("codeLens", path)).toEqual([]);
    expect(await editor.askOf("formatting", path, { options: {} })).toBeNull();
  }
  await editor.diagnostics();
  expect(editor.received(PUBLISH)).toEqual([]);
});
