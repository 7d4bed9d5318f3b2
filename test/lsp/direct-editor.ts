import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import { CancellationToken } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { serve } from "../../server/lsp/serve";
import { folderWith } from "../support/command";
import { FULL_CAPABILITIES } from "../support/lsp-client";

/** As much of `startEditor` as a sweep needs. It calls the server's handlers, since a pipe would take most of the time. */
export function directEditor(files) {
  const { path: root } = folderWith(files);
  const uris = new Map(Object.keys(files).map((path) => [path, pathToFileURL(join(root, path)).href]));
  const paths = new Map([...uris].map(([path, uri]) => [uri, path]));
  const documents = new Map();
  const diagnostics = {};
  const handlers = {};
  const connection = {
    onRequest: (method, handler) => Object.assign(handlers, { [method]: handler }),
    sendDiagnostics: async (sent) => Object.assign(diagnostics, { [paths.get(sent.uri)]: sent.diagnostics }),
    sendRequest: async () => null,
    sendNotification: async () => undefined,
    console,
  };
  const listener = (name) => (handler) => Object.assign(handlers, { [name]: handler });
  serve(new Proxy(connection, { get: (_, name) => connection[name] ?? listener(name) }));
  handlers.onInitialize({ rootUri: pathToFileURL(root).href, capabilities: FULL_CAPABILITIES });
  onTestFinished(() => handlers.onShutdown());

  const request = (method, parameters) => handlers[method](parameters, CancellationToken.None);
  const setText = (path, text) => documents.set(path, TextDocument.create(uris.get(path), "", 1, text));
  for (const [path, text] of Object.entries(files)) setText(path, text);

  return {
    request,
    uri: (path) => uris.get(path),
    pathOf: (uri) => paths.get(uri),
    document: (path) => documents.get(path),
    askOf: (method, path, more) =>
      request(`textDocument/${method}`, { textDocument: { uri: uris.get(path) }, ...more }),
    diagnostics: () => request("boruna/whenChecked").then(() => diagnostics),
    open(path) {
      const textDocument = { uri: uris.get(path), languageId: "", version: 1, text: files[path] };
      handlers.onDidOpenTextDocument({ textDocument });
    },
    change(path, change) {
      setText(path, change.text);
      handlers.onDidChangeTextDocument({ textDocument: { uri: uris.get(path), version: 1 }, contentChanges: [change] });
    },
  };
}
