// The language server over stdio, as an editor sees it.
import assert from "node:assert/strict";
import { startEditor } from "./editor.mjs";
import { callChain, diamonds, longWorkflow, manyWorkflows, oneFile } from "./inputs.mjs";
import { median, memoryOf, percentile, sample } from "./measure.mjs";
import { timeAtSizes } from "./sizes.mjs";

const SCREEN = { start: { line: 0, character: 0 }, end: { line: 60, character: 0 } };

export async function benchLanguageServer() {
  await timeAtSizes("One file of N lines", [1000, 10_000, 100_000], oneFile, measureOneFile);
  await timeAtSizes("The same without findings", [1000, 10_000, 100_000], cleanFile, measureEdits);
  await timeAtSizes("N files, ten to a workflow", [10, 2000, 20_000], manyWorkflows, measureManyFiles);
  await timeAtSizes("A workflow of N steps", [100, 1000], longWorkflow, measureLongWorkflow);
  await timeAtSizes("N packages in diamonds", [50, 500], diamonds, measureDiamonds);
  await timeAtSizes("A chain of N calls", [500, 5000], callChain, measureCallChain);
  await timeAtSizes("One function of N lines", [1000, 10_000], longFunction, measureLongFunction);
}

async function measureOneFile(folder, files) {
  const path = "main.ax";
  const results = { "start to first diagnostics": await timeStart(folder, files, path) };
  const editor = await startEditor(folder, files);
  await editor.open(path);
  const edits = editsOf(editor, path);
  Object.assign(results, await timeEdits(edits));
  Object.assign(
    results,
    await timeRequests(editor, sourceRequests(editor, path, "discount_0(order, 0)"), edits["edit in a body"]),
  );
  results["memory, MB"] = memoryOf(editor.child);
  await editor.stop();
  return results;
}

/** The long file has a hint at each of its annotations, and sending those takes most of an edit's time. */
function cleanFile(lines) {
  return { "main.ax": oneFile(lines)["main.ax"].replaceAll(/ !\{.*?\}/g, "") };
}

async function measureEdits(folder, files) {
  const editor = await startEditor(folder, files);
  await editor.open("main.ax");
  const results = await timeEdits(editsOf(editor, "main.ax"));
  await editor.stop();
  return results;
}

function editsOf(editor, path) {
  return {
    "edit in a body": editor.swapping(path, "[|120, 340", ["120", "121"]),
    "edit in a body, sent as the whole text": editor.swapping(path, "[|120, 340", ["120", "121"], { isWhole: true }),
    "edit that breaks the syntax": editor.swapping(path, "[|120, 340", ["120", "120 +"]),
    "edit of a signature": editor.swapping(path, "fn |total_0(", ["total_0", "total_0x"]),
  };
}

async function timeEdits(edits) {
  const results = {};
  for (const [name, edit] of Object.entries(edits)) results[`${name}, p50`] = median(await sample(200, edit));
  return results;
}

async function measureManyFiles(folder, files) {
  const [step, workflow, library] = ["flows/f0/s0.ax", "flows/f0/workflow.json", "libs/common/src/core.ax"];
  const results = { "start to first diagnostics": await timeStart(folder, files, step) };
  const editor = await startEditor(folder, files);
  for (const path of [step, workflow, library, "policy.json"]) await editor.open(path);
  await editor.settle();
  const inStep = editor.swapping(step, "let mut total = |0", ["0", "1"]);
  results["edit in a step, p50"] = median(await sample(200, inStep));
  const wide = {
    "edit of the policy, to the open workflow": editor.swapping("policy.json", '"allow": |true', ["true", "false"], {
      awaited: workflow,
    }),
    "edit of a signature in the library, to the open step": editor.swapping(
      library,
      "load(path: |String",
      ["String", "Int"],
      { awaited: step },
    ),
  };
  for (const [name, edit] of Object.entries(wide))
    results[`${name}, p50`] = median(await sample(10, edit, editor.settle));
  await editor.settle();
  Object.assign(results, await timeRequests(editor, sourceRequests(editor, step, "load(path)"), inStep));
  const run = async () => {
    const { status } = await editor.request("workspace/executeCommand", {
      command: "boruna.runStep",
      arguments: [{ workflow: editor.uri(workflow), step: "s0" }],
    });
    assert.equal(status, "completed");
  };
  results["run a step, the first time"] = (await sample(1, run))[0];
  results["run a step, p50"] = median(await sample(30, run));
  results["memory, MB"] = memoryOf(editor.child);
  for (let count = 0; count < 10_000; count++) await inStep();
  results["memory after 10,000 more edits, MB"] = memoryOf(editor.child);
  await editor.stop();
  return results;
}

async function measureLongWorkflow(folder, files) {
  const editor = await startEditor(folder, files);
  const path = "workflow.json";
  await editor.open(path);
  const edit = editor.swapping(path, "{\n| ", [" ", "\t"]);
  const onId = editor.at(path, '"s|1"');
  return finish(editor, edit, {
    hover: onId,
    completion: editor.at(path, '"s|1.ax"'),
    definition: editor.at(path, '"s|1.ax"'),
    codeLens: onId,
    documentHighlight: onId,
    references: { ...onId, context: { includeDeclaration: true } },
    rename: { ...onId, newName: "renamed" },
  });
}

async function measureDiamonds(folder, files) {
  const editor = await startEditor(folder, files);
  const path = "package.ax.json";
  await editor.open(path);
  const onName = editor.at(path, '"p|0"');
  const edit = editor.swapping(path, "{\n| ", [" ", "\t"]);
  return finish(editor, edit, {
    hover: onName,
    completion: onName,
    definition: onName,
    inlayHint: { ...onName, range: SCREEN },
  });
}

async function measureCallChain(folder, files) {
  const editor = await startEditor(folder, files);
  const path = "main.ax";
  await editor.open(path);
  const edit = editor.swapping(path, "{ f1()| }", [" ", "\t"]);
  return finish(editor, edit, sourceRequests(editor, path, "f0() }"));
}

function longFunction(lines) {
  const statements = Array.from({ length: lines }, (_, index) => `    let v${index + 1} = next(v${index})\n`);
  const header =
    "fn next(count: Int) -> Int { count + 1 }\n\nfn main() -> Int !{time.now} {\n    let v0 = time_now()\n";
  return { "main.ax": `${header}${statements.join("")}    v${lines}\n}\n` };
}

async function measureLongFunction(folder, files) {
  const editor = await startEditor(folder, files);
  const path = "main.ax";
  await editor.open(path);
  const edit = editor.swapping(path, "let v0 =| ", [" ", "\t"]);
  return finish(editor, edit, sourceRequests(editor, path, "next(v900)"));
}

async function finish(editor, edit, requests) {
  await editor.settle();
  const results = { "edit, p50": median(await sample(40, edit)), ...(await timeRequests(editor, requests, edit)) };
  await editor.stop();
  return results;
}

function sourceRequests(editor, path, call) {
  const onName = editor.at(path, `${call.slice(0, 1)}|${call.slice(1)}`);
  const { textDocument } = onName;
  return {
    hover: onName,
    "hover on a capability": editor.at(path, "!{|"),
    completion: onName,
    definition: onName,
    codeLens: { textDocument },
    signatureHelp: editor.at(path, call.replace("(", "(|")),
    documentHighlight: onName,
    references: { ...onName, context: { includeDeclaration: true } },
    rename: { ...onName, newName: "renamed" },
    prepareCallHierarchy: onName,
    codeAction: { textDocument, range: SCREEN, context: { diagnostics: [] } },
    inlayHint: { textDocument, range: SCREEN },
    documentSymbol: { textDocument },
    foldingRange: { textDocument },
    "semanticTokens/range": { textDocument, range: SCREEN },
    "semanticTokens/full": { textDocument },
    formatting: { textDocument, options: { tabSize: 4, insertSpaces: true } },
    "workspace/symbol": { query: call.slice(0, 2) },
  };
}

/** A name starts with its method. Each request follows an edit, so that no answer is merely remembered. */
async function timeRequests(editor, requests, edit) {
  const results = {};
  for (const [name, parameters] of Object.entries(requests)) {
    const [word] = name.split(" ");
    const method = word.startsWith("workspace/") ? word : `textDocument/${word}`;
    const ask = async () => assert.notEqual(await editor.request(method, parameters), null, `${name} had no answer`);
    results[`${name}, p95`] = percentile(await sample(40, ask, edit), 95);
  }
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
