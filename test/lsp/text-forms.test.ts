import fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdits, narrowEdit } from "../../server/project/text-edit";
import { startEditor } from "../support/lsp-client";
import { CLEAN, exampleFiles, manifestOf, workflowOf } from "./samples";

const mapTexts = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, change(text)]));

async function errorsAndWarnings(editor) {
  const all = Object.entries(await editor.diagnostics()).sort();
  return all.flatMap(([path, list]) =>
    list.filter(({ severity }) => severity <= 2).map(({ code, range, message }) => ({ path, code, range, message })),
  );
}

test("columns count UTF-16 units, in source and in JSON", async () => {
  const editor = await startEditor({
    "a.ax": 'fn main() -> Int { let text = "😀é中" let count = time_now() count }',
    "workflow.json": '{"name": "😀é中", "steps": [{"id": "a", "source": "a.ax", "capabilities": ["time.noww"]}]}',
  });
  await editor.open("a.ax");
  await editor.open("workflow.json");
  expect(await editor.findings()).toEqual([
    "a.ax undeclared-capability time_now",
    "workflow.json unknown-capability time.noww",
  ]);

  await editor.replace("workflow.json", "noww", "now");
  await editor.replace("a.ax", "Int {", "Int !{time.now} {");
  expect(await editor.findings()).toEqual([]);
  const { range } = await editor.ask("hover", "workflow.json", "time.|now");
  expect(editor.document("workflow.json").getText(range)).toBe("time.now");

  await editor.apply(await editor.ask("rename", "a.ax", "cou|nt }", { newName: "n" }));
  await editor.apply(await editor.ask("rename", "workflow.json", '"|a",', { newName: "b" }));
  expect(editor.text("a.ax")).toContain('"😀é中" let n = time_now() n }');
  expect(editor.text("workflow.json")).toContain('"😀é中", "steps": [{"id": "b",');
});

test("CRLF and a byte order mark change no finding, on the disk or in a buffer", async () => {
  const files = exampleFiles("three-mistakes");
  const expected = await errorsAndWarnings(await startEditor(files));
  expect(expected.length).toBeGreaterThan(2);
  const editor = await startEditor(mapTexts(files, (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`));
  expect(await errorsAndWarnings(editor)).toEqual(expected);
  const fromDisk = await editor.diagnostics();
  for (const path of Object.keys(files)) await editor.open(path);
  expect(await editor.diagnostics()).toEqual(fromDisk);
});

test("an editor that sends the byte order mark as text gets positions that count it", async () => {
  const editor = await startEditor();
  await editor.open("a.ax", "\uFEFFfn main() -> Int { time_now() }");
  expect(await editor.findings()).toEqual(["a.ax undeclared-capability time_now"]);
  const { range } = await editor.ask("hover", "a.ax", "|main");
  expect(editor.document("a.ax").getText(range)).toBe("main");
});

test("formatting and fixes keep CRLF, and a formatted file gets no edit", async () => {
  const editor = await startEditor({
    "a.ax":
      "enum Side { Left, Right }\r\nfn  main() -> Int {\r\n// why\r\nmatch Side::Left {\r\nLeft => 1,\r\n}\r\n}\r\n",
  });
  const actions = await editor.ask("codeAction", "a.ax", "|match", {
    range: { start: { line: 3, character: 0 }, end: { line: 3, character: 1 } },
    context: { diagnostics: [] },
  });
  await editor.apply(actions[0].edit);
  await editor.apply({ changes: { [editor.uri("a.ax")]: await editor.askOf("formatting", "a.ax", { options: {} }) } });
  expect(editor.text("a.ax")).toMatch(/fn main\(\) -> Int \{\r\n +\/\/ why\r\n.*Right =>/s);
  expect(editor.text("a.ax")).not.toMatch(/(?<!\r)\n/);
  expect(await editor.askOf("formatting", "a.ax", { options: {} })).toEqual([]);
});

test("a narrowed edit gives the new text, and starts and ends between lines", () => {
  const text = fc
    .array(fc.constantFrom("a", "b", "😀", "😁", "\n", "\r\n"), { maxLength: 8 })
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, text, (before, after) => {
      const edits = narrowEdit("/a", before, after);
      expect(applyEdits(before, edits)).toBe(after);
      for (const offset of edits.flatMap(({ start, end }) => [start, end])) {
        expect(offset === 0 || offset === before.length || before[offset - 1] === "\n").toBe(true);
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("a user's names and descriptions show as text in a hover", async () => {
  const markup = "[x](command:run) ![i](http://example.com/i.png) <b>` **";
  const editor = await startEditor({
    ...CLEAN,
    "package.ax.json": { name: "app", required_capabilities: ["time.now"], dependencies: { clock: "1.0.0" } },
    "libs/clock/package.ax.json": manifestOf("clock", { description: markup, required_capabilities: ["time.now"] }),
    "workflow.json": workflowOf({ [markup]: { source: "steps/stamp.ax", capabilities: ["time.now"] } }),
  });
  for (const [path, marked] of [
    ["package.ax.json", "cl|ock"],
    ["workflow.json", "time.|now"],
    ["workflow.json", "|[x]"],
    ["policy.json", "time.|now"],
  ]) {
    const { value } = (await editor.ask("hover", path, marked)).contents;
    expect(value).toContain("\\[x\\](command:run)");
    expect(value).not.toMatch(/(?<!\\)(<b>|\[x\]|\[i\])/);
  }
});

test.each(["constructor", "toString", "__proto__"])(
  "%s works as the name of a function, a field, a key and a step",
  async (name) => {
    const editor = await startEditor({
      "a.ax": `type T { ${name}: Int }\nfn ${name}() -> T { T { ${name}: 7 } }\nfn main() -> Map<String, Int> { {"${name}": ${name}().${name}} }\n`,
      "workflow.json": `{"steps": {"${name}": {"kind": "source", "source": "a.ax"}}}`,
    });
    expect(await editor.findings()).toEqual([]);
    const [lens] = await editor.askOf("codeLens", "a.ax");
    expect(lens.command.title).toBe(`Run step ${name}`);
    const report = await editor.perform(lens.command);
    expect(Object.entries(report.step_results)).toMatchObject([[name, { value: `{"${name}": 7}` }]]);
    expect((await editor.ask("hover", "workflow.json", `|${name}`)).contents.value).toContain("a.ax");
  },
);

test.each(["constructor", "toString", "__proto__"])("%s works as the name of a package", async (name) => {
  const editor = await startEditor({
    "package.ax.json": `{"name": "app", "dependencies": {"${name}": "1.0.0"}}`,
    "src/core.ax": `import "${name}"\nfn two() -> Int { one() + 1 }`,
    [`libs/${name}/package.ax.json`]: manifestOf(name),
    [`libs/${name}/src/core.ax`]: "fn one() -> Int { 1 }",
  });
  expect(await editor.findings()).toEqual([]);
  for (const path of ["package.ax.json", "src/core.ax"]) {
    const [{ targetUri }] = await editor.ask("definition", path, `|${name}`);
    expect(editor.pathOf(targetUri)).toContain(`libs/${name}/`);
  }
});
