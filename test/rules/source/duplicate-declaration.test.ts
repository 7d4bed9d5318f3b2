import { expect, test } from "vitest";
import { checkSource, onlyFinding, sourceFindings } from "./support";

test("the second of two names is the error", () => {
  checkSource(`
    fn twice() {} fn twice() {}
    //               ^^^^^ error duplicate-declaration
    type Same { a: Int } enum Same { B }
    //                        ^^^^ error duplicate-declaration
    type Row { id: Int, id: Int }
    //                  ^^ error duplicate-declaration
    enum Mode { On, On }
    //              ^^ error duplicate-declaration
    type String { length: Int }
    //   ^^^^^^ error duplicate-declaration
    type Point { x: Int, y: Int }
    fn pair(a: Int, a: Int) -> Point { Point { x: 1, x: 2 } }
    //              ^ error duplicate-declaration
    //                                               ^ error duplicate-declaration
    fn main(mode: Mode) -> Row { match mode { On => Row { id: 1 } } }
  `);
});

test("types and functions do not clash, and a file may have its own Unit", () => {
  checkSource(`
    type Unit { name: String }
    fn Unit(unit: Unit) -> String { unit.name }
  `);
});

const LIBRARIES = {
  "libs/left/src/core.ax":
    "type Note { a: Int } type Tag { a: Int } fn edition() -> Note { Note { a: 1 } } fn main() {}",
  "libs/right/src/core.ax": "type Note { a: Int } type Tag { b: Int } fn edition() {} fn read(note: Note) {}",
};

test.each([
  ["fn main() { edition() }", "`edition`"],
  ["fn main(tag: Tag) { tag.b }", "`Tag`"],
])("a name that two imports offer is an error where it is used: %s", (text, name) => {
  const finding = onlyFinding({ ...LIBRARIES, "main.ax": `import "left"\nimport "right"\n${text}` });
  expect(finding).toMatchObject({ rule: "duplicate-declaration", message: expect.stringContaining(name) });
  expect(finding.related).toHaveLength(2);
});

test("identical types, a package imported twice and a file's own items are no clash", () => {
  const text =
    'import "left"\nimport "right"\nimport "right"\nfn edition() {}\nfn main(note: Note) { edition() read(note) }';
  expect(sourceFindings({ ...LIBRARIES, "main.ax": text })).toEqual([]);
});

test("an attempt to overload is one finding, whichever function the calls mean", () => {
  checkSource(`
    fn size(n: Int) -> Int { n }
    fn size(text: String, wide: Bool) -> String { text }
    // ^^^^ error duplicate-declaration
    fn main() -> String { size(1) size("a", true) }
  `);
});
