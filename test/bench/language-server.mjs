// The language server over stdio, as an editor sees it.

import { startEditor } from "./editor.mjs";
import { manyWorkflows, oneFile } from "./inputs.mjs";
import { median, memoryOf, percentile, sample } from "./measure.mjs";
import { timeAtSizes } from "./sizes.mjs";

export async function benchLanguageServer() {
  await timeAtSizes("One file of N lines", [1000, 10_000, 100_000], oneFile, measureOneFile);
  await timeAtSizes("N files, ten to a workflow", [10, 2000, 20_000], manyWorkflows, measureManyFiles);
}

async function measureOneFile(folder, files) {
  const path = "main.ax";
  const results = { "start to first diagnostics": await timeStart(folder, files, path) };
  const editor = await startEditor(folder, files);
  await editor.open(path);
  const typing = (marked, text, isWhole = false) => {
    let isTyped = false;
    const start = editor.offsetOf(path, marked);
    return () => {
      isTyped = !isTyped;
      return editor.edit(path, start, isTyped ? 0 : text.length, isTyped ? text : "", { isWhole });
    };
  };
  const edits = {
    "edit in a body": typing("[120|, 340", "1"),
    "edit in a body, sent as the whole text": typing("[120|, 340", "1", true),
    "edit that breaks the syntax": typing("[120|, 340", " +"),
    "edit of a signature": typing("fn total_0|(", "x"),
  };
  for (const [name, edit] of Object.entries(edits)) results[`${name}, p50`] = median(await sample(200, edit));
  Object.assign(results, await timeRequests(editor, path, "discount_0(order, 0)", edits["edit in a body"]));
  results["memory, MB"] = memoryOf(editor.child);
  await editor.stop();
  return results;
}

async function measureManyFiles(folder, files) {
  const [step, workflow, library] = ["flows/f0/s0.ax", "flows/f0/workflow.json", "libs/common/src/core.ax"];
  const results = { "start to first diagnostics": await timeStart(folder, files, step) };
  const editor = await startEditor(folder, files);
  for (const path of [step, workflow, library, "policy.json"]) await editor.open(path);
  await editor.settle();
  const swapping = (path, marked, texts, awaited) => {
    const start = editor.offsetOf(path, marked);
    return () => editor.edit(path, start, texts[0].length, texts.reverse()[0], { awaited });
  };
  const inStep = swapping(step, "let mut total = |0", ["0", "1"], step);
  results["edit in a step, p50"] = median(await sample(200, inStep));
  const wide = {
    "edit of the policy, to the open workflow": swapping("policy.json", '"allow": |true', ["true", "false"], workflow),
    "edit of a signature in the library, to the open step": swapping(
      library,
      "load(path: |String",
      ["String", "Int"],
      step,
    ),
  };
  for (const [name, edit] of Object.entries(wide))
    results[`${name}, p50`] = median(await sample(10, edit, editor.settle));
  await editor.settle();
  Object.assign(results, await timeRequests(editor, step, "load(path)", inStep));
  const run = () =>
    editor.request("workspace/executeCommand", {
      command: "boruna.runStep",
      arguments: [{ workflow: editor.uri(workflow), step: "s0" }],
    });
  results["run a step, the first time"] = (await sample(1, run))[0];
  results["run a step, p50"] = median(await sample(30, run));
  results["memory, MB"] = memoryOf(editor.child);
  for (let count = 0; count < 10_000; count++) await inStep();
  results["memory after 10,000 more edits, MB"] = memoryOf(editor.child);
  await editor.stop();
  return results;
}

/** Each request follows an edit, so that no answer is merely remembered. */
async function timeRequests(editor, path, call, edit) {
  const textDocument = { uri: editor.uri(path) };
  const at = (marked) => ({ textDocument, position: editor.positionOf(path, marked) });
  const onName = at(`${call.slice(0, 2)}|${call.slice(2)}`);
  const screen = { start: { line: 0, character: 0 }, end: { line: 60, character: 0 } };
  const requests = {
    hover: onName,
    completion: onName,
    definition: onName,
    codeLens: { textDocument },
    signatureHelp: at(call.replace("(", "(|")),
    documentHighlight: onName,
    references: { ...onName, context: { includeDeclaration: true } },
    rename: { ...onName, newName: "renamed" },
    prepareCallHierarchy: onName,
    codeAction: { textDocument, range: screen, context: { diagnostics: [] } },
    inlayHint: { textDocument, range: screen },
    documentSymbol: { textDocument },
    foldingRange: { textDocument },
    "semanticTokens/range": { textDocument, range: screen },
    "semanticTokens/full": { textDocument },
    formatting: { textDocument, options: { tabSize: 4, insertSpaces: true } },
  };
  const results = {};
  const time = async (name, method, parameters) => {
    results[`${name}, p95`] = percentile(await sample(40, () => editor.request(method, parameters), edit), 95);
  };
  for (const [name, parameters] of Object.entries(requests)) await time(name, `textDocument/${name}`, parameters);
  await time("hover on a capability", "textDocument/hover", at("!{ne|t.fetch"));
  await time("workspace symbols", "workspace/symbol", { query: "mai" });
  return results;
}

async function timeStart(folder, files, path) {
  const times = [];
  for (let count = 0; count < 7; count++) {
    const start = performance.now();
    const editor = await startEditor(folder, files);
    await editor.open(path);
    times.push(performance.now() - start);
    await editor.stop();
  }
  return median(times);
}
