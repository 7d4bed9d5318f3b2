import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/command";
import { FULL_CAPABILITIES, startEditor } from "../support/lsp-client";
import { CLEAN, UNDECLARED } from "./samples";

const LIBRARY = "libs/clock/src/core.ax";
const RANDOM = { ...CLEAN, [LIBRARY]: CLEAN[LIBRARY].replace("time_now()", "time_now() + random_int(1, 6)") };
const messagesOf = (editor) => editor.received("window/showMessage").map(({ message }) => message);

test("one edit makes every safe fix in the project, and leaves what is not the user's to change", async () => {
  const editor = await startEditor({ ...RANDOM, "packages/registry/p/1.0.0/src/core.ax": UNDECLARED });
  symlinkSync(join(folderWith({ "a.ax": UNDECLARED }).path, "a.ax"), join(editor.root, "outside.ax"));
  symlinkSync(join(editor.root, LIBRARY), join(editor.root, "twice.ax"));
  await editor.execute("boruna.fixProject", { file: editor.uri(LIBRARY) });
  const [{ edit }, ...others] = editor.received("workspace/applyEdit");
  expect(others).toEqual([]);
  expect(edit.documentChanges.map(({ textDocument }) => editor.pathOf(textDocument.uri)).sort()).toEqual([
    "libs/clock/package.ax.json",
    LIBRARY,
    "steps/stamp.ax",
  ]);
  expect(await editor.findings()).toEqual([
    "outside.ax undeclared-capability time_now",
    "packages/registry/p/1.0.0/src/core.ax undeclared-capability time_now",
    "workflow.json step-capability-missing capabilities",
  ]);
  await editor.execute("boruna.fixProject", {});
  expect(messagesOf(editor)).toEqual([
    expect.stringMatching(/^Fixed \d findings in 3 files\.$/),
    "No finding has a safe fix.",
  ]);
});

test("fixing on save stays in its file, and the menu offers the project too", async () => {
  const editor = await startEditor(RANDOM);
  const { position } = editor.at(LIBRARY, "|fn");
  const actions = (context) =>
    editor.askOf("codeAction", LIBRARY, {
      range: { start: position, end: position },
      context: { diagnostics: [], ...context },
    });
  const onSave = await actions({ only: ["source.fixAll"] });
  expect(onSave.map(({ edit }) => edit.documentChanges.length)).toEqual([1]);
  await editor.perform((await actions({ triggerKind: 1 })).at(-1).command);
  expect(editor.text("steps/stamp.ax")).toContain("random");
});

test("a package's rename moves its folder last, and is refused where the editor cannot do that", async () => {
  const rename = (editor) => editor.ask("rename", "steps/stamp.ax", "cl|ock", { newName: "watch" });
  await expect(rename(await startEditor(CLEAN))).rejects.toThrow("cannot rename a folder");
  const workspaceEdit = { documentChanges: true, resourceOperations: ["rename"] };
  const editor = await startEditor(CLEAN, { capabilities: { workspace: { workspaceEdit } } });
  expect((await rename(editor)).documentChanges.at(-1)).toEqual({
    kind: "rename",
    oldUri: editor.uri("libs/clock"),
    newUri: editor.uri("libs/watch"),
  });
});

test("formatting says why it did nothing, and is claimed only for source where the editor allows", async () => {
  const registering = { dynamicRegistration: true };
  const textDocument = { ...FULL_CAPABILITIES.textDocument, formatting: registering, rangeFormatting: registering };
  const editor = await startEditor({ "a.ax": "\nfn (" }, { capabilities: { textDocument } });
  expect(await editor.askOf("formatting", "a.ax")).toBeNull();
  expect(messagesOf(editor)).toEqual(["Nothing was formatted, since line 2 has a syntax error."]);
  expect(editor.capabilities.documentFormattingProvider).toBeUndefined();
  const registered = editor.received("client/registerCapability").flatMap(({ registrations }) => registrations);
  expect(registered.map(({ method }) => method)).toEqual(["textDocument/formatting", "textDocument/rangeFormatting"]);
  expect(JSON.stringify(registered)).not.toContain("json");
});
