import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { DISK, toFileId } from "../../server/host/disk";
import { references } from "../../server/ide/source/references";
import { prepareRename, rename } from "../../server/ide/source/rename";
import { createProject } from "../../server/project/create-project";
import { folderWith } from "../support/command";
import { WORKFLOW, withCursor } from "./cursor";

const CORE = "libs/tools/src/core.ax";

/** Each `@` stands for the old name, and must become the new one. Nothing else may change. */
function expectRenamed(marked, oldName, newName) {
  const texts = typeof marked === "string" ? { "main.ax": marked } : marked;
  const before = Object.entries(texts).map(([path, text]) => [path, text.replaceAll("@", oldName)]);
  const { at, apply, read } = withCursor(Object.fromEntries(before));
  const result = rename(...at, newName);
  expect(result).toMatchObject({ kind: "edits" });
  apply(result);
  for (const [path, text] of Object.entries(texts)) {
    expect(read(path)).toBe(text.replaceAll("@", newName).replace("$0", ""));
  }
}

const refusal = (texts, newName) => rename(...withCursor(texts).at, newName).reason;

describe("rename changes", () => {
  it.each([
    ['fn f(@$0: Int) requires @ > 0 { let s = "😀 a" // a\n let a = @\n a }', "a", "count"],
    ["fn f() { let mut @ = 1\n @$0 = @ + 1 }", "a", "constructor"],
    ["fn f() { if true { let b = 1 }\n let @$0 = 2\n @ }", "a", "b"],
    ["fn f(b: Int) { let @$0 = b\n @ }", "a", "b"],
    ["fn f() { let @$0 = 1\n @ + 1 }", "a", "Limit"],
    ["fn f(o: Option<Int>) { match o { Some(@) => @$0, None => 0 } }", "a", "b"],
    ["fn @() { @$0() }\nfn f() { spawn @\n let b = 1 }", "a", "b"],
    ["fn @() {}\nfn f() { @$0(", "a", "b"],
    ["type @ { next: Option<@> }\nfn f() -> @ { @$0 { next: None } }", "Link", "Node"],
    ["type P { @$0: Int }\ntype Q { y: Int }\nfn f(p: P, x: Int) { P { ..p, @: p.@ + x } }", "x", "y"],
    ["enum E { @(Int) }\nenum F { B }\nfn f() { match E::@$0(1) { @(n) => n } }", "A", "B"],
    ["enum E { @ }\nfn f() { E::@$0 }", "A", "a"],
  ])("just the marked names in %j", expectRenamed);

  it("a library's function in every file that uses it", () => {
    const texts = {
      [CORE]: "fn @() {}",
      "a.ax": 'import "tools"\r\nfn main() { @$0() }',
      "b/c.ax": 'import "tools"\nfn main() { let f = @ }',
      "d.ax": "fn load() {}\nfn fetch() { load() }",
    };
    expectRenamed(texts, "load", "fetch");
  });

  it("every identical declaration of a type, and of its members", () => {
    const user = 'import "tools"\ntype @ { x: Int }\nfn f() -> @$0 { make() }';
    const library = "type @ { x: Int }\nfn make() -> @ { @ { x: 1 } }";
    expectRenamed({ [CORE]: library, "a.ax": user, "b.ax": "type P { y: Int }" }, "P", "Point");
    const reader = 'import "tools"\nfn f() { make().@$0 }';
    expectRenamed(
      {
        [CORE]: "type P { @: Int }\nfn make() -> P { P { @: 1 } }",
        "a.ax": reader,
        "b.ax": 'import "tools"\ntype P { @: Int }',
      },
      "x",
      "y",
    );
  });

  it("identical types that meet only in a third file, and none that never meet", () => {
    const texts = {
      [CORE]: "type P { @$0: Int }\nfn make() -> P { P { @: 1 } }",
      "libs/other/src/core.ax": "type P { @: Int }\nfn take(p: P) {}",
      "libs/plain/src/core.ax": "fn help() {}",
      "a.ax": 'import "tools"\nimport "other"\nimport "plain"\nfn main() { take(make()) }',
      "b.ax": 'import "plain"\ntype P { x: Int }\nfn f(p: P) { p.x }',
    };
    expectRenamed(texts, "x", "y");
  });
});

describe("rename refuses", () => {
  it.each([
    ["fn f(a$0: Int) {}", "match", "`match` is a keyword."],
    ["fn f(a$0: Int) {}", "1a", "is not a name"],
    ["fn f(a$0: Int) {}", "_", "is not a name"],
    ["fn f(a$0: Int) {}", "größe", "is not a name"],
    ["fn f(a$0: Int) {}", "", "is not a name"],
    ["fn f$0() {}", "list_len", "`list_len` is the name of a builtin."],
    ["fn f(a$0: Int) {}", "net_fetch", "`net_fetch` is the name of a builtin."],
    ["type P$0 {}", "Option", "`Option` is a built-in type."],
    ["fn f$0() {}\nfn g() {}", "g", "There is already a function `g`, at main.ax:2."],
    ["type P$0 {}\nenum Q {}", "Q", "There is already a type `Q`, at main.ax:2."],
    ["type P { x$0: Int, y: Int }", "y", "`P` already has a field `y`."],
    ["enum E { A$0, B }", "B", "`E` already has a variant `B`."],
    ["enum E { A$0 }\nenum F { B }\nfn f() { match receive { A => 1 } }", "B", "`F` also has a variant `B`."],
    ["enum E { A$0 }\nenum F { B }\nfn f() { match receive { B => 1 } }", "B", "in the pattern at main.ax:3"],
    ["fn f(a$0: Int, b: Int) {}", "b", "There is already a parameter `b`."],
    ["fn f(a$0: Int) { let b = 1\n a }", "b", "At main.ax:2, `b` already means something else."],
    ["fn f(b: Int) { let a$0 = 1\n b }", "b", "The `b` at main.ax:2 would then mean this variable."],
    ["fn g() {}\nfn f() { let a$0 = 1\n let h = g }", "g", "The `g` at main.ax:3 would then mean this variable."],
    ["fn g() {}\nfn h() {}\nfn f() { let a$0 = h\n a() }", "g", "At main.ax:4, `g` already means something else."],
    ["fn f(a$0: Int) -> Int ensures a > 0 { 1 }", "result", "already means something else"],
    ["fn f(a$0: Int) ensures a > 0 { let b = 1 }", "b", "already means something else"],
    ["fn g$0() {}\nfn f(b: Int) { let h = g }", "b", "At main.ax:2 there is a variable `b` that would hide it."],
    ["fn f() { match 1 { a$0 => a } }", "A", "starts with a capital letter"],
    ["fn f(a$0: Bool) { if a { 1 } }", "A", "starts with a capital letter"],
    ["type P$0 { x: Int }\nfn f() { P { x: 1 } }", "p", "must start with a capital letter"],
    ["enum E { A$0, B }\nfn f(e: E) { match e { A => 1, B => 2 } }", "a", "must start with a capital letter"],
  ])("in %j the name %j", (source, newName, reason) => {
    expect(refusal(source, newName)).toContain(reason);
  });

  it("a name that an importer has, or gets from another package", () => {
    const library = { [CORE]: "fn a$0() {}", "libs/other/src/core.ax": "fn c() {}" };
    const texts = { ...library, "main.ax": 'import "tools"\nimport "other"\nfn b() { c() }' };
    expect(refusal(texts, "b")).toBe("There is already a function `b`, at main.ax:3.");
    expect(refusal(texts, "c")).toBe("There is already a function `c`, at libs/other/src/core.ax:1.");
    expect(refusal({ ...library, "main.ax": 'import "tools"\nfn b() { a() }' }, "main")).toContain(
      "does not bring `main`",
    );
  });

  it("while a syntax error hides a use, but not for an error elsewhere", () => {
    const hidden = "match 1 { 1 -> old, _ -> 2 }";
    expect(refusal(`fn f(old$0: Int) {\n  ${hidden}\n}`, "b")).toContain("hides what the `old` at main.ax:2 means");
    const library = { [CORE]: "fn old$0() {}" };
    expect(refusal({ ...library, "main.ax": `import "tools"\nfn f() { ${hidden} }` }, "b")).toContain("main.ax:2");
    expect(refusal({ ...library, "unrelated.ax": `fn f() { ${hidden} }` }, "b")).toBeUndefined();
    expectRenamed("fn @$0() {}\nfn f() !{net.fetch} { let = @() }", "fetch", "load");
  });

  it("to touch a package that the project leaves out", () => {
    const texts = { ".gitignore": "libs/", [CORE]: "type P {}\nfn a() {}" };
    expect(refusal({ ...texts, "main.ax": 'import "tools"\nfn f() { a$0() }' }, "b")).toContain("outside the project");
    expect(refusal({ ...texts, "main.ax": 'import "tools"\ntype P$0 {}' }, "Q")).toContain("outside the project");
  });

  it.each([
    ["fn f() { list_l$0en([]) }", "is not declared in this project"],
    ["fn f(a: I$0nt) {}", "is not declared in this project"],
    ["fn f() -> Int ensures res$0ult > 0 { 1 }", "the language's own name"],
    ["fn ma$0in() {}", "Step `shape` starts at `main`"],
    ['fn f() { "te$0xt" }', "Only a function"],
  ])("to begin in %j", (source, reason) => {
    expect(prepareRename(...withCursor({ ...WORKFLOW, "main.ax": source }).at).reason).toContain(reason);
  });
});

it("a library that was opened through a link is searched for like any other", () => {
  const { path } = folderWith({
    "packages/tools/src/core.ax": "fn a() {}",
    "libs/.keep": "",
    "main.ax": 'import "tools"\nfn f() { a() }',
  });
  symlinkSync(join(path, "packages/tools"), join(path, "libs/tools"), "junction");
  const files = [CORE, "main.ax"].map((name) => toFileId(join(path, name)));
  const at = [createProject(DISK, { folders: [toFileId(path)] }), files[0], 3];
  expect(rename(...at, "b").edits.map(({ file }) => file)).toEqual(files);
  expect(references(...at).map(({ file }) => file)).toEqual(files);
});

it("rename begins with the name at the cursor", () => {
  expect(prepareRename(...withCursor("fn a() {}\nfn lo$0ad() {}").at)).toEqual({
    kind: "name",
    span: { start: 13, end: 17 },
    text: "load",
  });
});
