import { expect, test } from "vitest";
import { formattingEdits } from "../../server/ide/formatting";
import { applyEdits } from "../../server/project/text-edit";
import { fixture } from "../support/fixture";

/** Formats what stands in `«»`, or else the file. Answers the new text, or the reason for none. */
async function formatted(marked) {
  const text = marked.replace(/[«»]/g, "");
  const selection = text === marked ? undefined : { start: marked.indexOf("«"), end: marked.indexOf("»") - 1 };
  const { project, id } = fixture({ "a.ax": text });
  const edits = await formattingEdits(project, id("a.ax"), selection);
  return edits.reason ?? applyEdits(text, edits);
}

test.each(["\n", "\r\n"])("a selection formats the declarations that it touches, with %j", async (end) => {
  const check = async (before, after) =>
    expect(await formatted(before.replaceAll("\n", end))).toBe(after.replaceAll("\n", end));
  const [first, last] = ["fn  a(){1} // A.\n\n\n", "\nfn  c(){3}"];
  const tidy = `${first}// B.\nfn b() {\n    let x = 2\n    x\n}${last}`;
  await check(`${first}// B.\nfn  b(){let «x»=2\nx}${last}`, tidy);
  await check(`${first}«  // B.\nfn  b(){let x=2\nx}\n»${last.slice(1)}`, tidy);
  await check(`${first}// B.\n«»fn  b(){let x=2\nx}${last}`, tidy);
  await check("«import  a\nimport  b»\nimport  c\n", "import a\nimport b\nimport  c\n");
  await check("import  a\n«\n»import  b", "import  a\n\nimport  b");
});

test("a syntax error is named by its line, and stops only a selection that holds it", async () => {
  const reason = "Nothing was formatted, since line 3 has a syntax error.";
  expect(await formatted("import  a\nfn b() {\n  1 + )\n}\n")).toBe(reason);
  expect(await formatted("import  a\nfn «b»() {\n  1 + )\n}\n")).toBe(reason);
  expect(await formatted("«import»  a\nfn b() {\n  1 + )\n}\n")).toBe("import a\nfn b() {\n  1 + )\n}\n");
});
