import { describe, expect, it } from "vitest";
import { TOKEN_MODIFIERS, TOKEN_TYPES } from "../../server/ide/results";
import { folds } from "../../server/ide/source/folding";
import { inlayHints } from "../../server/ide/source/inlay-hints";
import { semanticTokens } from "../../server/ide/source/semantic-tokens";
import { fixture } from "../support/fixture";
import { withMarks } from "./cursor";

function open(text, others = {}) {
  const { project, id } = fixture({ ...others, "main.ax": text });
  return [project, id("main.ax")];
}

const spanOf = (text, part) => ({ start: text.indexOf(part), end: text.indexOf(part) + part.length });

describe("inlay hints", () => {
  const SOURCE = `fn broken( { let
fn now() -> Int !{time.now} { time_now() }
fn main() {
    let a = [now()]
    let b: Int = list_len(a)
    let c = nope
    let d = now
    emit b
}`;
  const BOTH = { types: true, capabilities: true };
  const hinted = (range, kinds) =>
    inlayHints(...open(SOURCE), range, kinds).reduceRight(
      (text, { offset, label }) => `${text.slice(0, offset)}‹${label}›${text.slice(offset)}`,
      SOURCE,
    );

  it("show inferred types and what calls need, beside a broken function", () => {
    expect(hinted(spanOf(SOURCE, SOURCE), BOTH)).toBe(`fn broken( { let
fn now() -> Int !{time.now} { time_now()‹!{time.now} denied› }
fn main() {
    let a‹: List<Int>› = [now()‹!{time.now} denied›]
    let b: Int = list_len(a)
    let c = nope
    let d‹: Fn() -> Int› = now‹!{time.now} denied›
    emit‹!{ui.render} denied› b
}`);
  });

  it("keep to the range and the kinds that were asked for", () => {
    const labels = (kinds) => hinted(spanOf(SOURCE, "let a = [now()]"), kinds).match(/‹.*?›/g);
    expect(labels({ ...BOTH, capabilities: false })).toEqual(["‹: List<Int>›"]);
    expect(labels({ ...BOTH, types: false })).toEqual(["‹!{time.now} denied›"]);
  });

  it("can be inserted only if the file can spell the type", () => {
    const text = 'import "outer"\nfn f() { let a = 1\n let b = []\n let c = make() }';
    const libraries = {
      "libs/outer/src/core.ax": 'import "inner"\nfn make() -> Hidden { Hidden {} }',
      "libs/inner/src/core.ax": "type Hidden {}",
    };
    const hints = inlayHints(...open(text, libraries), spanOf(text, text), BOTH);
    expect(hints.map(({ label, isInsertable }) => [label, isInsertable])).toEqual([
      [": Int", true],
      [": List<_>", false],
      [": Hidden", false],
    ]);
  });
});

describe("semantic tokens", () => {
  const SOURCE = `type P { x: Int }
enum E { A }
fn now() !{time, nope} { emit (time_now()) }
fn f(p: P) { let mut n = p.x
 n = list_len([E::A]) + unknown
 now() f(p) }`;
  const show = ({ start, end, type, modifiers }) =>
    [SOURCE.slice(start, end), TOKEN_TYPES[type], ...TOKEN_MODIFIERS.filter((_, bit) => modifiers & (1 << bit))].join(
      " ",
    );

  it("say what each name is, and mark the calls that have effects", () => {
    expect(semanticTokens(...open(SOURCE)).map(show)).toEqual([
      ...["P struct declaration", "x property declaration", "Int type defaultLibrary"],
      ...["E enum declaration", "A enumMember declaration"],
      ...[
        "now function declaration",
        "time capability",
        "emit keyword effect",
        "time_now function defaultLibrary effect",
      ],
      ...["f function declaration", "p parameter declaration", "P struct"],
      ...["n variable declaration mutable", "p parameter", "x property"],
      ...["n variable mutable", "list_len function defaultLibrary", "E enum", "A enumMember"],
      ...["now function effect", "f function", "p parameter"],
    ]);
  });

  it("keep to a range", () => {
    expect(semanticTokens(...open(SOURCE), spanOf(SOURCE, "p.x")).map(show)).toEqual(["p parameter", "x property"]);
  });
});

it.each(["\n", "\r\n"])("folds leave closing brackets in view", (lineEnd) => {
  const text = `import "a"
import "b"
// One.
// Two.
type P {
    x: Int, // Beside.
    // Alone.
}
fn f() {
    if true {
        [
            1,
        ]
    } else {
        2
    }
}
fn g() {
}`.replaceAll("\n", lineEnd);
  const [project, file] = open(text);
  const lineOf = (offset) => project.text(file).positionAt(offset).line + 1;
  const found = folds(project, file);
  expect(found.map(({ start, end, kind = "" }) => `${lineOf(start)}-${lineOf(end)}${kind}`)).toEqual([
    "1-2imports",
    "3-4comment",
    "5-7",
    "9-16",
    "10-13",
    "11-12",
    "14-15",
  ]);
  expect(withMarks(text, found.slice(0, 1))).toContain(`«import "a"${lineEnd}import "b"»`);
});
