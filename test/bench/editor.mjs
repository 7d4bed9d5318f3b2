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
  let heardAt = 0;
  connection.onRequest(() => null);
  connection.onNotification("textDocument/publishDiagnostics", (parameters) => {
    heardAt = performance.now();
    waiting.get(parameters.uri)?.();
  });
  connection.listen();
  const capabilities = {
    textDocument: {
      publishDiagnostics: { relatedInformation: true, tagSupport: { valueSet: [1] } },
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
  const offsetOf = (path, marked) =>
    documents.get(path).getText().indexOf(marked.replace("|", "")) + marked.indexOf("|");
  return {
    child,
    uri,
    offsetOf,
    positionOf: (path, marked) => documents.get(path).positionAt(offsetOf(path, marked)),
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
    /** Resolves, with the time that it took, when the awaited file's diagnostics arrive. */
    async edit(path, start, length, text, { awaited = path, isWhole = false }) {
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
    },
    /** Waits until the files that are not open have been checked too. */
    async settle() {
      await connection.sendRequest("workspace/symbol", { query: "~" });
      do await new Promise((resolve) => setTimeout(resolve, 300));
      while (performance.now() - heardAt < 300);
    },
    async stop() {
      connection.dispose();
      child.stdin.end();
      await once(child, "exit");
    },
  };
}
