import fc from "fast-check";
import { expect, test } from "vitest";
import { append, concatLists, itemAt, itemsOf, listFrom, reverse, tail } from "../../server/vm/values/list";
import { EMPTY_MAP, keysOf, mapFrom, valueOfKey, valuesOf, withEntry, withoutEntry } from "../../server/vm/values/map";
import { Rope } from "../../server/vm/values/rope";
import { concatTexts, decode, encode, SHORT_TEXT, sameText, sliceText } from "../../server/vm/values/text";
import { hasPartAt, trim } from "../../server/vm/values/text-operations";

/** Each operation picks its operands from all the earlier results. */
const histories = fc.noBias(fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat()), { maxLength: 80, size: "max" }));
const seeded = { seed: 7, numRuns: 60 };

function isBalanced(node) {
  if (!(node instanceof Rope)) return true;
  return (
    Math.abs((node.left.height ?? 0) - (node.right.height ?? 0)) <= 1 && isBalanced(node.left) && isBalanced(node.right)
  );
}

test("every version of a List keeps its items, and stays balanced", () => {
  const property = fc.property(histories, (history) => {
    const versions = [0, 3, 40].map((length) => [listFrom([...Array(length).keys()]), [...Array(length).keys()]]);
    for (const [kind, first, second] of history) {
      const [list, items] = versions.at(-1 - (first % Math.min(versions.length, 6)));
      const [other, otherItems] = versions[second % versions.length];
      if (kind % 5 < 2 && items.length < 3000) {
        const isAfter = kind % 5 === 0;
        versions.push(
          isAfter
            ? [concatLists(list, other), [...items, ...otherItems]]
            : [concatLists(other, list), [...otherItems, ...items]],
        );
      } else if (kind % 3 === 0) {
        versions.push([reverse(list), items.toReversed()]);
      } else {
        versions.push(kind % 2 ? [append(list, second), [...items, second]] : [tail(list), items.slice(1)]);
      }
    }
    for (const [list, items] of versions) {
      const read = items.map((_, index) => itemAt(list, index));
      expect([itemsOf(list).join(), read.join(), isBalanced(list)]).toEqual([items.join(), items.join(), true]);
    }
  });
  fc.assert(property, seeded);
});

test("every version of a Map keeps its entries, and lists them in order", () => {
  const property = fc.property(histories, (history) => {
    const given = Array.from({ length: 300 }, (_, index) => [`k${(index * 7) % 280}`, index]);
    const built = mapFrom(
      given.map(([key]) => key),
      given.map(([, value]) => value),
    );
    const versions = [
      [EMPTY_MAP, new Map()],
      [built, new Map(given)],
    ];
    const listed = (map) => [map.size, itemsOf(keysOf(map)).join(), itemsOf(valuesOf(map)).join()];
    const expected = (model) => {
      const keys = [...model.keys()].sort();
      return [model.size, keys.join(), keys.map((key) => model.get(key)).join()];
    };
    for (const [kind, first, second] of history) {
      let [map, model] = versions.at(-1 - (first % Math.min(versions.length, 6)));
      model = new Map(model);
      // Long runs of changes fill the shared slots, and short ones mend the sorted keys.
      for (let turn = 0; turn < (kind % 7 === 0 ? 200 : 1 + (kind % 4)); turn++) {
        const key = kind % 5 === 0 ? `new${second}-${turn}` : `k${(second + turn * 3) % 400}`;
        const removed = kind % 3 === 0 ? key : kind % 3 === 1 ? [...model.keys()][0] : undefined;
        if (removed !== key) [map, model] = [withEntry(map, key, turn), model.set(key, turn)];
        if (removed !== undefined) map = withoutEntry(map, removed);
        model.delete(removed);
        expect(valueOfKey(map, key)).toBe(model.get(key));
      }
      if (second % 2 === 0) expect(listed(map)).toEqual(expected(model));
      versions.push([map, model]);
    }
    for (const [map, model] of versions) expect(listed(map)).toEqual(expected(model));
  });
  fc.assert(property, seeded);
});

test("a Map whose keys come and go lets go of the old ones", () => {
  let map = mapFrom(["kept"], [1]);
  const base = map;
  for (let turn = 0; turn < 5000; turn++) {
    map = withoutEntry(withEntry(map, `key${turn}`, turn), `key${turn - 1}`);
    withEntry(base, `tried${turn}`, turn);
  }
  expect(itemsOf(keysOf(map))).toEqual(["kept", "key4999"]);
  expect(Math.max(map.slots.keys.length, base.slots.keys.length)).toBeLessThan(200);
});

test.each([1, 1000])("a Map of %i keys lets go of the keys that only copies of its copies had", (size) => {
  const keys = Array.from({ length: size }, (_, index) => `k${index}`);
  const [changed, shortened] = [mapFrom(keys, keys), mapFrom(["gone", ...keys], ["", ...keys])];
  for (let turn = 0; turn < 20_000; turn++) {
    withEntry(withEntry(changed, "k0", turn), `tried${turn}`, turn);
    withEntry(withEntry(withoutEntry(shortened, "gone"), `tried${turn}`, turn), `also${turn}`, turn);
  }
  expect([changed.size, itemsOf(valuesOf(changed))]).toEqual([size, keys.toSorted()]);
  expect(Math.max(changed.slots.keys.length, shortened.slots.keys.length)).toBeLessThan(4 * size + 200);
});

test("a Map that shrinks lets go of its keys", () => {
  const keys = Array.from({ length: 5000 }, (_, index) => `k${index}`);
  const map = keys.slice(1).reduce((rest, key) => withoutEntry(rest, key), mapFrom(keys, keys));
  expect(itemsOf(valuesOf(map))).toEqual(["k0"]);
  expect(map.slots.keys.length).toBeLessThan(200);
});

// V8 hashes a String of more than 16,383 characters by its length alone, so a hash table of these would be a list.
test.each([16_380, 16_381])(
  "keys of %i bytes and three more are found, and only those that V8 hashes are hashed",
  (length) => {
    const keyOf = (number) => `${"x".repeat(length)}${100 + number}`;
    const numbers = Array.from({ length: 100 }, (_, index) => (index * 37) % 100);
    const map = numbers.reduce((whole, number) => withEntry(whole, keyOf(number), number), mapFrom(["y"], [100]));
    expect(numbers.map((number) => valueOfKey(map, keyOf(number)))).toEqual(numbers);
    expect([valueOfKey(map, keyOf(100)), valueOfKey(withoutEntry(map, keyOf(5)), keyOf(5))]).toEqual([
      undefined,
      undefined,
    ]);
    expect(itemsOf(valuesOf(withEntry(map, keyOf(0), 0)))).toEqual([...Array(101).keys()]);
    expect([...map.slots.byKey.keys()].filter((key) => key.length > 16_383).length).toBe(0);
  },
);

test("a long String behaves like a short one", () => {
  const property = fc.property(histories, (history) => {
    const versions = ["", " é", "a€😀 ".repeat(500), " b".repeat(5000)].map((text) => [encode(text), text]);
    for (const [kind, first, second] of history) {
      const [text, plain] = versions.at(-1 - (first % 4));
      const [other, otherPlain] = versions[second % versions.length];
      const [start, end] = [first % (text.length + 1), second % (text.length + 1)].sort((a, b) => a - b);
      const cut = Buffer.from(plain).toString("utf8", start, end);
      if (kind % 4 > 0 && text.length < 50_000) versions.push([concatTexts(text, other), plain + otherPlain]);
      else if (!cut.includes("\ufffd")) versions.push([sliceText(text, start, end), cut]);
      else expect(sliceText(text, start, end)).toBe("");
      expect(hasPartAt(text, other, text.length - other.length)).toBe(plain.endsWith(otherPlain));
    }
    for (const [text, plain] of versions) {
      expect(decode(trim(text)) === plain.trim() && sameText(text, encode(plain)) && isBalanced(text)).toBe(true);
      expect(typeof text === "string" || text.length > SHORT_TEXT).toBe(true);
    }
  });
  fc.assert(property, seeded);
});

test.each([0, 1, 2, 3])("a long text becomes UTF-8 and back, wherever its characters fall (%i)", (shift) => {
  const text = `\ufeff${"a".repeat(8185 + shift)}😀${"é€😀".repeat(3000)}`;
  expect(encode(text) === Buffer.from(text).toString("latin1")).toBe(true);
  expect(decode(encode(text)) === text).toBe(true);
});
