import { expect, test } from "vitest";
import { ResponseError } from "vscode-languageserver/node";
import { CLIENT_COMMANDS } from "../../server/protocol/commands";
import { startEditor } from "../support/lsp-client";
import { faultsInEveryRequest } from "./every-request";
import { allowing, CLEAN, workflowOf } from "./samples";

const STEP = "steps/stamp.ax";
const FILES = {
  ...CLEAN,
  "policy.json": allowing(),
  "a.ax": "type Point { x: Int }\nfn unused() -> Int !{random} { 1 }\nfn main() -> Int { time_now() }\n",
};
const actionsAt = (editor, path, marked, context = {}) => {
  const { position } = editor.at(path, marked);
  return editor.askOf("codeAction", path, {
    range: { start: position, end: position },
    context: { diagnostics: [], ...context },
  });
};
const titles = (lenses) => lenses.map(({ command }) => command.title);

test("a client that offers nothing is asked nothing, and gets the plainest answers", async () => {
  const editor = await startEditor(FILES, { capabilities: {} });
  await editor.open("a.ax");
  await editor.open(STEP);
  for (const diagnostic of Object.values(await editor.diagnostics()).flat()) {
    expect(Object.keys(diagnostic).sort()).toEqual(["code", "message", "range", "severity", "source"]);
  }
  const { contents } = await editor.ask("hover", STEP, "time.|now");
  expect(contents.kind).toBe("plaintext");
  expect(contents.value).not.toMatch(/\*\*|\]\(/);
  const { items } = await editor.ask("completion", STEP, "|now()");
  expect(items.filter((item) => item.insertTextFormat || item.labelDetails || item.kind > 18)).toEqual([]);
  expect(items.find(({ label }) => label === "time_now").documentation.value).toContain("fn time_now()");
  expect((await editor.ask("definition", STEP, "|now()")).map(editor.textAt)).toEqual(["now"]);
  expect(
    (await editor.askOf("documentSymbol", "a.ax")).map(({ name, kind, location }) => [name, kind <= 18, !!location]),
  ).toEqual(["Point", "x", "unused", "main"].map((name) => [name, true, true]));
  expect(Object.keys(await editor.ask("rename", STEP, "|now()", { newName: "later" }))).toEqual(["changes"]);
  expect(await actionsAt(editor, "a.ax", "time_|now")).toMatchObject([{ command: "boruna.applyFix" }]);
  expect(titles(await editor.askOf("codeLens", "workflow.json"))).toEqual([
    "Run workflow",
    "Policy: policy.json",
    "Run step stamp",
  ]);
  expect(editor.capabilities).toMatchObject({ renameProvider: true, codeActionProvider: true });
  expect(new Set(editor.log.map(({ method }) => method))).toEqual(new Set(["textDocument/publishDiagnostics"]));
});

test("a full client gets links, tags and related places", async () => {
  const editor = await startEditor(FILES);
  const all = await editor.diagnostics();
  expect(all["a.ax"].find(({ code }) => code === "unused-capability")).toMatchObject({
    tags: [1],
    codeDescription: { href: expect.stringMatching(/^file:.*\/rules\.md#unused-capability$/) },
  });
  const { relatedInformation } = all["workflow.json"].find(({ code }) => code === "policy-denies");
  expect(relatedInformation.map(({ location }) => editor.pathOf(location.uri))).toContain("policy.json");
  const { items } = await editor.ask("completion", STEP, "|now()");
  const resolved = await editor.request(
    "completionItem/resolve",
    items.find(({ label }) => label === "time_now"),
  );
  expect(resolved.documentation.kind).toBe("markdown");
  const { value } = (await editor.ask("hover", STEP, "time.|now")).contents;
  expect(value).toContain(`[calls time_now](${editor.uri("libs/clock/src/core.ax")}#L2,5)`);
});

test("our own client gets the lenses that need its commands", async () => {
  const editor = await startEditor(FILES, {
    options: { commands: Object.values(CLIENT_COMMANDS), policy: "allow-all" },
  });
  expect(titles(await editor.askOf("codeLens", "workflow.json"))).toEqual([
    "Run workflow",
    "Policy: allow-all",
    "Show graph",
    "Run step stamp",
    "Debug",
  ]);
  expect((await editor.askOf("codeLens", STEP)).map(({ command }) => command)).toEqual([
    {
      title: "Run step stamp",
      command: "boruna.runStep",
      arguments: [{ workflow: editor.uri("workflow.json"), step: "stamp" }],
    },
    {
      title: "Debug",
      command: "boruna.debug",
      arguments: [{ workflow: editor.uri("workflow.json"), step: "stamp", policy: "allow-all" }],
    },
  ]);
});

test("every lens that another editor gets is a command of the server, and works as it is given", async () => {
  const answers = { "window/showMessageRequest": ({ actions }) => actions.find(({ title }) => title === "deny-all") };
  const editor = await startEditor(CLEAN, {
    capabilities: { window: { showMessage: {} } },
    answers,
    initialize: { workspaceFolders: undefined },
  });
  const [workflow, policy, step] = (await editor.askOf("codeLens", "workflow.json")).map(({ command }) => command);
  expect(editor.capabilities.executeCommandProvider.commands).toEqual(
    expect.arrayContaining([workflow, policy, step].map(({ command }) => command)),
  );
  expect(await editor.perform(workflow)).toMatchObject({ status: "completed" });
  await editor.perform(policy);
  expect(titles(await editor.askOf("codeLens", "workflow.json"))).toContain("Policy: deny-all");
  expect(await editor.findings()).toEqual(["workflow.json policy-denies time.now"]);
  expect(await editor.perform(step)).toMatchObject({ status: "failed" });
});

test("a client that never answers the server still gets answers, and can cancel a run that waits at a gate", async () => {
  const asked = [
    "client/registerCapability",
    "window/showMessageRequest",
    "window/workDoneProgress/create",
    "workspace/codeLens/refresh",
  ];
  const answers = Object.fromEntries(asked.map((method) => [method, () => new Promise(() => {})]));
  const gated = workflowOf({ review: { kind: "approval_gate", required_role: "editor" } });
  const editor = await startEditor({ ...CLEAN, "gated/workflow.json": gated, "gated/a.ax": "" }, { answers });
  await editor.open(STEP);
  const running = editor.execute("boruna.runWorkflow", { workflow: editor.uri("gated") });
  await expect.poll(() => editor.received("window/showMessageRequest"), { timeout: 20_000 }).toHaveLength(1);
  expect(await faultsInEveryRequest(editor, STEP, [20])).toEqual([]);
  await editor.execute("boruna.cancelRun", {});
  expect(await running).toMatchObject({ status: "failed" });
  expect(editor.received("window/showMessage").at(-1).message).toContain("was cancelled");
});

test("a client that refuses every request of the server does not end it", async () => {
  const methods = [
    "client/registerCapability",
    ...["codeLens", "inlayHint", "semanticTokens"].map((each) => `workspace/${each}/refresh`),
  ];
  const answers = Object.fromEntries(methods.map((method) => [method, () => new ResponseError(-32601, "no")]));
  const editor = await startEditor(FILES, { answers });
  await editor.open(STEP);
  await editor.open("policy.json");
  await expect
    .poll(() => methods.filter((method) => editor.received(method).length === 0), { timeout: 20_000 })
    .toEqual([]);
  expect(await faultsInEveryRequest(editor, STEP, [20])).toEqual([]);
});

test("a safe fix is preferred and part of fix-all; one that widens is neither", async () => {
  const editor = await startEditor({
    ...FILES,
    "b.ax": "fn one() -> Int { time_now() }\nfn main() -> Int { one() }\n",
  });
  expect(await actionsAt(editor, "b.ax", "time_|now")).toMatchObject([{ kind: "quickfix", isPreferred: true }]);
  const [fixAll] = await actionsAt(editor, "b.ax", "|fn", { only: ["source.fixAll"] });
  await editor.apply(fixAll.edit);
  expect(editor.text("b.ax")).toBe(
    "fn one() -> Int !{time.now} { time_now() }\nfn main() -> Int !{time.now} { one() }\n",
  );

  const widening = await actionsAt(editor, "workflow.json", "time.|now");
  expect(widening.map(({ isPreferred }) => isPreferred)).not.toContain(true);
  expect(await actionsAt(editor, "workflow.json", "time.|now", { only: ["source.fixAll"] })).toEqual([]);
  await editor.apply(widening[0].edit);
  expect(await editor.findings()).toEqual(["a.ax undeclared-capability time_now"]);
});

test("each kind of inlay hint can be switched off", async () => {
  const editor = await startEditor(
    { "a.ax": "fn main() -> Int !{time.now} {\n    let now = time_now()\n    now\n}" },
    { options: { settings: { inlayHints: { types: false } } } },
  );
  const range = { start: { line: 0, character: 0 }, end: { line: 9, character: 0 } };
  const labels = async () => (await editor.askOf("inlayHint", "a.ax", { range })).map(({ label }) => label);
  expect(await labels()).toEqual([expect.stringContaining("time.now")]);
  await editor.notify("workspace/didChangeConfiguration", {
    settings: { boruna: { inlayHints: { capabilities: false } } },
  });
  await editor.notify("workspace/didChangeConfiguration", { settings: null });
  expect(await labels()).toEqual([": Int"]);
});

test("call hierarchy, moves of files and refused renames pass the protocol", async () => {
  const editor = await startEditor(CLEAN);
  const [item] = await editor.ask("prepareCallHierarchy", STEP, "|now()");
  const [call] = await editor.request("callHierarchy/incomingCalls", { item });
  expect([call.from.name, editor.textAt({ uri: call.from.uri, range: call.fromRanges[0] })]).toEqual(["main", "now"]);
  expect((await editor.request("callHierarchy/outgoingCalls", { item: call.from }))[0].to.name).toBe("now");

  await expect(editor.ask("rename", STEP, "|now()", { newName: "match" })).rejects.toThrow("keyword");
  const files = [{ oldUri: editor.uri("steps"), newUri: editor.uri("src/all steps") }];
  await editor.apply(await editor.request("workspace/willRenameFiles", { files }));
  await editor.rename("steps", "src/all steps");
  expect(editor.text("workflow.json")).toContain('"src/all steps/stamp.ax"');
  expect(await editor.findings()).toEqual([]);
});

test("shutdown and exit end the process with status 0", async () => {
  const editor = await startEditor(CLEAN);
  await editor.request("shutdown");
  await editor.notify("exit");
  expect(await editor.exited).toEqual([0, null]);
});
