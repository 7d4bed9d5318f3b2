import { describe, expect, test } from "vitest";
import { usersInProject } from "../../../server/project/analysis/source-users";
import { referenceDiffers, referenceRejects } from "../../../server/rules/portability/portability";
import { fixture } from "../../support/fixture";

const library = (name, text) => ({ [`libs/${name}/src/core.ax`]: text });

function reportsOf(rule, { project, id }) {
  return [...rule.source(project.module(id("main.ax")), project, usersInProject(project))].sort(
    (a, b) => a.location.start - b.location.start,
  );
}

/** The rule must report just what stands between `«` and `»`, in a program without errors. */
function check(rule, marked, others = {}, options = {}) {
  const text = marked.replace(/[«»]/g, "");
  const files = fixture({ "main.ax": text, ...others }, options);
  const module = files.project.module(files.id("main.ax"));
  const problems = module.functions.flatMap((each) => [...each.item.problems, ...each.problems]);
  expect(problems.filter(({ kind }) => kind !== "unreachable-arm" && kind !== "missing-cases")).toEqual([]);
  const reports = reportsOf(rule, files);
  const mark = (shown, { location: { start, end } }) =>
    `${shown.slice(0, start)}«${shown.slice(start, end)}»${shown.slice(end)}`;
  expect(reports.reduceRight(mark, text)).toBe(marked);
  return { files, reports };
}

function checkFix(rule, marked, fixed, kind, options = {}) {
  const { files, reports } = check(rule, marked, {}, options);
  const [fix] = reports[0].fixes();
  expect(fix.kind).toBe(kind);
  files.apply(fix);
  expect(files.read("main.ax")).toBe(fixed);
  check(rule, fixed);
}

const TYPES = "type P { x: Int, y: Int } enum A { L, R(Int) }\n";

describe("reference-differs", () => {
  const each = (cases) => test.each(cases)("%s", (text) => void check(referenceDiffers, TYPES + text));

  describe("fields and variants", () =>
    each([
      "fn f() -> P { «P» { y: 1, x: 2 } }",
      "fn f(p: P) -> P { P { ..p, y: 1, x: 2 } }",
      "type Q { y: Int, z: Int } fn f(p: P, q: Q) -> Int { p.y + q.«y» + q.z }",
      "type Q { x: Int, z: Int } fn f(q: Q) -> Int { q.x }",
      "enum B { R, S } fn f(b: B) -> Int { match b { «R» => 1, S => 2 } }",
      "enum B { R, S } fn f() -> B { B::R }",
      "enum B { L, S } fn f(b: B) -> Int { match b { L => 1, S => 2 } }",
    ]));

  describe("patterns", () =>
    each([
      "fn f(o: Option<Int>) -> Int { match o { Some(«1») => 1, Some(2) => 2, _ => 0 } }",
      "fn f(o: Option<Option<Int>>) -> Int { match o { Some(«Some(n)») => n, _ => 0 } }",
      "enum One { Only(Int) } fn f(o: Option<One>) -> Int { match o { Some(«Only(n)») => n, _ => 0 } }",
      "enum One { Only(Int) } fn f(o: Option<One>) -> Int { match o { Some(Only(_)) => 1, _ => 0 } }",
      "fn f(o: Option<Int>) -> Int { match o { Some(n) => n, Some(1) => 1, None => 0 } }",
      "fn f(a: A) -> A { match a { L => a, «other» => other } }",
      "fn f(a: A) -> Int { match a { L => 1, unread => 2 } }",
      "fn f(o: Option<Int>) -> Option<Int> { match o { Some(n) => None, none => none } }",
      "fn f(n: Int) -> Int { match n { «_» => 1, 2 => 2 } }",
      "fn f(n: Int) -> Int { match n { 2 => 2, other => other } }",
      "fn f(b: Bool) -> Int { match b { _ => 1, true => 2 } }",
    ]));

  describe("the right side of && and ||", () =>
    each([
      "fn f(n: Int) -> Bool { n != 0 «&&» 9 / n > 1 }",
      "fn f(n: Int) -> Bool { 9 / n > 1 && n % 2 == 0 && n / -(2 * 3) + n * n > 0 }",
      "fn f(l: List<Int>) -> Bool { list_len(l) == 0 «||» list_get(l, 0) > 0 }",
      "fn f(l: List<Int>) -> Bool { true || list_len(l) > 0 }",
      "fn f() -> Bool !{time.now} { true «||» time_now() > 0 }",
      "fn f() -> Bool { let mut n = 0 true «||» { n = 1 true } }",
      "fn f() -> Bool { true || { let mut n = 0 n = 1 true } }",
      "fn f(n: Int) -> Bool { true «||» match n { 1 => true } }",
      "fn f(g: Fn() -> Bool) -> Bool { true «||» g() }",
      "fn g(n: Int) -> Bool requires n > 0 { true } fn h() -> Bool { g(0) } fn f() -> Bool { true «||» h() }",
      "fn g() -> Bool !{random} { return true } fn h() -> Bool !{random} { g() == g() } fn f() -> Bool !{random} { true || h() }",
      "fn f(n: Int) -> Bool { n == 0 «||» f(n - 1) }",
      "fn f(n: Int) -> Bool { if n == 0 { return true } n > 0 && f(n - 1) }",
      "fn f(n: Int) -> Bool { match n { 0 => true, _ => n > 0 && f(n - 1) } }",
      "fn f(n: Int) -> Bool { if n == 0 { true } else { n > 0 «&&» f(9 / n) } }",
      "fn f(d: Int) -> Bool { let a = { let d = 2 d } false «&&» a / d > 1 }",
      "fn f() -> Bool { let d = 9007199254740993 - 9007199254740992 - 1 false «&&» 9 / d > 1 }",
    ]));

  test.each([
    ["||", "let mut i = 0 while i < list_len(l) { list_get(l, i) i = i + 1 }"],
    ["||", "let n = list_len(l) let mut i = 0 while i < n { if true { list_get(l, i) } i = i + 2 }"],
    ["«||»", "let mut i = 0 while i <= list_len(l) { list_get(l, i) i = i + 1 }"],
    ["«||»", "let mut i = -1 while i < list_len(l) { list_get(l, i) i = i + 1 }"],
    ["«||»", "let mut i = 0 while i < list_len(l) { i = i + 1 list_get(l, i) }"],
    ["«||»", "let mut i = 0 while i < list_len(l) { list_get(l, i) i = i - 1 }"],
    ["«||»", "let mut i = 0 let k = [1] while i < list_len(l) { list_get(k, i) i = i + 1 }"],
    ["«||»", "let mut i = 0 let mut k = l while i < list_len(k) { k = [] list_get(k, i) }"],
    ["«||»", "let mut i = 0 let mut n = list_len(l) n = 9 while i < n { list_get(l, i) }"],
  ])("list_get in a counting loop cannot fail: %s %s", (operator, loop) => {
    check(referenceDiffers, `fn g(l: List<Int>) -> Bool { ${loop} true } fn f() -> Bool { true ${operator} g([]) }`);
  });

  describe("functions that end in a statement", () =>
    each([
      "fn u() { let a = 1 } fn f() -> Int { 1 + { «u»() 2 } }",
      "fn u() { let a = 1 } fn f() -> Int { u() list_len([{ u() 1 }]) + 2 }",
      "fn u() { while false {} } fn g() -> Int { u() 1 } fn f() -> List<Int> { [g(), «g»()] }",
      "fn u() {} fn g() -> Int { u() 1 } fn f(p: P) -> P { P { ..p, x: g(), y: «g»() } }",
      "fn u() { let a = 1 return } fn f() -> Int { 1 + { u() 2 } }",
      "fn u() {} fn f(g: Fn() -> Unit) -> Int { 1 + { «g»() 2 } } fn main() -> Int { f(u) }",
      "fn «u»() ensures true { let a = 1 }",
    ]));

  describe("dropped values", () =>
    each([
      "fn main() { «42» }",
      "fn main() { let a = 1 }",
      "fn f() ensures «result» == {} { 1 } fn g(n: Int) ensures n > 0 { 1 }",
      "fn g() { 1 } fn main() { «g()» }",
      "fn g() { 1 } fn main() -> Int { g() let _ = g() if true { g() } 2 }",
      "fn g() { 1 } fn h() { g() } fn f() -> Bool { «h»() == «g»() }",
      "fn g() { 1 return } fn f() -> Bool { g() == g() }",
      "fn f() -> Bool { let v = «if» true { 1 } v == {} }",
      "fn g() { 1 } fn f() -> Int { let v = if true { 1 } let w = g() 2 }",
      "fn f() -> Int { let v = if true { let a = 1 } if true { 1 } 2 }",
    ]));

  describe("contracts, actors and lines", () =>
    each([
      "fn f(n: Int) -> Int ensures result > 0 { if n > 1 { «return» 0 } return 1 }",
      "fn f(n: Int) -> Int requires n > 0 { if n > 1 { return 0 } 1 }",
      "fn f(a: ActorId) -> Int !{actor_send} { «send» a 1 2 }",
      "fn f(a: ActorId) !{actor_send} { send a 1 }",
      "fn w() -> Int { receive } fn f() -> ActorId !{actor_spawn} { «spawn» w }",
      "fn w() -> Int { «receive» }",
      "fn «rows»() -> Int !{db.query} {} fn f() -> Int !{db.query} { 1 + rows() }",
      "fn f(n: Int) -> Int {\n  let a = n\n  «-»a\n}",
      "fn f(n: Int) -> Int {\n  n\n    - 1\n}",
      'fn f() -> String intent "\\n" { "\\d" ++ «"\\n"» ++ "\\t" } fn g() -> String { "\\n" }',
      'fn f() -> String { «"a\r\nb"» ++ "a\nb" }',
    ]));

  test("an item with an error is left alone", () => {
    const files = fixture({
      "main.ax": `${TYPES}fn f() -> Int { P { y: 1, x: 2 } } fn g() -> P { P { y: 1, x: 2 }; }`,
    });
    expect(reportsOf(referenceDiffers, files)).toEqual([]);
  });

  test("a hazard is found at the end of a very long call chain", () => {
    const chain = Array.from({ length: 5000 }, (_, n) => `fn f${n}(n: Int) -> Bool { f${n + 1}(n) }`).join("\n");
    check(referenceDiffers, `${chain} fn f5000(n: Int) -> Bool { 1 / n > 0 } fn main() -> Bool { true «||» f0(0) }`);
  });

  test("findings follow an edit to another function or type", () => {
    const text = "type A { x: Int } type B { x: Int } fn g() -> Int { 1 } fn f(b: B) -> Bool { b.x > 0 || g() > 0 }";
    const { files } = check(referenceDiffers, text);
    files.write("main.ax", text.replace("A { x", "A { w: Int, x").replace("{ 1 }", "{ 1 / 0 }"));
    expect(reportsOf(referenceDiffers, files).map(({ location }) => files.textAt(location))).toEqual(["x", "||"]);
  });

  test("fields are reordered unasked only when their order cannot matter", () => {
    const body = (literal) => `${TYPES}fn f() -> P !{time.now} { ${literal} }`;
    checkFix(referenceDiffers, body("«P» { y: 1 + 1,\n x: 2 }"), body("P { x: 2,\n y: 1 + 1 }"), "safe");
    checkFix(referenceDiffers, body("«P» { y: time_now(), x: 2 }"), body("P { x: 2, y: time_now() }"), "choice");
  });

  test("braces keep a line apart", () => {
    checkFix(referenceDiffers, "fn f() -> Int {\n1\n«(»2) * 3\n}", "fn f() -> Int {\n1\n{ (2) * 3 }\n}", "choice");
  });

  describe("imports", () => {
    const libraries = {
      ...library("a", "type T { n: Int, m: Int } fn one() -> Int { 1 }\nfn main() -> Int { 0 }"),
      ...library("b", "fn one() -> Int { 2 }\nfn main() -> Int { 0 }"),
      ...library("c", "type U { m: Int } fn read() -> Int { U { m: 1 }.m } fn other() -> Int { 1 }"),
      ...library(
        "e",
        "fn e(given: Fn() -> Int) -> Int { let plain = given let typed: Fn() -> Int = given given() + plain() + typed() }",
      ),
      ...library("d", "fn now() -> Int !{time.now} { time_now() }"),
    };
    test.each([
      'import "a"\nimport "«b»"',
      'import "«a»"\nfn one() -> Int { 3 }',
      'import "a"\nimport "a"\nfn main() -> Int { one() }',
      'import "a"\ntype V { m: Int } fn f(v: V) -> Int { v.«m» }',
      'import "a"\nimport "«c»"\nfn f() -> Int { read() }',
      'import "a"\nimport "c"\nfn f() -> Int { other() }',
      'import "c"\nimport "a"\nfn f() -> Int { read() }',
      'import "a"\ntype T { k: Int } fn f(t: T) -> T { «T» { ..t } }',
      'import "«e»"\nfn plain() -> Int { 1 }',
      'import "e"\nfn given() -> Int { 1 } fn typed() -> Int { 1 }',
      'import "«d»"\nfn time_now() -> Int { 1 }',
    ])("%s", (text) => void check(referenceDiffers, text, libraries));
  });
});

describe("reference-rejects", () => {
  const numbered = (count, word) => Array.from({ length: count }, (_, n) => word(n)).join(", ");

  test.each([
    'fn f() -> Map<String, Int> { «{"a": 1}» }',
    "fn f() -> Map<String, Int> { «{}» } fn g() { {} }",
    "fn f() { match «()» { «()» => {} } }",
    "type T { f: Fn(Int«,») -> Int, }",
    "fn f(x: Float) -> Int { match x { «1.5» => 1, _ => 2 } }",
    "fn f() -> Int { «-9223372036854775808» }",
    'fn f() -> String { «"a\\\nb"» ++ "a\\\\\nb" }',
    "fn f(important: Int) -> Int {\n  «import»ant\n} // import\n",
    'fn f() -> String { "\n«import» this\nimport\n" }',
    'fn parse_int(n: Int) -> Int { n } fn f() -> Int { «parse_int»("1") }',
    'fn parse_int(s: String) -> Int { 0 } fn f() -> Int { parse_int("1") }',
    "fn f(time_now: Fn() -> Int) -> Int { «time_now»() }",
  ])("%s", (text) => void check(referenceRejects, text));

  test.each([255, 256])("%i items, parameters, fields and variants", (count) => {
    const mark = (text) => (count > 255 ? `«${text}»` : text);
    const members = numbered(count, (n) => `a${n}: Int`);
    check(referenceRejects, `fn f() -> List<Int> { ${mark("[")}${numbered(count, String)}] }`);
    check(referenceRejects, `fn ${mark("f")}(${members}) {}`);
    check(referenceRejects, `type T { ${members} } fn f(t: T) -> T { ${mark("T")} { ..t } }`);
    check(referenceRejects, `enum E { ${numbered(300, (n) => `V${n}`)} } fn f() -> E { E::${mark(`V${count}`)} }`);
  });

  test.each([
    ["fn f(a: Int«,») {}", "fn f(a: Int) {}"],
    ["fn f(_unused: Int) { let «_» = 1 }", "fn f(_unused: Int) { let _unused_ = 1 }"],
    ["fn f() !{«actor.send»} { 1 }", "fn f() !{actor_send} { 1 }"],
    [
      "fn f(a: Bool) { if a { 1 } «else if» a { 2 } else if a { 3 } else { 4 } }",
      "fn f(a: Bool) { if a { 1 } else { if a { 2 } else { if a { 3 } else { 4 } } } }",
    ],
  ])("%s is rewritten unasked only for a portable project", (marked, fixed) => {
    checkFix(referenceRejects, marked, fixed, "choice");
    checkFix(referenceRejects, marked, fixed, "safe", { portable: true });
  });

  test("a qualified pattern can lose its enum", () => {
    const body = (pattern) => `${TYPES}fn f(a: A) { match a { ${pattern} => 1, _ => 2 } }`;
    checkFix(referenceRejects, body("«A::»L"), body("L"), "choice");
  });

  test("a byte order mark", () => {
    expect(reportsOf(referenceRejects, fixture({ "main.ax": "\uFEFFfn main() {}" }))).toMatchObject([
      { severity: "hint" },
    ]);
  });

  describe("imports", () => {
    const libraries = {
      ...library("std-a", "fn a() -> Int { 1 }\nfn main() -> Int { if true { 0 } else { 1 } }"),
      ...library("nested", 'import "std-a"'),
      ...library("headed", "module headed"),
      ...library("annotated", "fn main() -> Int !{random} { 0 }"),
      ...library("commented", "// Has no fn main().\nfn c() {}"),
    };
    test.each([
      'import "std-a"\r\n',
      "import std-a // why",
      '«import "std-a"» // why',
      '«import "std-a"» fn f() {}',
      'import "«std.a»"',
      'import "«nested»"',
      'import "headed"\nimport "std-a"',
      'import "std-a"\nimport "«headed»"',
      'import "«annotated»"',
      'import "«commented»"',
      '«module m»\nimport "std-a"',
      "module m",
    ])("%s", (text) => void check(referenceRejects, text, libraries));

    test("a workflow step can neither import, nor read a step by its id", () => {
      const steps = [
        { id: "first", source: "first.ax" },
        { id: "second", source: "main.ax", inputs: { given: "first.result" } },
      ];
      const text = `«import "std-a"»
fn input(name: String) -> String !{step.input} { step_input(name) }
fn main() -> String !{step.input} { step_input("given") ++ step_input(«"first"») ++ input(«"first"») }`;
      check(referenceRejects, text, { ...libraries, "workflow.json": { steps }, "first.ax": "fn main() {}" });
    });
  });
});

describe("a file that uses our additions", () => {
  const DIFFERENT = "fn f(n: Int) -> Bool { let _ = {} n > 0 && 1 / n > 0 }";

  test.each([
    'fn g() -> String { string_trim(«json_encode»(1)) ++ url_encode("") }',
    "type Page { reply: «NetReply» }",
    "fn main(«count»: Int) -> Int { count }",
  ])("gets one hint and nothing else: %s", (marked) => {
    check(referenceRejects, `${DIFFERENT} ${marked}`);
    check(referenceDiffers, `${DIFFERENT} ${marked.replace(/[«»]/g, "")}`);
  });

  test("gets every finding if it is to be portable", () => {
    const settings = { "boruna.json": { portable: true } };
    check(referenceRejects, "fn f() { let «_» = «json_encode»(1) }", settings);
    check(
      referenceDiffers,
      "fn f(n: Int) -> Bool { n > 0 «&&» 1 / n > 0 } fn g() -> String { json_encode(1) }",
      settings,
    );
  });

  test("has a fix if it only uses short names", () => {
    const fixed = 'fn f() -> Int { __builtin_string_len(__builtin_string_trim("")) }';
    checkFix(referenceRejects, 'fn f() -> Int { «string_len»(string_trim("")) }', fixed, "choice");
  });

  test("is not one that declares those names itself", () => {
    check(
      referenceRejects,
      "type NetReply { n: Int } fn json_encode(r: NetReply) -> Int { r.n } fn f() -> Int { json_encode(NetReply { n: 1 }) }",
    );
  });
});
