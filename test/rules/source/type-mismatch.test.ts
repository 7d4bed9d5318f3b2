import { expect, test } from "vitest";
import { afterFix, checkSource, onlyFinding, sourceFindings } from "./support";

test("results, annotations, assignments and arguments", () => {
  checkSource(`
    fn half(n: Int) -> Int { n / 2 }
    fn a() -> String { half(4) }
    //                 ^^^^^^^ error type-mismatch
    fn b() -> Int { if true { return "early" } if false { return } 1 }
    //                               ^^^^^^^ error type-mismatch
    //                                                    ^^^^^^ error type-mismatch
    fn c() { let xs: List<String> = [1, 2, 3] }
    //                               ^ error type-mismatch
    fn d() { let mut n = half(2) n = "two" }
    //                               ^^^^^ error type-mismatch
    fn e() -> Int { half(1 < 2) + half("a", 2) }
    //                   ^^^^^ error type-mismatch
    //                            ^^^^^^^^^^^^ error type-mismatch
    fn f() { list_push([1], "a") }
    //                      ^^^ error type-mismatch
    fn g() -> Int { let n = 1 }
    //              ^^^^^^^^^ error type-mismatch
    fn h() -> Map<String, Int> {}
    //                         ^^ error type-mismatch
    fn i(m: Map<Int, Int>) { {1: 2} }
    //          ^^^ error type-mismatch
    //                        ^ error type-mismatch
  `);
});

test("conditions, loops and operands", () => {
  checkSource(`
    fn a(n: Int) -> Int requires n { if n { 1 } else { 0 } }
    //                           ^ error type-mismatch
    //                                  ^ error type-mismatch
    fn b(s: String) { while s { } for letter in s { } }
    //                      ^ error type-mismatch
    //                                          ^ error type-mismatch
    fn c(n: Int) -> Bool { n && true || !n }
    //                     ^ error type-mismatch
    //                                   ^ error type-mismatch
    fn d() -> List<Int> { [1] ++ [2] }
    //                    ^^^ error type-mismatch
    fn e() -> Bool { 1 == 1.0 || 1 < 1.5 || true < false }
    //                    ^^^ error type-mismatch
    //                               ^^^ error type-mismatch
    //                                      ^^^^ error type-mismatch
    fn f(n: Int) -> Int { n(1) + -"a" + 1.5 % 2 }
    //                    ^ error type-mismatch
    //                            ^^^ error type-mismatch
    //                                  ^^^ error type-mismatch
    fn g() { "a" + 1 "a" * 2 }
    //             ^ error type-mismatch
    //               ^^^ error type-mismatch
  `);
});

test("records, variants and patterns", () => {
  checkSource(`
    type Point { x: Int, y: Int }
    enum Shape { Dot, Circle(Float) }
    fn a() { Point { x: 1 } Point { x: 1, y: "2" } Point { ..Shape::Dot } }
    //       ^^^^^ error type-mismatch
    //                                       ^^^ error type-mismatch
    //                                                       ^^^^^^^^^^ error type-mismatch
    fn b() { Shape::Circle("wide") Shape::Dot(1) Shape::Circle }
    //                     ^^^^^^ error type-mismatch
    //                             ^^^^^^^^^^^^^ error type-mismatch
    //                                           ^^^^^^^^^^^^^ error type-mismatch
    fn c() { Shape { x: 1 } Point::Origin }
    //       ^^^^^ error type-mismatch
    //                      ^^^^^ error type-mismatch
    fn d(n: Int) { match n { "one" => 1, "two" => 2, Dot => 3, Some(k) => k.x } }
    //                       ^^^^^ error type-mismatch
    //                                               ^^^ error type-mismatch
    //                                                         ^^^^^^^ error type-mismatch
    fn e(s: Shape) { match s { Circle => 1, Dot(_) => 2 } }
    //                         ^^^^^^ error type-mismatch
    //                                      ^^^^^^ error type-mismatch
  `);
});

test("branches agree only where their value is used", () => {
  checkSource(`
    fn a(c: Bool) { let v = if c { 1 } else { "one" } }
    //                                        ^^^^^ error type-mismatch
    fn b(c: Bool) { let v = match c { true => 1, false => "no" } }
    //                                                    ^^^^ error type-mismatch
    fn c(c: Bool) -> Int { if c { 1 } }
    //                     ^^ error type-mismatch
    fn d(c: Bool) -> String { if c { 1 } else { 2 } }
    //                               ^ error type-mismatch
    fn e(c: Bool) -> Int {
        if c { 1 } else { "one" }
        match c { true => 1, false => "no" }
        let v = if c { 3 } else { return 4 }
        if c { return v } else { return 0 }
    }
    fn f() { 1 + 1 }
  `);
});

test.each([
  ["fn f() -> Int !{db.query} { }", 0],
  ["fn f() -> Int !{db.qeury} { }", 0],
  ["fn f() -> Int !{db.query, random} { }", 1],
  ["fn f() -> Int { }", 1],
])("only a host function may have an empty body: %s", (text, count) => {
  expect(sourceFindings(text)).toHaveLength(count);
});

test("an Int beside a Float is one warning, with a safe fix for a literal", () => {
  const finding = onlyFinding("fn main(n: Int) -> Float { 7 / 2.0 * n }");
  expect(finding.severity).toBe("warning");
  expect(finding.fixes()).toMatchObject([{ kind: "safe" }]);
});

test("namesakes from two files are told apart", () => {
  const { message } = onlyFinding({
    "libs/notes/src/core.ax": "type Note { a: Int } fn read(note: Note) {}",
    "main.ax": 'import "notes"\ntype Note { b: Int }\nfn main(note: Note) { read(note) }',
  });
  expect(message).toContain("the `Note` of `libs/notes/src/core.ax`, but this is that of `main.ax`");
});

test.each([
  ["fn main() { return 1 }", "`main` has no `->`"],
  ["fn main(o: Option<Int>) -> Int { o }", "with `match`"],
  ["fn one() -> Int { 1 } fn main() -> Int { one }", "Call the function"],
  ["fn main() { [1] + [2] }", "`list_concat`"],
  ["fn main() { let m = receive __builtin_debug(m) }", "let message: String = receive"],
  ["fn five() { 5 } fn main() -> Int { five() }", "`five` returns no value"],
  ["fn main() -> Int { let v = if true { 5 } v }", "without `else`"],
  ["fn main() -> Int { while true { return 1 } }", "after the loop"],
  ["fn main() -> Map<String, Int> {}", "`{ {} }`"],
  ["fn main() { Some(1) + 1 }", "`match`"],
  ["fn main() { 1 < 2 < 3 }", "`&&`"],
  ["fn main() { 1 < 2.5 }", "`1.0`"],
  ["fn half(n: Int) -> Float { n * 0.5 }", "int_to_float"],
  ["fn one() -> Int { 1 } fn main() { let a = spawn one send a one() }", "`send actor (f(x))`"],
  ['fn main() -> Int { let v = if true { "a" } else { 1 } v }', "all branches"],
  ['fn main() -> Int { let v = match 1 { 1 => "a", 2 => 2, _ => 3 } v }', "all branches"],
  ['fn main() -> List<Int> { let v = ["a", 1] v }', "All items"],
  [
    "enum A { On } enum B { On } fn main() { let mut all = [] for each in all { match each { On => 1 } } }",
    "which enum",
  ],
  ["fn main() { let mut xs = [] xs = [xs] }", "contain itself"],
  ["fn work(n: Int) {} fn main() { spawn work }", "`work` takes `n: Int`"],
  ["fn work() {} fn main() { spawn work() }", "`spawn worker`"],
  ["fn main(f: Fn() -> Int) { spawn f }", "the name of a function"],
  ["fn main() { send 1 2 }", "the actor first"],
])("the message names the cause or the way out: %s", (text, words) => {
  expect(onlyFinding(text).message).toContain(words);
});

test.each([
  ['fn main(n: Int) -> String { "n: " ++ n }', 'fn main(n: Int) -> String { "n: " ++ int_to_string(n) }'],
  ["fn main() -> Float { 2 }", "fn main() -> Float { 2.0 }"],
  ["fn main() -> Float { 7 / 2.0 }", "fn main() -> Float { 7.0 / 2.0 }"],
  ["fn main() -> Option<Int> { 1 + 1 }", "fn main() -> Option<Int> { Some(1 + 1) }"],
  ['fn main() -> Result<Int, String> { "no" }', 'fn main() -> Result<Int, String> { Err("no") }'],
  ["fn main(m: Map<Int, Int>) {}", "fn main(m: Map<String, Int>) {}"],
  [
    "enum E { V(Int) } fn main(e: E) { match e { V => 1 } }",
    "enum E { V(Int) } fn main(e: E) { match e { V(_) => 1 } }",
  ],
])("the fix converts: %j", (text, fixed) => {
  expect(afterFix(text)).toBe(fixed);
});

const ROW = "enum Kind { Big(Int), Small }\r\ntype Row { a: Int, b: String, c: Kind }\r\n";

test.each([
  ["Row {}", 'Row { a: 0, b: "", c: Kind::Small }'],
  ['Row { b: "b" }', 'Row { a: 0, b: "b", c: Kind::Small }'],
  ['Row { a: 1, b: "b", }', 'Row { a: 1, b: "b", c: Kind::Small, }'],
  [
    'Row {\r\n\t\tb: "b" // note, kept\r\n\t}',
    'Row {\r\n\t\ta: 0,\r\n\t\tb: "b", // note, kept\r\n\t\tc: Kind::Small,\r\n\t}',
  ],
])("the fix adds the missing fields in their places: %j", (literal, fixed) => {
  const program = (body) => `${ROW}fn main() -> Row {\r\n\t${body}\r\n}\r\n`;
  expect(afterFix(program(literal))).toBe(program(fixed));
});

test("a field that has no plain value gets no fix", () => {
  expect(onlyFinding("type Loop { next: Loop } fn main() { Loop {} }").fixes()).toEqual([]);
});

test("JSON needs a type that is decided and that is data", () => {
  checkSource(`
    type Job { run: Fn() -> Int }
    type Order { id: Int }
    fn undecided() {
        let _ = json_decode("1")
        //      ^^^^^^^^^^^ error type-mismatch
        match json_get("1", "") { Ok(order) => order.id, Err(_) => 0 }
        //    ^^^^^^^^ error type-mismatch
    }
    fn partly() -> Int { match json_decode("[]") { Ok(items) => list_len(items), Err(_) => 0 } }
    //                         ^^^^^^^^^^^ error type-mismatch
    fn later() -> List<Order> { match json_decode("[]") { Ok(items) => items, Err(_) => [] } }
    fn nested() -> Result<List<Option<Option<Int>>>, String> { json_decode("[]") }
    //                                                         ^^^^^^^^^^^ error type-mismatch
    fn jobs(all: List<Job>) -> String { json_encode(all) ++ json_encode([]) }
    //                                              ^^^ error type-mismatch
  `);
  expect(onlyFinding("type Job { by: ActorId } fn f(job: Job) -> String { json_encode(job) }").fact).toBe(
    "`Job` has no JSON form, since it holds `ActorId`.",
  );
});

test("only Ints, Floats and Strings are ordered", () => {
  checkSource(`
    fn odd(n: Int) -> Bool { n % 2 == 1 }
    fn pairs() -> List<List<Int>> { list_sort([[1]]) }
    //                                        ^^^^^ error type-mismatch
    fn by() -> List<Int> { list_sort_by(list_sort([1]), odd) }
    //                                                  ^^^ error type-mismatch
  `);
});

test.each([
  ["short", {}, "", "int_to_string(1)"],
  ["portable", { "boruna.json": { portable: true } }, "", "__builtin_int_to_string(1)"],
  ["free", {}, "fn int_to_string() {}", "__builtin_int_to_string(1)"],
])("a fix writes a builtin's %s name", (_, files, other, call) => {
  expect(afterFix({ ...files, "main.ax": `fn f() -> String { 1 }${other}` })).toBe(
    `fn f() -> String { ${call} }${other}`,
  );
});
