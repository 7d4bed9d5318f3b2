import { describe, expect, it } from "vitest";
import { definitions, typeDefinitions } from "../../server/ide/definition";
import { callHierarchyRoot, incomingCalls, outgoingCalls } from "../../server/ide/source/call-hierarchy";
import { highlights, references } from "../../server/ide/source/references";
import { documentSymbols, workspaceSymbols } from "../../server/ide/symbols";
import { fixture } from "../support/fixture";
import { LIBRARY, WORKFLOW, withCursor, withMarks } from "./cursor";

const CORE = "libs/acme-http/src/core.ax";

/** Checks that the feature finds just the spans that stand in `«»`. */
function expectFound(find, marked) {
  const texts = typeof marked === "string" ? { "main.ax": marked } : marked;
  const strip = (pattern) => (text) => (typeof text === "string" ? text.replace(pattern, "") : text);
  const plain = Object.entries(texts).map(([path, text]) => [path, strip(/[«»]/g)(text)]);
  const { at, id, read } = withCursor(Object.fromEntries(plain));
  const found = find(...at);
  for (const [path, text] of Object.entries(texts).filter(([, each]) => typeof each === "string")) {
    const own = found.filter(({ file }) => file === id(path));
    expect(withMarks(read(path), own)).toBe(strip("$0")(text));
  }
}

const namesOf = (find) => (project, file, offset) =>
  find(project, file, offset).map(({ location, name }) => ({ file: location.file, ...name }));

describe("definition", () => {
  it.each([
    "fn «g»() {}\nfn f() { g$0() }",
    "fn f(a: Int) { let «a» = a\n a$0 }",
    "fn f(«a»: Int) { let a = $0a }",
    "type «P» { x: Int }\nfn f(p: List<P$0>) {}",
    "type P { x: Int, «y»: Int }\nfn f(p: P) { p.y$0 ",
    "type P { «x»: Int }\nfn f() { P { x$0: 1 } }",
    "enum A { V }\nenum B { «V» }\nfn f(b: B) { match b { V$0 => 1 } }",
    "fn f() { list_len$0([]) }",
    "fn f() { nope$0 }",
  ])("is marked in %j", (source) => expectFound(namesOf(definitions), source));

  it("leads into a library", () => {
    expectFound(namesOf(definitions), {
      ...LIBRARY,
      [CORE]: LIBRARY[CORE].replace("fn load", "fn «load»"),
      "main.ax": 'import "acme-http"\nfn f() { lo$0ad("a") }',
    });
  });

  it("leads from an import to the package's source", () => {
    const texts = { ...LIBRARY, [CORE]: `«»${LIBRARY[CORE]}`, "main.ax": 'import "acme-ht$0tp"' };
    expectFound(namesOf(definitions), texts);
  });

  it("leads from an input's name to the step that gives it", () => {
    const { at, textAt, id } = withCursor({ ...WORKFLOW, "main.ax": 'fn main() { step_input("pa$0ge") }' });
    expect(definitions(...at).map(({ location }) => [location.file, textAt(location)])).toEqual([
      [id("workflow.json"), "fetch"],
    ]);
  });

  it("of a type leads to the records and enums in it", () => {
    expectFound(namesOf(typeDefinitions), "type «P» {}\nenum «E» {}\ntype Q {}\nfn f(a: Result<List<P>, E>) { a$0 }");
  });
});

describe("references", () => {
  it.each([
    "fn f(«a$0»: Int) requires «a» > 0 { let b = «a»\n let a = «a» + b\n a }\nfn g(a: Int) { a }",
    "fn «g$0»() { «g»() }\nfn f() { let h = «g»\n spawn «g» // g\n let g = 1\n g }",
    "type P { «x»: Int }\ntype Q { x: Int }\nfn f(p: P, q: Q, x: Int) { P { «x»: p.«x$0» + q.x + x } }",
    "enum E { «A», B }\nfn f(e: E) { match E::«A» { «A$0» => 1, E::«A» => 2, B => 3 } }",
    "enum «E» { A(List<«E»>) }\nfn f(e: «E$0») -> «E» { match e { «E»::A(all) => «E»::A(all) } }",
    "fn f() { «list_len$0»([]) + «__builtin_list_len»([]) }",
    "fn «__proto__»() {}\nfn f() { «__proto__$0»(",
  ])("are marked in %j", (source) => {
    expectFound(references, source);
    expectFound(highlights, source);
  });

  it("span the files that import a function, and skip its namesakes", () => {
    expectFound(references, {
      [CORE]: "fn «load$0»() {}",
      "a.ax": 'import "acme-http"\nfn f() { «load»() }',
      "b.ax": 'import "acme-http"\nfn load() {}\nfn f() { load() }',
      "c.ax": "fn f() { load() }",
    });
  });

  it("take identical types for one where an import joins their files", () => {
    expectFound(references, {
      "libs/a/src/core.ax": "type P { «x$0»: Int }",
      "b.ax": 'import "a"\ntype P { «x»: Int }\nfn f(p: P) { p.«x» }',
      "c.ax": 'import "a"\ntype P { x: Float }',
      "d.ax": "type P { x: Int }",
    });
  });

  it("tell declarations, reads and writes apart", () => {
    const { at } = withCursor("fn f() { let mut a$0 = 1\n a = a }");
    expect(highlights(...at).map(({ role }) => role)).toEqual(["declaration", "write", "read"]);
  });
});

describe("symbols", () => {
  const SOURCE =
    "fn load_page(url: String) -> Int !{net} { 1 }\ntype Page { url: String }\nenum Load { Done(Int), Lost }\nfn";

  it("outline a file in order, broken or not", () => {
    const { project, id, textAt } = fixture({ "a.ax": SOURCE });
    const show = ({ kind, name, detail = "", children = [] }) => [
      `${kind} ${name} ${detail}`.trim(),
      ...children.map(show),
    ];
    const symbols = documentSymbols(project, id("a.ax"));
    expect(symbols.map(show)).toEqual([
      ["function load_page (url: String) -> Int !{net.fetch}"],
      ["record Page", ["field url String"]],
      ["enum Load", ["variant Done Int"], ["variant Lost"]],
    ]);
    expect(textAt(symbols[1].location)).toBe("type Page { url: String }");
  });

  it("are searched in every file, the best match first, and follow edits", () => {
    const { project, write } = fixture({ "a.ax": SOURCE, "deep/b.ax": "fn reload() {}\nfn lower_and_fold() {}" });
    const search = (query) => workspaceSymbols(project, query).map(({ name }) => name);
    expect(search("load")).toEqual(["Load", "load_page", "reload", "lower_and_fold"]);
    write("deep/b.ax", "fn lost_and_found() {}");
    expect(search("lost")).toEqual(["Lost", "lost_and_found"]);
  });
});

it("the call hierarchy crosses files, and counts values and spawns as calls", () => {
  const { at, project, textAt } = withCursor({
    [CORE]: "fn load() { load() }",
    "main.ax": 'import "acme-http"\nfn work() { load()\n let again = lo$0ad }\nfn main() { spawn work\n list_len([]) }',
  });
  const from = ({ location, nameSpan }) => [project, location.file, nameSpan.start];
  const show = (calls) => calls.map(({ symbol, sites }) => `${symbol.name}: ${sites.map(textAt)}`);
  const callers = incomingCalls(...from(callHierarchyRoot(...at)));
  expect(show(callers)).toEqual(["load: load", "work: load,load"]);
  const [main] = incomingCalls(...from(callers[1].symbol));
  expect(show(outgoingCalls(...from(main.symbol)))).toEqual(["work: work"]);
  expect(show(outgoingCalls(...from(callers[1].symbol)))).toEqual(["load: load,load"]);
});
