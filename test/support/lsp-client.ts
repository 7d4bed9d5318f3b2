import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { folderWith } from "./command";

const SERVER = resolve("dist/lsp.cjs");

const MARKDOWN = ["markdown", "plaintext"];
const ALL_KINDS = { valueSet: Array.from({ length: 26 }, (_, index) => index + 1) };

/** About what VS Code offers. */
export const FULL_CAPABILITIES = {
  textDocument: {
    hover: { contentFormat: MARKDOWN },
    completion: {
      completionItem: {
        snippetSupport: true,
        labelDetailsSupport: true,
        documentationFormat: MARKDOWN,
        resolveSupport: { properties: ["documentation"] },
      },
      completionItemKind: ALL_KINDS,
    },
    signatureHelp: {
      signatureInformation: { documentationFormat: MARKDOWN, parameterInformation: { labelOffsetSupport: true } },
    },
    publishDiagnostics: {
      relatedInformation: true,
      versionSupport: true,
      codeDescriptionSupport: true,
      tagSupport: { valueSet: [1, 2] },
    },
    definition: { linkSupport: true },
    typeDefinition: { linkSupport: true },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true, symbolKind: ALL_KINDS },
    codeAction: { isPreferredSupport: true, codeActionLiteralSupport: { codeActionKind: { valueSet: [] } } },
    rename: { prepareSupport: true },
  },
  workspace: {
    applyEdit: true,
    workspaceFolders: true,
    workspaceEdit: { documentChanges: true },
    didChangeWatchedFiles: { dynamicRegistration: true },
    codeLens: { refreshSupport: true },
    inlayHint: { refreshSupport: true },
    semanticTokens: { refreshSupport: true },
  },
  window: { workDoneProgress: true, showDocument: { support: true }, showMessage: {} },
};

/**
 * Starts the built server on a folder with these files, and acts as an editor. Files are named by their paths from the
 * folder, or by a URI. `answers` replaces what the editor says to the server's requests, by method.
 */
export async function startEditor(files = {}, setup = {}) {
  const { folder = folderWith(files), capabilities = FULL_CAPABILITIES, options, answers = {}, initialize } = setup;
  const root = folder.path;
  const child = spawn(process.execPath, [SERVER], { stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const connection = createMessageConnection(
    new StreamMessageReader(child.stdout),
    new StreamMessageWriter(child.stdin),
  );
  onTestFinished(async () => {
    connection.dispose();
    child.stdin.end();
    await exited;
  });

  const rootUri = pathToFileURL(root).href;
  const uri = (path) => (/^[a-z]+:/.test(path) ? path : pathToFileURL(join(root, path)).href);
  const pathOf = (each) => (each.startsWith(`${rootUri}/`) ? decodeURIComponent(each.slice(rootUri.length + 1)) : each);
  const documents = new Map();
  const diagnostics = new Map();
  const log = [];
  const notify = (method, parameters) => connection.sendNotification(method, parameters);
  const request = (method, ...rest) => connection.sendRequest(method, ...rest);
  const tellOf = (type, path) => notify("workspace/didChangeWatchedFiles", { changes: [{ uri: uri(path), type }] });
  const savedText = (path) => readFileSync(join(root, path), "utf8").replace(/^\uFEFF/, "");
  const document = (path) => documents.get(path) ?? TextDocument.create(uri(path), "", 0, savedText(path));

  const editor = {
    root,
    folder,
    child,
    exited,
    uri,
    pathOf,
    notify,
    request,
    document,
    documents,
    text: (path) => document(path).getText(),
    textAt: (location) => document(pathOf(location.uri)).getText(location.range),
    /** The parameters of each request and notification of that method that the server has sent. */
    received: (method) => log.filter((each) => each.method === method).map((each) => each.parameters),
    log,

    open(path, text = savedText(path), languageId = path.endsWith(".json") ? "json" : "ax") {
      documents.set(path, TextDocument.create(uri(path), languageId, 1, text));
      return notify("textDocument/didOpen", { textDocument: { uri: uri(path), languageId, version: 1, text } });
    },
    change(path, ...contentChanges) {
      const { version } = TextDocument.update(documents.get(path), contentChanges, documents.get(path).version + 1);
      return notify("textDocument/didChange", { textDocument: { uri: uri(path), version }, contentChanges });
    },
    /** Replaces the first `old` by an incremental edit. */
    replace(path, old, text) {
      const start = editor.at(path, `|${old}`).position;
      const end = document(path).positionAt(document(path).offsetAt(start) + old.length);
      return editor.change(path, { range: { start, end }, text });
    },
    close(path) {
      documents.delete(path);
      return notify("textDocument/didClose", { textDocument: { uri: uri(path) } });
    },
    /** These three change the disk, and tell the server. */
    write(path, text, type = 1) {
      folder.write(path, text);
      return tellOf(type, path);
    },
    remove(path) {
      rmSync(join(root, path), { recursive: true });
      return tellOf(3, path);
    },
    async rename(from, to) {
      mkdirSync(dirname(join(root, to)), { recursive: true });
      renameSync(join(root, from), join(root, to));
      await tellOf(3, from);
      await tellOf(1, to);
    },
    /** Applies a workspace edit to buffers, opening files as needed. */
    async apply({ changes = {}, documentChanges = [] }) {
      const all = [...Object.entries(changes), ...documentChanges.map((each) => [each.textDocument.uri, each.edits])];
      for (const [each, edits] of all) {
        const path = pathOf(each);
        if (!documents.has(path)) await editor.open(path);
        await editor.change(path, { text: TextDocument.applyEdits(document(path), edits) });
      }
    },

    /** The place of the `|` in the first match of the text around it. */
    at(path, marked) {
      const start = editor.text(path).indexOf(marked.replace("|", ""));
      if (start < 0) throw new Error(`${path} has no ${marked}`);
      return { textDocument: { uri: uri(path) }, position: document(path).positionAt(start + marked.indexOf("|")) };
    },
    ask: (method, path, marked, more) => request(`textDocument/${method}`, { ...editor.at(path, marked), ...more }),
    askOf: (method, path, more) => request(`textDocument/${method}`, { textDocument: { uri: uri(path) }, ...more }),
    execute: (command, argument, ...rest) =>
      request("workspace/executeCommand", { command, arguments: [argument] }, ...rest),
    perform: ({ command, arguments: [argument] }) => editor.execute(command, argument),

    /** By path, once the server has caught up. Files without any are left out. */
    async diagnostics() {
      await request("boruna/whenChecked");
      return Object.fromEntries([...diagnostics].filter(([, each]) => each.length > 0));
    },
    /** `PATH RULE TEXT` for each error and warning, sorted. */
    async findings() {
      const lines = Object.entries(await editor.diagnostics()).flatMap(([path, each]) =>
        each
          .filter(({ severity }) => severity <= 2)
          .map(({ code, range }) => `${path} ${code} ${document(path).getText(range)}`),
      );
      return lines.sort();
    },
  };

  connection.onNotification((method, parameters) => {
    log.push({ method, parameters });
    if (method === "textDocument/publishDiagnostics") diagnostics.set(pathOf(parameters.uri), parameters.diagnostics);
  });
  connection.onNotification("$/progress", (parameters) => log.push({ method: "$/progress", parameters }));
  connection.onRequest(async (method, parameters) => {
    log.push({ method, parameters });
    if (answers[method]) return answers[method](parameters);
    if (method !== "workspace/applyEdit") return null;
    await editor.apply(parameters.edit);
    return { applied: true };
  });
  connection.listen();

  const started = await request("initialize", {
    processId: process.pid,
    rootUri,
    workspaceFolders: [{ uri: rootUri, name: "root" }],
    capabilities,
    initializationOptions: options,
    ...initialize,
  });
  await notify("initialized", {});
  return Object.assign(editor, { capabilities: started.capabilities });
}
