import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { format } from "../../grammar/format/format";
import { MAX_FILE_BYTES } from "../../grammar/notation";
import { parse } from "../../grammar/parse";
import { tokenize } from "../../grammar/tokens";
import { formatSafely, formatted } from "./format-safely";
import { problemsOf, programs, respace, SAMPLE } from "./programs";

const RUNS = { seed: 7, numRuns: Number(process.env.BORUNA_FUZZ_RUNS ?? 300) };

describe("layout", () => {
  test("follows the reference", () => {
    const text = `module m import "a" import "b"
type P{x:Int,y:Map<String,Int>,} enum E{A,B(Int)}
fn f(a:Int,)->Int!{fs.read,random} intent "why" requires a>0 ensures result>0{
let p=P{..base,x:[1,2,],} if a>1{g(P{})}else if a<0{}else{match a{1=>-a 2=>{} _=>Some(match a{_=>{"k":{}}})}}}`;
    expect(formatSafely(text)).toBe(`module m

import "a"
import "b"

type P {
    x: Int,
    y: Map<String, Int>,
}

enum E {
    A,
    B(Int),
}

fn f(a: Int) -> Int !{fs.read, random}
intent "why"
requires a > 0
ensures result > 0 {
    let p = P { ..base, x: [1, 2] }
    if a > 1 {
        g(P {})
    } else if a < 0 {
    } else {
        match a {
            1 => -a,
            2 => {
            },
            _ => Some(match a {
                _ => {"k": {}},
            }),
        }
    }
}
`);
  });

  test("leaves the reference's own layout as it is", () => {
    const text = `fn f() {
    let p = P { x: if a {
        1
    } else {
        2
    }, y: g(match a {
        _ => 1,
    }, 2) }
    let unit = {
    }
    if a {
        1
    } else {
        2
    } + 3
}
`;
    expect(formatSafely(text)).toBe(text);
  });

  test("wraps what does not fit after a closing brace", () => {
    const long = "a".repeat(48);
    expect(formatSafely(`fn f() { g({ 1 }, ${long}, ${long}) }`)).toBe(
      `fn f() {\n    g({\n        1\n    }, ${long},\n        ${long})\n}\n`,
    );
  });

  test("gives each element a line when the rest is far too long", () => {
    const long = "a".repeat(60);
    expect(formatSafely(`fn f() { g({ 1 }, ${long}, ${long}) }`)).toBe(
      `fn f() {\n    g(\n        {\n            1\n        },\n        ${long},\n        ${long}\n    )\n}\n`,
    );
  });

  test.each([
    ["[007, 0, 00, 2.50, 00.00, 100, 10.0]", "[7, 0, 0, 2.5, 0.0, 100, 10.0]"],
    ["((a)) + (b * c) - (-d) + g((e + 1)) + (p.x).y", "a + b * c - -d + g(e + 1) + p.x.y"],
    ["(a - b) - (c - d)", "a - b - (c - d)"],
    ["(((a + b))) * -(c + d) * (-e).x", "(a + b) * -(c + d) * (-e).x"],
    ["emit (g(a)) + emit (a)", "emit (g(a)) + emit a"],
    ["send (E::V) (a + 1)", "send (E::V) (a + 1)"],
    ["(important)", "(important)"],
  ])("spells %s as %s", (written, spelled) => {
    expect(formatSafely(`fn f() { ${written} }`)).toBe(`fn f() {\n    ${spelled}\n}\n`);
  });

  test("keeps the parentheses that hold a chain within its limit", () => {
    expect(formatted(`fn f() { (${Array(10_000).fill("1").join("-")}) - 1 }`)).toContain(")");
  });

  test("puts `requires` before `ensures`, unless a comment stands among them", () => {
    expect(formatted("fn f() ensures (a) requires b ensures c {}")).toBe(
      "fn f()\nrequires b\nensures a\nensures c {\n}\n",
    );
    const commented = "fn f()\nensures a // why\nrequires b {\n}\n";
    expect(formatted(commented)).toBe(commented);
  });

  test("wraps long lines, with a last comma only where the reference takes one", () => {
    const [a, b] = ["a".repeat(45), "b".repeat(48)];
    const numbers = Array.from({ length: 20 }, (_, index) => 1000 + index);
    const text = `fn f(${a}: Int, ${b}: Int) -> Int !{random} { call(${a}, ${b}) [${a}, ${b}] P { x: ${a}, y: ${b} }
let c = ${a} - ${b} [${numbers}] }`;
    expect(formatSafely(text)).toBe(`fn f(
    ${a}: Int,
    ${b}: Int
) -> Int !{random} {
    call(
        ${a},
        ${b}
    )
    [
        ${a},
        ${b},
    ]
    P {
        x: ${a},
        y: ${b},
    }
    let c = ${a}
        - ${b}
    [
        ${numbers.slice(0, 15).join(", ")},
        ${numbers.slice(15).join(", ")},
    ]
}
`);
  });

  test("wraps no line so that the reference would take it for an import", () => {
    expect(formatSafely(`fn f() { call(${"a".repeat(95)}, important) }`)).not.toMatch(/^\s*import/m);
  });

  test("keeps comments in place, and single blank lines", () => {
    const text = `// Heading

// About f.
fn f() { // opens
    let a = call(1, 2) // ${"long ".repeat(30)}end

    // About b.
    let b = [
        1, // one
        // two
        2,
    ]
    if a {
        // nothing
    } // why
    else {
        b
        // last
    }
} // closes

// The end.
`;
    expect(formatSafely(text)).toBe(text);
    expect(formatSafely(`\n\n${text.replaceAll("\n\n", "\n\n \n\n")}\n\n`)).toBe(text);
    expect(formatSafely("fn f() {\n\n  1\n\n}")).toBe("fn f() {\n    1\n}\n");
  });

  test("keeps blank lines among elements, and rows of numbers that end in a comment", () => {
    const text = `fn f() {
    P {
        x: 1,

        // The rest.
        y: [
            1, 2, // first row

            3, 4, // second row
        ],
    }
}
`;
    expect(formatSafely(text)).toBe(text);
  });

  test.each([
    "if a { n * 0.5 } else if b {} else { 0.0 }",
    "match a { 1 => n * 0.5, _ => 0.0 }",
    `g(${"a".repeat(60)}, [P { x: ${"b".repeat(99)} + 1 }], h(n * 0.5))`,
  ])("keeps on one line what `boruna-ignore` silences: %s", (line) => {
    const text = `fn f() {\n    // boruna-ignore type-mismatch: meant\n    // More.\n    ${line}\n    if a {\n    }\n}\n`;
    expect(formatSafely(text.replace("0.5", "0.50").replace("a {\n    }", "a {}"))).toBe(text);
  });

  test("joins no silenced line where that would change the meaning", () => {
    expect(formatSafely("fn f() {\n// boruna-ignore a\nif a { b\n-c } }")).toContain("if a {\n        b\n        -c\n");
  });

  test.each([
    ["", ""],
    [" \n", ""],
    ["  // only  ", "// only\n"],
  ])("a file without items: %j", (text, expected) => expect(formatSafely(text)).toBe(expected));

  test("keeps CRLF, and the line ends inside strings", () => {
    expect(formatSafely(SAMPLE.replaceAll("\n", "\r\n"))).toBe(formatted(SAMPLE).replaceAll("\n", "\r\n"));
    expect(formatSafely('fn f() {\r\n"a \nb\r\n" }')).toBe('fn f() {\r\n    "a \nb\r\n"\r\n}\r\n');
  });

  test.each(["fn f() { 1; }", 'fn f() { "a }', "fn f() {} }", "/* a */ fn f() {}"])("refuses %s", (text) => {
    expect(formatted(text)).toBeUndefined();
  });

  test.each([
    ["one function", `fn f() ${"{".repeat(100)}${"1\n".repeat(25_000)}${"}".repeat(100)}`],
    ["many functions", `fn f() ${"{".repeat(100)}${"}".repeat(100)}\n`.repeat(220)],
    ["far more than fits in memory", `fn f() { ${"[".repeat(120)}${"a,".repeat(1_200_000)}${"]".repeat(120)} }`],
    ["line ends", `//\r\n//${"a".repeat(MAX_FILE_BYTES - 9)}\n//`],
  ])("refuses to take a file past its size limit: %s", (_, text) => {
    const tree = parse(text);
    expect(problemsOf(tree)).toEqual([]);
    expect(format(tree)?.length).toBeUndefined();
  });

  test("handles the deepest and longest text that parses", () => {
    formatSafely(`fn f() { ${"a || a && a == a < a ++ a + a * g(match a { _ => ".repeat(42)}1${"})".repeat(42)} }`);
    const deepest = `fn f() { ${"a + a * P { a: ".repeat(128)}1${"}".repeat(128)} }`;
    expect(formatted(formatted(deepest))).toBe(formatted(deepest));
    formatSafely(`fn f() { ${Array(10_000).fill("1").join("-")} }`);
  });
});

describe("keeps the tokens, the comments and the tree, and is idempotent", () => {
  const GAPS = [
    " ",
    " ",
    " ",
    "\n",
    "\n\n\n",
    "\n      ",
    " // trailing\n      ",
    "\n\n// own line\n\n",
    "//a\n//b\n\t",
    "\n// boruna-ignore a\n",
  ];

  test("with a comment in every gap", () => {
    const tokens = tokenize(SAMPLE.replace("std-http", "http")).filter(({ kind }) => kind !== "comment");
    for (const gap of [" // c\n", "\n// c\n"]) {
      // Each line is deeper than the last, so that a leading `-` or `(` continues its expression.
      formatSafely(
        tokens.map(({ text }, index) => `${text}${gap.replace("c", index)}${" ".repeat(index + 1)}`).join(""),
      );
    }
  });

  test("where the first key of a map spans lines", () => {
    formatSafely("fn f() { a // c\n = {{ b } - c: 1} }");
  });

  test("for generated programs", () => {
    fc.assert(
      fc.property(programs, (text) => void formatSafely(text)),
      RUNS,
    );
  });

  test("for generated programs in any layout", () => {
    const property = fc.property(programs, fc.array(fc.constantFrom(...GAPS), { minLength: 1 }), (program, gaps) => {
      const text = respace(program, (index) => gaps[index % gaps.length]);
      fc.pre(problemsOf(parse(text)).length === 0);
      formatSafely(text);
    });
    fc.assert(property, RUNS);
  });
});
