import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "../../grammar/parse";
import { walk } from "../../grammar/walk";
import { applyEdit, edits, programs, SAMPLE } from "./programs";

const RUNS = { seed: 11, numRuns: Number(process.env.BORUNA_FUZZ_RUNS ?? 300) };
const ONE_LINE = '  fn a() { 1\n   - 2 } fn b() { "x"\n  - 2 } type T {}\nfn c() { "y" }\nfn c() { "y" }\n';
const QUOTE = /"/;
const texts = fc.oneof(fc.constantFrom(SAMPLE, ONE_LINE), programs);
const placed = (tree) => tree.items.map((item) => [tree.offsetOf(item), item]);

test("after any edits, the tree equals a fresh one, and the earlier tree is unchanged", () => {
  const property = fc.property(texts, fc.array(edits), (start, changes) => {
    const first = parse(start);
    let tree = first;
    for (const change of changes) {
      const text = applyEdit(tree.text, change);
      tree = parse(text, tree);
      expect(placed(tree)).toEqual(placed(parse(text)));
      expect(tree.itemsMatching(QUOTE)).toEqual(tree.items.filter((item) => tree.textOf(item).includes('"')));
      expect(tree.items.map((item) => tree.textOf(item)).join("")).toBe(text);
    }
    expect(placed(parse(start, tree))).toEqual(placed(first));
  });
  fc.assert(property, RUNS);
});

test("an edit replaces only the items that it touches", () => {
  const text = ["a", "b", "c", "d"].map((name) => `// About ${name}.\nfn ${name}() { "${name}" }\n\n`).join("");
  const before = parse(text);
  const reused = (changed) => parse(changed, before).items.map((item) => before.items.indexOf(item));
  expect(reused(text.replace('"b"', '"bb"'))).toEqual([0, -1, 2, 3]);
  expect(reused(text.replace('"b"', '"b'))).toEqual([0, -1, 2, 3]);
  expect(reused(text.replace('"b" }', '"b"'))).toEqual([0, -1, 2, 3]);
  expect(reused(text.replace('"a"', "1").replace('"d"', "2"))).toEqual([-1, 1, 2, -1]);
  expect(reused(text.replace("// About c", "fn e() {}\n// About c"))).toEqual([0, 1, -1, 2, 3]);
  expect(parse(text, before)).toBe(before);
});

test("a pattern finds its items anywhere in a long file", () => {
  const lines = Array.from({ length: 120 }, (_, index) => `fn f${index}() {}\n`);
  for (const at of [0, 49, 50, 119]) {
    const tree = parse(lines.with(at, 'fn quoted() { "" }\n').join(""));
    expect(tree.itemsMatching(QUOTE)).toEqual([tree.items[at]]);
  }
  expect(parse(lines.join("")).itemsMatching(QUOTE)).toEqual([]);
});

function expectSound(text) {
  const tree = parse(text);
  const faults = [];
  for (const [index, item] of tree.items.entries()) {
    const next = tree.items[index + 1];
    const whole = { start: 0, end: (next ? tree.offsetOf(next) : text.length) - tree.offsetOf(item) };
    const check = (span, outer) => {
      if (!(outer.start <= span.start && span.start <= span.end && span.end <= outer.end)) faults.push(span);
    };
    if (tree.itemAt(tree.offsetOf(item)) !== item) faults.push(item);
    walk(item, (node, parent) => check(node, parent ?? whole));
    for (const span of [...item.problems, ...item.comments, ...item.extensions]) check(span, whole);
    if (item.problems.length === 0) walk(item, (node) => node.kind !== "missing" || faults.push(node));
  }
  expect(faults).toEqual([]);
}

test("every prefix of a file gives a tree whose spans nest", () => {
  for (let length = 0; length <= SAMPLE.length; length++) expectSound(SAMPLE.slice(0, length));
});

test("so does mutated source", () => {
  const property = fc.property(texts, fc.array(edits), (text, changes) => expectSound(changes.reduce(applyEdit, text)));
  fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns * 5 });
});
