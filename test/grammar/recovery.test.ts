import { describe, expect, test } from "vitest";
import { messageOf } from "../../grammar/explanation";
import { parse } from "../../grammar/parse";
import { FORMS } from "../../grammar/parser/messages";
import { tokenize } from "../../grammar/tokens";
import { pathAt } from "../../grammar/walk";
import { problemsOf } from "./programs";

const AFTER = '\n\nfn after(a: Int) -> String {\n    join(a, ", ") ++ "http://x"\n}\n';

/** Each problem is expected between `«` and `»`, and the function that follows must stay whole. */
function check(marked, ...messages) {
  for (const lineEnd of ["\n", "\r\n"]) {
    const tree = parse((marked.replace(/[«»]/g, "") + AFTER).replaceAll("\n", lineEnd));
    let shown = tree.text;
    for (const item of tree.items.toReversed()) {
      for (const problem of item.problems.toReversed()) {
        const [start, end] = [problem.start, problem.end].map((offset) => offset + tree.offsetOf(item));
        shown = `${shown.slice(0, start)}«${shown.slice(start, end)}»${shown.slice(end)}`;
      }
    }
    expect(shown.replaceAll(lineEnd, "\n")).toBe(marked + AFTER);
    expect(problemsOf(tree).map(messageOf)).toEqual(messages.map((part) => expect.stringContaining(part)));
    expect(tree.items.at(-1).name.text).toBe("after");
  }
}

describe("habits from other languages", () => {
  test.each([
    ["fn f() { xs«[»0] + 1 }", "list_get"],
    ['fn f() { prices«[»"tea"] }', "Write `map_get(map, key)`"],
    ["fn f() { prices«[»name] }", "for a List, or `map_get(map, key)` for a Map"],
    ["fn f() { let n = 1«;» n }", "do not end with `;`"],
    ["fn f() { return«;» }", "do not end with `;`"],
    ['import "a"«;»', "do not end with `;`"],
    ["fn f() { n «+=» 2 n }", "`n = n + ...`"],
    ['fn f() { «/*» a " \nfn g() { */ 3 }', "`//`"],
    ["fn f() { p.x «=» 1 }", "build a new record"],
    ["fn f() { E::V «{» a: 1 } }", "no named fields"],
    ["fn f() { «point» { a: 1 } }", "capital letter"],
    ["fn f() { if «Flag» { 1 } else { 2 } }", "parentheses"],
    ["fn f() { if a «=» b { 1 } }", "`==`"],
    ["fn f() { if «let» Some(a) = b { 1 } }", "`match`"],
    ["fn f() { (1«,» 2) }", "use a record"],
    ["fn f() { for i in 0«..»9 { g(i) } }", "no ranges"],
    ["fn f() { for «_» in xs { g() } }", "`_item`"],
    ["fn f() { match a { 1 «|» 2 => 3, _ => 4 } }", "its own arm"],
    ["fn f() { match a { n «if» n > 1 => 3, _ => 4 } }", "guard"],
    ["fn f() { match a { 1 => «return» 2, _ => 4 } }", "braces"],
    ["fn f() { match a { 1 => b «=» 2, _ => 4 } }", "braces"],
    ["fn f() { let g = «fn»(a: Int) { a } }", "anonymous"],
    ["fn f() {\n    «fn» g() {\n        1\n    }\n    g()\n}", "top level"],
    ["fn f() { «'»a' }", "double quotes"],
    ['fn f() { "a"«:» 1 }', "braces of its own"],
    ["fn f() { P { x: 1, «..»base } }", "before the fields"],
    ["fn f() { P { «x», y } }", "`x: x`"],
    ["fn f() { Option::«Some»(1) }", "`Some` alone"],
    ["fn f() { match a { Result::«Ok»(v) => v } }", "`Ok` alone"],
    ["fn f() { send(a«,» 1) }", "`send actor message`"],
    ["fn f() { if a { 1 } «elif» b { 2 } else { 3 } }", "`else if`"],
    ["fn f() { if a { 1 } «elseif» (b) { 2 } else { 3 } }", "`else if`"],
    ["fn f() { E::V(«)» }", "Remove the parentheses"],
    ["fn f() { match a { V(«)» => 1 } }", "Remove the parentheses"],
    ["fn f() { let g = «|»x| x + 1 }", "anonymous"],
    ["fn f() { match a { «[»] => 1, _ => 2 } }", "list patterns"],
    ["fn f()«:» Int { 1 }", "`->`"],
    ["fn f«<»T>(a: T) { 1 }", "type parameters"],
    ["fn f(a: «List») { 1 }", "`List<Int>`"],
    ["fn f(a: «Vec»<Int>) { 1 }", "Only `List`"],
    ["fn f(a: «[»Int]) { 1 }", "`List<Int>`"],
    ["fn f() -> «(») { 1 }", "`Unit`"],
    ["type T «=» Int", "aliases"],
    ["enum E { V(Int«,» Int) }", "one value"],
    ["enum E { V «{» a: Int }, W }", "no named fields"],
    ["«struct» P {\n    x: Int,\n}", "`type`"],
    ["fn f() {}\n«let» a = 1", "write a function"],
    ["fn f() {}\n«module» m", "first"],
    ['fn f() intent "a" «intent "b"» {}', "one `intent`"],
    ["fn f() { if a «and» b { 1 } }", "`&&`"],
    ["fn f() { g(a «or» b) }", "`||`"],
    ["fn f() { if not «a» { 1 } }", "`!`"],
    ["fn f() { if a «in» b { 1 } }", "`str_contains`"],
    ["fn f() { a ==«=» b }", "`==` and `!=`"],
    ["fn f() { a *«*» 2 }", "powers"],
    ["fn f() { a «?» 1 : 2 }", "`if`"],
    ["fn f() { «.»5 }", "digits on both sides"],
    ["fn f() { P { ..«.»p, x: 1 } }", "two dots"],
    ['fn f() { println!("{}"«,» a) }', "macros"],
    ["fn f() { String::new(«)» }", "by its name alone"],
    ["fn f() { [a «for» a in b] }", "`list_push`"],
    ["fn f() { let s = «`»a` }", "double quotes"],
    ["fn f() { g(a«:» 1) }", "by position"],
    ["fn f() { p.x «+=» 1 }", "build a new record"],
    ["fn f() { let a: List<Int«>=» [] }", "Put a space"],
    ["fn f() { while «let» Some(a) = b { 1 } }", "`match`"],
    ["fn f() {\n    if a«:»\n        1\n    else:\n        2\n}", "braces"],
    ["fn f() {\n    switch (a) {\n        case 1«:» b\n        default: c\n    }\n}", "`match"],
    ["«#»[derive(Debug)]\ntype T {}", "attributes"],
    ["export «function» f() {}", "`fn`"],
    ["type Box«<»T> { a: T }", "type parameters"],
    ...[
      "«||» 1",
      "x «=>» x",
      "(x) «=>» x",
      "(x«,» y) => x",
      "(x«:» Int) => x",
      "lambda x«:» x",
      "h(«fn»(x: Int) { x })",
    ].map((closure) => [`fn f() { let g = ${closure} }`, "anonymous"]),
  ])("%s", check);
});

describe("any other mistake shows how its construct is written", () => {
  test.each([
    ["fn f() { let «(»a, b) = c }", FORMS.let],
    ["fn f() { let case = 1 let a «>=» 1 }", FORMS.let],
    ["fn f() { for a «of» b { 1 } }", FORMS.for],
    ["fn f() { match a { 1«..»5 => 1 } }", FORMS.pattern],
    ["fn f() { match a { 1 «->» 1 } }", FORMS.match],
    ["fn f() { P { x «=» 1 } }", FORMS.recordLiteral],
    ["fn f(a: Int«?») {}", FORMS.type],
    ["fn f(a: Int«[»]) {}", FORMS.type],
    ["fn f(a: Int «=» 1) {}", FORMS.parameter],
    ["fn f() !{random} «->» Int { 1 }", FORMS.function],
    ["fn f() !«random» { 1 }", FORMS.capabilities],
    ["type T { a«?»: Int }", FORMS.record],
    ["enum E { A «=» 1 }", FORMS.enum],
    ['import «{» a } from "b"', FORMS.import],
  ])("%s", check);
});

describe("one cause, one problem", () => {
  test.each([
    ["fn f() «{»\n    let a = 1", "never closed"],
    ["fn f() {\n    if a «{»\n        1\n    let b = 2\n    b\n}", "never closed"],
    ["fn f() {\n    let a = g«(»1, 2\n    h(a)\n}", "never closed"],
    ["fn f() {\n    let a = P «{» x: 1,\n    h(a)\n}", "never closed"],
    ["fn f() {\n    if a { 1 } }\n    2\n«}»", "closes nothing"],
    ["fn f() {\n    match «a»\n        1 => 2,\n        _ => 3,\n    }\n}", "`{`"],
    ["fn f() {\n    a {\n        1 «=>» 2,\n        _ => 3,\n    }\n}", "inside `match"],
    ['fn f() {\n    let a = «"open»\n    g("", "")\n    g("", "")\n}', "string is never closed"],
    ["fn f() { g(1)«)» }", "a statement"],
    ["fn f(a: Int «->» Int {\n    1\n}", "`,` or `)`"],
    ["fn f(a «Int») { 1 }", "`:`"],
    ["type T {\n    a: «Int»\n    b: Int,\n}", "`,` or `}`"],
    ['fn f() {\n    let a = «"open»\n    let b = "closed"\n}', "string is never closed"],
    ['fn f() {\n    if g(«"open) {»\n        1\n    }\n}', "string is never closed"],
    ["fn f() { 1 + «*» 2 }", "Expected a value, but found `*`."],
    ["fn f() {\n    let a «=»\n    let b = 2\n}", "Expected a value after `=`."],
    ["fn f() { let «=» n }", "a name"],
    ["fn f() { 1 «#» 2 }", "character `#`"],
    ["fn f() { let na«ï»ve = 1 }", "ASCII"],
    ["fn f() { 1«\u00a0»+ 2 }", "U+00A0"],
    ["fn f() { «9223372036854775808» }", "too large"],
    ["fn f() {\n    let «send» = 1\n    send + send\n}", "keyword"],
    ["fn f(«intent»: Int) {\n    intent\n}", "keyword"],
    ["type T {\n«type»: String,\n}", "keyword"],
    ["fn «import»() {}", "keyword"],
    ["«fn»", "name"],
    ["«export» module m", "after `export`"],
  ])("%s", check);

  test("separate mistakes are each reported", () => {
    check("fn f(a: «,») {\n    let «=» 1\n    g(«*»)\n    a«;»\n    b«;»\n}", "type", "name", "argument", ";", ";");
  });

  test("a stray line leaves the declaration above it whole", () => {
    const { items } = parse("fn f() {}\nf");
    expect(items.map(({ kind, problems }) => [kind, problems.length])).toEqual([
      ["function", 0],
      ["stray", 1],
    ]);
  });

  test("bad characters, open strings and large numbers are the lexer's", () => {
    const tree = parse('fn a() { # }\nfn b() { 99999999999999999999 }\nfn c() { + }\nfn d() { " }');
    expect(problemsOf(tree).map(({ stage }) => stage)).toEqual(["lexer", "lexer", "parser", "lexer"]);
  });

  test("tokens agree with the parser on where an open string ends", () => {
    const strings = tokenize('fn f() { "a }\nfn g() { "b" }').filter(({ kind }) => kind === "string");
    expect(strings.map(({ text }) => text)).toEqual(['"a }', '"b"']);
  });
});

describe("half-typed code keeps its tree", () => {
  test.each([
    ["p.|", "block field"],
    ["E::|", "block variant-literal"],
    ["g(a, |", "block call"],
    ["g(h(a, |", "block call call"],
    ["P { x: 1, |", "block record-literal"],
    ["P { x: 1, y| }", "block record-literal"],
    ["let x = |", "block let"],
    ["let x: |", "block let"],
    ['step_input("|', "block call string"],
    ["match a { Some(n) => 1, No| }", "block match variant-pattern"],
    ["match a { E::| }", "block match variant-pattern"],
    ["if a { |", "block if block"],
  ])("%s", (typed, kinds) => {
    for (const rest of ["", "\n}", "\n    let later = 1\n}"]) {
      const text = `fn f(a: Int) {\n    ${typed}${rest}${AFTER}`;
      const tree = parse(text.replace("|", ""));
      const path = pathAt(tree.itemAt(text.indexOf("|")), text.indexOf("|"));
      expect(path.map(({ kind }) => kind).join(" ")).toBe(`function ${kinds}`);
      expect(path[1].statements).toHaveLength(rest.includes("later") ? 2 : 1);
      expect(problemsOf(tree)).toHaveLength(1);
    }
  });

  test("an open annotation keeps its names and the body", () => {
    const [item] = parse("fn f() -> Int !{random, net. {\n    1\n}").items;
    expect(item.annotation.names.map(({ text }) => text)).toEqual(["random", "net."]);
    expect(item.body.statements).toHaveLength(1);
    expect(item.isHeaderWhole).toBe(false);
  });

  test("a broken body leaves the header whole", () => {
    expect(parse("fn f(a: Int) -> Int { let }").items[0].isHeaderWhole).toBe(true);
  });
});
