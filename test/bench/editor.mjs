// Just enough of an editor to time the language server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { BORUNA, ENVIRONMENT } from "./measure.mjs";

export async function startEditor(folder, files) {
  const child = spawn(process.execPath, [BORUNA, "lsp", "--stdio"], {
    env: ENVIRONMENT,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const connection = createMessageConnection(
    new StreamMessageReader(child.stdout),
    new StreamMessageWriter(child.stdin),
  );
  const uri = (path) => pathToFileURL(join(folder, path)).href;
  const documents = new Map();
  const waiting = new Map();
  const published = (path) => new Promise((resolve) => waiting.set(uri(path), resolve));
  connection.onRequest(() => null);
  connection.onNotification("textDocument/publishDiagnostics", (parameters) => waiting.get(parameters.uri)?.());
  connection.listen();
  const capabilities = {
    textDocument: {
      publishDiagnostics: { relatedInformation: true, tagSupport: { valueSet: [1] } },
      completion: { completionItem: { snippetSupport: true, resolveSupport: { properties: ["documentation"] } } },
      hover: { contentFormat: ["markdown"] },
      documentSymbol: { hierarchicalDocumentSymbolSupport: true },
      codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: [] } } },
    },
    workspace: { didChangeWatchedFiles: { dynamicRegistration: true } },
  };
  await connection.sendRequest("initialize", {
    processId: process.pid,
    rootUri: pathToFileURL(folder).href,
    capabilities,
  });
  await connection.sendNotification("initialized", {});
  function offsetOf(path, marked) {
    const start = documents.get(path).getText().indexOf(marked.replace("|", ""));
    if (start < 0) throw new Error(`${path} has no ${marked}`);
    return start + marked.indexOf("|");
  }

  /** Resolves, with the time that it took, when the awaited file's diagnostics arrive. */
  async function edit(path, start, length, text, { awaited = path, isWhole = false }) {
    const document = documents.get(path);
    const change = { range: { start: document.positionAt(start), end: document.positionAt(start + length) }, text };
    TextDocument.update(document, [change], document.version + 1);
    const contentChanges = [isWhole ? { text: document.getText() } : change];
    const sentAt = performance.now();
    void connection.sendNotification("textDocument/didChange", {
      textDocument: { uri: uri(path), version: document.version },
      contentChanges,
    });
    await published(awaited);
    return performance.now() - sentAt;
  }

  return {
    child,
    uri,
    /** The place of the `|` in the first match of the text around it. */
    at: (path, marked) => ({
      textDocument: { uri: uri(path) },
      position: documents.get(path).positionAt(offsetOf(path, marked)),
    }),
    /** An edit that puts the second text in place of the first, and the next time puts the first back. */
    swapping(path, marked, texts, options = {}) {
      const start = offsetOf(path, marked);
      return () => edit(path, start, texts[0].length, texts.reverse()[0], options);
    },
    request: (method, parameters) => connection.sendRequest(method, parameters),
    open(path) {
      const textDocument = {
        uri: uri(path),
        languageId: path.endsWith(".ax") ? "ax" : "json",
        version: 1,
        text: files[path],
      };
      documents.set(path, TextDocument.create(uri(path), "", 1, files[path]));
      void connection.sendNotification("textDocument/didOpen", { textDocument });
      return published(path);
    },
    /** Waits until the files that are not open have been checked too. */
    settle: () => connection.sendRequest("boruna/whenChecked"),
    async stop() {
      connection.dispose();
      child.stdin.end();
      await once(child, "exit");
    },
  };
}
