import { LSPErrorCodes } from "vscode-languageserver/node";

const AT_A_POSITION = {
  hover: {},
  completion: {},
  signatureHelp: {},
  definition: {},
  typeDefinition: {},
  references: { context: { includeDeclaration: true } },
  documentHighlight: {},
  prepareRename: {},
  rename: { newName: "renamed" },
  prepareCallHierarchy: {},
};

/** Sends every request about an open document, and answers what is wrong with the replies and the diagnostics. */
export async function faultsInEveryRequest(editor, path, offsets) {
  const document = editor.document(path);
  const range = { start: document.positionAt(0), end: document.positionAt(document.getText().length) };
  const requests = [
    ...offsets.flatMap((offset) =>
      Object.entries(AT_A_POSITION).map(([method, more]) => [
        method,
        { position: document.positionAt(offset), ...more },
      ]),
    ),
    ["codeLens"],
    ["documentSymbol"],
    ["foldingRange"],
    ["formatting", { options: { tabSize: 4, insertSpaces: true } }],
    ["rangeFormatting", { range, options: { tabSize: 4, insertSpaces: true } }],
    ["inlayHint", { range }],
    ["semanticTokens/full"],
    ["semanticTokens/range", { range }],
    ["codeAction", { range, context: { diagnostics: [], triggerKind: 1 } }],
  ];
  const faults = [];
  const inspect = async (method, asking) => {
    const report = (fault) =>
      faults.push(`${method} in ${path} after …${JSON.stringify(document.getText().slice(-40))}: ${fault}`);
    try {
      findFaults(editor, await asking, document, report);
    } catch (error) {
      if (!(error.code === LSPErrorCodes.RequestFailed && /rename/i.test(method))) report(error.message);
    }
  };
  const file = { file: editor.uri(path) };
  const published = editor
    .diagnostics()
    .then((all) => Object.entries(all).map(([each, list]) => ({ uri: editor.uri(each), list })));
  await Promise.all([
    ...requests.map(([method, parameters]) => inspect(method, editor.askOf(method, path, parameters))),
    ...["boruna/why", "boruna/policyStatus", "boruna/workflowGraph"].map((method) =>
      inspect(method, editor.request(method, file)),
    ),
    inspect("diagnostics", published),
  ]);
  return faults;
}

function findFaults(editor, value, around, report) {
  if (typeof value !== "object" || value === null) return;
  const uri = value.uri ?? value.targetUri ?? value.textDocument?.uri;
  const document = uri ? editor.document(editor.pathOf(uri)) : around;
  if (value.source === "boruna" && !value.code) report(value.message);
  if ("line" in value && !isInText(document, value)) report(`${JSON.stringify(value)} is not in the text`);
  if (value.start && document.offsetAt(value.start) > document.offsetAt(value.end)) report("a range runs backwards");
  if (value.textEdit && value.textEdit.range.start.line !== value.textEdit.range.end.line)
    report("a completion spans lines");
  if (value.selectionRange && !holds(document, value.range, value.selectionRange))
    report("a name is outside its symbol");
  if (value.selectionRange && value.name.trim() === "") report("a symbol has no name");
  if ("startLine" in value && !(value.startLine < value.endLine && value.endLine < document.lineCount))
    report("a bad fold");
  if (Array.isArray(value.data)) {
    for (const position of tokenEnds(value.data))
      if (!isInText(document, position)) report("a token is not in the text");
  }
  for (const key in value) {
    const each = value[key];
    if (key !== "diagnostics") findFaults(editor, each, key === "originSelectionRange" ? around : document, report);
  }
}

function isInText(document, position) {
  const { line, character } = document.positionAt(document.offsetAt(position));
  return line === position.line && character === position.character;
}

function holds(document, outer, inner) {
  const at = (position) => document.offsetAt(position);
  return at(outer.start) <= at(inner.start) && at(inner.end) <= at(outer.end);
}

function* tokenEnds(data) {
  let [line, start] = [0, 0];
  for (let index = 0; index < data.length; index += 5) {
    line += data[index];
    start = (data[index] === 0 ? start : 0) + data[index + 1];
    yield { line, character: start + data[index + 2] };
  }
}
