import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { walk } from "../../grammar/walk";
import { showType } from "../../server/language/show";
import { check } from "./support";

const LIBRARY = "type Money { cents: Int }\nfn euros(n: Int) -> Money { Money { cents: n * 100 } }\n";
const PROGRAM = `import "money"
type Line { price: Money }
type Note { text: String }
fn price() -> Line { Line { price: euros(1) } }
fn note() -> Note { Note { text: "a" } }
fn main() -> Line { price() }
`;

describe("after an edit", () => {
  function edit(inProgram, inLibrary = ["", ""]) {
    const money = check(LIBRARY, { file: "/money.ax" });
    const before = check(PROGRAM, { libraries: { money } });
    const libraries = { money: check(LIBRARY.replace(...inLibrary), { file: "/money.ax", previous: money }) };
    const after = check(PROGRAM.replace(...inProgram), { libraries, previous: before });
    const rechecked = after.functions.filter((each) => !before.functions.includes(each));
    return { before, after, rechecked: rechecked.map(({ signature }) => signature.name) };
  }

  test("to a body, only that function is checked again", () => {
    const { before, after, rechecked } = edit(["euros(1)", "euros(2)"]);
    expect(rechecked).toEqual(["price"]);
    expect(after.scope).toBe(before.scope);
  });

  test("to a library's body, nothing is", () => {
    const { before, after, rechecked } = edit(["", ""], ["100", "10"]);
    expect(rechecked).toEqual([]);
    expect(after.scope).toBe(before.scope);
  });

  test("to a signature, its callers are too", () => {
    expect(edit(["price() -> Line", "price() -> Line !{random}"]).rechecked).toEqual(["price", "main"]);
  });

  test("to a type, whatever reaches it is", () => {
    const { before, after, rechecked } = edit(["", ""], ["cents: Int", "cents: Float"]);
    expect(rechecked).toEqual(["price", "main"]);
    expect(after.typeNamed("Note")).toBe(before.typeNamed("Note"));
  });

  test("to a type's layout alone, the scope stays", () => {
    const { before, after } = edit(["{ text: String }", "{ text:  String }"]);
    expect(after.scope).toBe(before.scope);
  });
});

const PIECES = [
  'import "left"',
  'import "right"',
  'import "lost"',
  "type A { x: Int }",
  "type A { x: B, y: Unit }",
  "type B { a: Option<A> }",
  "type Unit { name: String }",
  "enum B { On, Off(A) }",
  "enum C { On, Off(Int) }",
  "fn f() -> Int { 1 }",
  "fn f() -> Int { 2 }",
  "fn f(a: A) -> B !{random} { g(a) }",
  "fn g(a: A) -> B { B::Off(a) }",
  "fn g() -> Int !{db.query} { }",
  "fn h() -> Int { let a = A { x: f() } a.x }",
  "fn i() -> Unit { match receive { On => {}, Off(a) => a } }",
  "fn time_now() -> String { h() }",
  "fn main() -> Int { let f = g time_now() + f() }",
  "fn g(a: ) -> {",
  "fun f() { }",
];

/** All that a module says, with each declaration given by its place among the files' current ones. */
function describeModule(module, everyModule) {
  const types = everyModule.flatMap((each) => each.types.map(({ type }) => type));
  const signatures = everyModule.flatMap((each) => each.functions.map(({ signature }) => signature));
  const plain = (value) =>
    JSON.stringify(value, (key, part) => {
      if (part?.kind === "record" || part?.kind === "enum") return `type ${types.indexOf(part)}`;
      return key && part?.isHost !== undefined ? `function ${signatures.indexOf(part)}` : part;
    });
  const describeNodes = (checked) => {
    const facts = [];
    walk(checked.item, (node) => {
      facts.push(plain([checked.typeOf && showType(checked.typeOf(node)), checked.referentOf(node.name ?? node)]));
    });
    return facts;
  };
  return {
    scope: plain(
      [module.scope.functions, module.scope.types].map((named) =>
        [...named.values()].map(({ name }) => [name, named.get(name)]),
      ),
    ),
    types: module.types.map((each) => [
      plain([each.type.fields, each.type.variants, each.problems]),
      each.type.identity,
      describeNodes(each),
    ]),
    functions: module.functions.map((each) => [
      plain(each.signature),
      plain([each.problems, each.uses, each.locals, each.mayHaveHiddenUses]),
      describeNodes(each),
    ]),
  };
}

test("any series of edits gives what a check from scratch gives", () => {
  const change = fc.record({
    file: fc.constantFrom("left", "right", "main", "main"),
    line: fc.nat(8),
    removed: fc.nat(1),
    added: fc.array(fc.constantFrom(...PIECES), { maxLength: 2 }),
    cut: fc.option(fc.nat(40), { freq: 2 }),
  });
  const checkAll = (lines, previous = {}) => {
    const one = (name, libraries) =>
      check(lines[name].join("\n"), { file: `/${name}.ax`, libraries, previous: previous[name] });
    const left = one("left", {});
    const right = one("right", { left });
    return { left, right, main: one("main", { left, right }) };
  };
  const describeAll = (modules) => Object.values(modules).map((module, _, all) => describeModule(module, all));
  fc.assert(
    fc.property(fc.array(change, { minLength: 25, maxLength: 25 }), (changes) => {
      const lines = { left: [], right: [], main: ['import "left"', 'import "right"'] };
      let modules = checkAll(lines);
      for (const { file, line, removed, added, cut } of changes) {
        const broken = (piece) => (cut !== null && cut % 3 === 0 ? piece.slice(0, cut) + piece.slice(cut + 2) : piece);
        lines[file].splice(line, removed, ...added.map(broken));
        modules = checkAll(lines, modules);
        expect(describeAll(modules)).toEqual(describeAll(checkAll(lines)));
      }
    }),
    { seed: 1, numRuns: 80 },
  );
});

test("functions that come, go, move and change their names mean what a check from scratch finds, also in older versions", () => {
  const name = fc.nat(40).map((number) => `f${number}`);
  const line = fc
    .tuple(name, fc.constantFrom("Int", "String"), name)
    .map(([own, result, callee]) => `fn ${own}() -> ${result} { ${callee}() }`);
  const change = fc.record({
    from: fc.nat(2),
    at: fc.nat(8),
    removed: fc.nat(2),
    added: fc.array(line, { maxLength: 2 }),
  });
  const said = (module) => [
    describeModule(module, [module]),
    module.functions.map(({ signature }) => module.functions.indexOf(module.functionNamed(signature.name))),
    module.repeatedFunctions.length,
    module.functions.map((each) => module.callersOf(each).map((caller) => module.functions.indexOf(caller))),
  ];
  fc.assert(
    fc.property(fc.array(change, { minLength: 30, maxLength: 30 }), (changes) => {
      const versions = [{ lines: [], module: check("") }];
      for (const { from, at, removed, added } of changes) {
        const older = versions[from] ?? versions[0];
        const lines = older.lines.toSpliced(at, removed, ...added);
        versions.unshift({ lines, module: check(lines.join("\n"), { previous: older.module }) });
      }
      for (const { lines, module } of versions) expect(said(module)).toEqual(said(check(lines.join("\n"))));
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a function's callers are the same whether they are searched for or looked up", () => {
  const module = check(
    "fn a() -> Int { 1 }\nfn b() -> Int { a() + a() }\nfn c() { let f = a }\nfn d(a: Int) -> Int { a }",
  );
  const answers = Array.from({ length: 30 }, () => module.callersOf(module.functionNamed("a")));
  for (const callers of answers) expect(callers.map(({ signature }) => signature.name)).toEqual(["b", "c"]);
});
