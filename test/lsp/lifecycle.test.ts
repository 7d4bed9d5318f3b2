import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { createMessageConnection } from "vscode-languageserver/node";

test("a request before `initialize` or after `shutdown` is refused with the protocol's code", async () => {
  const child = spawn(process.execPath, ["dist/lsp.cjs"]);
  const exited = once(child, "exit");
  const connection = createMessageConnection(child.stdout, child.stdin);
  const published = [];
  connection.onNotification("textDocument/publishDiagnostics", ({ uri }) => published.push(uri));
  connection.listen();
  const codeOf = (method, parameters = {}) =>
    connection.sendRequest(method, parameters).then(
      () => "answered",
      ({ code }) => code,
    );
  const open = (uri) =>
    connection.sendNotification("textDocument/didOpen", {
      textDocument: { uri, languageId: "ax", version: 1, text: "fn" },
    });
  const start = { processId: null, rootUri: null, capabilities: {} };

  await open("untitled:early");
  for (const method of ["textDocument/hover", "shutdown", "unknown"]) expect(await codeOf(method)).toBe(-32002);
  expect(await codeOf("initialize", start)).toBe("answered");
  expect(await codeOf("initialize", start)).toBe(-32600);
  expect(await codeOf("unknown")).toBe(-32601);
  await open("untitled:timely");
  expect(await codeOf("boruna/whenChecked")).toBe("answered");
  expect(await codeOf("shutdown")).toBe("answered");
  await open("untitled:late");
  for (const method of ["boruna/whenChecked", "shutdown", "initialize"]) expect(await codeOf(method)).toBe(-32600);
  await connection.sendNotification("exit");
  expect(await exited).toEqual([0, null]);
  expect(published).toEqual(["untitled:timely"]);
  connection.dispose();
});
