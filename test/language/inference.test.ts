import { describe, expect, test } from "vitest";
import { showType } from "../../server/language/show";
import { check, localsOf, nodeIn, problemsOf } from "./support";

const DECLARATIONS = `
type Point { x: Int, y: Float }
enum Order { Stop, Move(Point) }
fn twice(n: Int) -> Int { n * 2 }
`;

const main = (body) => check(`${DECLARATIONS}\nfn main() {\n${body}\n}`);

describe("a let takes its type from later code", () => {
  test.each([
    ["let mut v = [] v = list_push(v, 1)", "List<Int>"],
    ['let mut v = None v = Some("a")', "Option<String>"],
    ['let mut v = Ok(1) v = Err("no")', "Result<Int, String>"],
    ['let v = [Ok(1), Err("no")]', "List<Result<Int, String>>"],
    ['let mut v = {} v = __builtin_map_set(v, "a", 1.5)', "Map<String, Float>"],
    ['let v = [{}, {"a": true}]', "List<Map<String, Bool>>"],
    ["let v = {}", "Unit"],
    ["let v = []", "List<_>"],
    ["let v = if true { None } else { Some(twice) }", "Option<Fn(Int) -> Int>"],
    ["let v = if true { return } else { 2 }", "Int"],
    ["let v = receive twice(v)", "Int"],
    ["let v = receive + 1", "Int"],
    ["let v = receive let w = receive let sum = v + w sum * 2.0", "Float"],
    ["let v = receive match v { Stop => 0, Move(to) => to.x }", "Order"],
    ["let v = emit [1]", "List<Int>"],
    ["let v = __builtin_debug_msg(1, Some(2.0))", "Option<Float>"],
  ])("%s", (body, type) => {
    const module = main(body);
    expect(problemsOf(module)).toEqual([]);
    expect(localsOf(module).v).toBe(type);
  });

  test("even when a loop reads its fields before anything decides it", () => {
    const module = main(`
      let mut last = None
      for point in [Point { x: 1, y: 2.0 }] {
        let gap = match last { Some(before) => point.y - before.y, None => 0.0 }
        last = Some(point)
      }`);
    const checked = module.functionNamed("main");
    expect(problemsOf(module)).toEqual([]);
    expect(localsOf(module)).toMatchObject({ last: "Option<Point>", before: "Point", gap: "Float" });
    expect(checked.referentOf(nodeIn(module, checked, "before.y").name)).toMatchObject({ kind: "field", index: 1 });
  });

  test("and an Int beside it does not make it an Int", () => {
    const module = main("let mut v = [] for each in v { let half = each / 2 } v = [1.5]");
    expect(problemsOf(module)).toEqual(["mixed-numbers"]);
    expect(localsOf(module).half).toBe("Float");
  });
});

describe("no value can have two types", () => {
  test.each([
    ['let mut v = [] v = list_push(v, 1) v = list_push(v, "a")', "mismatch"],
    ['let mut v = if true { None } else { Some({ return }) } v = Some(1) v = Some("a")', "mismatch"],
    ["let mut v = {} v = 1", "mismatch"],
    ["let mut v = [] for p in v { let s: String = p.x } v = [Point { x: 1, y: 1.0 }]", "mismatch"],
    ["let mut v = [] for b in v { let less = b < b } v = [true]", "operand"],
    ["let mut v = [] v = [v]", "endless-type"],
    ["let mut v = [] let mut w = [] v = [w] w = [v] v == w", "endless-type"],
    ["__builtin_debug(receive)", "undecided"],
    ["emit [receive]", "undecided"],
    ["receive == receive", "undecided"],
    ["-receive", "undecided"],
    ["let f = receive f(1)", "undecided"],
    ["let to = receive match receive { Ok(v) => send to v, Err(_) => {} }", "undecided"],
    ["let mut all = [] while true { emit all all = [receive] }", "undecided"],
    ["let v = receive list_len(v)", "undecided"],
    ["let v = receive v.x", "undecided"],
    ["for p in [] { p.x }", "undecided"],
  ])("%s", (body, problem) => {
    expect(problemsOf(main(body))).toEqual([problem]);
  });
});

test.each([
  "receive\nlet _ = receive",
  "let signal = receive",
  'let report = receive match report { Ok(v) => "", Err(why) => why }',
  "for item in receive { twice(1) }",
])("what nothing looks into in a message needs no type: %s", (body) => {
  expect(problemsOf(main(body))).toEqual([]);
});

test("a dropped if or match is Unit, and each link of a chain has the type so far", () => {
  const module = main('if true { 1 } else { "a" }\nmatch 1 { _ => 2 }\nlet v = 1 + 2 + 0.5');
  const checked = module.functionNamed("main");
  const [dropped, match, { value }] = checked.item.body.statements;
  const shown = [dropped, match, ...value.links].map((node) => showType(checked.typeOf(node)));
  expect(shown).toEqual(["Unit", "Unit", "Int", "Float"]);
});

test("a half-typed function still has locals and types, and no problem but the parser's", () => {
  const module = check(
    `${DECLARATIONS}\nfn main(order: Order) -> Int {\n  match order { Move(to) => { let n = to.x\n to.`,
  );
  expect(localsOf(module)).toEqual({ order: "Order", to: "Point", n: "Int" });
  expect(module.functionNamed("main").problems).toEqual([]);
  expect(module.functionNamed("main").mayHaveHiddenUses).toBe(true);
});

describe("size is no obstacle", () => {
  const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

  test("a type nested 20,000 deep", () => {
    const chain = (name) =>
      `let ${name}0 = []\n${lines(20_000, (n) => `let ${name}${n + 1} = list_push([], ${name}${n})`)}`;
    const module = main(`${chain("a")}\n${chain("b")}\n${lines(5000, () => "a20000 == b20000")}`);
    expect(problemsOf(module)).toEqual([]);
    expect(showType(module.functionNamed("main").locals.at(-1).type)).toContain("…");
  });

  test("a type that doubles with each line", () => {
    const chain = (name) =>
      `let ${name}0 = 1\n${lines(200, (n) => `let ${name}${n + 1} = if true { Ok(${name}${n}) } else { Err(${name}${n}) }`)}`;
    expect(problemsOf(main(`${chain("a")}\n${chain("b")}\na200 == b200\na200 == b199`))).toEqual(["mismatch"]);
  });

  test("20,000 failing comparisons of deep types, and as many messages of one", () => {
    const chain = (name, value) =>
      `let ${name}0 = ${value}\n${lines(20_000, (n) => `let ${name}${n + 1} = [${name}${n}]`)}`;
    const uses = lines(20_000, (n) => `a${20_000 - n} == b${20_000 - n}\na20000 == receive`);
    expect(new Set(problemsOf(main(`${chain("a", 1)}\n${chain("b", true)}\n${uses}`)))).toEqual(new Set(["mismatch"]));
  });

  test("20,000 sums that wait for one type", () => {
    const module = main(`let n0 = receive\n${lines(20_000, (n) => `let n${n + 1} = n${n} + n${n}`)}\ntwice(n0)`);
    expect(problemsOf(module)).toEqual([]);
    expect(localsOf(module).n20000).toBe("Int");
  });

  test.each([
    ["true || true && true == 1 < 1 + 1 * if ", " { 1 } else { 2 }"],
    ["true || true && true == 1 < 1 + 1 * match ", " { _ => 1 }"],
    ["true || true && true == 1 < 1 + 1 * list_len([", "])"],
  ])("the deepest nesting that the parser takes of `%s`", (before, after) => {
    const nested = (depth) => problemsOf(main(`let v = ${before.repeat(depth)}true${after.repeat(depth)}`));
    let depth = 130;
    while (nested(depth).includes("limit")) depth--;
    expect(depth).toBeGreaterThan(40);
    expect(nested(depth)).toEqual([]);
  });

  test("a match with 20,000 arms", () => {
    const module = check(`enum Big { ${lines(20_000, (n) => `V${n},`)} }
      fn main(big: Big) -> Int { match big { ${lines(19_999, (n) => `V${n} => ${n},`)} } }`);
    expect(module.functions[0].problems).toMatchObject([{ kind: "missing-cases", cases: ["V19999"] }]);
  });
});
