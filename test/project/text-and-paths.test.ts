import fc from "fast-check";
import { expect, test } from "vitest";
import { TextDocument } from "vscode-languageserver-textdocument";
import { compareUtf8 } from "../../server/language/lists";
import { fileId, folderOf, foldersUpFrom, isInside, relativePath, resolvePath } from "../../server/project/paths";
import { sourceText } from "../../server/project/source-text";

test("positions are those of the protocol's own library", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "\r", "\r\n", "😀", "\u2028"), maxLength: 12 });
  const property = fc.property(text, fc.array(fc.tuple(fc.nat(25), fc.nat(8))), (written, queries) => {
    const ours = sourceText(written);
    const theirs = TextDocument.create("", "", 0, written);
    for (const [offset, line] of queries) {
      expect(ours.positionAt(offset)).toEqual(theirs.positionAt(offset));
      expect(ours.offsetAt({ line, character: offset })).toBe(theirs.offsetAt({ line, character: offset }));
      expect(ours.lineText(line)).toBe(written.split(/\r\n|\r|\n/)[line] ?? "");
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("lines that are taken over from an earlier version are those of a fresh start", () => {
  const part = fc.string({ unit: fc.constantFrom("a", "\n", "\r"), maxLength: 6 });
  const property = fc.property(part, part, part, part, fc.nat(20), (head, old, written, tail, asked) => {
    const previous = sourceText(head + old + tail);
    previous.positionAt(asked);
    const text = head + written + tail;
    const positions = ({ positionAt }) => Array.from({ length: text.length + 1 }, (_, offset) => positionAt(offset));
    expect(positions(sourceText(text, previous))).toEqual(positions(sourceText(text)));
    expect(positions(previous)).toEqual(positions(sourceText(previous.text)));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("a file's line end is its first", () => {
  expect(["", "\n", "a\r\nb\n", "a\nb\r\n"].map((text) => sourceText(text).lineEnd)).toEqual([
    "\n",
    "\n",
    "\r\n",
    "\n",
  ]);
});

test.each([
  ["/a/b", "../c/./d.ax", "/a/c/d.ax"],
  ["/a", "../../..", "/"],
  ["/a", "//b/c/../../d", "/d"],
  ["/a", "b\\c", "/a/b\\c"],
  ["/a", "c:/d", "/a/c:/d"],
  ["c:/a", "..\\..\\b\\c.ax", "c:/b/c.ax"],
  ["c:/a", "D:\\b", "d:/b"],
  ["c:/a", "/b", "c:/b"],
  ["//host/share/a", "../../b", "//host/share/b"],
])("from %s, %s leads to %s", (folder, written, expected) => {
  expect(resolvePath(fileId(folder), written)).toBe(expected);
});

test("folders end at the root of each platform", () => {
  expect(foldersUpFrom(fileId("/a/b"))).toEqual(["/a/b", "/a", "/"]);
  expect(foldersUpFrom(fileId("C:/a"))).toEqual(["c:/a", "c:/"]);
  expect(folderOf(fileId("//host/share/a"))).toBe(fileId("//host/share"));
});

test("a path is inside a folder by whole parts", () => {
  expect(["/a", "/a/b", "/ab"].map((path) => isInside(path, "/a"))).toEqual([true, true, false]);
  expect(["/a/b", "/a/b/c", "/a/bc", "/", "d:/x"].map((path) => relativePath("/a/b", path))).toEqual([
    ".",
    "c",
    "../bc",
    "../..",
    "d:/x",
  ]);
});

test("names sort as their UTF-8 bytes do", () => {
  const name = fc.string({ unit: fc.constantFrom("a", "é", "\uFFFD", "😀", "😁", "𐀀"), maxLength: 3 });
  const property = fc.property(name, name, (left, right) => {
    expect(Math.sign(compareUtf8(left, right))).toBe(Buffer.compare(Buffer.from(left), Buffer.from(right)));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
