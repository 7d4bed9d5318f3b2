import { expect, test } from "vitest";
import { startEditor } from "../support/lsp-client";
import { directEditor } from "./direct-editor";
import { faultsInEveryRequest } from "./every-request";
import { CLEAN, EXAMPLES, exampleFiles } from "./samples";

test.each(EXAMPLES.flatMap((name) => Object.keys(exampleFiles(name)).map((path) => [name, path])))(
  "for every prefix of %s/%s, every request answers with valid ranges",
  async (name, path) => {
    const files = exampleFiles(name);
    const editor = directEditor(files);
    editor.open(path);
    for (let end = 0; end <= files[path].length; end++) {
      editor.change(path, { text: files[path].slice(0, end) });
      expect(await faultsInEveryRequest(editor, path, [end])).toEqual([]);
    }
  },
);

test.each([
  ["empty", ""],
  ["only a comment", "// nothing yet"],
  ["only line ends", "\r\n\r\r\n"],
  ["an open string", '"😀\r\n'],
  ["half a surrogate pair", 'fn main() -> String { "\ud83d }'],
  ["a control character", "\u0000"],
])("every request answers in a file that is %s", async (_, text) => {
  const editor = await startEditor(CLEAN);
  for (const path of Object.keys(CLEAN)) {
    await editor.open(path, text);
    expect(await faultsInEveryRequest(editor, path, [0, text.length])).toEqual([]);
  }
});

test("a position past the end of a line or of the text is taken as that end", async () => {
  const editor = await startEditor(CLEAN);
  for (const position of [
    { line: 2, character: 9999 },
    { line: 9999, character: 0 },
  ]) {
    expect(await editor.askOf("hover", "steps/stamp.ax", { position })).toBeNull();
  }
});

test("nesting and sums past the limits give one finding, and the next request works", async () => {
  const editor = await startEditor({ "a.ax": "", "boruna.json": "{}" });
  const main = (body) => `fn main() -> Int {\n${body}\n}\nfn other() -> Int { 1 }\n`;
  for (const [body, rules] of [
    [`${"(".repeat(10_000)}1${")".repeat(10_000)}`, ["limit-exceeded"]],
    [Array(10_000).fill("1").join(" + "), []],
    [Array(10_002).fill("1").join(" + "), ["limit-exceeded"]],
  ]) {
    await editor.open("a.ax", main(body));
    expect((await editor.diagnostics())["a.ax"]?.map(({ code }) => code) ?? []).toEqual(rules);
    expect(await faultsInEveryRequest(editor, "a.ax", [5000])).toEqual([]);
    expect((await editor.ask("hover", "a.ax", "ot|her")).contents.value).toContain("fn other() -> Int");
  }
  await editor.open("boruna.json", "[".repeat(100_000));
  expect((await editor.diagnostics())["boruna.json"]).toHaveLength(1);
  expect(await faultsInEveryRequest(editor, "boruna.json", [50_000])).toEqual([]);
});

test("a buffer over the size limit gives one finding", async () => {
  const editor = await startEditor();
  await editor.open("a.ax", `// ${"é".repeat(4_200_000)}`);
  expect((await editor.diagnostics())["a.ax"].map(({ code }) => code)).toEqual(["limit-exceeded"]);
});

test("with one function broken, hints and lenses in the others sit at current positions", async () => {
  const editor = await startEditor({
    "a.ax": "fn first() -> Int { 1 }\nfn main() -> Int {\n    let total = 2\n    total\n}\n",
  });
  await editor.open("a.ax");
  await editor.replace("a.ax", "{ 1 }", "{\n\n    let x = (1 +\n}");
  const [lens] = await editor.askOf("codeLens", "a.ax");
  expect(editor.document("a.ax").getText(lens.range)).toBe("main");
  const range = { start: lens.range.start, end: { line: 99, character: 0 } };
  const [hint] = await editor.askOf("inlayHint", "a.ax", { range });
  expect(hint).toMatchObject({ label: ": Int", position: editor.at("a.ax", "total| = 2").position });
});

test("a file with a syntax error gets no formatting edits", async () => {
  const editor = await startEditor({ "a.ax": "fn   main() -> Int {1}\nfn broken( {\n" });
  expect(await editor.askOf("formatting", "a.ax", { options: {} })).toBeNull();
});
