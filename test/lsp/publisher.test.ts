import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { editorHost } from "../../server/host";
import { createPublisher } from "../../server/lsp/diagnostics";
import { answer, createSession } from "../../server/lsp/session";
import { id, memoryFiles, ROOT } from "../support/fixture";
import { startEditor } from "../support/lsp-client";
import { CLEAN, EXAMPLES, exampleFiles, UNDECLARED, workflowOf } from "./samples";

const PUBLISH = "textDocument/publishDiagnostics";

test("an edit answers its own document with its version, and sends no other that is unchanged", async () => {
  const editor = await startEditor({ ...CLEAN, "wrong.ax": UNDECLARED, "fine.ax": "fn main() -> Int { 1 }" });
  await editor.open("fine.ax");
  await editor.diagnostics();
  editor.log.length = 0;
  await editor.replace("fine.ax", "1", "2");
  await editor.diagnostics();
  expect(editor.received(PUBLISH)).toEqual([{ uri: editor.uri("fine.ax"), version: 2, diagnostics: [] }]);
});

test("a burst of edits is checked once", async () => {
  const editor = await startEditor();
  await editor.open("a.ax", "");
  await editor.diagnostics();
  editor.log.length = 0;
  const frames = Array.from({ length: 50 }, (_, index) => {
    const params = {
      textDocument: { uri: editor.uri("a.ax"), version: index + 2 },
      contentChanges: [{ text: `// ${index}` }],
    };
    const body = JSON.stringify({ jsonrpc: "2.0", method: "textDocument/didChange", params });
    return `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
  });
  editor.child.stdin.write(frames.join(""));
  await editor.diagnostics();
  expect(editor.received(PUBLISH).map(({ version }) => version)).toEqual([51]);
});

test("the edited file comes first, then open ones, then the rest", async () => {
  const user = 'import "clock"\nfn main() -> Int !{time.now} { now() }';
  const library = "libs/clock/src/core.ax";
  const editor = await startEditor({ "a.ax": user, "z.ax": user, [library]: CLEAN[library] });
  await editor.open("z.ax");
  await editor.open(library);
  await editor.diagnostics();
  editor.log.length = 0;
  await editor.replace(library, "fn now", "fn later");
  await editor.diagnostics();
  expect(editor.received(PUBLISH).map(({ uri }) => editor.pathOf(uri))).toEqual([library, "z.ax", "a.ax"]);
});

test("a related location follows an edit that moves only lines", async () => {
  const editor = await startEditor({
    ...CLEAN,
    "policy.json": '{"rules": { "time.now": {"allow": false, "budget": 0}}}',
  });
  await editor.open("policy.json");
  await editor.diagnostics();
  await editor.replace("policy.json", ' "time.now"', '\n"time.now"');
  const denial = (await editor.diagnostics())["workflow.json"].find(({ code }) => code === "policy-denies");
  expect(denial.relatedInformation.map(({ location }) => editor.textAt(location))).toContain("time.now");
});

test("with no policy nothing is shown as denied, and a rule can be turned off", async () => {
  const { "policy.json": _, ...files } = CLEAN;
  const editor = await startEditor({ ...files, "a.ax": "fn main() -> Float { 1 + 0.5 }" });
  expect((await editor.diagnostics())["workflow.json"].map(({ code }) => code)).toEqual(["no-policy"]);
  expect((await editor.ask("hover", "workflow.json", "time.|now")).contents.value).toContain("No verdict");
  expect((await editor.diagnostics())["a.ax"].map(({ code }) => code)).toContain("type-mismatch");
  await editor.write("boruna.json", { rules: { "no-policy": "off", "type-mismatch": "off" } });
  expect(await editor.findings()).toEqual([]);
  expect((await editor.diagnostics())["workflow.json"]).toBeUndefined();
});

test("a repeated step links both keys and nothing runs; a newer version gives one message", async () => {
  const step = '{"kind": "source", "source": "a.ax"}';
  const editor = await startEditor({
    "a.ax": "fn main() -> Int { 1 }",
    "workflow.json": `{"steps": {"a": ${step},\n"a": ${step}}}`,
  });
  const [repeat] = (await editor.diagnostics())["workflow.json"].filter(({ severity }) => severity === 1);
  expect([repeat.range.start.line, repeat.relatedInformation[0].location.range.start.line].sort()).toEqual([0, 1]);
  const report = await editor.execute("boruna.runStep", { workflow: editor.uri("workflow.json"), step: "a" });
  expect(report).toMatchObject({ error: { kind: "CheckFailed" }, step_order: [] });

  await editor.write("workflow.json", workflowOf({ a: { source: "a.ax", novel: 1 } }, { schema_version: 2 }), 2);
  expect(await editor.findings()).toEqual(["workflow.json invalid-workflow 2"]);
});

test("a repeated policy rule links both keys, and nothing runs under it", async () => {
  const rule = (allow) => `"time.now": {"allow": ${allow}, "budget": 0}`;
  const editor = await startEditor({ ...CLEAN, "policy.json": `{"rules": {${rule(false)},\n${rule(true)}}}` });
  expect(await editor.findings()).toEqual(["policy.json invalid-policy time.now"]);
  const [repeat] = (await editor.diagnostics())["policy.json"];
  expect([repeat.range.start.line, repeat.relatedInformation[0].location.range.start.line].sort()).toEqual([0, 1]);
  const report = await editor.execute("boruna.runStep", { workflow: editor.uri("workflow.json"), step: "stamp" });
  expect(report).toMatchObject({ error: { kind: "CheckFailed" }, step_order: [] });
});

/** A session without a process, whose checker calls `before` for each file. */
function sessionInMemory(files, before, disk = memoryFiles(files)) {
  const [published, logged, told, progress, handlers] = [[], [], [], [], new Map()];
  const noting = (kind) => (value) => progress.push([kind, value]);
  const connection = {
    sendDiagnostics: async (parameters) => published.push(parameters),
    sendNotification: async (_, { message }) => told.push(message),
    onRequest: (method, handler) => handlers.set(method, handler),
    console: { error: (text) => logged.push(text) },
    window: {
      createWorkDoneProgress: async () => ({ begin: noting("begin"), report: noting("report"), done: noting("done") }),
    },
  };
  const session = createSession(
    connection,
    { capabilities: {} },
    { ...editorHost(), watchFiles: () => ({ ...disk, setFolders() {} }) },
    () => {},
  );
  session.editor.setFolders([ROOT]);
  const findings = (file) => {
    before(file);
    return session.analysis.findings(file);
  };
  const publisher = createPublisher({ ...session, analysis: { ...session.analysis, findings } });
  publisher.update();
  return { session, publisher, published, logged, told, progress, handlers, checked: publisher.whenChecked() };
}

test("a fault in checking shows as an error on that file alone, and a fault in a request costs that request", async () => {
  const failInA = (file) => file.endsWith("a.ax") && undefined.fault;
  const { session, published, logged, handlers, checked } = sessionInMemory(
    { "a.ax": "", "b.ax": UNDECLARED },
    failInA,
  );
  await checked;
  expect(published.map(({ diagnostics }) => diagnostics)).toMatchObject([
    [{ severity: 1, message: expect.stringContaining("Checking this file failed") }],
    [{ code: "undeclared-capability" }],
  ]);

  answer(session, "broken", () => undefined.fault);
  await expect(handlers.get("broken")()).rejects.toThrow("broken failed");
  expect(logged).toEqual([expect.stringContaining("publisher.test.ts"), expect.stringContaining("publisher.test.ts")]);
});

test("a folder that cannot be listed is told of once", async () => {
  const files = memoryFiles({ "private/a.ax": UNDECLARED });
  const isClosed = (path) => path === id("private");
  const disk = {
    ...files,
    list: (path) => (isClosed(path) ? [] : files.list(path)),
    read: (path) => (isClosed(path) ? { kind: "unreadable", reason: "permission denied" } : files.read(path)),
  };
  const { publisher, told, checked } = sessionInMemory({}, () => {}, disk);
  await checked;
  publisher.update();
  await publisher.whenChecked();
  expect(told).toEqual([expect.stringMatching(/private are not checked.*permission denied/)]);
});

test("a slow load shows progress, and a quick one does not", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const files = { "a.ax": UNDECLARED, "b.ax": UNDECLARED };
  const quick = sessionInMemory(files, () => {});
  await quick.checked;
  const slow = sessionInMemory(files, () => vi.advanceTimersByTime(1000));
  await slow.checked;
  expect(quick.progress).toEqual([]);
  expect(slow.progress).toEqual([
    ["begin", "Checking Boruna files"],
    ["report", 50],
    ["report", 100],
    ["done", undefined],
  ]);
});

test.each(EXAMPLES)(
  "after random edits, creations, renames and deletions in %s, findings equal a fresh server's",
  async (name) => {
    const files = exampleFiles(name);
    const paths = [...Object.keys(files), "boruna.json", "steps/policy.json", "libs/extra/src/core.ax", ".gitignore"];
    const pieces = ["", "\n", "}", '"', "time_now()", '"net.fetch", ', "random, ", "steps", "// "];
    const texts = [...Object.values(files), '{"policy": "deny-all"}', "steps\n"];
    const folders = ["steps", "libs", "moved", "libs/extra"];
    const editor = await startEditor(files);
    const exists = (path) => existsSync(join(editor.root, path));
    const pick = (list, number) => list[number % list.length];

    async function act([kind, first, second, third]) {
      const path = pick(paths, first);
      const [from, to] =
        kind === "move a folder" ? [pick(folders, first), pick(folders, second)] : [path, pick(paths, second)];
      if (kind === "write") return editor.write(path, files[path] ?? pick(texts, second), exists(path) ? 2 : 1);
      if (kind === "delete") return exists(path) && editor.remove(path);
      if (kind === "close") return editor.documents.has(path) && editor.close(path);
      if (kind !== "edit") return exists(from) && !exists(to) && !to.startsWith(from) && editor.rename(from, to);
      if (path === ".gitignore") return undefined;
      if (!editor.documents.has(path)) await editor.open(path, exists(path) ? undefined : pick(texts, second));
      const document = editor.document(path);
      const start = second % (document.getText().length + 1);
      const range = { start: document.positionAt(start), end: document.positionAt(start + (third % 7)) };
      return editor.change(path, { range, text: pick(pieces, third) });
    }

    const kinds = fc.constantFrom(
      "edit",
      "edit",
      "edit",
      "close",
      "close",
      "write",
      "write",
      "write",
      "delete",
      "move",
      "move a folder",
    );
    const number = fc.noBias(fc.nat(1_000_000));
    const actions = fc.sample(fc.tuple(kinds, number, number, number), { seed: 7, numRuns: 200 });
    for (const [index, action] of actions.entries()) {
      await act(action);
      if (index % 3 === 0) await editor.diagnostics();
      if (index % 40 !== 39) continue;
      const fresh = await startEditor({}, { folder: editor.folder });
      for (const [path, document] of editor.documents) await fresh.open(path, document.getText());
      expect(await editor.diagnostics()).toEqual(await fresh.diagnostics());
    }
  },
);
